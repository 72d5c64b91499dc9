"""Which keys of a definition other code reads, so that a fix must leave them in place."""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, Machine, terms
from webmcp_lint.model import standard
from webmcp_lint.model.values import Member
from webmcp_lint.source import syntax

MOVABLE = (*standard.EXECUTE_ALIASES, *standard.SCHEMA_ALIASES, *standard.HINTS, *standard.OPTIONS)


def keys_in_use(
    machine: Machine, members: Mapping[str, Member], files: frozenset[str]
) -> Iterator[str]:
    for key in (key for key in MOVABLE if key in members):
        paths = {*files, *machine.project.importers(members[key].key_span.file.path)}
        if any(_is_read_in(machine, path, key) for path in sorted(paths)):
            yield key


def _is_read_in(machine: Machine, path: str, key: str) -> bool:
    def find() -> bool:
        scripts = machine.project.scripts_naming(key, [path])
        return any(_reads(machine.frame(s), token) for s in scripts for token in s.words(key))

    return machine.once(machine.root.memo, ("key read", path, key), find, False)


def _reads(frame: Frame, token: Node) -> bool:
    """As a member, a string, a name in a pattern, or an optional key of a type."""
    script = frame.script
    above = script.parent(token) or token
    if above.type == "member_expression" and syntax.is_field(token, above, "property"):
        holder = syntax.member_object(above)
        is_another = syntax.member_name(script, holder) == "annotations"
        return not is_another and not terms.hosts(frame.ask(holder), "controller")
    if above.type == "string":
        return (script.parent(above) or above).type in (
            "subscript_expression",
            "array",
            "arguments",
        )
    if above.type == "property_signature":
        return syntax.has_token(above, "?")
    return syntax.is_pattern_key(script, token)
