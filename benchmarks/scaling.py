"""How time and memory grow on generated projects: `python benchmarks/scaling.py`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import LINT, measure

Files = dict[str, str]
REGISTER = "document.modelContext.registerTool"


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


def import_depth(count: int) -> Files:
    links = {f"m{n}.js": f'export {{ tool }} from "./m{n + 1}.js";' for n in range(count)}
    ends = {f"m{count}.js": f"export const tool = {tool(0)};"}
    return links | ends | {"app.js": f'import {{ tool }} from "./m0.js"; {REGISTER}(tool);'}


PROJECTS: list[tuple[str, Callable[[int], Files], int]] = [
    ("Files", files, 2_000),
    ("Tools in one list", one_list, 200),
    ("Tools in separate calls", separate_calls, 200),
    ("Tools that all share a name", one_name, 200),
    ("Tools in a file each, through a wrapper", wrapper, 200),
    ("Tools in a module each, started from one page", modules, 200),
    ("Import depth", import_depth, 100),
]


def main() -> None:
    print("| What grows | From | To | Time | Memory |\n|---|---|---|---|---|")
    for title, make, size in PROJECTS:
        runs = []
        for count in (size, size * 10):
            with tempfile.TemporaryDirectory() as scratch:
                for name, text in make(count).items():
                    Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, name).write_text(text)
                listed = subprocess.run(
                    [*LINT, "list", "--format=json", scratch], capture_output=True, check=True
                )
                summary = json.loads(listed.stdout)["summary"]
                if summary["unresolved"] or summary["partial_tools"] or not summary["tools"]:
                    sys.exit(f"{title}: not every tool was read: {summary}")
                runs.append(sorted(measure(LINT, Path(scratch)) for _ in range(3))[1])
        small, large = runs
        time = (
            f"{small.seconds:.2f} to {large.seconds:.2f} s "
            f"({large.seconds / small.seconds:.1f} times)"
        )
        memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
        print(f"| {title} | {size:,} | {size * 10:,} | {time} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
