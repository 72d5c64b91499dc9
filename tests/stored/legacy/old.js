document.modelContext.registerTool({ name: "left out" });
