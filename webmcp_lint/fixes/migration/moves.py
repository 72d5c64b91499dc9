"""Moving the reads of one script from `navigator` to `document`."""

from functools import cached_property

from tree_sitter import Node

from webmcp_lint.discover.legacy.entry_points import EntryPoint
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration import server_guards
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_STANDS_ALONE = ("variable_declarator", "parenthesized_expression", "arguments", "return_statement")
_FEW_READS = 2
_GETTER = """function {name}() {{
\treturn document.modelContext ?? navigator.modelContext;
}}"""
_UNCHECKED = ("any", "unknown")


class Move:
    """With `keeps_fallback`, each read still tries `navigator`, where a polyfill may be.

    `is_declared` tells whether the project has its own types for the entry point.
    """

    def __init__(
        self,
        machine: Machine,
        bench: Workbench,
        points: list[EntryPoint],
        keeps_fallback: bool,
        is_declared: bool,
    ) -> None:
        self._is_declared = is_declared
        self.is_safe = True
        # TypeScript must be told that `document` has the API.
        self.needs_declaration = False
        self._bench = bench
        self._draft = draft = bench.draft
        self._script = script = draft.script
        self._points = points
        self._keeps_fallback = keeps_fallback
        holders = {point: self._holder(point) for point in points}
        moved = {token for holder in holders.values() for token in _tokens(script, holder)}
        tests = server_guards.tests_to_move(script, moved)

        def needs_guard(point: EntryPoint) -> bool:
            return server_guards.needs_guard(machine, point, points, tests)

        for point, holder in holders.items():
            self._check(point)
            if holder != point.holder and not draft.is_gone(_tokens(script, holder)[0]):
                self._swap(point, holder, needs_guard(point._replace(node=holder, holder=holder)))
            self._move(point, holder, needs_guard(point))
        for test in tests:
            if not draft.is_gone(test):
                draft.replace(test, "document")

    def _check(self, point: EntryPoint) -> None:
        if lookup(self._script, point.node, "document"):
            raise Withheld("A variable named `document` hides the page's own here.")
        is_pattern = point.node.type == "variable_declarator"
        if is_pattern and len(syntax.parts(syntax.field(point.node, "name"))) > 1:
            raise Withheld("Other keys are taken from `navigator` in the same pattern.")

    def _holder(self, point: EntryPoint) -> Node:
        """What to change: the object that is read, or the value of an alias that only reads use."""
        script, name = self._script, syntax.unwrap(point.holder)
        variable = lookup(script, name) if name.type == "identifier" else None
        if self._keeps_fallback or not variable or variable.script is not script:
            return point.holder
        is_exported = syntax.statement_around(script, variable.node).type == "export_statement"
        is_exported |= variable.is_top_level and _has_other_readers(script, variable.name)
        if not variable.start or is_exported or variable.holder.child_by_field_name("type"):
            return point.holder
        holders = {syntax.unwrap(other.holder) for other in self._points}
        is_plain = _is_navigator(script, syntax.unwrap(variable.start))
        is_own = holders.issuperset(references(variable))
        return variable.start if is_plain and is_own else point.holder

    def _move(self, point: EntryPoint, holder: Node, needs_guard: bool) -> None:
        draft, node, style = self._draft, point.node, self._draft.style
        if not needs_guard and self._is_one_of_many(point):
            draft.replace(node, self._bench.helper("getModelContext", node, _GETTER) + "()")
            return
        is_pattern = node.type == "variable_declarator"
        target = point.holder if is_pattern else node
        old = draft.text(target)
        is_test = syntax.operator(node) == "in" or (
            node.type == "call_expression"
            and syntax.callee_name(self._script, node) in ("has", "hasOwn")
        )
        is_tested = is_test or (not is_pattern and _is_condition(self._script, node))
        softly = needs_guard and not is_tested
        if holder == point.holder:
            self._swap(point, holder, softly)
        if softly:
            self._bear_no_document(point)
        new = draft.text(target)
        if self._keeps_fallback and is_pattern:
            self.is_safe = self.is_safe and not style.is_typed
            new = style.code('"{key}" in document ? {a} : {b}', key=ENTRY_POINT, a=new, b=old)
        elif self._keeps_fallback:
            new = f"{new} {'||' if is_test else '??'} {old}"
        above = syntax.in_context(self._script, node)[1]
        if needs_guard and is_tested and syntax.operator(above) == "!":
            new = f"({new})" if self._keeps_fallback or is_test else new
            new = style.code('typeof document === "undefined" || !{read}', read=new)
            outer = self._script.parent(above) or above
            fits = outer.type in _STANDS_ALONE or syntax.operator(outer) == "||"
            draft.replace(above, new if fits else f"({new})")
            return
        if needs_guard and is_tested:
            new = f"({new})" if self._keeps_fallback else new
            new = style.code('typeof document !== "undefined" && {read}', read=new)
        if self._keeps_fallback or (needs_guard and is_tested):
            draft.replace(target, self._bracketed(target, new, is_test, needs_guard and is_tested))
        if draft.text(target).startswith("(") and not old.startswith("("):
            draft.wrap(target, _stop_before(self._script, target), "")

    def _bear_no_document(self, point: EntryPoint) -> None:
        node, draft = point.node, self._draft
        if node.type not in syntax.MEMBERS:
            self.is_safe = self.is_safe and not draft.style.is_typed
            draft.wrap(
                point.holder, "", f" ?? {'({} as Document)' if draft.style.is_typed else '{}'}"
            )
        elif not syntax.is_optional(node):
            draft.replace(node.children[1], "?." if node.type == "member_expression" else "?.[")

    def _is_one_of_many(self, point: EntryPoint) -> bool:
        """Plain reads that would each get the same fallback share a function."""
        if not self._keeps_fallback or self._draft.style.is_typed or self._script.is_attribute:
            return False
        return point.node in self._plain_reads and len(self._plain_reads) > _FEW_READS

    @cached_property
    def _plain_reads(self) -> set[Node]:
        nodes = (point.node for point in self._points)
        return {node for node in nodes if self._script.text(node) == f"navigator.{ENTRY_POINT}"}

    def _bracketed(self, node: Node, text: str, is_test: bool, is_conjunction: bool) -> str:
        script = self._script
        above = script.parent(node) or node
        if (
            self._keeps_fallback
            and self._draft.style.is_typed
            and not _has_cast_to_any(script, node)
        ):
            # TypeScript narrows a member access, but not a `??` of two.
            self.is_safe = self.is_safe and above.type in (
                "variable_declarator",
                "return_statement",
            )
            if not is_test and syntax.member_on(script, node) == above:
                return f"({text})" + "!" * (not syntax.is_optional(above))
        fits = is_conjunction and syntax.operator(above) in ("&&", "||")
        return text if fits or above.type in _STANDS_ALONE else f"({text})"

    def _swap(self, point: EntryPoint, holder: Node, may_be_missing: bool) -> None:
        script, draft, inner = self._script, self._draft, syntax.unwrap(holder)
        name = "globalThis.document" if may_be_missing else "document"
        if not _is_navigator(script, inner):
            self._swap_stand_in(point, inner, name)
            return
        [token] = _tokens(script, holder)
        draft.replace(token, name if token == inner else "document")
        casts = [
            cast
            for cast in script.ancestors(inner)
            if cast.type in syntax.CASTS and syntax.holds(holder, cast)
        ]
        if not casts:
            is_read = syntax.operator(point.node) != "in" and not _has_cast_to_any(script, inner)
            if draft.style.is_typed and is_read and _is_narrowed_by_a_call(script, point.node):
                draft.wrap(inner, "(", " as unknown as typeof navigator)")
            elif (
                draft.style.is_typed and is_read and self._keeps_fallback and not self._is_declared
            ):
                draft.wrap(inner, "(", " as unknown as Navigator)")
            else:
                self.needs_declaration |= draft.style.is_typed and is_read
        elif casts[0].type != "as_expression":
            self.is_safe = self.is_safe and script.text(casts[0]).startswith("<any>")
        elif script.text(wanted := syntax.parts(casts[0])[-1]) not in _UNCHECKED:
            own = syntax.parts(wanted) if wanted.type == "intersection_type" else []
            if [part.type for part in own[1:]] == ["object_type"] and own[0].text == b"Navigator":
                draft.replace(own[0], "Document")
            else:
                draft.wrap(inner, "", " as unknown")

    def _swap_stand_in(self, point: EntryPoint, inner: Node, name: str) -> None:
        """A variable that may stand for a missing `navigator`, or for a test's own."""
        script, is_typed = self._script, self._draft.style.is_typed
        variable = lookup(script, inner) if inner.type == "identifier" else None
        start = variable.start if variable and variable.keyword == "const" else None
        is_plain = bool(variable and start and _is_navigator(variable.script, syntax.unwrap(start)))
        self.is_safe = self.is_safe and is_plain and not is_typed
        is_bare = is_plain and start and syntax.unwrap(start).type == "identifier"
        text = name if is_bare and not syntax.is_optional(point.node) else "globalThis.document"
        if is_typed and point.node.type in syntax.MEMBERS:
            kind = f"unknown as typeof {script.text(inner)}" if variable else "any"
            text = f"({text} as {kind})"
        self._draft.replace(inner, text)
        member = syntax.member_on(script, point.node)
        if is_typed and member == script.parent(point.node) and not self._keeps_fallback:
            # TypeScript narrows no member of a cast.
            self._draft.wrap(point.node, "", "!" * bool(member and not syntax.is_optional(member)))


