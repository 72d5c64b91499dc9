// What the probes of hooks and of polyfills share.
import { type } from "arktype";
import * as v from "valibot";
import { z as zod3 } from "zod";
import { z as zod4_0 } from "zod4-0";
import { z as zod4_2 } from "zod4-2";
import * as mini from "zod4-2/mini";

export const plainSchema = () => ({ type: "object", properties: { title: { type: "string" } } });
export const zod3Shape = () => ({ title: zod3.string() });
export const settle = () => new Promise((resolve) => setTimeout(resolve, 20));
export const keysWhere = (object, test) => Object.keys(object).filter((key) => test(object[key], key));

const SCHEMAS = {
  zod3: zod3.object(zod3Shape()),
  zod4_0: zod4_0.object({ title: zod4_0.string() }),
  zod4_2: zod4_2.object({ title: zod4_2.string() }),
  zod_mini: mini.object({ title: mini.string() }),
  zod3_shape: zod3Shape(),
  zod4_shape: { title: zod4_2.string() },
  valibot: v.object({ title: v.string() }),
  arktype: type({ title: "string" }),
  json_schema: plainSchema(),
};

function outcome(given, received) {
  if (received === undefined) return "throws";
  const schema = JSON.parse(typeof received === "string" ? received : JSON.stringify(received));
  const holds = ([key, value]) => JSON.stringify(schema[key]) === JSON.stringify(value);
  if (Object.entries(JSON.parse(JSON.stringify(given))).every(holds)) return "raw";
  if (!schema.properties?.title) return "empty";
  return schema.properties.title.type === "string" ? "converted" : "untyped";
}

// `register` gives the schema that arrives, or undefined if no tool does.
export async function conversions(register) {
  const found = {};
  for (const [kind, schema] of Object.entries(SCHEMAS)) {
    found[kind] = outcome(schema, await register(kind, schema));
  }
  return found;
}

export const keysOfSecond = (given) => ["signal", "requestUserInteraction"].filter((key) => given[1]?.[key]);
