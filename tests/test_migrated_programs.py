"""Seeded programs make the old calls in every kind of place and style.

Node runs each on a stand-in for the old API, and its migration on one for today's. After each
step both must have the same tools, and must have run the same other statements.
"""

import json
import os
import random
import re

import pytest

PROGRAMS = int(os.environ.get("MIGRATED_PROGRAMS", "150"))
NAMES = ("ant", "bee", "cat")
RECEIVERS = ("navigator.modelContext", "navigator.modelContext?", "mc", "mc?", "context()")
# `@` is the call.
PLACES = (
    *("@;", "void @;", "await @;", "@; // after", "/* before */ @;", "note(1); @; note(2);"),
    *("if (flag) @;", "if (flag)\n\t@;\nelse note(3);", "if (!flag) note(4);\nelse @;"),
    *("if (flag) { @; }", "if (flag) // why\n\t@;", "flag && @;", "mc && @;", "if (mc) @;"),
    *("try {\n\t@;\n} catch {}", "try { @; } catch (error) { note(5); }", "[1].forEach(() => @);"),
    *("for (const round of [1]) @;", "for (const round of [1]) {\n\t@;\n\tnote(round);\n}"),
    *("switch (flag) {\n\tcase true: @; break;\n\tdefault:\n\t\tnote(6);\n}", "(() => @)();"),
    *("if (flag) return @;", "note(7);\n@;\n[8].forEach(note);", "await Promise.resolve(@);"),
)
RUN = """
import { readdirSync } from "node:fs";
const runs = {};
for (const version of ["old", "new"]) {
  for (const folder of readdirSync(version)) {
    const tools = new Map(), seen = [];
    const add = (tool) => !tools.has(tool.name) && tools.set(tool.name, tool);
    const old = {
      registerTool: (tool) => void add(tool),
      unregisterTool: (name) => void tools.delete(name),
      clearContext: () => tools.clear(),
      provideContext: (given) => (tools.clear(), given.tools.forEach(add)),
    };
    const today = {
      async registerTool(tool, { signal } = {}) {
        signal?.throwIfAborted();
        if (add(tool)) signal?.addEventListener("abort", () => tools.delete(tool.name));
      },
    };
    const navigator = version === "old" ? { modelContext: old } : {};
    Object.defineProperty(globalThis, "navigator", { value: navigator, configurable: true });
    globalThis.document = version === "new" ? { modelContext: today } : {};
    globalThis.note = (value) => void seen.push(value);
    try {
      const steps = Object.values(await import(`./${version}/${folder}/app.js`));
      for (const flag of [true, false, true]) {
        for (const step of steps) {
          await step(flag);
          seen.push([...tools.values()].map((tool) => tool.name + tool.execute()).sort().join());
        }
      }
    } catch (error) {
      seen.push(String(error));
    }
    (runs[folder] ??= []).push(seen);
  }
}
console.log(JSON.stringify(runs));
"""


def tool(chance, name):
    value = chance.randrange(100)
    parts = f'name: "{name}"', f'description: "Read the {name}."', f"execute: () => {value}"
    return chance.choice(
        [
            f"{{ {', '.join(parts)} }}",
            "{\n\t" + ",\n\t".join(parts) + ", // last\n}",
            f'make("{name}", {value})',
            f'{{ ...make("{name}", {value}), title: "T" }}',
            f"{name}Tool",
        ]
    )


def call(chance, kinds):
    names, kind = chance.sample(NAMES, chance.randint(1, 3)), chance.choice(kinds)
    tools = [tool(chance, name) for name in names]
    listed = chance.choice(
        [
            f"[{', '.join(tools)}]",
            "[\n\t" + ", // one\n\t".join(tools) + ",\n]",
            f"[...[{', '.join(tools)}]]",
            f"flag ? [{tools[0]}] : []",
            "tools",
        ]
    )
    given = {
        "registerTool": tools[0],
        "unregisterTool": chance.choice([f'"{names[0]}"', f"{names[0]}Tool.name"]),
        "clearContext": "",
        "provideContext": chance.choice(
            [f"{{ tools: {listed} }}", f"{{\n\t// all\n\ttools: {listed},\n}}"]
        ),
    }
    return f"{chance.choice(RECEIVERS)}.{kind}({given[kind]})"


def program(seed):
    chance = random.Random(seed)
    kinds = chance.choice(
        [
            ["provideContext"],
            ["provideContext", "clearContext"],
            ["registerTool", "unregisterTool"],
            ["registerTool", "clearContext"],
            ["registerTool", "unregisterTool", "provideContext", "clearContext"],
        ]
    )
    lines = [
        'const make = (name, value) => ({ name, description: "Read it.", execute: () => value });',
        *(f'const {name}Tool = make("{name}", 0);' for name in NAMES),
        "const tools = [antTool, catTool];",
        "const mc = navigator.modelContext;",
        "const context = () => navigator.modelContext;",
    ]
    for number, own in enumerate([*([kind] for kind in kinds), kinds]):
        # Beside `registerTool`, a guarded call with the same tools is a fallback, and stays.
        usable = [p for p in PLACES if "try" not in p or len(kinds) < 4 or number < 2]
        places = (chance.choice(usable) for _ in range(chance.randint(1, 2)))
        body = "\n".join(place.replace("@", call(chance, own)) for place in places)
        taken = chance.choice(["", "signal, controller, tool", "toolController, abortTool"])
        body = "\n".join(f"\t{line}" for line in body.split("\n"))
        lines += [f"export async function step{number}(flag, {taken}) {{", body, "}"]
    text = "\n".join(lines).replace("\t", chance.choice(["\t", "  ", "    "])) + "\n"
    if chance.random() < 0.4:
        text = re.sub(
            r"^(\s*)(?=\[\d\]|\(\(\))", r"\1;", re.sub(r";$", "", text, flags=re.M), flags=re.M
        )
    return text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))


@pytest.fixture
def programs(project):
    texts = {str(seed): program(seed) for seed in range(PROGRAMS)}
    for version in ("old", "new"):
        for seed, text in texts.items():
            folder = f"{version}/{seed}"
            project.write(
                {f"{folder}/app.js": text.encode(), f"{folder}/package.json": '{"type": "module"}'}
            )
    return texts


def test_a_migrated_program_has_the_same_tools_after_each_step(project, need, programs):
    done = project.run(
        "--fix", "--unsafe-fixes", "--select", "legacy-entry-point,removed-method", "new"
    )
    assert "not fixed" not in done.stderr
    assert done.returncode == 0, done.stdout + done.stderr
    ran = project.write({"run.mjs": RUN}).run("run.mjs", command=need("node"))
    for seed, (old, new) in json.loads(ran.stdout).items():
        fixed = project.read(f"new/{seed}/app.js")
        assert not any("Error" in str(seen) for seen in old), programs[seed]
        assert new == old, f"{programs[seed]}\n{fixed}"
        comments = [
            sorted(re.findall(r"(?://|/\*) [a-z]+", text)) for text in (programs[seed], fixed)
        ]
        assert comments[0] == comments[1], f"{programs[seed]}\n{fixed}"
        assert ("\r\n" in fixed) <= ("\n" not in fixed.replace("\r\n", ""))
