"""What later code does to a value: assignments, new keys, and additions to a collection."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.containers import binding_for, extend, merged, spread
from webmcp_lint.evaluate.machine import Frame, T
from webmcp_lint.evaluate.operators import add, logical
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Choice,
    Entry,
    Func,
    Gap,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    is_undefined,
    items_of,
    options,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, holds, is_field

_ADDERS = ("push", "unshift", "add", "set", "splice")
_REMOVERS = ("pop", "shift", "delete", "clear")
# Calls that take an object without changing it.
_HARMLESS = re.compile(
    r"register|provide|declare|^use[A-Z]|^set[A-Z]|^(?:log|info|warn|error|debug|table|dir|push"
    r"|add|set|unshift|freeze|emit|postMessage|resolve|assign)$",
    re.IGNORECASE,
)


class Write(NamedTuple):
    """`path` holds the member accesses from the variable to what is changed."""

    kind: Literal["assign", "add", "remove", "delete", "merge", "lend", "scramble"]
    script: Script
    node: Node
    reference: Node
    path: tuple[Node, ...]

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
        found = sorted(writes_at(script, uses), key=lambda write: write.node.end_byte)
        script.cache[key] = found, any(write.rebinds for write in found)
    found, is_rebound = script.cache[key]
    if not is_rebound and not isinstance(initial, Obj | Arr | Choice):
        return []
    if read is not None and found:
        found = [write for write in found if _precedes(write, read)]
    return [*found, *_from_other_files(frame, variable, initial)]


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
    path: list[Node] = []
    node = reference
    while member := syntax.member_on(script, node):
        path.append(node := member)
    outer, above = syntax.in_context(script, node)
    if above.type in syntax.ASSIGNMENTS and is_field(outer, above, "left"):
        return Write("assign", script, above, reference, tuple(path))
    if above.type in ("update_expression", "array_pattern", "pair_pattern"):
        return Write("scramble", script, above, reference, tuple(path))
    if path and syntax.operator(above) == "delete":
        return Write("delete", script, above, reference, tuple(path))
    if path and (call := syntax.call_of(script, node)):
        name = syntax.member_name(script, node)
        if name in (*_ADDERS, *_REMOVERS):
            kind: Literal["add", "remove"] = "add" if name in _ADDERS else "remove"
            return Write(kind, script, call, reference, tuple(path[:-1]))
    elif taken := syntax.call_taking(script, node):
        call, position = taken
        if position == 0 and _borrower(script, call) == "Object.assign":
            return Write("merge", script, call, reference, tuple(path))
        if not path and syntax.in_context(script, call)[1].type == "expression_statement":
            return Write("lend", script, call, reference, ())
    return None


def apply_all(frame: Frame, term: Term, writes: list[Write], scope: Node) -> Term:
    """`scope` is where the variable lives. Only a write in its own function can be certain."""
    script = frame.script
    home = scope if scope.type in syntax.FUNCTIONS else syntax.function_around(script, scope)
    for write in writes:
        at = frame.machine.at(write.script, frame.env)
        around = guards(write.script, write.node, scope)
        if any(guard.kind == "catch" for guard in around) and not is_undefined(term):
            continue
        is_local = write.script is script and syntax.function_around(script, write.node) == home
        runs = None
        if is_local and not any(guard.kind == "loop" for guard in around):
            runs = at.passes(around) if write.kind != "lend" else True
        if runs is not False or write.kind == "add":
            term = _Change(at, write, bool(runs), scope).applied(term)
    return term


class _Change(NamedTuple):
    frame: Frame
    write: Write
    certain: bool
    scope: Node

    def applied(self, term: Term) -> Term:
        write = self.write
        if write.rebinds:
            new = self._assigned(self.frame, lambda: term).get()
            # A variable that starts without a value is taken to get one before it is read.
            return new if self.certain or is_undefined(term) else either([term, new], new.span)
        if write.kind in ("assign", "scramble", "delete"):
            return self._at(term, write.path[:-1], self._set)
        change = {"add": self._add, "remove": self._remove, "merge": self._merge}
        return self._at(term, write.path, change.get(write.kind, self._lend))

    def _at(self, term: Term, path: tuple[Node, ...], change: Callable[[Term], Term]) -> Term:
        if isinstance(term, Choice):
            return either([self._at(option, path, change) for option in term.options], term.span)
        if not path:
            return change(term)
        key = self._key(self.frame, path[0])
        if not isinstance(term, Obj):
            return term
        result = term.copy()
        for name in [key.text] if isinstance(key, Prim) else []:
            if entry := term.entries.get(name):
                lazy = entry.lazy
                changed = Lazy(lambda: self._at(lazy.get(), path[1:], change), lazy.span)  # noqa: B023
                result.entries[name] = entry._replace(lazy=changed)
        return result

    def _key(self, frame: Frame, member: Node) -> Term:
        name = syntax.member_name(frame.script, member)
        span = frame.span(
            field(member, "property" if member.type == "member_expression" else "index")
        )
        return Prim(name, span) if name is not None else frame.value(field(member, "index"))

    def _assigned(self, frame: Frame, old: Callable[[], Term]) -> Lazy:
        node = self.write.node
        right, sign = frame.lazy(field(node, "right")), syntax.operator(node)
        if node.type == "assignment_expression":
            return right
        if sign == "+=":
            return Lazy(lambda: add([old(), right.get()], old().span), right.span)
        if sign in ("||=", "??=", "&&="):
            return Lazy(lambda: logical(sign[:2], old(), right.get, right.span), right.span)
        return Lazy.of(Gap("it changes at run time", frame.span(node)))

    def _set(self, term: Term) -> Term:
        member = self.write.path[-1]
        is_named = syntax.member_name(self.frame.script, member) is not None
        if isinstance(term, Arr):
            return self._remove(term) if is_named else self._add(term)
        if not isinstance(term, Obj):
            return term

        def entry_in(frame: Frame) -> tuple[Term, Lazy]:
            key = self._key(frame, member)
            if self.write.kind == "delete":
                return key, Lazy.of(Prim(UNDEFINED, key.span))
            lazy = self._assigned(
                frame, lambda: term.get(key.text if isinstance(key, Prim) else "")
            )
            if not is_named:
                _identify(lazy.get())
            return key, lazy

        result = term.copy()
        for key, lazy in [entry_in(self.frame)] if is_named else self._each_run(entry_in):
            if isinstance(key, Prim):
                entry = Entry(key.span, lazy, self.frame.span(self.write.node))
                old = result.entries.get(key.text)
                result.entries[key.text] = entry if self.certain else merged([entry], old, True)
            elif self.write.kind != "delete":
                result.rest = gap_for(key)
                result.loose += (lazy,)
        return result

    def _add(self, term: Term) -> Term:
        if not isinstance(term, Arr):
            return term
        node = self.write.node
        name = syntax.callee_name(self.frame.script, node) if node.type in syntax.CALLS else ""

        def added(frame: Frame) -> Arr:
            nodes = syntax.arguments(node) if name else [field(node, "right")]
            found = Arr([], frame.span(node))
            for argument in nodes[2:] if name == "splice" else nodes:
                if argument.type == "spread_element" and syntax.parts(argument):
                    extend(found, *items_of(frame.value(syntax.parts(argument)[0])))
                else:
                    found.items.append(frame.value(argument))
            _identify(found)
            return Arr([found], found.span) if name == "set" else found

        exact = term.exact and self.certain and name == "push"
        result = Arr(list(term.items), term.span, exact, term.kind)
        for found in self._each_run(added):
            extend(result, found.items, found.exact)
        return result

    def _each_run(self, work: Callable[[Frame], T]) -> list[T]:
        if self.certain:
            return [work(self.frame)]
        within = self.scope if holds(self.scope, self.write.node) else None
        return self.frame.machine.explore(self.frame, work, within)

    def _remove(self, term: Term) -> Term:
        return Arr(term.items, term.span, False, term.kind) if isinstance(term, Arr) else term

    def _merge(self, term: Term) -> Term:
        if not isinstance(term, Obj):
            return term
        result = term.copy()
        for argument in syntax.arguments(self.write.node)[1:]:
            source = self.frame.value(argument)
            skipped = [] if self.certain else [Prim(UNDEFINED, source.span)]
            spread(result, either([source, *skipped], source.span))
        return result

    def _lend(self, term: Term) -> Term:
        """The value is passed to a function, which may change it."""
        frame, call = self.frame, self.write.node
        taken = syntax.call_taking(frame.script, self.write.reference)
        if not isinstance(term, Obj | Arr) or taken is None:
            return term
        function = frame.value(syntax.callee(call))
        if not isinstance(function, Func):
            name = syntax.callee_name(frame.script, call)
            if isinstance(term, Arr) or _HARMLESS.search(name):
                return term
            result = term.copy()
            result.rest = Gap(f"`{name}` may change it", frame.span(call))
            return result
        script = function.frame.script
        for parameter in syntax.parameters(function.node)[taken[1] : taken[1] + 1]:
            pattern = syntax.pattern_of(parameter)
            variable = lookup(script, pattern) if pattern.type == "identifier" else None
            found = writes_at(script, references(variable)) if variable else ()
            if changes := [w for w in found if not w.rebinds and w.kind != "lend"]:
                binding = binding_for(frame, call)
                values = list(binding.values)
                values[taken[1] : taken[1] + 1] = [Lazy.of(term)]
                inside = function.frame.bind(function.node, binding._replace(values=values))
                return apply_all(inside, term, changes, function.node)
        return term


def _identify(term: Term, depth: int = 2) -> None:
    """Read what tells one definition from another, while its caller can still be forked on."""
    for option in options(term):
        if isinstance(option, Obj):
            # A record that wraps a definition names it one level down.
            for key in ["name"] if "name" in option.entries else list(option.entries)[:3]:
                inner = option.get(key)
                if depth:
                    _identify(inner, depth - 1)
        elif isinstance(option, Arr) and depth:
            for item in option.items:
                _identify(item, depth - 1)
