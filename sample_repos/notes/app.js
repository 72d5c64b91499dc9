const notes = [];

const tools = [
  {
    name: "list_notes",
    description: "List the text of every note, oldest first.",
    readOnlyHint: true,
    execute: () => notes,
  },
  {
    name: "add_note",
    description: "Write a new note at the end of the pad.",
    parameters: {
      type: "object",
      properties: { text: { type: "string", description: "What the note says." } },
      required: ["text"],
    },
    handler: ({ text }) => `Saved as note ${notes.push(text)}.`,
  },
];

if ("modelContext" in navigator) {
  navigator.modelContext.provideContext({ tools });
}
