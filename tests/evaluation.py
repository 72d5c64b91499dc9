"""The value of a program's last statement, by the evaluator and by Node."""

import json
import subprocess
import tempfile
from pathlib import Path

from webmcp_lint.engine.session import deep_stack
from webmcp_lint.evaluate import Evaluator, Freezer
from webmcp_lint.model.values import Array, Const, Object, Special, Unknown
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store

UNDEFINED, THROWS = "<undefined>", "<throws>"
_RUN = """
const vm = require("node:vm");
const shown = (key, value) => value === undefined ? "<undefined>" : value;
const run = (code) => {
  const globals = { rt: (x) => x, structuredClone };
  try {
    const value = vm.runInNewContext(`"use strict"; ${code}`, globals, { timeout: 1000 });
    return JSON.stringify(value, shown) ?? '"<function>"';
  } catch {
    return '"<throws>"';
  }
};
console.log(`[${JSON.parse(require("node:fs").readFileSync(0, "utf8")).map(run)}]`);
"""


def by_node(node, programs):
    """`rt(x)` is x, which the evaluator cannot know."""
    done = subprocess.run(
        [node, "-e", _RUN], input=json.dumps(programs), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def evaluated(program):
    """The last statement's term, and the point at which it is read."""
    with tempfile.TemporaryDirectory() as folder, deep_stack():
        path = Path(folder).resolve() / "a.mjs"
        path.write_text(program, encoding="utf-8")
        project = Project([str(path.parent)], Store(), lambda _: False)
        (script,) = project.document(str(path)).scripts
        machine = Evaluator(project)
        at = machine.frame(script).at(script.root.named_children[-1].named_children[0])
        term = machine.attempt(lambda: at.frame.value(at.node))
        return term, Freezer(at).value(term)


def is_exact(value):
    if isinstance(value, Array):
        return not value.open and not value.possible and all(map(is_exact, value.items))
    if isinstance(value, Object):
        members = value.members.values()
        return not value.open and all(not m.possible and is_exact(m.value) for m in members)
    return not isinstance(value, Unknown)


def contradicts(value, real):
    """Whether something that the value holds to be exact differs from what Node got."""
    if isinstance(value, Const):
        return value.value != real or isinstance(value.value, bool) != isinstance(real, bool)
    if isinstance(value, Special):
        return (value.kind == "undefined") != (real == UNDEFINED)
    if isinstance(value, Array):
        return not isinstance(real, list) or _array_contradicts(value, real)
    if isinstance(value, Object):
        return not isinstance(real, dict) or _object_contradicts(value, real)
    return False


def _array_contradicts(value, real):
    sure = {n: item for n, item in enumerate(value.items) if n not in value.possible}
    if value.open:
        known = (item for item in sure.values() if not isinstance(item, Unknown))
        return any(all(contradicts(item, other) for other in real) for item in known)
    return len(value.items) != len(real) or any(contradicts(sure[n], real[n]) for n in sure)


def _object_contradicts(value, real):
    given = {key for key, inner in real.items() if inner != UNDEFINED}
    return (not value.open and not given <= value.members.keys()) or any(
        not member.possible and contradicts(member.value, real.get(key, UNDEFINED))
        for key, member in value.members.items()
    )
