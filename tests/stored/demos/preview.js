navigator.modelContext.provideContext({
  tools: [
    { name: "run", description: "Ring the bell at the desk.", execute: () => "Rung." },
    { name: "bell.ring", description: "Sound the gong in the hall.", execute: () => "Rung." },
  ],
});
