// Fills in the columns of `Supply` for one polyfill.
import { conversions, keysOfSecond, keysWhere, plainSchema, settle } from "./observing.js";

const HINTS = { readOnlyHint: true, untrustedContentHint: true, consequentialHint: true, debugging: true };
const OLD_METHODS = ["provideContext", "clearContext", "unregisterTool", "listTools"];

export async function probe(load) {
  const browser = document.modelContext;
  const messages = [];
  addEventListener("message", ({ data }) => messages.push(data));
  (await load()).initializeWebMCPPolyfill?.();
  await settle();
  const isOwn = (owner) => owner.modelContext && owner.modelContext !== browser;
  const owners = keysWhere({ document, navigator }, isOwn);
  const context = navigator.modelContext ?? document.modelContext;
  const testing = navigator.modelContextTesting;

  let given = [];
  const register = (name, inputSchema) => context.registerTool({
    name,
    description: "Find books by title.",
    inputSchema,
    annotations: HINTS,
    execute(...all) { given = all; return { content: [] }; },
  });
  const result = register("first", plainSchema());
  await result;
  await settle();
  const reaches_browser = Boolean((await browser?.getTools())?.length);
  const listed = async (name) => {
    const tools = reaches_browser ? await browser.getTools()
      : (await context.getTools?.()) ?? testing?.listTools() ?? [...context.list()];
    return tools.find((tool) => tool.name === name);
  };

  const [tool, input] = [await listed("first"), { title: "Emma" }];
  if (reaches_browser) await browser.executeTool(tool, input);
  else if (testing) await testing.executeTool(tool.name, JSON.stringify(input));
  else if (context.getTools) await context.executeTool(tool, JSON.stringify(input));
  else await context.executeTool(tool.name, input);

  return {
    owners,
    methods: [...OLD_METHODS.filter((name) => context[name]), ...(result?.unregister ? ["unregister"] : [])],
    second_argument: keysOfSecond(given),
    lacks_second_argument: given.length === 1,
    drops: reaches_browser ? keysWhere(HINTS, (_, hint) => !tool.annotations[hint]) : [],
    input_schemas: await conversions(async (name, schema) => {
      try { await register(name, schema); } catch { return undefined; }
      await settle();
      return (await listed(name))?.inputSchema;
    }),
    reaches_browser,
    has_bridge: messages.some((message) => message?.type === "mcp"),
  };
}
