"""Turning one `provideContext({ tools })` into registrations. The list stays where it is."""

from collections.abc import Callable

from tree_sitter import Node

from webmcp_lint.fixes.migration import registrations
from webmcp_lint.fixes.migration.draft import (
    comments_in,
    directives_above,
    expects_an_error,
    has_template_logic,
)
from webmcp_lint.fixes.migration.registrations import plain_name_text, scope_for, statement_for
from webmcp_lint.fixes.migration.schemas import ADAPTED
from webmcp_lint.fixes.migration.sites import Site, is_plain
from webmcp_lint.fixes.migration.statements import is_dropped
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.standard import PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

# Gives the code of a tool's signal from the code of its name.
SignalFor = Callable[[str], str]

_LINE_WIDTH = 80
_TAKES_A_MEMBER = (
    *("array", "call_expression", "parenthesized_expression", "non_null_expression"),
    *(*syntax.MEMBERS, *syntax.NAMES),
)
# These give an iterator, or may.
_NO_ARRAYS = ("values", "Set")


class Provision:
    """With `may_be_missing`, the list may be null or undefined."""

    def __init__(
        self,
        bench: Workbench,
        site: Site,
        may_be_missing: bool,
        signal: SignalFor | None,
        may_give_no_promise: bool,
        is_checked: bool,
    ) -> None:
        assert site.subject
        self._bench = bench
        self._site = site
        self._tools = site.subject
        self._signal = signal
        self._may_give_no_promise = may_give_no_promise
        self._is_checked = is_checked
        self._item = bench.new_name(site.call, "tool", "definition")
        self._dot = "?." if syntax.is_optional(site.member) else "."
        self._may_be_missing = may_be_missing
        self._is_void = registrations.is_typed_void(site)
        is_watched = not (self._is_void or is_dropped(site.script, site.call))
        self._handler = registrations.handler(bench, site.call, bool(signal), is_watched)

    def write(self, needs_names: bool) -> None:
        site, listed = self._site, self._tools
        items = syntax.parts(listed) if listed.type == "array" and not site.is_wrapped else []
        singles = [item for item in items if item.type != "spread_element"]
        names = {
            item: plain_name_text(self._bench, item) if needs_names else "" for item in singles
        }
        # A server's template may repeat an item, leave it out, or add others.
        if singles and None not in names.values() and not has_template_logic(site.script, listed):
            self._each_in_place(items, {item: name or "" for item, name in names.items()})
        else:
            self._each_of_a_list()
        if self._is_void:
            self._bench.draft.wrap(site.call, "void ", "")

    def write_beside_the_old_call(self, adapts_schemas: bool) -> None:
        """An old polyfill ignores signals, so it still gets its own call."""
        bench, site, code = self._bench, self._site, self._bench.style.code
        statement = statement_for(site)
        if not is_dropped(site.script, site.call) and not syntax.has_token(
            site.script.parent(site.call) or site.call, "await"
        ):
            raise Withheld(f"The result of `{PROVIDE}` at {site.where} is used.")
        registrations.keep_comments(bench, site, [self._tools])
        receiver, tools = self._receiver(True), bench.draft.text(self._tools)
        if not is_plain(self._tools):
            tools = bench.new_name(scope_for(site), "tools", "definitions")
            is_literal = self._tools.type == "array"
            kind = f': Parameters<NonNullable<typeof {receiver}>["{REGISTER}"]>[0][]'
            declared = tools + code(bench.style.typed(kind) if is_literal else "")
            value = registrations.copied(bench, self._tools)
            bench.statements.take_out(statement, code("const {n} = {v};", n=declared, v=value))
        context = tools if site.is_wrapped else "{ tools }" if tools == "tools" else ""
        context = context or f"{{ tools: {tools} }}"
        waits = "await " * (not is_dropped(site.script, site.call))
        write_each = self._adapting if adapts_schemas else self._mapping
        each = write_each(receiver, f"{tools}{'.tools' * site.is_wrapped}")
        text = code(
            "if ({test}) {{\n\t// Only the polyfill has this.\n\t{old};\n}} else {{\n"
            "\t{waits}Promise.all(\n\t\t{each},\n\t){handler};\n}}",
            test=f"{receiver}{self._dot}{PROVIDE}",
            old=f"{waits}{receiver}.{PROVIDE}({context})",
            waits=waits,
            each=each.replace("\n", "\n" + bench.style.indent * 2),
            handler=self._handler,
        )
        bench.statements.replace(statement, text)

    def _receiver(self, is_repeated: bool) -> str:
        """A constant takes it if it is long, has effects, or would lose its narrowed type."""
        bench, site = self._bench, self._site
        text, node = bench.draft.text(site.receiver), site.receiver
        variable = lookup(site.script, node) if node.type == "identifier" else None
        is_short = is_plain(node) and not text.lstrip(";").startswith("(")
        is_steady = not bench.style.is_typed or bool(variable and variable.keyword != "let")
        is_unknown_to_types = not variable and any(
            expects_an_error(site.script, comment)
            for comment in directives_above(site.script, syntax.statement_around(site.script, node))
        )
        is_fine = is_short and (is_steady or self._dot == "?.") and not is_unknown_to_types
        if not is_repeated or is_fine:
            return text
        name = bench.new_name(scope_for(site), "modelContext", "context")
        line = bench.style.code("const {n} = {v};", n=name, v=_unbracketed(text.lstrip(";")))
        bench.statements.take_out(statement_for(site), line)
        return name

    def _call(self, receiver: str, name: str) -> tuple[str, str]:
        """The code before and after one tool."""
        optional = "?." * syntax.is_optional(self._site.call)
        options = self._signal and registrations.options_text(self._signal(name), self._is_checked)
        return f"{receiver}{self._dot}{REGISTER}{optional}(", f", {options})" if options else ")"

    def _mapping(self, receiver: str, tools: str) -> str:
        before, after = self._call(receiver, f"{self._item}.name")
        variable = (
            lookup(self._site.script, self._tools) if self._tools.type in syntax.NAMES else None
        )
        kinds = syntax.parts(variable.holder.child_by_field_name("type")) if variable else []
        kind = ": any" * any(node.text == b"any" for node in kinds)
        return f"{tools}.map(({self._item}{kind}) => {before}{self._item}{after})"

    def _adapting(self, receiver: str, tools: str) -> str:
        style, (before, after) = self._bench.style, self._call(receiver, f"{self._item}.name")
        types = {"unknown": style.typed(": unknown"), "never": style.typed(" as never")}
        call = before + style.code(ADAPTED, tool=self._item, **types) + after
        return f"{tools}.map(({self._item}) => {call})"

    def _each_in_place(self, items: list[Node], names: dict[Node, str]) -> None:
        bench, site, listed = self._bench, self._site, self._tools
        kept = listed if items[1:] else items[0]
        registrations.keep_comments(bench, site, [kept])
        receiver = self._receiver(len(items) > 1)
        if items[1:]:
            for item in items:
                if item in names:
                    bench.draft.wrap(item, *self._call(receiver, names[item]))
                else:
                    spread = syntax.parts(item)[0]
                    opening, closing = _as_an_array(site.script, spread)
                    bench.draft.wrap(spread, opening, self._mapping(receiver, closing))
            if "\n" not in site.script.text(listed) and not comments_in(listed):
                self._one_on_each_line(items)
            self._around(kept, "Promise.all(", f"){self._handler}")
            return
        before, after = self._call(receiver, names[kept])
        if self._may_give_no_promise and self._handler:
            self._around(kept, f"Promise.resolve({before}", f"{after}){self._handler}")
        else:
            self._around(kept, before, after + self._handler)

    def _one_on_each_line(self, items: list[Node]) -> None:
        draft, indent = self._bench.draft, self._indent()
        start, comma = self._tools.start_byte + 1, ""
        for item in items:
            draft.replace_range(start, item.start_byte, f"{comma}\n{indent}{draft.style.indent}")
            start, comma = item.end_byte, ","
        draft.replace_range(start, self._tools.end_byte, f",\n{indent}]")

    def _each_of_a_list(self) -> None:
        bench, site, listed = self._bench, self._site, self._tools
        registrations.keep_comments(bench, site, [listed])
        receiver = self._receiver(True)
        opening, closing = _as_an_array(site.script, listed)
        if self._may_be_missing and not site.is_wrapped:
            opening, closing = f"({opening}", f"{closing} ?? [])"
        closing = self._mapping(receiver, closing + ".tools" * site.is_wrapped)
        if self._dot == "?." and not is_plain(listed):
            # The old call did not work out its list where there is no API.
            opening, closing = f"{receiver} ? {opening}", f"{closing} : []"
        indent = self._indent()
        whole = f"{indent}Promise.all({opening}{bench.draft.text(listed)}{closing}){self._handler}"
        if len(whole) < _LINE_WIDTH:
            self._around(listed, f"Promise.all({opening}", f"{closing}){self._handler}")
        else:
            before = f"Promise.all(\n{indent}{bench.style.indent}{opening}"
            self._around(
                listed, before, f"{closing},\n{indent}){self._handler}", bench.style.indent
            )

    def _indent(self) -> str:
        return self._bench.statements.indent(self._site.call)

    def _around(self, kept: Node, before: str, after: str, deeper: str = "") -> None:
        draft, call = self._bench.draft, self._site.call
        draft.shift(kept, self._site.script.span(kept).indent, self._indent() + deeper)
        draft.replace_range(call.start_byte, kept.start_byte, before)
        draft.replace_range(kept.end_byte, call.end_byte, after)


def _as_an_array(script: Script, listed: Node) -> tuple[str, str]:
    """What goes around a list, so that `.map` can follow."""
    inner = syntax.unwrap(listed)
    if inner.type in syntax.CALLS and syntax.callee_name(script, inner) in _NO_ARRAYS:
        return "Array.from(", ")"
    return ("", "") if listed.type in _TAKES_A_MEMBER else ("(", ")")


def _unbracketed(text: str) -> str:
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return text[1:-1] if position and position == len(text) - 1 else text
    return text
