"""Correct but roundabout programs get no error, and their tool is never misread or missed."""

import json
import re
import subprocess
import tomllib
from random import Random

from helpers import ROOT

import webmcp_lint

IDIOMS = tomllib.loads((ROOT / "tests/idioms.toml").read_text(encoding="utf-8"))
NAME, DESCRIPTION = "find_item", "Look up an item in the shop."
PLAIN = {"name": "const", "description": "const", "tool": "literal", "site": "direct"}
KINDS = {"name": "text", "description": "text", "tool": "tool", "site": "site"}
RECORD = """
import { readdirSync } from "node:fs";
globalThis.rt = (value) => value;
const first = {};
for (const folder of readdirSync(".")) {
  const registerTool = async ({ name, description, inputSchema = null }) => {
    first[folder] ??= JSON.parse(JSON.stringify([name, description, inputSchema]));
  };
  globalThis.document = { modelContext: { registerTool } };
  await import(`${process.cwd()}/${folder}/app.mjs`);
}
console.log(JSON.stringify(first));
"""


def filled(idiom, suffix, **holes):
    return re.sub(r"@([A-Z])", lambda hole: holes[hole[1]], re.sub(r"(?<=\w)\$", suffix, idiom))


def text_code(idiom, suffix, text, decoy):
    holes = {"V": text, "B": decoy, "H": text[:4], "T": text[4:], "S": f"{text[:2]}~{text[2:]}"}
    return filled(idiom, suffix, **{key: json.dumps(value) for key, value in holes.items()})


def program(plan):
    name, description, tool, site = (IDIOMS[KINDS[part]][plan[part]] for part in KINDS)
    site = re.sub(r"\bR\(", "document.modelContext.registerTool(", re.sub(r"\bt\$", "tO", site))
    return "\n".join(
        [
            text_code(name, "N", NAME, "bad name!"),
            text_code(description, "D", DESCRIPTION, ""),
            filled(tool, "O", N="vN", D="vD", X="(async () => 'ok')"),
            filled(site, "S", Z="{ name: 'never registered' }"),
            "export {};",
        ]
    )


def verdict(real, tools, findings):
    if any(finding.severity == "error" for finding in findings):
        return "false error"
    named = [tool for tool in tools if tool.name == NAME]
    if not named:
        is_said = any(f.category == "linter" for f in findings) or not all(t.name for t in tools)
        return "unknown" if is_said else "missed"
    whole = [[t.name, t.description, t.input_schema] for t in named if t.complete]
    return "exact" if real in whole else "misread" if len(whole) == len(named) else "unknown"


def verdicts(project, node, plans):
    for number, plan in enumerate(plans):
        project.write({f"{number}/package.json": "{}", f"{number}/app.mjs": program(plan)})
    command = [node, "--input-type=module", "--eval", RECORD]
    real = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    results = (webmcp_lint.lint(str(number)) for number in range(len(plans)))
    return [verdict(real[str(n)], r.tools, r.findings) for n, r in enumerate(results)]


def faults(plans, found):
    return [pair for pair in zip(found, plans, strict=True) if pair[0] not in ("exact", "unknown")]


def test_each_idiom_alone(project, need):
    parts = ("name", "tool", "site")
    plans = [PLAIN | {part: idiom} for part in parts for idiom in IDIOMS[KINDS[part]]]
    found = verdicts(project, need("node"), plans)
    assert faults(plans, found) == []
    assert found.count("exact") >= 0.85 * len(found)


def test_mixed_idioms(project, need):
    choice = Random(2).choice
    plans = [{part: choice(list(IDIOMS[KINDS[part]])) for part in KINDS} for _ in range(100)]
    assert faults(plans, verdicts(project, need("node"), plans)) == []
