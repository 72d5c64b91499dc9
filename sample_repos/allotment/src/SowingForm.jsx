import { useState } from "react";

async function monthOf(crop) {
  const months = await (await fetch("months.json")).json();
  return months[crop] ?? "unknown";
}

export function SowingForm() {
  const [month, setMonth] = useState("");
  async function lookUp(event) {
    event.preventDefault();
    const found = await monthOf(new FormData(event.target).get("crop"));
    if (event.nativeEvent.agentInvoked) event.nativeEvent.respondWith(found);
    setMonth(found);
  }
  return (
    <form
      toolname="find_sowing_month"
      tooldescription="Look up the month in which one crop is sown."
      toolautosubmit=""
      onSubmit={lookUp}
    >
      <label>Crop <input name="crop" required /></label>
      <button>Look up</button>
      <output>{month}</output>
    </form>
  );
}
