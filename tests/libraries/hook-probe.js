// Fills in the columns of `Behaviour` for one hook.
import { createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { createApp } from "vue";
import { conversions, keysOfSecond, keysWhere, plainSchema, settle, zod3Shape } from "./observing.js";

const TOOL = { name: "find_books", description: "Find books by title." };
const running = (callback) => ({ ...TOOL, execute: callback, handler: callback });

// Each takes a function from the number of a render to the hook's arguments.
const MOUNTS = {
  async react(library, argumentsAt) {
    const use = library.useWebMCP ?? library.useWebMCPTool;
    const root = createRoot(document.createElement("div"), { onUncaughtError() {} });
    const App = ({ render }) => void use(...argumentsAt(render));
    for (const render of [1, 2]) {
      flushSync(() => root.render(createElement(App, { render })));
      await settle();
    }
  },
  vue(library, argumentsAt) {
    const use = library.useWebMCP ?? library.useMcpTool;
    createApp({ setup: () => (use(...argumentsAt(1)), () => null) }).mount(document.createElement("div"));
  },
  angular({ declareExperimentalWebMcpTool, Injector }, argumentsAt) {
    return declareExperimentalWebMcpTool(argumentsAt(1)[0], Injector.create({ providers: [] }));
  },
};

export async function inBrowser(load, framework) {
  const browser = document.modelContext;
  await MOUNTS[framework](await load(), () => [running(() => "Emma")]);
  await settle();
  return {
    reads_document: (await browser.getTools()).length > 0,
    brings_polyfill: Boolean(navigator.modelContext),
  };
}

// With no API in the browser, a recorder can take its place and show what a hook hands over.
export async function recorded(load, framework) {
  const library = await load();
  let calls = [];
  const recorder = { registerTool: (...given) => (calls.push(given), { unregister() {} }) };
  for (const owner of [document, navigator]) {
    if (owner.modelContext) owner.modelContext.registerTool = recorder.registerTool;
    else owner.modelContext = recorder;
  }
  async function mount(argumentsAt) {
    calls = [];
    await MOUNTS[framework](library, argumentsAt);
    await settle();
    return calls[0]?.[0];
  }
  const call = async (tool) => (0, tool.execute)({}, { signal: new AbortController().signal });
  const found = {};

  const marking = (key) => () => (found.callback_key = key);
  await call(await mount(() => [{ ...TOOL, execute: marking("execute"), handler: marking("handler") }]));

  const [result, exception] = [new Map(), new Error("Closed.")];
  const returned = await call(await mount((render) => [running(/** @this {any} */ function (...given) {
    found.second_argument = keysOfSecond(given);
    found.lacks_second_argument = given.length < 2;
    found.keeps_this = this?.name === TOOL.name;
    found.keeps_latest_execute = render === 2;
    return result;
  })]));
  const thrown = await call(await mount(() => [running(() => { throw exception; })])).catch((error) => error);

  const schemasUnder = (key) => conversions(async (_, schema) => {
    const tool = await mount(() => [{ ...running(() => 1), [key]: schema }]);
    return tool && (tool[key] ?? {});
  });
  found.input_schemas = await schemasUnder("inputSchema");
  found.output_schemas = await schemasUnder("outputSchema");

  const schema = found.input_schemas.json_schema === "raw" ? plainSchema : zod3Shape;
  const fields = {
    title: "Find books",
    inputSchema: schema(),
    outputSchema: schema(),
    annotations: { readOnlyHint: true },
    exposedTo: ["https://partner.example"],
  };
  const tool = await mount(() => [{ ...running(() => 1), ...fields }]);
  const received = { ...tool, exposedTo: calls[0][1]?.exposedTo, result: returned, exception: thrown };
  found.passes_on = keysWhere({ ...fields, result, exception }, (value, key) => received[key] === value);
  found.drops = keysWhere(fields, (_, key) => received[key] === undefined);

  await mount((render) => [running(() => 1), [render]]);
  found.takes_dependencies = calls.length > 1;
  return found;
}
