"""One script under migration: its edits, its new statements, and its new names."""

import re

from tree_sitter import Node

from webmcp_lint.fixes.migration.draft import (
    Draft,
    directives_above,
    expects_an_error,
    has_template_logic,
    variants_of,
)
from webmcp_lint.fixes.migration.sites import is_plain
from webmcp_lint.fixes.migration.statements import Statements
from webmcp_lint.model.findings import Edit
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_KEYS = ("property_identifier", "string_fragment")


class Workbench:
    def __init__(self, project: Project, script: Script) -> None:
        self.script = script
        self.draft = Draft(script)
        self.style = self.draft.style
        self.statements = Statements(self.draft)
        self._project = project
        self._names: list[tuple[str, Node]] = []
        # The names and the code of what is declared once for the script, and the code that uses it.
        self._helpers: dict[str, str] = {}
        self._helper_code: list[str] = []
        self._users: list[Node] = []
        self._deleted: list[Node] = []

    def new_name(self, scope: Node, *wanted: str) -> str:
        """One to declare in the scope, which hides no name and which no name there hides."""
        script = self.script
        seen = [script, *script.siblings] if scope.type == "program" else [script]

        def is_free(name: str) -> bool:
            is_ours = any(
                own == name and (syntax.holds(other, scope) or syntax.holds(scope, other))
                for own, other in self._names
            )
            is_used = any(
                token.type not in _KEYS
                for other in seen
                for token in other.words(name, scope if other is script else None)
            )
            is_global = scope.type == "program" and (not script.is_module or script.is_instance)
            is_elsewhere = is_global and self._is_declared_elsewhere(name)
            return not (is_ours or is_used or is_elsewhere or lookup(script, scope, name))

        name = next(filter(is_free, wanted), "") or next(filter(is_free, variants_of(wanted[-1])))
        self._names.append((name, scope))
        return name

    def _is_declared_elsewhere(self, name: str) -> bool:
        """Classic scripts share their top-level names, and a component's markup sees its own."""
        paths = self._project.mentioning(name)
        return self.script.file.path in paths if self.script.is_instance else bool(paths)

    def helper(self, wanted: str, user: Node, template: str, **parts: str) -> str:
        """The name of a top-level declaration, which is added on first use."""
        if wanted not in self._helpers:
            self._helpers[wanted] = name = self.new_name(self.script.root, wanted)
            self._helper_code.append(self.style.code(template, name=name, **parts))
        self._users.append(user)
        return self._helpers[wanted]

    def keyword(self, wanted: str) -> str:
        """A classic script may be run twice, as by Turbo, and only `var` bears that."""
        is_inline = self.script.file.path.endswith(".astro") and not self.style.is_typed
        return wanted if self.script.is_module and not is_inline else "var"

    def make_optional(self, call: Node) -> None:
        if not syntax.is_optional(call):
            self.draft.insert(syntax.field(call, "arguments").start_byte, "?.")

    def delete(self, node: Node, text: str = "") -> None:
        """Also takes out any constant that only this code read."""
        self._deleted.append(node)
        statement = syntax.statement_around(self.script, node)
        for comment in directives_above(self.script, statement):
            is_idle = expects_an_error(self.script, comment)
            if is_idle and statement.start_byte == node.start_byte:
                self.draft.remove(comment)
        if text and node.type.endswith("_statement"):
            self.draft.replace_statement(node, text)
        elif text:
            self.draft.replace(node, text)
        else:
            self.draft.remove(node)

    def edits(self) -> list[Edit]:
        self._remove_orphans()
        if self._helper_code:
            self._add_helpers()
        self.statements.finish()
        return self.draft.edits()

    def _remove_orphans(self) -> None:
        script, draft = self.script, self.draft
        for node in self._deleted:
            for name in (n for n in syntax.descendants(node) if n.type == "identifier"):
                variable = lookup(script, name)
                if not variable or not variable.start or variable.script is not script:
                    continue
                declaration = script.parent(variable.holder) or variable.holder
                start = syntax.unwrap(variable.start)
                if (
                    declaration == syntax.statement_around(script, variable.node)
                    and len(syntax.parts(declaration)) == 1
                    and not (variable.is_top_level and (script.is_instance or not script.is_module))
                    and all(
                        map(is_plain, syntax.parts(start) if start.type == "array" else [start])
                    )
                    and all(map(draft.is_gone, references(variable)))
                    and not draft.writes(variable.name, variable.scope)
                    and not self.statements.writes(variable.name, variable.scope)
                    and not draft.is_gone(declaration)
                    and not self.statements.has_additions(declaration)
                ):
                    self.delete(declaration)

    def _add_helpers(self) -> None:
        """Before their first user, or else before any code that could run it."""
        script = self.script
        home = self._home()
        if has_template_logic(script, home):
            indent = script.span(syntax.parts(home)[0]).indent
            code = "\n" + "\n\n".join(self._helper_code) + "\n"
            start = script.extent.start if home == script.root else home.start_byte + 1
            self.draft.insert(start, re.sub(r"\n(?=.)", f"\n{indent}", code), -10)
            return
        statements = syntax.parts(home)
        first = min(user.start_byte for user in self._users)
        is_hoisted = all(code.startswith(("function", "//")) for code in self._helper_code)
        anchor = next(
            s for s in statements if first < s.end_byte or (not is_hoisted and _may_run_code(s))
        )
        while (above := anchor.prev_named_sibling) and _describes(script, above, anchor):
            anchor = above
        indent, above = self.statements.indent(anchor), anchor.prev_named_sibling
        text = (
            "\n\n".join(sorted(self._helper_code, key=lambda code: code.startswith("//"))) + "\n\n"
        )
        if not self.draft.starts_line(anchor) or _touches(script, above, anchor):
            text = "\n" + text
        text = "\n".join(indent + line if line else line for line in text.split("\n"))
        lead = script.span(anchor).indent if self.draft.starts_line(anchor) else ""
        is_at_start = self.draft.starts_line(anchor)
        start = script.file.line_span(script.span(anchor).line).start
        if is_at_start and start >= script.extent.start:
            self.draft.insert(start, text, -10)
        else:
            self.draft.insert(anchor.start_byte, text + lead, -10)

    def _home(self) -> Node:
        """The script, or the body of the function that it wraps its code in."""
        script, home = self.script, self.script.root
        for above in reversed([*script.ancestors(self._users[0])]):
            if above.type in syntax.FUNCTIONS:
                body, call = syntax.field(above, "body"), syntax.call_of(script, above)
                is_around_all = all(syntax.holds(body, user) for user in self._users)
                if not call or body.type != "statement_block" or not is_around_all:
                    break
                home = body
        return home


def _may_run_code(statement: Node) -> bool:
    inner = syntax.descendants(statement, (*syntax.FUNCTIONS, "class_body"))
    is_inert = statement.type in ("import_statement", "function_declaration")
    return not is_inert and any(node.type == "call_expression" for node in inner)


def _touches(script: Script, above: Node | None, node: Node) -> bool:
    return bool(above and script.span(above).at_end().line == script.span(node).line - 1)


def _describes(script: Script, comment: Node, node: Node) -> bool:
    """A comment on the lines just above belongs to the statement, unless it heads the file."""
    before = comment.prev_named_sibling
    is_trailing = before and script.span(before).at_end().line == script.span(comment).line
    heads_file = script.parent(comment) == script.root and not any(
        other.end_byte <= comment.start_byte for other in syntax.parts(script.root)
    )
    is_pragma = heads_file and any(
        script.mentions(word, comment) for word in (b"@ts-", b"eslint-", b"@jsx", b"@flow", b"///")
    )
    return (
        comment.type == "comment"
        and _touches(script, comment, node)
        and not (is_trailing or is_pragma)
    )
