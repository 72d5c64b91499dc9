import { useEffect } from "react";
import { offer } from "./offer.js";

export function Shed({ onLeave }) {
  useEffect(() => {
    return offer({
      name: "list_shed_stock",
      description: "List what is on the shelves while the gardener is in the shed.",
      annotations: { readOnlyHint: true },
      execute: () => ["hoe", "twine"],
    });
  }, []);
  return <button onClick={onLeave}>Leave the shed</button>;
}
