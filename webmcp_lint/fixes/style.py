"""How a script is laid out, so that new code looks like the rest."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script, once_per_script

_NODES_SAMPLED = 1_500
_ENDED = ("expression_statement", "lexical_declaration", "return_statement", "import_statement")


class Style(NamedTuple):
    indent: str
    quote: str
    semicolon: str
    is_typed: bool

    def code(self, template: str, **parts: str) -> str:
        """Fill in a template that is written with tabs, double quotes and semicolons."""
        own = template.replace("\t", self.indent).replace('"', self.quote)
        return own.replace(";", self.semicolon).format(**parts)

    def typed(self, text: str) -> str:
        """The text in TypeScript, and nothing in JavaScript."""
        return text if self.is_typed else ""


@once_per_script
def style_of(script: Script) -> Style:
    indents, quotes, ends = Counter[str](), Counter[str](), Counter[str]()
    for node in islice(syntax.descendants(script.root), _NODES_SAMPLED):
        if node.type == "string" and (script.parent(node) or node).type != "jsx_attribute":
            quotes[script.text(node)[:1]] += 1
        elif node.type in _ENDED:
            ends[";" * syntax.has_token(node, ";")] += 1
        elif node.type in ("statement_block", "object", "interface_body") and syntax.parts(node):
            outer, inner = script.span(node).indent, script.span(syntax.parts(node)[0]).indent
            if inner.startswith(outer) and inner != outer:
                indents[inner[len(outer) :]] += 1

    def commonest(counts: Counter[str], default: str) -> str:
        return max(counts, key=counts.__getitem__, default=default)

    quote = "'" if commonest(quotes, '"') == "'" else '"'
    return Style(
        commonest(indents, "  "), quote, commonest(ends, ";"), script.language != "javascript"
    )
