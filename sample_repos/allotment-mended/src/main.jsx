import { createRoot } from "react-dom/client";
import { App } from "./App.jsx";
import "./siteTools.js";

createRoot(document.getElementById("root")).render(<App />);
