import { useState } from "react";
import * as z from "zod";
import { useTool } from "@/agent/useTool";
import { Stop } from "@/stops";

export function Planner() {
  const [stops, setStops] = useState<Stop[]>([]);

  useTool({
    name: "list_stops",
    about: "List the trip's stops in the order of travel.",
    input: z.object({}),
    readOnly: true,
    run: () => stops,
  });
  useTool({
    name: "add_stop",
    about: "Add a town to the end of the trip.",
    input: Stop,
    run(stop) {
      setStops([...stops, stop]);
      return `The trip now has ${stops.length + 1} stops.`;
    },
  });

  return (
    <main>
      <ol>
        {stops.map((stop) => (
          <li key={stop.town}>{stop.town}</li>
        ))}
      </ol>
      <form action="/trains" toolname="find_trains" tooldescription="Look up a day's timetable.">
        <label htmlFor="day">Day of travel</label>
        <input id="day" name="day" type="date" required />
        <button>Search</button>
      </form>
    </main>
  );
}
