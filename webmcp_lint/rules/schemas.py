"""Walking a tool's schemas, and what JSON Schema's keywords take."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Member,
    Object,
    SchemaFault,
    Value,
    items_of,
    members_of,
    text_of,
)
from webmcp_lint.rules.base import Context, Report

TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
UNIONS = ("anyOf", "oneOf", "allOf")
_TAKES = {
    "a schema": "items additionalProperties additionalItems contains propertyNames not if then else"
    " unevaluatedItems unevaluatedProperties contentSchema",
    "a list of schemas": "anyOf oneOf allOf prefixItems",
    "an object of schemas": "properties patternProperties $defs definitions dependentSchemas",
    "a number": "minimum maximum exclusiveMinimum exclusiveMaximum",
    "a number above 0": "multipleOf",
    "a whole number": "minLength maxLength minItems maxItems minProperties maxProperties"
    " minContains maxContains",
    "a string": "title description format pattern $ref $id $schema $comment $anchor $dynamicRef"
    " $dynamicAnchor contentEncoding contentMediaType",
    "true or false": "uniqueItems deprecated readOnly writeOnly",
    "a list": "enum examples",
    "a list of distinct names": "required",
    "a type's name": "type",
    "an object": "dependentRequired dependencies $vocabulary",
    "any value": "default const",
}
KEYWORDS = {keyword: takes for takes, names in _TAKES.items() for keyword in names.split()}
_REFINEMENTS = ("if", "then", "else", "not", "dependentSchemas", "contains")


class Subschema(NamedTuple):
    schema: Object
    # `inputSchema` or `outputSchema`.
    root: str
    parent: "Subschema | None" = None
    # The keyword of the parent under which it stands.
    keyword: str = ""
    # For a property: its name, and its entry in `properties`.
    name: str = ""
    member: Member | None = None
    # Its entry in the parent's `required`.
    requirement: Value | None = None

    @property
    def label(self) -> str:
        """How a message refers to it."""
        if self.name:
            return f"`{self.name[:60]}`"
        return f"`{self.keyword}` of {self.parent.label}" if self.parent else f"`{self.root}`"

    @property
    def lineage(self) -> Iterator["Subschema"]:
        current: Subschema | None = self
        while current:
            yield current
            current = current.parent

    @property
    def only_refines(self) -> bool:
        """It adds a condition to a property that is declared elsewhere."""
        above = self.parent
        if above and above.parent and above.keyword in UNIONS:
            if self.name in members_of(above.parent.schema.get("properties")):
                return True
        return any(step.keyword in _REFINEMENTS for step in self.lineage)


def types_of(schema: Object) -> list[str | None]:
    """Each name under `type`. One that is not known is None."""
    given = schema.get("type")
    return [text_of(item) for item in items_of(given) or [given]] if given else []


def is_bare_array(found: Subschema) -> bool:
    """A parameter that is written as an array, with no word on what it holds."""
    schema = found.schema
    is_written = found.member and not (found.only_refines or schema.derived)
    silent_on = ("items", "prefixItems", "item", "enum", "const", "$ref", *UNIONS)
    return bool(is_written) and "array" in types_of(schema) and all(map(schema.lacks, silent_on))


def is_bare_map(schema: Object) -> bool:
    """Properties are given where keywords belong: `{query: {type: "string"}}`."""
    if any(key in schema.members for key in ("properties", "$ref", *UNIONS)) or schema.open:
        return False
    return any(
        not key.startswith("x-")
        and "schema" not in KEYWORDS.get(key, "")
        and key not in ("default", "const")
        and (
            text_of((isinstance(member.value, Object) and member.value.get("type")) or None)
            in TYPES
            or (key not in KEYWORDS and text_of(member.value) in TYPES)
        )
        for key, member in schema.members.items()
    )


def subschemas(tool: Tool, context: Context) -> list[Subschema]:
    """Every schema object of the tool, at any depth."""
    key = "subschemas", id(tool)
    if key not in context.memo:
        context.memo[key] = [
            found
            for root in ("inputSchema", "outputSchema")
            if isinstance(schema := tool.definition.get(root), Object) and not is_bare_map(schema)
            for found in _walk(Subschema(schema, root))
        ]
    found: list[Subschema] = context.memo[key]
    return found


def fault_reports(tool: Tool, *kinds: str) -> Iterator[Report]:
    """A report for each fault of these kinds that keeps a library's schema from agents."""
    for key in ("inputSchema", "outputSchema"):
        member = tool.definition.members.get(key)
        for fault in (f for f in member.faults if f.kind in kinds) if member else ():
            calls = [fault.call] if fault.call and not fault.call.contains(fault.span) else []
            yield Report(
                fault.span.first_line(),
                f"{fault.problem}, so {_outcome(tool, key, fault)}",
                fault.advice,
                related=tuple(Related(call.first_line(), "it is converted here") for call in calls),
                at_most=Severity.WARNING
                if fault.is_possible or fault.kind == "untyped"
                else Severity.ERROR,
            )


def _outcome(tool: Tool, key: str, fault: SchemaFault) -> str:
    if fault.kind == "throws" and not fault.is_possible:
        return f"{tool.label} is never registered"
    lost = "parameters" if key == "inputSchema" else "output schema"
    lost = f"types and descriptions in the {lost}" if fault.kind == "untyped" else lost
    return f"agents {'may' if fault.is_possible else 'do'} not get the {lost} of {tool.label}"


def parameters(tool: Tool, context: Context) -> Iterator[tuple[Subschema, Member]]:
    """The declared properties of the input, at any depth."""
    for found in subschemas(tool, context):
        if found.member and found.root == "inputSchema" and not found.only_refines:
            yield found, found.member


def _walk(current: Subschema) -> Iterator[Subschema]:
    yield current
    for keyword, member in current.schema.members.items():
        takes = KEYWORDS.get(keyword, "")
        if keyword == "properties":
            yield from _walk_properties(current, member.value)
        elif "schema" in takes:
            is_map = takes == "an object of schemas"
            named = [inner.value for inner in members_of(member.value).values()]
            for value in named if is_map else items_of(member.value) or [member.value]:
                if isinstance(value, Object):
                    yield from _walk(Subschema(value, current.root, current, keyword))


def _walk_properties(holder: Subschema, properties: Value) -> Iterator[Subschema]:
    required = {text_of(item): item for item in reversed(items_of(holder.schema.get("required")))}
    for name, member in members_of(properties).items():
        if isinstance(member.value, Object):
            place = holder.root, holder, "properties", name, member, required.get(name)
            yield from _walk(Subschema(member.value, *place))
