"""The text of an expression in a handler, as far as it is known."""

from webmcp_lint.evaluate import Point, terms
from webmcp_lint.source import syntax

# Stands for a piece that is not known.
GAP = "\0"


def known_text(at: Point) -> str:
    frame, node = at.frame, syntax.unwrap(at.node)
    if node.type in ("string_fragment", "escape_sequence"):
        return syntax.unescape(frame.text(node))
    if node.type in ("template_string", "template_substitution"):
        return "".join(known_text(frame.at(part)) for part in syntax.parts(node))
    if syntax.operator(node) == "+" and node.type == "binary_expression":
        return "".join(known_text(frame.at(part)) for part in syntax.chain(node, ("+",)))
    text = terms.string_of(frame.ask(node))
    return GAP if text is None else text
