"""The places at which later code changes a variable: assignments, new keys and additions."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import Arr, Choice, Obj, Term
from webmcp_lint.source import syntax
from webmcp_lint.source.aliases import Step, aliases_at
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import holds, is_field

_ADDERS = ("push", "unshift", "add", "set", "splice")
_REMOVERS = ("pop", "shift", "delete", "clear")


class Write(NamedTuple):
    """`path` holds the member accesses from the variable to what is changed."""

    kind: Literal["assign", "add", "remove", "delete", "merge", "lend", "scramble"]
    script: Script
    node: Node
    reference: Node
    path: tuple[Node, ...]
    # For a write through an alias: the use that sets the alias up, and the way to what it names.
    origin: Node | None = None
    prefix: tuple[Step, ...] = ()

    @property
    def rebinds(self) -> bool:
        return not self.path and self.kind in ("assign", "scramble")


def seen_from(frame: Frame, variable: Variable, initial: Term, read: Node | None) -> list[Write]:
    """The writes to a variable that a read at this place may see."""
    script = variable.script
    if variable.kind in ("import", "declaration") or variable.scope.type == "for_statement":
        return []
    key = "writes", variable.node.id
    if key not in script.cache:
        uses = [*references(variable), *_own_this(variable)]
        every = [*writes_at(script, uses), *_through_aliases(script, uses)]
        found = sorted(every, key=lambda write: write.node.end_byte)
        script.cache[key] = found, any(write.rebinds for write in found)
    found, is_rebound = script.cache[key]
    if not is_rebound and not isinstance(initial, Obj | Arr | Choice):
        return []
    if read is not None and found:
        found = [write for write in found if _precedes(write, read)]
    return [*found, *_from_other_files(frame, variable, initial)]


def _through_aliases(script: Script, uses: list[Node], depth: int = 2) -> Iterator[Write]:
    for use in uses if depth else ():
        for alias, prefix in aliases_at(script, use):
            own = references(alias)
            found = [*writes_at(script, own), *_through_aliases(script, own, depth - 1)]
            if not any(write.rebinds for write in found):
                for write in found:
                    if write.kind != "lend":
                        yield write._replace(origin=use, prefix=(*prefix, *write.prefix))


def _own_this(variable: Variable) -> Iterator[Node]:
    """In an object literal's methods, `this` is another name for the variable."""
    value = variable.holder.child_by_field_name("value")
    if variable.kind == "variable" and value and syntax.unwrap(value).type == "object":
        for token in variable.script.words("this", value):
            method = syntax.enclosing(variable.script, token, syntax.FUNCTIONS - {"arrow_function"})
            owner = method and syntax.enclosing(variable.script, method, ("object", "class_body"))
            if token.type == "this" and owner == syntax.unwrap(value):
                yield token


def _from_other_files(frame: Frame, variable: Variable, initial: Term) -> Iterator[Write]:
    """A shared collection that starts empty is filled by other files."""
    is_empty = (isinstance(initial, Arr) and not initial.items) or (
        isinstance(initial, Obj) and not initial.entries
    )
    script, project = variable.script, frame.machine.project
    if not (is_empty and variable.is_top_level):
        return
    exported = syntax.statement_around(script, variable.node).type == "export_statement"
    paths = project.importers(script.file.path) if exported else []
    if not script.is_module and re.search("tool|mcp", variable.name, re.IGNORECASE):
        paths = project.mentioning(variable.name)
    for document in filter(None, map(project.document, dict.fromkeys(paths))):
        for other in document.scripts:
            tokens = [t for t in other.words(variable.name) if t.type == "identifier"]
            found = [(token, lookup(other, token)) for token in tokens if other is not script]
            shared = [t for t, v in found if v is None or v.kind == "import" or v == variable]
            yield from (w for w in writes_at(other, shared) if w.kind in ("add", "assign"))


def _precedes(write: Write, read: Node) -> bool:
    script = write.script
    if write.origin == read:
        # The alias has this write among its own.
        return False
    if holds(write.node, read):
        # `node.child = node` makes a cycle, where `node.copy = {...node}` reads the old value.
        is_kept = syntax.in_context(script, read)[1].type in ("assignment_expression", "pair")
        return is_kept and write.kind == "assign" and not write.rebinds
    if write.kind == "lend":
        taken = syntax.call_taking(script, read)
        return not taken or _borrower(script, taken[0]) != _borrower(script, write.node)
    if write.node.start_byte < read.start_byte or write.kind == "add":
        return True
    # A later change still reaches whoever keeps the object, but not a call that copies it now.
    copied_now = syntax.call_taking(script, read) or syntax.member_on(script, read)
    if write.rebinds or copied_now:
        return syntax.function_around(script, write.node) != syntax.function_around(script, read)
    return True


def _borrower(script: Script, call: Node) -> str:
    return script.text(syntax.callee(call))


def writes_at(script: Script, uses: Iterable[Node]) -> Iterator[Write]:
    borrowers = set()
    for use in uses:
        write = _write_at(script, use)
        if write and write.kind == "lend":
            if _borrower(script, write.node) in borrowers:
                continue
            borrowers.add(_borrower(script, write.node))
        if write:
            yield write


def _write_at(script: Script, reference: Node) -> Write | None:
    node, path = syntax.member_chain(script, reference)
    outer, above = syntax.in_context(script, node)
    if above.type in syntax.ASSIGNMENTS and is_field(outer, above, "left"):
        return Write("assign", script, above, reference, path)
    if above.type in ("update_expression", "array_pattern", "pair_pattern"):
        return Write("scramble", script, above, reference, path)
    if path and syntax.operator(above) == "delete":
        return Write("delete", script, above, reference, path)
    if path and (call := syntax.call_of(script, node)):
        name = syntax.member_name(script, node)
        if name in (*_ADDERS, *_REMOVERS):
            kind: Literal["add", "remove"] = "add" if name in _ADDERS else "remove"
            return Write(kind, script, call, reference, path[:-1])
    elif taken := syntax.call_taking(script, node):
        call, position = taken
        if position == 0 and _borrower(script, call) == "Object.assign":
            return Write("merge", script, call, reference, path)
        if not path and syntax.in_context(script, call)[1].type == "expression_statement":
            return Write("lend", script, call, reference, ())
    return None
