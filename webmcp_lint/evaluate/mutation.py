"""What a value is once the writes to it have been made."""

import re
from collections.abc import Callable
from typing import NamedTuple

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
from webmcp_lint.evaluate.writes import Write, writes_at
from webmcp_lint.source import syntax
from webmcp_lint.source.aliases import Step
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import parameter_at, references
from webmcp_lint.source.syntax import field, holds

_SETTERS = ("assign", "scramble", "delete")
# Calls that take an object without changing it.
_HARMLESS = re.compile(
    r"register|provide|declare|^use[A-Z]|^set[A-Z]|^(?:log|info|warn|error|debug|table|dir|push"
    r"|add|set|unshift|freeze|emit|postMessage|resolve|assign)$",
    re.IGNORECASE,
)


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
        path = write.path[:-1] if write.kind in _SETTERS else write.path
        return self._at(term, (*write.prefix, *path))

    def _at(self, term: Term, path: tuple[Step, ...]) -> Term:
        if isinstance(term, Choice):
            return either([self._at(option, path) for option in term.options], term.span)
        if not path:
            change = {"add": self._add, "remove": self._remove, "merge": self._merge}
            is_set = self.write.kind in _SETTERS
            return self._set(term) if is_set else change.get(self.write.kind, self._lend)(term)
        name = path[0]
        if isinstance(name, Node):
            key = self._key(self.frame, name)
            name = key.text if isinstance(key, Prim) else None
        inner = self if name is not None else self._blurred()
        if isinstance(term, Arr) and term.kind == "array":
            items = [
                inner._at(item, path[1:]) if name in (None, str(position)) else item
                for position, item in enumerate(term.items)
            ]
            return Arr(items, term.span, term.exact)
        if not isinstance(term, Obj):
            return term
        result = term.copy()
        for key_name, entry in term.entries.items():
            if name in (None, key_name):
                result.entries[key_name] = entry._replace(lazy=inner._later(entry.lazy, path[1:]))
        return result

    def _later(self, lazy: Lazy, path: tuple[Step, ...]) -> Lazy:
        return Lazy(lambda: self._at(lazy.get(), path), lazy.span)

    def _blurred(self) -> "_Change":
        """A change that may reach any of several values leaves its result unknown in each."""
        write = self.write
        if write.kind in _SETTERS:
            write = write._replace(kind="scramble")
        elif write.kind == "add":
            write = write._replace(kind="remove")
        return self._replace(write=write, certain=False)

    def _key(self, frame: Frame, member: Node) -> Term:
        name = syntax.member_name(frame.script, member)
        span = frame.span(
            field(member, "property" if member.type == "member_expression" else "index")
        )
        return Prim(name, span) if name is not None else frame.value(field(member, "index"))

    def _assigned(self, frame: Frame, old: Callable[[], Term]) -> Lazy:
        node = self.write.node
        right, sign = frame.lazy(field(node, "right")), syntax.operator(node)
        if self.write.kind == "scramble":
            sign = ""
        elif node.type == "assignment_expression":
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
        parameter = parameter_at(script, function.node, taken[1])
        found = writes_at(script, references(parameter)) if parameter else ()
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
