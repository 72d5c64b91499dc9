import { useEffect, useState } from "react";
import { offer } from "./offer.js";

export function Tray() {
  const [packets, setPackets] = useState(0);
  useEffect(() => {
    return offer({
      name: "count_packets",
      description: "Count the seed packets in the gardener's tray.",
      annotations: { readOnlyHint: true },
      execute: () => ({ packets }),
    });
  }, []);
  return <button onClick={() => setPackets(packets + 1)}>Add a packet</button>;
}
