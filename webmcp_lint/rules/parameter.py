"""One parameter of a tool, as the rules about its wording and its keywords see it."""

from collections import defaultdict
from collections.abc import Set
from itertools import islice
from typing import NamedTuple

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    Member,
    Object,
    Value,
    is_unsettled,
    items_of,
    js_string,
    members_of,
    text_of,
)
from webmcp_lint.rules.base import Context
from webmcp_lint.rules.fields import is_spam_trap
from webmcp_lint.rules.prose.mentions import glosses
from webmcp_lint.rules.prose.text import LONGEST, plain
from webmcp_lint.rules.schemas import KEYWORDS, UNIONS, Subschema, parameters, types_of
from webmcp_lint.rules.words import words_of

# How many of the other properties of its object are set beside a parameter.
_MOST_SIBLINGS = 200


class Parameter(NamedTuple):
    tool: Tool
    found: Subschema
    member: Member
    # In a form: the types of the fields that have its name.
    field_types: Set[str] = frozenset()

    @property
    def name(self) -> str:
        return self.found.name

    @property
    def words(self) -> str:
        """Its name in lower case, with spaces between the words."""
        name = self.name[:200]
        return " ".join(words_of(name) if name.isascii() else name.lower().split("_"))

    @property
    def last_word(self) -> str:
        return self.words.rpartition(" ")[2]

    @property
    def label(self) -> str:
        return self.found.label

    @property
    def schema(self) -> Object:
        return self.found.schema

    @property
    def holder(self) -> Object:
        """The schema of the object that it is a property of."""
        assert self.found.parent
        return self.found.parent.schema

    @property
    def siblings(self) -> list[str]:
        names = islice(members_of(self.holder.get("properties")), _MOST_SIBLINGS)
        return [name for name in names if name != self.found.name]

    @property
    def is_top_level(self) -> bool:
        return bool(self.found.parent and not self.found.parent.parent)

    @property
    def kind(self) -> str:
        """Its one type apart from `null`, or else nothing."""
        kinds = [kind for kind in types_of(self.schema) if kind != "null"]
        return (kinds[0] or "") if len(kinds) == 1 else ""

    @property
    def is_nullable(self) -> bool:
        branches = (branch for key in UNIONS for branch in items_of(self.schema.get(key)))
        schemas = (each for each in (self.schema, *branches) if isinstance(each, Object))
        return any("null" in types_of(each) or "nullable" in each.members for each in schemas)

    @property
    def description(self) -> str:
        return text_of(self.schema.get("description")) or ""

    @property
    def text(self) -> str:
        """Its description, as `prose/` reads it."""
        return plain(self.description) if len(self.description) <= LONGEST else ""

    @property
    def glosses(self) -> list[str]:
        """What the tool's description says beside its name."""
        description = self.tool.description if self.is_top_level else None
        return glosses(self.name, description, self.siblings[:50]) if description else []

    @property
    def requirement(self) -> Value | None:
        """Its entry in `required`."""
        return self.found.requirement

    @property
    def is_read_whole(self) -> bool:
        """No keyword is unknown, and none may be a misspelt one, which another rule reports."""
        schema = self.schema
        return not schema.open and all(
            (key in KEYWORDS or key == "nullable" or key.startswith("x-"))
            and not (is_unsettled(member.value) or member.possible)
            for key, member in schema.members.items()
        )

    @property
    def place(self) -> Span:
        """Its name, or else the description in a schema that other properties may use too."""
        description = self.schema.get("description")
        if description and not self.member.span.contains(description.span):
            if self.schema.span.contains(description.span) and not self.tool.form:
                return description.span.first_line()
        return self.member.key_span

    def has(self, *keywords: str) -> bool:
        return any(keyword in self.schema.members for keyword in keywords)


def parameters_of(tool: Tool, context: Context) -> list[Parameter]:
    """Those with a name, but for the fields of a form that other rules say to remove or mend."""
    key = Parameter, id(tool)
    if key not in context.memo:
        fields = tool.form.fields if tool.form else ()
        faulty = {f.name for f in fields if is_spam_trap(f) or f.is_described_amiss}
        types = defaultdict(set)
        for field in fields:
            types[field.name].add(field.type)
        context.memo[key] = [
            Parameter(tool, found, member, types.get(found.name, frozenset()))
            for found, member in parameters(tool, context)
            if found.name and found.name not in faulty
        ]
    known: list[Parameter] = context.memo[key]
    return known


def is_restricted(schema: Object) -> bool:
    """It already says which values it takes."""
    keywords = ("enum", "const", "format", "pattern", "$ref", "not", *UNIONS)
    return not all(map(schema.lacks, keywords))


def enum_of(schema: Value | None) -> list[str] | None:
    """The values as text, if there is a list and all of it is known."""
    values = schema.get("enum") if isinstance(schema, Object) else None
    if not isinstance(values, Array) or values.open or values.possible or not values.items:
        return None
    known = [js_string(item.value) for item in values.items if isinstance(item, Const)]
    return known if len(known) == len(values.items) else None
