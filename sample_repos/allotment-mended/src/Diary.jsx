import { useEffect, useMemo, useState } from "react";
import { offer } from "./offer.js";

export function Diary() {
  const [note, setNote] = useState("");
  const tool = useMemo(() => ({
    name: "clear_note",
    description: "Empty the diary's note for today, so that a new one can be typed.",
    execute: () => {
      setNote("");
      return "The note is empty.";
    },
  }), []);
  useEffect(() => offer(tool), [tool]);
  return <textarea aria-label="Today's note" value={note} onChange={(e) => setNote(e.target.value)} />;
}
