"""The edits that move a file from the old API to today's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.legacy.entry_points import EntryPoint
from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import ENTRY_POINT, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field

_DECLARED = (
    rb"interface\s+%s\b[^{]{0,80}\{(?:[^{}]|\{[^{}]{0,500}\}){0,2000}?\bmodelContext(\??)\s*:"
)
_ON_NAVIGATOR = re.compile(_DECLARED % b"Navigator")
_ON_DOCUMENT = re.compile(_DECLARED % b"Document")


class Setting(NamedTuple):
    """What the rest of the package means for a move to `document`."""

    project: Project
    has_polyfill: bool
    # The move would wake a call that today's browser throws on.
    wakes_old_calls: bool


def move_to_document(points: list[EntryPoint], setting: Setting) -> Fix | None:
    move = _Move(setting, points)
    for point in points:
        move.add(point)
    if move.is_impossible:
        return None
    move.add_server_tests()
    edits = tuple(sorted(set(move.edits), key=lambda edit: edit.span.order))
    title = (
        "Look on `document` first" if setting.has_polyfill else "Move to `document.modelContext`"
    )
    return Fix(title, edits, move.is_safe and not setting.wakes_old_calls)


class _Move:
    def __init__(self, setting: Setting, points: list[EntryPoint]) -> None:
        self.edits: list[Edit] = []
        self.is_safe = True
        self.is_impossible = False
        self._setting = setting
        self._points = points
        self._moved: set[Node] = set()

    def add(self, point: EntryPoint) -> None:
        script, holder = point.script, point.holder
        inner = syntax.unwrap(holder)
        keeps_fallback = self._setting.has_polyfill and not _installs_polyfill(point)
        if not keeps_fallback and (start := self._alias_start(script, inner)):
            holder, inner = start, syntax.unwrap(start)
        edits = self._swap(point, holder, inner)
        if not keeps_fallback:
            self.edits += edits
        elif point.node.type == "variable_declarator":
            self.edits += self._with_fallback_in_pattern(point, edits)
        else:
            self.edits.append(self._with_fallback(point, edits))

    def _alias_start(self, script: Script, name: Node) -> Node | None:
        """The `navigator as Nav` of a variable that is used for nothing but the entry point."""
        variable = lookup(script, name) if name.type == "identifier" else None
        if variable is None or variable.kind != "variable" or variable.script is not script:
            return None
        value = variable.holder.child_by_field_name("value")
        holders = {syntax.unwrap(point.holder) for point in self._points}
        is_exported = syntax.statement_around(script, variable.node).type == "export_statement"
        if not value or is_exported or variable.holder.child_by_field_name("type"):
            return None
        is_plain = syntax.last_name(script, syntax.unwrap(value)) == "navigator"
        return value if is_plain and holders.issuperset(references(variable)) else None

    def _swap(self, point: EntryPoint, holder: Node, inner: Node) -> list[Edit]:
        script = point.script
        is_typed = script.language != "javascript"
        if lookup(script, inner, "document"):
            self.is_impossible = True
        variable = lookup(script, inner) if inner.type == "identifier" else None
        if variable or syntax.last_name(script, inner) != "navigator":
            name = script.text(inner)
            # The variable may stand for a missing `navigator`, or for a test's own.
            start = variable.holder.child_by_field_name("value") if variable else None
            is_plain = start and syntax.last_name(script, syntax.unwrap(start)) == "navigator"
            self.is_safe = self.is_safe and bool(is_plain) and not is_typed
            text = "document" if is_plain else "globalThis.document"
            if is_typed and point.node.type in syntax.MEMBERS:
                is_name = re.fullmatch(r"[\w.]+", name)
                text = f"({text} as unknown as typeof {name})" if is_name else f"({text} as any)"
                text = _statement_start(script, inner) + text
            return [Edit(script.span(inner), text)]

        token = inner.child_by_field_name("property") or inner
        self._moved.add(token)
        if inner.type == "subscript_expression":
            token = field(inner, "index").named_children[0]
        edits = [Edit(script.span(token), "document")]
        casts = [
            n for n in script.ancestors(inner) if n.type in syntax.CASTS and syntax.holds(holder, n)
        ]
        if casts:
            target = script.text(syntax.parts(casts[0])[-1])
            if casts[0].type != "as_expression":
                self.is_safe = self.is_safe and script.text(casts[0]).startswith("<any>")
            elif target not in ("any", "unknown"):
                edits.append(Edit(script.span(inner).at_end(), " as unknown"))
        elif (
            is_typed and syntax.operator(point.node) != "in" and " as any" not in script.text(inner)
        ):
            self._declare_on_document(script)
        return edits

    def _declare_on_document(self, script: Script) -> None:
        """TypeScript must know `document.modelContext` as it knew `navigator.modelContext`."""
        project = self._setting.project
        root = project.packages.root_of_file(script.file.path)
        texts = [
            project.data(path)
            for path in project.mentioning(ENTRY_POINT)
            if project.packages.root_of_file(path) == root
        ]
        if any(map(_ON_DOCUMENT.search, texts)):
            return
        declared = next(filter(None, map(_ON_NAVIGATOR.search, texts)), None)
        typed_elsewhere = any(
            "mcp" in name for name in project.packages.dependencies(script.file.path)
        )
        if declared is None:
            narrowed = any(syntax.operator(point.node) == "in" for point in self._points)
            self.is_safe = self.is_safe and narrowed and not typed_elsewhere
            return
        self.is_safe = self.is_safe and not typed_elsewhere
        style = _Style.of(script)
        member = (
            f"modelContext{declared[1].decode()}: "
            f"Navigator[{style.quoted(ENTRY_POINT)}]{style.semicolon}"
        )
        lines = ["interface Document {", style.indent + member, "}"]
        if script.is_module:
            lines = ["declare global {", *(style.indent + line for line in lines), "}"]
        newline = script.file.newline
        gap = newline if script.extent.text.endswith("\n") else newline * 2
        self.edits.append(Edit(script.extent.at_end(), gap + newline.join(lines) + newline))

    def _with_fallback(self, point: EntryPoint, swaps: list[Edit]) -> Edit:
        script, node = point.script, point.node
        span = script.span(node)
        is_test = syntax.operator(node) == "in" or (
            "has" in script.text(node).partition("(")[0] and node.type in syntax.CALLS
        )
        text = f"{_applied(span, swaps).lstrip(';')} {'||' if is_test else '??'} {span.text}"
        above = script.parent(node) or node
        stands_alone = above.type in (
            "variable_declarator",
            "parenthesized_expression",
            "arguments",
            "return_statement",
        )
        # TypeScript narrows a member access, but not a `??` of two.
        if script.language != "javascript" and " as any" not in span.text:
            self.is_safe = self.is_safe and above.type in (
                "variable_declarator",
                "return_statement",
            )
            if (
                not is_test
                and syntax.member_on(script, node) == above
                and "?." not in script.text(above)[len(span.text) :][:2]
            ):
                return Edit(span, f"{_statement_start(script, node)}({text})!")
        return Edit(span, text if stands_alone else f"{_statement_start(script, node)}({text})")

    def _with_fallback_in_pattern(self, point: EntryPoint, swaps: list[Edit]) -> list[Edit]:
        script = point.script
        span = script.span(point.holder)
        test = f"{_Style.of(script).quoted(ENTRY_POINT)} in document"
        self.is_safe = self.is_safe and script.language == "javascript"
        return [Edit(span, f"{test} ? {_applied(span, swaps)} : {span.text}")]

    def add_server_tests(self) -> None:
        """Node has a `navigator` but no `document`, so `typeof navigator` no longer guards."""
        for point in self._points:
            script = point.script
            if (
                point.node.type == "variable_declarator"
                and len(syntax.parts(field(point.node, "name"))) > 1
            ):
                self.is_impossible = True
            function = syntax.function_around(script, point.node)
            tokens = [t for t in script.words("navigator", function) if t.type == "identifier"]
            tests = [
                t for t in tokens if syntax.operator(syntax.in_context(script, t)[1]) == "typeof"
            ]
            if tests and not re.search(rb"typeof (?:window|document)", function.text or b""):
                self.edits += [Edit(script.span(token), "document") for token in tests]
                self.is_safe = self.is_safe and self._moved.issuperset({*tokens} - {*tests})


def _installs_polyfill(point: EntryPoint) -> bool:
    """A test that decides whether to load the polyfill asks only about the browser."""
    statement = syntax.statement_around(point.script, point.node)
    return statement.type == "if_statement" and bool(
        re.match(r"\(\s*!", point.script.text(field(statement, "condition")))
        and re.search(r"(?i)polyfill|import\(", point.script.text(field(statement, "consequence")))
    )


def _applied(span: Span, edits: list[Edit]) -> str:
    text, position = "", span.start
    for edit in edits:
        text += Span(span.file, position, edit.span.start).text + edit.text
        position = edit.span.end
    return text + Span(span.file, position, span.end).text


def _statement_start(script: Script, node: Node) -> str:
    """A bracket that starts a statement would continue an unterminated one before it."""
    statement = syntax.statement_around(script, node)
    before = syntax.previous_statement(script, node)
    if before is None or statement.start_byte != node.start_byte or script.text(node)[0] in "([":
        return ""
    is_block = script.text(before).endswith("}") and before.type not in (
        "expression_statement",
        "lexical_declaration",
        "variable_declaration",
        "export_statement",
    )
    return "" if script.text(before).endswith(";") or is_block else ";"


class _Style(NamedTuple):
    indent: str
    quote: str
    semicolon: str

    @staticmethod
    def of(script: Script) -> "_Style":
        text = script.extent.text
        indent = re.search(r"\{\r?\n(\t| {2,4})(?=\S)", text)
        quote = "'" if text.count("'") > text.count('"') else '"'
        return _Style(
            indent[1] if indent else "  ", quote, ";" if re.search(r";\s*$", text, re.M) else ""
        )

    def quoted(self, text: str) -> str:
        return f"{self.quote}{text}{self.quote}"


def register_each(old: OldCall) -> Fix | None:
    """Turn `provideContext({tools})` into `registerTool` calls. It always needs a look."""
    script, member = old.member
    given = [syntax.unwrap(node) for node in syntax.arguments(old.call)]
    if len(given) != 1 or syntax.callee(old.call) != member or member.type != "member_expression":
        return None
    keys = syntax.parts(given[0]) if given[0].type == "object" else []
    if keys and [script.text(syntax.key_of(key)) for key in keys] != ["tools"]:
        return None
    tools = (keys[0].child_by_field_name("value") or keys[0]) if keys else given[0]
    if re.fullmatch(r"\[\s*\]", script.text(tools)):
        return None

    receiver = Span(script.file, member.start_byte, field(member, "property").start_byte).text
    is_untyped = script.language == "javascript" or " as any" in receiver
    if not is_untyped and not script.mentions(REGISTER.encode()):
        receiver = (
            f"({script.text(field(member, 'object'))} as "
            f"any){'?.' if receiver.endswith('?.') else '.'}"
        )
    optional = "?." if syntax.is_optional(old.call) else ""
    name = "tool" if not re.search(r"\btool\b", receiver) else "eachTool"
    register = f"{receiver}{REGISTER}{optional}({name})"
    tail = "" if keys else ".tools"

    # The list stays where it is, so that its own findings and fixes are untouched.
    whole, awaited = old.call, script.parent(old.call)
    if awaited and (awaited.type == "await_expression" or syntax.operator(awaited) == "void"):
        whole = awaited
    statement = script.parent(whole)
    if statement and statement.type == "expression_statement":
        prefix = Span(script.file, whole.start_byte, old.call.start_byte).text
        before, after = f"for (const {name} of ", f"{tail}) {prefix}{register}"
    else:
        whole = old.call
        wrap = tools.type not in ("array", "call_expression", "member_expression", *syntax.NAMES)
        before = "Promise.all(" + "(" * wrap
        after = f"{')' * wrap}{tail}.map(({name}) => {register}))"
    edits = [
        Edit(Span(script.file, whole.start_byte, tools.start_byte), before),
        Edit(Span(script.file, tools.end_byte, whole.end_byte), after),
        *_renamed_tests(script, is_untyped),
    ]
    return Fix(
        "Call `registerTool` for each tool", tuple(sorted(edits, key=lambda e: e.span.order))
    )


def _renamed_tests(script: Script, is_untyped: bool) -> Iterator[Edit]:
    """A test for `provideContext` would keep the new calls from ever running."""
    for token in script.words(PROVIDE):
        above = script.parent(token) or token
        if above.type == "string" and syntax.operator(syntax.in_context(script, above)[1]) == "in":
            yield Edit(script.span(token), REGISTER)
        elif above.type == "member_expression" and not syntax.call_of(script, above):
            holder = field(above, "object")
            if not is_untyped and not script.mentions(REGISTER.encode()):
                yield Edit(script.span(holder), f"({script.text(holder)} as any)")
            yield Edit(script.span(token), REGISTER)
