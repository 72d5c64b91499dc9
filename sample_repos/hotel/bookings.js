const send = (method, path) => fetch(`/api/${path}`, { method }).then((reply) => reply.json());

const tools = [
  {
    name: "find_rooms",
    description: "TODO",
    execute: () => send("POST", "rooms/search"),
  },
  {
    name: "cancel booking",
    description: "Cancel a booking and refund its deposit.",
    inputSchema: { type: "object", properties: { reference: { type: "string" } } },
    annotations: { readOnlyHint: true, consequentialHint: true },
    execute: ({ reference }) => send("DELETE", `bookings/${reference}`),
  },
];

for (const tool of tools) await document.modelContext.registerTool(tool);
