"""How to write a keyword in a plain schema, in zod or in a form, and the fix that writes it."""

import json
from collections import defaultdict
from collections.abc import Mapping

from webmcp_lint.model.intents import ByHand, Intent, Keyword, SetKeywords
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object
from webmcp_lint.rules.base import Context
from webmcp_lint.rules.parameter import Parameter
from webmcp_lint.rules.schemas import Subschema, subschemas
from webmcp_lint.rules.words import listed

_ZOD_FORMATS = {
    "date": ".date()",
    "date-time": ".datetime({ offset: true })",
    "duration": ".duration()",
    "uuid": ".uuid()",
    "email": ".email()",
    "uri": ".url()",
}
_ATTRIBUTES = {"minimum": "min", "maximum": "max", "pattern": "pattern"}
_IN_FORMS = {
    ("format", "date"): '`type="date"`',
    ("pattern", "^[0-9]{2}:[0-9]{2}$"): '`type="time"`',
    ("type", "boolean"): '`type="checkbox"`',
    ("type", "integer"): '`step="1"`',
}


def shown(value: Keyword) -> str:
    return json.dumps(value, ensure_ascii=False)


def advice_to_set(parameter: Parameter, keywords: Mapping[str, Keyword]) -> str:
    if parameter.tool.form:
        parts = (_in_form(key, value) for key, value in keywords.items())
        return f"Use {listed(filter(None, parts))}."
    if parameter.schema.derived:
        chain = "".join(_in_zod(key, value) for key, value in keywords.items())
        chain = (
            f"z.array({chain})" if chain.startswith("z.") and parameter.kind == "array" else chain
        )
        # In its other mode, that converter makes a parameter with a default required.
        note = ' (`z.toJSONSchema` then needs `io: "input"`)' * ("default" in keywords)
        return f"Say it as its library does, such as with `{chain}` in zod{note}."
    pairs = listed(f"`{key}: {shown(value)}`" for key, value in keywords.items())
    where = " in its `items`" * (parameter.kind == "array" and "enum" in keywords)
    return f"{'Write' if 'type' in keywords else 'Add'} {pairs}{where}."


def is_kept_in_forms(keyword: str, value: Keyword) -> bool:
    """Chromium makes this keyword from some markup."""
    return _in_form(keyword, value) is not None


def _in_form(keyword: str, value: Keyword) -> str | None:
    if isinstance(value, tuple):
        return f"a `<select>` with the values {listed(f'`{item}`' for item in value)}"
    if (keyword, value) in _IN_FORMS:
        return _IN_FORMS[keyword, str(value)]
    return f'`{_ATTRIBUTES[keyword]}="{value}"`' if keyword in _ATTRIBUTES else None


def _in_zod(keyword: str, value: Keyword) -> str:
    match keyword, value:
        case "type", _:
            return ".int()" if value == "integer" else "z.boolean()"
        case "format", str():
            # The bare `z.date()` is another thing, on which the converter throws.
            return f"z.string(){_ZOD_FORMATS[value]}"
        case "pattern", str():
            return ".regex(/{}/)".format(value.replace("/", "\\/"))
        case "enum", (str(), *_):
            return f"z.enum({shown(value)})"
        case "enum", tuple():
            return f"z.union([{', '.join(f'z.literal({item})' for item in value)}])"
    return f".{keyword if keyword == 'default' else keyword[:3]}({shown(value)})"


def intent_to_set(
    parameter: Parameter, keywords: Mapping[str, Keyword], context: Context
) -> Intent | None:
    schema = parameter.schema
    if parameter.tool.form:
        return None
    if schema.derived:
        return ByHand("A library makes this schema. Change it by hand.")
    items = schema.get("items") if "enum" in keywords else None
    if _may_be_shared(parameter, context) or (items and not schema.span.contains(items.span)):
        return ByHand("Other properties may share this schema. Change it by hand.")
    return SetKeywords((items or schema).span, tuple(keywords.items()))


def _may_be_shared(parameter: Parameter, context: Context) -> bool:
    schema = parameter.schema
    if not (parameter.member.span.contains(schema.span) or parameter.description):
        return True
    # A copy made with a spread is another object, but has the same `type`.
    return any(
        _has_several_uses(span, context) for span in _parts(schema) if schema.span.contains(span)
    )


def _parts(schema: Object) -> list[Span]:
    given = schema.members.get("type")
    return [schema.span, *([given.span] if given else [])]


def _has_several_uses(part: Span, context: Context) -> bool:
    key = "has several uses", part
    if key not in context.memo:
        users = _users(context)[part]
        context.memo[key] = len(users) > 1 and len({_use(*user) for user in users}) > 1
    return bool(context.memo[key])


def _use(tool: Tool, found: Subschema) -> object:
    if found.member is None:
        return found.name
    each = Parameter(tool, found, found.member)
    return each.name, each.description, each.requirement is None, *each.glosses


def _users(context: Context) -> dict[Span, list[tuple[Tool, Subschema]]]:
    """For each schema and each `type`, where the package's tools have it."""
    if "schema users" not in context.memo:
        context.memo["schema users"] = defaultdict(list)
        for tool in context.package.tools:
            for found in subschemas(tool, context):
                for span in _parts(found.schema):
                    context.memo["schema users"][span].append((tool, found))
    known: dict[Span, list[tuple[Tool, Subschema]]] = context.memo["schema users"]
    return known
