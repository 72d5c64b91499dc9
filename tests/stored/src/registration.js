const context = document.modelContext;
const execute = () => ({ ok: true });

await context.registerTool({ name: "hold book", description: "Keep a book at the desk.", execute });
await context.registerTool({ name: "renew_loans", description: "Renew every loan.", execute });
await context.registerTool({ name: "renew_loans", description: "Renew every loan.", execute });
await context.registerTool({ name: "stamp_card", description: "Stamp a card.", handler: execute });
await context.registerTool({ name: "open_gate", description: "Open the gate.", execute: "open" });
await context.registerTool({ name: "shut_gate", description: "Shut it.", execute, parameters: {} });
await context.registerTool("wave_hello", execute);
await context.registerTool({ name: "dim_lamp", description: "Dim a lamp.", execute }, { signal: 1 });
await context.registerTool(
  { name: "lend_atlas", description: "Lend the atlas to a reader.", execute },
  { exposedTo: ["*"] },
);
await context.registerTool(await (await fetch("/tool.json")).json());
navigator.modelContext.registerTool({ name: "getApiBooks", description: "Books.", execute });
context.unregisterTool("stamp_card");
context.addEventListener("toolchanged", execute);
await context.executeTool("renew_loans", {});
