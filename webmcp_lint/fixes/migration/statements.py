"""Adding statements beside an expression, wherever it stands."""

from dataclasses import dataclass, field

from tree_sitter import Node

from webmcp_lint.fixes.migration.draft import CONTINUES, Draft, directives_above
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.script import Script

_SIMPLE = (
    *("expression_statement", "return_statement", "lexical_declaration", "variable_declaration"),
)


def statement_of(script: Script, node: Node) -> Node | None:
    """What runs the node each time that it runs itself, if code can be put before that.

    It is a statement, the short body of an arrow function, or the `b` of the statement `a && b`.
    """
    start = node
    for above in script.ancestors(node):
        if above.type == "arrow_function" and syntax.is_field(node, above, "body"):
            break
        if _is_shorthand_if(script, above) and syntax.is_field(node, above, "right"):
            break
        node = above
        if above.type in _SIMPLE:
            outer = script.parent(above) or above
            if outer.type == "for_statement" and not syntax.is_field(above, outer, "body"):
                return None
            node = outer if outer.type == "export_statement" else above
            break
        if above.type in syntax.OWNERS or above.type.endswith(("_statement", "program")):
            return None
    is_conditional = any(
        syntax.holds(node, guard.node) for guard in guards(script, start) if node != start
    )
    return None if is_conditional else node


def _is_shorthand_if(script: Script, node: Node) -> bool:
    statement = script.parent(node) or node
    return (
        syntax.operator(node) == "&&"
        and statement.type == "expression_statement"
        and (script.parent(statement) or node).type in syntax.BLOCKS
    )


def is_dropped(script: Script, node: Node) -> bool:
    """Nothing takes the expression's value or waits for it."""
    outer, above = syntax.in_context(script, node)
    if syntax.is_awaited(script, node):
        return False
    if syntax.operator(above) == "&&" and syntax.is_field(outer, above, "right"):
        return is_dropped(script, above)
    if above.type == "arrow_function":
        taken = syntax.call_taking(script, above)
        ignoring = ("forEach", "addEventListener", "setTimeout")
        return bool(taken and syntax.callee_name(script, taken[0]) in ignoring)
    return above.type == "expression_statement" or syntax.operator(above) == "void"


@dataclass
class _Additions:
    before: list[str] = field(default_factory=list)
    # These take over the start of the statement, and with it any directive above that.
    taken_out: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    # The short body of an arrow function is no longer its result.
    drops_value: bool = False
    replacement: str | None = None


