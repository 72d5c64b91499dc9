"""Edits to the members of an object literal, which keep its layout and its comments."""

from tree_sitter import Node

from webmcp_lint.evaluate import Place
from webmcp_lint.fixes.places import Written
from webmcp_lint.model.findings import Edit
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_EFFECTS = (
    syntax.CALLS
    | syntax.ASSIGNMENTS
    | {
        *("update_expression", "await_expression", "yield_expression"),
    }
)


def has_effects(node: Node) -> bool:
    """Whether working it out may change anything. The functions in it do not run."""
    inner = () if node.type in syntax.FUNCTIONS else syntax.descendants(node, syntax.FUNCTIONS)
    return any(each.type in _EFFECTS or syntax.operator(each) == "delete" for each in inner)


def has_template_branches(literal: Place) -> bool:
    """A server's placeholder stands among the members, so the page may have others."""
    script, node = literal
    members = syntax.parts(node) if script.placeholders else []
    values = [member.child_by_field_name("value") for member in members]
    return any(
        node.start_byte < start < node.end_byte
        and not any(v and v.start_byte <= start and end <= v.end_byte for v in values)
        for start, end, *_ in script.placeholders
    )


def renamed(member: Written, new: str) -> Edit:
    script, key = member.script, syntax.key_of(member.node)
    if key.type == "computed_property_name":
        key = syntax.unwrap(syntax.parts(key)[0])
    if key == member.node:
        return Edit(script.span(key), f"{new}: {script.text(key)}")
    return Edit(script.span(key), key_like(script, key, new))


def key_like(script: Script, key: Node, name: str) -> str:
    quote = script.text(key)[0] if key.type in ("string", "template_string") else ""
    return f"{quote}{name}{quote}"


def appended(literal: Place, text: str, note: str = "") -> list[Edit]:
    """`note` is a comment for the end of the line, if `has_own_lines` says that there is one."""
    script, node = literal
    if members := syntax.parts(node):
        return inserted_after(script, members[-1], text, note)
    opener = script.span(node.children[0])
    is_bare = node.children[-1].start_byte == opener.end
    return [Edit(opener.at_end(), f" {text}{' ' * is_bare}")]


def appended_all(literal: Place, texts: list[str]) -> list[Edit]:
    """Each gets a line of its own, if the members have."""
    last = syntax.parts(literal.node)[-1:]
    gap = " "
    if has_own_lines(literal):
        gap = literal.span.file.newline + literal.script.span(last[0]).indent
    return appended(literal, f",{gap}".join(texts))


def has_own_lines(literal: Place) -> bool:
    """What is appended to it gets a line of its own."""
    members = syntax.parts(literal.node)
    return bool(members) and _line_end(literal.script, members[-1]) is not None


def inserted_after(script: Script, member: Node, text: str, note: str = "") -> list[Edit]:
    span, line_end = script.span(member), _line_end(script, member)
    if line_end is None:
        return [Edit(span.at_end(), f", {text}")]
    comma = "," if _comma_after(member) else ""
    line = f"{span.file.newline}{span.indent}{text}{comma} {note}".rstrip(" ")
    if comma:
        return [Edit(line_end, line)]
    if line_end.start == span.end:
        return [Edit(line_end, f",{line}")]
    return [Edit(span.at_end(), ","), Edit(line_end, line)]


def note_on(member: Written) -> Node | None:
    """The comment that ends a line which the member has to itself."""
    following = (_comma_after(member.node) or member.node).next_sibling
    end = _line_end(member.script, member.node)
    is_note = following and following.type == "comment" and end and following.end_byte >= end.end
    return following if is_note else None


def removed(member: Written, note: Node | None = None) -> list[Edit]:
    """Its comments stay, but for `note`."""
    script, node = member.script, member.node
    span, comma = script.span(node), _comma_after(node)
    edits = []
    if comma and comma == node.next_sibling:
        span = span._replace(end=comma.end_byte)
    elif separator := comma or _beside(node, forwards=False):
        edits = [Edit(script.span(separator), "")] if separator.type == "," else []
    span = span._replace(end=note.end_byte) if note else span
    after = (note or (comma if comma == node.next_sibling else None) or node).next_sibling
    before = node.prev_sibling
    assert before and after
    file = span.file
    starts_line = file.line_of(before.end_byte - 1) < span.line
    if file.line_of(after.start_byte) == file.line_of(span.end - 1) and (comma or starts_line):
        return [*edits, Edit(span._replace(end=after.start_byte), "")]
    if starts_line:
        first, last = file.line_starts[span.line - 1], file.line_of(span.end - 1)
        return [*edits, Edit(Span(file, first, file.line_starts[last]), "")]
    return [*edits, Edit(span._replace(start=before.end_byte), "")]


def _beside(node: Node, forwards: bool) -> Node | None:
    found = node.next_sibling if forwards else node.prev_sibling
    while found and found.type == "comment":
        found = found.next_sibling if forwards else found.prev_sibling
    return found


def _comma_after(member: Node) -> Node | None:
    following = _beside(member, forwards=True)
    return following if following and following.type == "," else None


def _line_end(script: Script, member: Node) -> Span | None:
    """The end of the member's line, if no other code than its comma stands on that line."""
    file, before = script.file, _beside(member, forwards=False)
    last = _comma_after(member) or member
    line = file.line_of(last.end_byte - 1)
    if before is None or file.line_of(before.start_byte) == file.line_of(member.start_byte):
        return None
    following = last.next_sibling
    while following and file.line_of(following.start_byte) == line:
        if following.type != "comment" or file.line_of(following.end_byte - 1) > line:
            return None
        following = following.next_sibling
    return file.line_span(line).at_end()
