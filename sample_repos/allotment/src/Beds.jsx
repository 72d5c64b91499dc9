import { useEffect } from "react";
import { offer } from "./offer.js";

const BEDS = ["north", "south"];

function Bed({ bed }) {
  useEffect(() => {
    return offer({
      name: "water_bed",
      description: "Run the sprinkler over one bed for ten minutes.",
      execute: () => ({ watered: bed }),
    });
  }, [bed]);
  return <li>{bed}</li>;
}

export function Beds() {
  return <ul>{BEDS.map((bed) => <Bed key={bed} bed={bed} />)}</ul>;
}
