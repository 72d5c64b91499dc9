import { useState } from "react";
import { AskForm } from "./AskForm.jsx";
import { Beds } from "./Beds.jsx";
import { Calendar } from "./Calendar.jsx";
import { Diary } from "./Diary.jsx";
import { HarvestForm } from "./HarvestForm.jsx";
import { Shed } from "./Shed.jsx";
import { SowingForm } from "./SowingForm.jsx";
import { Tray } from "./Tray.jsx";

export function App() {
  const [inShed, setInShed] = useState(true);
  return (
    <main>
      <Tray />
      <Diary />
      <Beds />
      <Calendar />
      {inShed && <Shed onLeave={() => setInShed(false)} />}
      <SowingForm />
      <HarvestForm />
      <AskForm />
      <a href="rules.html">Site rules</a>
    </main>
  );
}
