"""How time and memory grow on generated projects: `python benchmarks/scaling.py [WORD]`.

A word picks the rows that have it in their titles.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measure import LINT, Run, measure

Files = dict[str, str]
REGISTER = "document.modelContext.registerTool"
COPIER = f"""{{
  function follow(doc, node) {{
    if (!node || !node.$ref) return node;
    let at = doc;
    for (const step of node.$ref.slice(2).split("/")) at = at[step];
    return follow(doc, at);
  }}
  function trim(doc, node) {{
    node = follow(doc, node || {{}});
    const copy = {{}};
    for (const key of ["type", "description", "enum", "format", "minimum", "pattern", "default"]) {{
      if (key in node) copy[key] = node[key];
    }}
    if (node.properties) {{
      copy.properties = {{}};
      for (const [key, child] of Object.entries(node.properties)) {{
        copy.properties[key] = trim(doc, child);
      }}
    }}
    if (node.items) copy.items = trim(doc, node.items);
    return copy;
  }}
  const doc = await (await fetch("/api.json")).json();
  for (const route of Object.values(doc.routes)) {{
    for (const verb of ["get", "post", "put", "patch", "delete"]) {{
      const action = route[verb];
      if (!action) continue;
      await {REGISTER}({{
        name: action.id, description: action.summary, inputSchema: trim(doc, action.body),
        execute: (input) => send(action, input),
      }});
    }}
  }}
}}
"""


def tool(number: int, name: str = "") -> str:
    return f"""{{
  name: "{name or f"find_shelf_{number}"}",
  description: "Find the books on shelf {number}. Call find_shelf_0 first.",
  inputSchema: {{
    type: "object", properties: {{ q: {{ type: "string", description: "Words." }} }},
  }},
  annotations: {{ readOnlyHint: true }},
  execute: ({{ q }}) => ({{ found: q }}),
}}"""


def files(count: int) -> Files:
    body = "".join(f"export const twice{n} = (value) => value * 2;\n" for n in range(40))
    return {f"src/{n // 50}/part{n}.ts": body for n in range(count)} | one_list(10)


def one_list(count: int) -> Files:
    tools = ",".join(map(tool, range(count)))
    return {"app.js": f"for (const tool of [{tools}]) {REGISTER}(tool);"}


def separate_calls(count: int) -> Files:
    return {"app.js": "".join(f"{REGISTER}({tool(n)});\n" for n in range(count))}


def one_name(count: int) -> Files:
    return {"app.js": "".join(f"{REGISTER}({tool(n, 'find_shelf_0')});\n" for n in range(count))}


def wrapper(count: int) -> Files:
    callers = {
        f"t{n}.js": f'import {{ offer }} from "./kit.js"; offer({tool(n)});' for n in range(count)
    }
    return callers | {"kit.js": f"export const offer = (tool) => {REGISTER}(tool);"}


def modules(count: int) -> Files:
    starts = {
        f"t{n}.js": f"export const start{n} = () => {REGISTER}({tool(n)});" for n in range(count)
    }
    main = "".join(f'import {{ start{n} }} from "./t{n}.js"; start{n}();\n' for n in range(count))
    return starts | {"main.js": main, "index.html": '<script type="module" src="main.js"></script>'}


def index_file(count: int) -> Files:
    tools = {f"tools/t{n}.js": f"export const tool{n} = {tool(n)};" for n in range(count)}
    index = "".join(f'export * from "./t{n}.js";\n' for n in range(count))
    app = f'import * as all from "./tools"; for (const t of Object.values(all)) {REGISTER}(t);'
    return tools | {"tools/index.js": index, "app.js": app}


def one_effect(count: int) -> Files:
    calls = "".join(f"{REGISTER}({tool(n)});\n" for n in range(count))
    component = f"""import {{ useEffect, useState }} from "react";
