const NO_INPUT = { type: "object", properties: {}, required: [] };
const failure = (code, message) => ({ error: { code, message } });

navigator.modelContext?.provideContext({
  tools: [
    {
      name: "listTeas",
      description: "List the teas on sale. Use it before adding one. Returns each price in euros.",
      inputSchema: NO_INPUT,
      annotations: { readOnlyHint: true },
      execute: () => ({ prices: TEAS }),
    },
    {
      name: "addToBasket",
      description:
        "Add packets of a tea to the basket when the user has chosen. Takes at most 10 packets " +
        "at a time. Returns the new total.",
      inputSchema: {
        type: "object",
        properties: {
          tea: { type: "string", enum: Object.keys(TEAS), description: "Which tea." },
          packets: { type: "integer", minimum: 1, maximum: 10, description: "How many packets." },
        },
        required: ["tea", "packets"],
      },
      execute({ tea, packets }) {
        if (!(tea in TEAS)) return failure("unknownTea", `We do not sell ${tea}.`);
        basket.push({ tea, packets });
        return { total: basketTotal() };
      },
    },
    {
      name: "placeOrder",
      description:
        "Order the basket once the user agrees. Charges the saved card and empties the basket, " +
        "which must not be empty. Returns the amount paid.",
      inputSchema: NO_INPUT,
      annotations: { destructiveHint: true },
      async execute(input, client) {
        if (basket.length === 0) return failure("emptyBasket", "Add a tea first.");
        const paid = basketTotal();
        const agreed = await client.requestUserInteraction(async () => confirm(`Pay €${paid}?`));
        if (!agreed) return failure("declined", "The user did not confirm the order.");
        basket.length = 0;
        return { paid };
      },
    },
  ],
});
