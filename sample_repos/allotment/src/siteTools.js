import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

const tap = z.object({ plot: z.number().describe("The number on the plot's stake.") });
const day = z.object({ day: z.coerce.date().describe("The day that is asked about.") });

async function register(signal) {
  await window.modelContext?.registerTool({
    name: "get_gate_hours",
    description: "Tell when the site's gate is unlocked.",
    annotations: { readOnlyHint: true },
    execute: () => "From dawn to dusk.",
  }, { signal });
  await document.modelContext?.registerTool({
    name: "find_nearest_tap",
    description: "Find the water tap that is closest to a plot.",
    inputSchema: zodToJsonSchema(tap),
    annotations: { readOnlyHint: true },
    execute: ({ plot }) => ({ tap: plot < 20 ? "by the gate" : "by the pond" }),
  }, { signal });
  await document.modelContext?.registerTool({
    name: "check_bonfire_day",
    description: "Say whether bonfires are allowed on a date.",
    inputSchema: z.toJSONSchema(day),
    annotations: { readOnlyHint: true },
    execute: ({ day }) => ({ allowed: new Date(day).getUTCMonth() >= 9 }),
  }, { signal });
}

const controller = new AbortController();
register(controller.signal).catch(console.error);
addEventListener("pagehide", () => controller.abort());
