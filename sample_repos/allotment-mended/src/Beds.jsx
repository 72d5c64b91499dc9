import { useEffect } from "react";
import { offer } from "./offer.js";

const BEDS = ["north", "south"];

export function Beds() {
  useEffect(() => {
    return offer({
      name: "water_bed",
      description: "Run the sprinkler over one bed for ten minutes.",
      inputSchema: {
        type: "object",
        properties: { bed: { type: "string", enum: BEDS, description: "Where to water." } },
        required: ["bed"],
      },
      execute: ({ bed }) => ({ watered: bed }),
    });
  }, []);
  return <ul>{BEDS.map((bed) => <li key={bed}>{bed}</li>)}</ul>;
}
