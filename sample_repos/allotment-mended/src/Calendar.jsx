import { useWebMCP } from "use-webmcp-tool";

export function Calendar() {
  useWebMCP({
    name: "get_calendar",
    description: "Give the whole year's plan: each crop, with the month to start it.",
    annotations: { readOnlyHint: true },
    execute: async () => (await fetch("months.json")).json(),
  });
  return null;
}
