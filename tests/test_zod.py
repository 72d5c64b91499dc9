"""The schemas that the linter reads from zod code, against what zod makes under Node."""

import json

import pytest
from helpers import ROOT, register

import webmcp_lint

SHAPE = """z.object({
  text: z.string().min(1).max(9).regex(/^a/).describe("Some text."),
  count: z.number().int().positive().lte(9).default(3),
  step: z.coerce.number().multipleOf(5).nonnegative().optional(),
  kind: z.enum(["a", "b"]).describe("Inner.").optional(),
  maybe: z.string().nullable(),
  either: z.union([z.string(), z.boolean()]),
  one: z.literal(1),
  list: z.array(z.string().url()).min(1),
  flags: z.boolean().array().length(2),
  table: z.record(z.string(), z.number()),
  anything: z.any(),
  mail: z.string().trim().email().refine(Boolean),
  part: z.object({ a: z.string(), b: z.string(), c: z.string() })
    .omit({ c: true }).partial().extend({ d: z.null() }),
  exact: z.object({ a: z.string(), b: z.string() }).pick({ a: true }).strict(),
})"""
CONVERSIONS = {
    "zod 4": ('import * as z from "zod";', f"z.toJSONSchema({SHAPE})"),
    "zod 4 input": ('import * as z from "zod";', f'z.toJSONSchema({SHAPE}, {{ io: "input" }})'),
    "zod 3": (
        'import { z } from "zod"; import { zodToJsonSchema } from "zod-to-json-schema";',
        f"zodToJsonSchema({SHAPE})",
    ),
}


def essence(schema):
    """Without what docs/discovery.md says is left out, and with one spelling of a union."""
    if not isinstance(schema, dict):
        return schema
    kept = {
        key: essence(value)
        for key, value in schema.items()
        if key not in ("$schema", "propertyNames")
    }
    if "format" in kept:
        kept.pop("pattern", None)
    if isinstance(kept.get("type"), list):
        kept["anyOf"] = [{"type": name} for name in kept.pop("type")]
    return kept


@pytest.mark.parametrize("name", CONVERSIONS)
def test_against_the_real_zod(project, need, name):
    need("tsc")  # installed together with zod
    imports, expression = CONVERSIONS[name]
    real_imports = imports.replace('"zod"', '"zod3"') if name == "zod 3" else imports
    script = f"{real_imports} console.log(JSON.stringify({expression}));"
    done = project.run(
        "--input-type=module", command=need("node"), input=script, cwd=ROOT / "tests/node"
    )
    project.write({"a.js": imports + register(more=f"inputSchema: {expression},")})
    (tool,) = webmcp_lint.list_tools()
    assert tool.complete
    assert essence(tool.input_schema) == essence(json.loads(done.stdout))
