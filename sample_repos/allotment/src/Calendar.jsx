import { useWebMCP } from "use-webmcp-tool";

export function Calendar() {
  useWebMCP({
    name: "get_calendar",
    description: "Give the whole year's plan: each crop, with the month to start it.",
    annotations: { readOnlyHint: true },
    execute: async (input, { signal }) => {
      const reply = await fetch("months.json", { signal });
      return reply.ok ? reply.json() : { error: `The plan is not there (${reply.status}).` };
    },
  });
  return null;
}
