document.modelContext.registerTool({ name: "half_typed", 