export function Shelves() {{
  const [shelf, setShelf] = useState(0);
  useEffect(() => {{ {calls.replace("found: q", "found: q, shelf")} }}, []);
  return <button onClick={{() => setShelf(1)}} />;
}}"""
    return {"Shelves.jsx": component}


def old_removals(count: int) -> Files:
    old = "navigator.modelContext"
    adding = "".join(f"{old}.registerTool({tool(n)});\n" for n in range(count))
    removing = "".join(f'{old}.unregisterTool("find_shelf_{n}");\n' for n in range(count))
    return {"app.js": f"{adding}export function stop() {{\n{removing}}}"}


def import_depth(count: int) -> Files:
    links = {f"m{n}.js": f'export {{ tool }} from "./m{n + 1}.js";' for n in range(count)}
    ends = {f"m{count}.js": f"export const tool = {tool(0)};"}
    return links | ends | {"app.js": f'import {{ tool }} from "./m0.js"; {REGISTER}(tool);'}


def schema_copies(count: int) -> Files:
    return {"app.js": COPIER * (count // COPIER.count("\n"))}


def branching_wrappers(count: int) -> Files:
    links = "".join(
        f"function f{n + 1}(t) {{ if (isOn()) f{n}(t); else f{n}(t); }}\n" for n in range(count)
    )
    return {"app.js": f"function f0(t) {{ {REGISTER}(t); }}\n{links}f{count}({tool(0)});"}


def exported_select(count: int) -> Files:
    values = [f"shelf-{n}" for n in range(count)]
    shelf = {
        "type": "string",
        "anyOf": [{"type": "string", "const": value, "title": value.title()} for value in values],
        "enum": values,
        "description": "The shelf to look on.",
    }
    schema = {"type": "object", "properties": {"shelf": shelf}, "required": []}
    exported = {"name": "find_books", "description": "List a shelf's books.", "inputSchema": schema}
    return {"tools.json": json.dumps({"tools": [exported]}, indent=2)}


def one_line(count: int) -> Files:
    schema = {"type": "object", "properties": {"größe": {"type": "text"}}, "required": ["size"]}
    tools = [
        {"name": f"find shelf {n}", "description": f"Find shelf {n}.", "inputSchema": schema}
        for n in range(count)
    ]
    return {"tools.json": json.dumps({"tools": tools}, ensure_ascii=False)}


def forms(count: int) -> str:
    return "".join(
        f"""<form toolname="find_shelf_{n}" tooldescription="Find the books on shelf {n}.">
  <label>Words of the title <input name="q" required /></label>
  <button>Find</button>
</form>
"""
        for n in range(count)
    )


def page_forms(count: int) -> Files:
    return {"index.html": f"<!doctype html>\n<main>\n{forms(count)}</main>"}


def answered_forms(count: int) -> Files:
    listeners = "".join(
        f"""document.getElementById("shelf-{n}").addEventListener("submit", (event) => {{
  event.preventDefault();
  if (event.agentInvoked) event.respondWith(find({n}));
}});
"""
        for n in range(count)
    )
    page = re.sub(r'toolname="find_shelf_(\d+)"', r'\g<0> id="shelf-\1"', forms(count))
    return {"index.html": f"<!doctype html>\n{page}<script>{listeners}</script>"}


def jsx_forms(count: int) -> Files:
    return {"App.jsx": f"export default () => <main>\n{forms(count)}</main>;"}


def vue_forms(count: int) -> Files:
    return {"App.vue": f"<template><main>\n{forms(count)}</main></template>"}


class Row(NamedTuple):
    title: str
    make: Callable[[int], Files]
    size: int
    # A file that is linted only when it is named.
    path: str = "."
    # Its tools exist only at run time.
    is_fetched: bool = False


ROWS = [
    Row("Files", files, 2_000),
    Row("Tools in one list", one_list, 200),
    Row("Tools in separate calls", separate_calls, 200),
    Row("Tools that all share a name", one_name, 200),
    Row("Tools in a file each, through a wrapper", wrapper, 200),
    Row("Tools in a module each, started from one page", modules, 200),
    Row("Tools in a file each, behind one `export *` index", index_file, 100),
    Row("Tools in one React effect", one_effect, 100),
    Row("Tools that the old API adds and removes", old_removals, 100),
    Row("Import depth", import_depth, 100),
    Row("Lines that copy a fetched schema recursively", schema_copies, 238, is_fetched=True),
    Row("Wrappers that each call the next in both branches", branching_wrappers, 12),
    Row("Options of an exported `<select>`", exported_select, 250, "tools.json"),
    Row("Tools with findings on one line of JSON", one_line, 500, "tools.json"),
    Row("Forms in one page", page_forms, 200),
    Row("Forms with a listener each", answered_forms, 100),
    Row("Forms in one JSX component", jsx_forms, 200),
    Row("Forms in one Vue component", vue_forms, 200),
]


def median_run(row: Row, count: int) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in row.make(count).items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text(text, encoding="utf-8")
        command = [*LINT, "list", "--format=json", row.path]
        summary = json.loads(subprocess.check_output(command, cwd=scratch))["summary"]
        is_whole = summary["tools"] and not (summary["unresolved"] or summary["partial_tools"])
        if not (summary["unresolved"] if row.is_fetched else is_whole):
            sys.exit(f"{row.title}: the tools were not read as they should be: {summary}")
        return sorted(measure([*LINT, row.path], Path(scratch)) for _ in range(3))[1]


def main(word: str = "") -> None:
    rows = [row for row in ROWS if word.lower() in row.title.lower()]
    if not rows:
        sys.exit(f"No row has {word!r} in its title.")
    print("| What grows | From | To | Time | Peak memory |\n|---|---|---|---|---|")
    for row in rows:
        small, large = median_run(row, row.size), median_run(row, row.size * 10)
        time = (
            f"{small.seconds:.2f} to {large.seconds:.2f} s "
            f"({large.seconds / small.seconds:.1f} times)"
        )
        memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
        print(f"| {row.title} | {row.size:,} | {row.size * 10:,} | {time} | {memory} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:2])
