const api = (path) => fetch(`/api/${path}`).then((response) => response.json());

await document.modelContext.registerTool({
  name: "find_rooms",
  description: "Find the rooms that are free on a date.",
  inputSchema: {
    type: "object",
    properties: { date: { type: "string", description: "The night, as YYYY-MM-DD." } },
    required: ["day"],
  },
  annotations: { readOnlyHint: true },
  handler: ({ date }) => api(`rooms?date=${date}`),
});
