"""A schema library's result under Node, beside what the linter reads from the same code."""

import json
import random
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from evaluation import is_exact
from helpers import ROOT

from webmcp_lint.engine.session import deep_stack
from webmcp_lint.evaluate import Evaluator, Freezer
from webmcp_lint.model.values import Unknown, exact_part, gaps_in, pointer, to_json
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store

THROWS = "<throws>"
# Every pattern that a test writes has this, which tells it from the pattern behind a format.
MARK = "q7"
_SAFE = 2**53 - 1


class Setup(NamedTuple):
    imports: str
    dependencies: dict
    # The names under which tests/node has another version of a package.
    aliases: dict | None = None


_CLASSIC = 'import { zodToJsonSchema } from "zod-to-json-schema";'
_VALIBOT = """import * as v from "valibot";
import { toJsonSchema, toStandardJsonSchema } from "@valibot/to-json-schema";"""
_ARKTYPE = 'import { type } from "arktype";'
SETUPS = {
    "zod-4": Setup(f'import * as z from "zod"; {_CLASSIC}', {"zod": "^4.6.0"}),
    "zod-3": Setup(f'import {{ z }} from "zod"; {_CLASSIC}', {"zod": "^3.25.0"}, {"zod": "zod3"}),
    "mini": Setup(f'import * as z from "zod/mini"; {_CLASSIC}', {}),
    "valibot": Setup(_VALIBOT, {}),
    "typebox-0": Setup('import { Type } from "@sinclair/typebox";', {}),
    "typebox-1": Setup('import Type from "typebox";', {}),
    "arktype-2": Setup(_ARKTYPE, {"arktype": "^2.2.0"}, {"arktype": "arktype2"}),
    "arktype-3": Setup(_ARKTYPE, {"arktype": "^3.0.0"}),
}


def _sections(file, setup):
    table = tomllib.loads((ROOT / "tests" / file).read_text(encoding="utf-8"))
    return [section for key, section in table.items() if setup.startswith(key)]


def rows(setup, kind):
    """The expressions of one kind in schema_libraries.toml."""
    sections = _sections("schema_libraries.toml", setup)
    form = next(section["form"] for section in sections if "form" in section)
    lines = [line for section in sections for line in section.get(kind, "").splitlines()]
    return [line[1:] if line[0] == "=" else form.replace("…", line) for line in lines]


def random_schemas(setup, count):
    sections = _sections("schema_grammars.toml", setup)
    rules = {key: re.split(r" ; |\n", text.strip()) for s in sections for key, text in s.items()}
    names = re.compile(rf"\$({'|'.join(sorted(rules, key=len, reverse=True))})")
    chance = random.Random(7)

    def expand(name, depth):
        choice = chance.choice(rules["leaf" if name == "S" and depth > 5 else name])
        return names.sub(lambda found: expand(found[1], depth + 1), choice).replace("ε", "")

    return [expand("start", 0) for _ in range(count)]


def by_package(node, setup, expressions):
    imports = setup.imports
    for name, alias in (setup.aliases or {}).items():
        imports = imports.replace(f'"{name}"', f'"{alias}"')
    script = f"""{imports}
    const rt = (value) => value;
    console.warn = () => {{}};
    const run = (code) => {{ try {{ return eval(`(${{code}})`) }} catch {{ return "{THROWS}" }} }};
    console.log(JSON.stringify({json.dumps(expressions)}.map(run)));"""
    done = subprocess.run(
        [node, "--input-type=module"],
        input=script,
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT / "tests/node",
    )
    assert done.returncode == 0, done.stderr
    is_arktype = "arktype" in setup.dependencies
    return json.loads(done.stdout.replace('"oneOf"', '"anyOf"') if is_arktype else done.stdout)


def by_linter(setup, expressions):
    """`rt(x)` is x, which the linter cannot know."""
    with tempfile.TemporaryDirectory() as name, deep_stack():
        folder = Path(name).resolve()
        (folder / "package.json").write_text(json.dumps({"dependencies": setup.dependencies}))
        statements = "".join(f"({expression});\n" for expression in expressions)
        (folder / "a.mjs").write_text(f"{setup.imports}\n{statements}", encoding="utf-8")
        project = Project([str(folder)], Store(), lambda _: False)
        (script,) = project.document(str(folder / "a.mjs")).scripts
        machine = Evaluator(project)
        values = []
        for statement in script.root.named_children[-len(expressions) :]:
            machine.renew_allowances()
            at = machine.frame(script).at(statement.named_children[0])
            values.append(Freezer(at).value(machine.attempt(lambda at=at: at.frame.value(at.node))))
        return values


