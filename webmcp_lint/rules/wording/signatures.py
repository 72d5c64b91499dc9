"""A tool's parameters as words, to set beside its description or another tool's parameters."""

from collections.abc import Collection

from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, Value, items_of, members_of, text_of
from webmcp_lint.rules.wording.vocabulary import name_terms, word_set

QUERY, IDENTIFIER = "query", "id"
_FREE_TEXT = word_set("q query search keyword term text word phrase string")
_PAGING = word_set("limit max results count page per size offset cursor sort")


def parameter_names(tool: Tool) -> Collection[str] | None:
    """None if there may be more than can be read."""
    schema = tool.input_schema
    if schema is None:
        return () if tool.definition.lacks("inputSchema") else None
    if not isinstance(schema, Object):
        return None
    properties = schema.get("properties")
    if isinstance(properties, Object):
        return None if properties.open else properties.members.keys()
    is_bare = not schema.open and schema.members.keys() <= {"type", "additionalProperties"}
    return () if is_bare else None


def parameter_terms(tool: Tool) -> set[str]:
    names = members_of(_keyword(tool, "properties"))
    return {term for name in names for term in name_terms(name)}


def signature(tool: Tool) -> frozenset[str] | None:
    """What an agent must bring to the tool, however the parameters are spelled."""
    names = parameter_names(tool)
    if names is None:
        return None
    subject = set(name_terms(tool.name or ""))
    roles = {name: role for name in names if (role := _role(name, subject))}
    if QUERY not in roles.values():
        return frozenset(roles.values())
    # One more optional filter makes no other search.
    required = set(map(text_of, items_of(_keyword(tool, "required"))))
    return frozenset({QUERY, *(role for name, role in roles.items() if name in required)})


def _keyword(tool: Tool, keyword: str) -> Value | None:
    schema = tool.input_schema
    return schema.get(keyword) if isinstance(schema, Object) else None


def _role(name: str, subject: set[str]) -> str | None:
    words = name_terms(name) or [name]
    if _PAGING.issuperset(words):
        return None
    if _FREE_TEXT.issuperset(words):
        return QUERY
    is_own_id = words[-1] == IDENTIFIER and subject.issuperset(words[:-1])
    return IDENTIFIER if is_own_id else " ".join(words)
