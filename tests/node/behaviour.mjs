// Reads a list of programs, and prints what each does in a browser and on a server.
// A tool is recorded as it was meant, so that mending it makes no difference.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const MEANT = {
  handler: "execute",
  run: "execute",
  parameters: "inputSchema",
  maxlength: "maxLength",
  desc: "description",
  readonlyHint: "readOnlyHint",
};

function copy(value, names = {}) {
  if (value instanceof AbortSignal) return "signal";
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return `${typeof value} ${value}`;
  const entries = Object.entries(value).map(([key, inner]) => [names[key] ?? key, inner]);
  return Object.fromEntries(entries.map(([key, inner]) => [key, copy(inner, names)]));
}

function meant(tool, options) {
  const { readOnlyHint, signal, annotations, ...rest } = copy(tool, MEANT);
  const hints = { readOnlyHint, ...annotations };
  hints.consequentialHint ??= hints.destructiveHint;
  hints.idempotentHint &&= hints.idempotentHint.replace("string", "boolean");
  return { ...rest, hints, signal: signal ?? copy(options ?? {}).signal };
}

async function run(code, place) {
  const seen = [];
  const modelContext = { registerTool: (...given) => void seen.push(meant(...given)) };
  const globals = {
    AbortController,
    kept: [],
    hidden: (value) => value,
    log: (...values) => void seen.push(copy(values)),
  };
  if (place !== "old server") globals.navigator = { userAgent: place };
  if (place === "browser") {
    globals.navigator.modelContext = modelContext;
    Object.assign(globals, { document: { modelContext }, window: globals });
  }
  try {
    await runInNewContext(code, globals);
  } catch (error) {
    seen.push(Object(error).name);
  }
  return [...seen, copy(globals.kept)];
}

const { programs, places } = JSON.parse(readFileSync(0, "utf8"));
const results = [];
for (const code of programs) results.push(await Promise.all(places.map((at) => run(code, at))));
console.log(JSON.stringify(results));