def essence(schema, root=None, followed=()):
    """Without what docs/discovery.md says is left out, and with one spelling of a union."""
    root = schema if root is None else root
    if isinstance(schema, list):
        return [essence(item, root, followed) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if str(schema.get("$ref")).startswith("#/") and schema["$ref"] not in followed:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step]
        own = {key: value for key, value in schema.items() if key != "$ref"}
        return essence(target | own, root, (*followed, schema["$ref"]))
    kept = {
        key: essence(value, root, followed)
        for key, value in schema.items()
        if key not in ("$schema", "$defs", "definitions") and value not in (_SAFE, -_SAFE)
    }
    _keep_written_patterns(kept)
    if isinstance(kept.get("type"), list) and "enum" not in kept:
        kept["anyOf"] = [{"type": name} for name in kept.pop("type")]
    if kept.get("format") == "uuid" and "type" not in kept:
        # arktype 2 lists the two UUIDs that its pattern does not match.
        kept["anyOf"], kept["type"] = None, "string"
    if branches := kept.pop("anyOf", None):
        flat = _distinct(inner for branch in branches for inner in _alternatives(branch))
        kept |= flat[0] if len(flat) == 1 and "const" not in flat[0] else {"anyOf": flat}
    for key in ("required", "enum", "type"):
        if isinstance(kept.get(key), list):
            kept[key] = sorted(kept[key], key=json.dumps)
    return kept


def _keep_written_patterns(schema):
    joined = schema.get("allOf") or []
    if joined and all("pattern" in part or part.keys() <= {"type"} for part in joined):
        if schema.get("type") == "string":
            written = [part["pattern"] for part in schema.pop("allOf") if "pattern" in part]
            schema["pattern"] = " and ".join(dict.fromkeys(p for p in written if MARK in p))
    if MARK not in schema.get("pattern", MARK):
        del schema["pattern"]


def _alternatives(branch):
    if branch.keys() == {"anyOf"}:
        return branch["anyOf"]
    if branch.keys() & {"const", "enum"}:
        branch = {key: value for key, value in branch.items() if key != "type"}
    return [{"const": value} for value in branch["enum"]] if branch.keys() == {"enum"} else [branch]


def _distinct(schemas):
    return [json.loads(text) for text in sorted({json.dumps(s, sort_keys=True) for s in schemas})]


def difference(value, real):
    """What the linter holds to be exact and the package does not bear out, if anything."""
    if isinstance(value, Unknown):
        throws = any(fault.kind == "throws" and not fault.is_possible for fault in value.faults)
        return "the package does not throw" if throws and real != THROWS else None
    if real == THROWS:
        return "the package throws" if is_exact(value) else None
    if is_exact(value):
        ours, theirs = essence(to_json(value)), essence(real)
        return None if ours == theirs else f"linter: {ours}\npackage: {theirs}"
    value = exact_part(value)
    return _partial_difference(to_json(value), real, real, "", dict(gaps_in(value, "")))


def _partial_difference(ours, real, root, path, gaps):
    if not any(f"{gap}/".startswith(f"{path}/") for gap in gaps):
        if path.endswith(("/required", "/enum")):
            ours, real = sorted(ours, key=repr), sorted(real or (), key=repr)
        is_same = essence(ours) == essence(real, root)
        return None if is_same else f"at {path}: linter {ours}, package {real}"
    if path.endswith("/required"):
        return None if {*ours} <= {*(real or ())} else f"at {path}: {ours} is not in {real}"
    if not isinstance(ours, dict) or not isinstance(real, dict) or not ours:
        return None
    if ours.keys() & {"anyOf", "$ref"}:
        return None
    real = essence(real, root)
    if path not in gaps and (lost := real.keys() - ours.keys() - {"anyOf"}):
        if missing := [key for key in lost if pointer(path, key) not in gaps]:
            return f"at {path}: the linter lacks {missing}"
    keys = ours.keys() - {"anyOf", "allOf", "pattern"}
    found = (_partial_difference(ours[k], real.get(k), root, pointer(path, k), gaps) for k in keys)
    return next(filter(None, found), None)
