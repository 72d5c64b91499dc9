"""What a script takes from elsewhere under one name, as far as its syntax shows."""

from collections.abc import Iterator
from typing import TypeAlias

from tree_sitter import Node

from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, bound_names, lookup
from webmcp_lint.source.script import Script, once_per_script

# An expression that reads it, a variable that gets it, or a name under which it is exported again.
Taken: TypeAlias = Node | Variable | str


@once_per_script
def taken_under(script: Script, name: str) -> list[Taken]:
    """Many files may each export one name, and then each is asked for all the others."""
    has_name = script.mentions(name.encode("utf-8", "replace"))
    return list(filter(None, _taken_under(script, name))) if has_name else []


def _taken_under(script: Script, name: str) -> Iterator[Taken | None]:
    yield from syntax.members_named(script, name)
    for token in script.words(name):
        above = script.parent(token) or token
        if above.type == "export_specifier":
            if (alias := above.child_by_field_name("alias")) and alias != token:
                yield script.text(alias)
        elif above.type == "import_specifier" and syntax.is_field(token, above, "name"):
            yield lookup(script, above.child_by_field_name("alias") or token)
        elif token.type in syntax.NAMES:
            variable = lookup(script, token)
            if variable is None or variable.script is not script or variable.kind == "import":
                yield token
    yield from unpacked_from(script, name)


def unpacked_from(script: Script, key: str) -> Iterator[Variable | None]:
    for token in script.words(key):
        above = script.parent(token) or token
        if token.type == "shorthand_property_identifier_pattern":
            yield lookup(script, token)
        elif above.type == "pair_pattern" and syntax.is_field(token, above, "key"):
            yield from (lookup(script, local) for local in bound_names(above))