class Statements:
    """Takes what `statement_of` gives. `finish` adds any braces that the new lines need."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._script = draft.script
        self._additions: dict[Node, _Additions] = {}
        self._opened: set[Node] = set()

    def before(self, statement: Node, *lines: str) -> None:
        self._additions.setdefault(statement, _Additions()).before += lines

    def take_out(self, statement: Node, line: str) -> None:
        self._additions.setdefault(statement, _Additions()).taken_out.append(line)

    def after(self, statement: Node, *lines: str) -> None:
        self._additions.setdefault(statement, _Additions()).after += lines

    def replace(self, statement: Node, code: str) -> None:
        """With a statement of several lines, which gives no value."""
        self.drop_value(statement)
        self._additions[statement].replacement = code

    def writes(self, name: str, scope: Node) -> bool:
        return any(
            name in line
            for statement, own in self._additions.items()
            if syntax.holds(scope, statement)
            for line in (*own.before, *own.taken_out, *own.after, own.replacement or "")
        )

    def has_additions(self, statement: Node) -> bool:
        return statement in self._additions

    def drop_value(self, statement: Node) -> None:
        self._additions.setdefault(statement, _Additions()).drops_value = True

    def indent(self, node: Node) -> str:
        """Of the line on which the node will start, given the additions so far."""
        script, draft = self._script, self._draft
        for part in (node, *script.ancestors(node)):
            above = script.parent(part)
            if above is None:
                break
            is_opened = above.type == "statement_block" and any(
                child in self._additions for child in above.named_children
            )
            if part in self._additions and above.type not in syntax.BLOCKS:
                return self.indent(above) + draft.style.indent
            if draft.starts_line(part):
                break
            if is_opened and part.type != "{":
                return self.indent(above) + draft.style.indent
        return script.span(node).indent

    def finish(self) -> None:
        for statement, additions in self._additions.items():
            above = self._script.parent(statement) or statement
            depth = len([*self._script.ancestors(statement)])
            indent = self.indent(statement)
            if above.type not in syntax.BLOCKS:
                self._add_braces(statement, above, depth)
            elif above.type == "statement_block" and not self._draft.starts_line(statement):
                self._open(above, indent)
            self._draft.shift(statement, self._script.span(statement).indent, indent)
            self._add_lines(statement, additions, indent, depth)

    def _add_lines(self, statement: Node, additions: _Additions, indent: str, depth: int) -> None:
        draft, above = self._draft, self._script.parent(statement) or statement
        is_expression = above.type in ("arrow_function", "binary_expression")
        returns = above.type == "arrow_function" and not additions.drops_value
        if additions.replacement:
            is_expression = False
            end = self._end_of(statement)
            text = _indented(additions.replacement, indent)
            draft.replace_range(statement.start_byte, min(end, statement.end_byte), text)
        directives = (
            directives_above(self._script, statement) if above.type in syntax.BLOCKS else []
        )
        if directives and additions.before:
            draft.insert(
                directives[0].start_byte, _joined([*additions.before, ""], indent) + indent
            )
        before = [*([] if directives else additions.before), *additions.taken_out]
        lines = [*before, "return " * returns + draft.text(statement)]
        lead = _joined(lines, indent).removesuffix(_indented(lines[-1], indent))
        draft.insert(statement.start_byte, lead + "return " * returns, -2 + depth / 1e4)
        tail = draft.style.semicolon * is_expression
        if additions.after:
            following = statement.next_named_sibling
            is_continued = following and self._script.text(following).startswith(CONTINUES)
            tail += _joined(["", *additions.after], indent)
            tail += ";" * bool(is_continued and not tail.endswith(";"))
        draft.insert(self._end_of(statement), tail, 2 - depth / 1e4)

    def _end_of(self, statement: Node) -> int:
        """After its own comment, and before a `;` that only opens the next line."""
        script = self._script
        if (end := self._draft.end_of(statement)) < statement.end_byte:
            return end
        comment, above = statement.next_sibling, script.parent(statement) or statement
        is_own = comment and comment.type == "comment" and not self._draft.starts_line(comment)
        return (
            comment if comment and is_own and above.type in syntax.BLOCKS else statement
        ).end_byte

    def _add_braces(self, statement: Node, above: Node, depth: int) -> None:
        draft, outer = self._draft, self.indent(above)
        opening, start = f" {{\n{outer}{draft.style.indent}", statement.prev_sibling or statement
        if above.type == "binary_expression":
            whole, test = self._script.parent(above) or above, syntax.field(above, "left")
            draft.insert(test.start_byte, "if (", -1.5)
            draft.replace_range(test.end_byte, start.end_byte, ")")
            draft.replace_range(above.end_byte, whole.end_byte, "")
        if start.type == "comment":
            draft.insert(statement.start_byte, opening.lstrip(" "), -3)
        else:
            draft.replace_range(start.end_byte, statement.start_byte, opening)
        has_comment = statement.children and statement.children[-1].type == "comment"
        end = statement.end_byte if has_comment else self._end_of(statement)
        draft.insert(end, f"\n{outer}}}", 2.00005 - depth / 1e4)

    def _open(self, block: Node, indent: str) -> None:
        """Put each statement of a block that was written on one line on a line of its own."""
        if block in self._opened:
            return
        self._opened.add(block)
        for previous, child in zip(block.children, block.children[1:], strict=False):
            if not self._draft.starts_line(child) and not self._draft.is_gone(child):
                if child.type != "comment":
                    own = self.indent(block) if child.type == "}" else indent
                    self._draft.replace_range(previous.end_byte, child.start_byte, f"\n{own}")


def _indented(code: str, indent: str) -> str:
    return "\n".join(
        indent + line if n and line else line for n, line in enumerate(code.split("\n"))
    )


def _joined(statements: list[str], indent: str) -> str:
    """An empty statement stands for a blank line."""
    text = _indented(statements[0], indent)
    for statement in statements[1:]:
        needs_stop = statement.startswith(CONTINUES) and not text.endswith(";")
        text += f"\n{indent * bool(statement)}{';' * needs_stop}{_indented(statement, indent)}"
    return text