def _has_other_readers(script: Script, name: str) -> bool:
    """A component's markup and other classic scripts see a top-level name."""
    return (
        script.is_instance
        or not script.is_module
        or any(other.mentions(name.encode()) for other in script.siblings if other is not script)
    )


def _is_narrowed_by_a_call(script: Script, read: Node) -> bool:
    tests = (guard.node for guard in guards(script, read, script.root))
    return any(
        syntax.call_taking(script, t) for test in tests for t in script.words("navigator", test)
    )


def _is_navigator(script: Script, node: Node) -> bool:
    is_shadowed = node.type == "identifier" and lookup(script, node)
    return syntax.last_name(script, node) == "navigator" and not is_shadowed


def _tokens(script: Script, holder: Node) -> list[Node]:
    """The word `navigator` of `navigator`, `window.navigator` or `window["navigator"]`."""
    inner = syntax.unwrap(holder)
    return [*script.words("navigator", inner)][-1:] if _is_navigator(script, inner) else []


def _is_condition(script: Script, node: Node) -> bool:
    """Only its truth counts."""
    outer, above = syntax.in_context(script, node)
    if syntax.operator(above) in ("&&", "||"):
        return _is_condition(script, above)
    return syntax.operator(above) == "!" or syntax.is_field(outer, above, "condition")


def _has_cast_to_any(script: Script, node: Node) -> bool:
    casts = (found for found in syntax.descendants(node) if found.type == "as_expression")
    return any(script.text(syntax.parts(cast)[-1]) == "any" for cast in casts)


def _stop_before(script: Script, node: Node) -> str:
    """A bracket that starts a statement would continue an unterminated one before it."""
    statement = syntax.statement_around(script, node)
    before = syntax.previous_statement(script, node)
    if before is None or statement.start_byte != node.start_byte:
        return ""
    is_block = script.text(before).endswith("}") and before.type not in (
        *("expression_statement", "lexical_declaration", "variable_declaration"),
        "export_statement",
    )
    return "" if script.text(before).endswith(";") or is_block else ";"
