import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse, islice

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    items_of,
    js_string,
    members_of,
    number_of,
    text_of,
    walk,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.inputs import declared_keys
from webmcp_lint.rules.parameter import Parameter, enum_of, parameters_of
from webmcp_lint.rules.prose.bounds import MEASURES, bounds_in
from webmcp_lint.rules.prose.choices import Choices, lists_in, values_to_send
from webmcp_lint.rules.prose.defaults import default_in, promises_default, says_optional
from webmcp_lint.rules.prose.mentions import asked_for, is_called_optional
from webmcp_lint.rules.prose.text import UNITS
from webmcp_lint.rules.spellings import shown
from webmcp_lint.rules.wording.roles import is_identifier
from webmcp_lint.rules.words import code, is_english, likely_meant, listed

_EITHER = "so an agent cannot tell which to believe"


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A description says one thing of a parameter, and the schema another.

    An agent gets both, and may follow the wrong one. The rule reports:

    - a required parameter that is called optional, or has a default
    - a choice that the `enum` lacks
    - a bound or a default that differs from the keyword's
    - a parameter that the tool's description asks for, and the schema does not declare

    A field of the result is left alone, and so is a required parameter that takes `null`.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          shelf: { type: "string", description: "Optional. The label of one shelf." },
        },
        required: ["shelf"],
      },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          shelf: { type: "string", description: "Optional. The label of one shelf." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    parameters = [each for each in parameters_of(tool, context) if not each.schema.open]
    # One option of the converter mends them all.
    yield from map(_converted, islice(filter(_is_required_by_converter, parameters), 1))
    for parameter in filterfalse(_is_required_by_converter, parameters):
        if report := _required(parameter) or _choices(parameter) or _keyword(parameter):
            yield report
    yield from _undeclared(tool, context)


def _is_required_by_converter(parameter: Parameter) -> bool:
    is_derived = parameter.schema.derived and not parameter.tool.form
    return is_derived and parameter.has("default") and parameter.requirement is not None


def _converted(parameter: Parameter) -> Report:
    return Report(
        parameter.member.key_span,
        f"{parameter.label} has a default but is required, so an agent must make up a value",
        'Make it optional. For zod, pass `{ io: "input" }` to `z.toJSONSchema`.',
    )


def _required(parameter: Parameter) -> Report | None:
    entry, tool, text = parameter.requirement, parameter.tool, parameter.text
    names = parameter.holder.get("required")
    # Code may yet take names out of an open list.
    may_be_dropped = isinstance(names, Array) and names.open and not parameter.holder.derived
    if entry is None or may_be_dropped or parameter.is_nullable:
        return None
    words = says_optional(text)
    # "Optional extras" are extras that one need not buy.
    if words and not (parameter.kind == "array" and text.startswith(f"{words} ")):
        claim = f"is described with {code(words)}"
    elif parameter.is_top_level and is_called_optional(parameter.name, tool.description or ""):
        claim = f"is called optional by {tool.label}"
    elif not tool.form and (default := _any_default(parameter)):
        claim = f"has the default {code(default)}"
    elif not tool.form and (promise := promises_default(text)):
        claim = f"is described with {code(promise)}"
    else:
        return None
    advice = "Remove it from `required`, or else drop that claim."
    if tool.form:
        advice = "Remove the field's `required` attribute, or else drop that claim."
    elif parameter.holder.derived:
        advice = "Make it optional, such as with `.optional()` in zod, or else drop that claim."
    return Report(
        parameter.member.key_span,
        f"{parameter.label} {claim} but is required, so an agent may omit it or make up a value",
        advice,
        related=() if parameter.holder.derived else (Related(entry.span, "it is required here"),),
    )


def _any_default(parameter: Parameter) -> str | None:
    given = parameter.schema.get("default")
    choices = enum_of(parameter.schema) or ()
    stated = default_in(parameter.text, parameter.words, parameter.kind, choices)
    value = given.value if isinstance(given, Const) else stated
    return None if value is None else shown(value)


def _choices(parameter: Parameter) -> Report | None:
    schema = parameter.schema.get("items") if parameter.kind == "array" else parameter.schema
    allowed = enum_of(schema)
    if not allowed or not parameter.text:
        return None
    # A form's options have labels, which its description may use.
    options = items_of(members_of(schema)["anyOf"].value) if "anyOf" in members_of(schema) else ()
    labels = [text_of(value) or "" for option in options for value in walk(option)]
    known = {_folded(value) for value in (*allowed, *labels, *parameter.siblings)} - {""}
    sent = Choices(tuple(values_to_send(parameter.text)), is_declared=True, is_quoted=True)
    for found in (*lists_in(parameter.text), sent):
        lacking = [value for value in found.values if not _is_among(value, known)]
        if lacking and _names_values(found, len(found.values) - len(lacking), parameter):
            holder = "options lack" if parameter.tool.form else "`enum` lacks"
            return Report(
                parameter.place,
                f"The description of {parameter.label} offers {listed(map(code, lacking[:3]))}, "
                f"which its {holder}, {_EITHER}",
                "Add what is missing, or name only the values that are allowed.",
            )
    return None


def _folded(value: str) -> str:
    return re.sub(r"[\s_-]", "", value).casefold()


def _is_among(value: str, known: set[str]) -> bool:
    """Prose may shorten a value or spell it out, as with `png` and `ascending`."""
    word = _folded(value)
    return word in ("", "null") or any(
        word == other or (min(len(word), len(other)) > 2 and (word in other or other in word))
        for other in known
    )


def _names_values(found: Choices, allowed: int, parameter: Parameter) -> bool:
    """The list is of values to send, and not of their translations or of a user's phrases."""
    if found.is_quoted:
        return allowed > 0 or (found.is_declared and not found.are_examples)
    is_mostly_allowed = allowed > 1 and allowed * 2 >= len(found.values)
    if found.is_declared:
        return is_mostly_allowed or (allowed > 0 and is_english(parameter.text))
    is_as_long = len(found.values) == len(enum_of(parameter.schema) or ())
    return is_mostly_allowed and not (is_as_long or found.are_examples or parameter.tool.form)


def _keyword(parameter: Parameter) -> Report | None:
    schema, text, choices = parameter.schema, parameter.text, enum_of(parameter.schema)
    # "5 seconds" may be 5000, and "50%" may be 0.5.
    if any(word == "%" or UNITS.is_in(word) for word in re.findall(r"\d ?(%|[^\W\d]+)", text)):
        return None
    pairs = []
    if parameter.kind in MEASURES and parameter.kind != "array":
        measure, *keywords = MEASURES[parameter.kind]
        if parameter.has(*keywords) and (bounds := bounds_in(text, parameter.words, measure)):
            pairs = [
                (keyword, js_string(stated), js_string(given))
                for keyword, stated in zip(keywords, bounds, strict=True)
                if stated is not None and (given := number_of(schema.get(keyword))) is not None
            ]
    default = default_in(text, parameter.words, parameter.kind, choices or ())
    if default is not None and isinstance(value := schema.get("default"), Const):
        pairs.append(("default", js_string(default), js_string(value.value)))
    for keyword, stated_text, given_text in pairs:
        if _folded(stated_text) != _folded(given_text):
            return Report(
                parameter.place,
                f"The `{keyword}` of {parameter.label} is {code(given_text)}, "
                f"but its description says {code(stated_text)}, {_EITHER}",
                f"Correct the description or the field's `{keyword[:3]}` attribute."
                if parameter.tool.form
                else "Correct the description or the schema.",
            )
    return None


def _is_handed_on(name: str, context: Context) -> bool:
    """It is an identifier that another tool takes."""
    if "identifiers" not in context.memo:
        taken = (each for tool in context.package.tools for each in parameters_of(tool, context))
        context.memo["identifiers"] = {each.name for each in taken if is_identifier(each)}
    return name in context.memo["identifiers"]


def _tools_named_in(text: str, context: Context) -> set[str]:
    if "names by length" not in context.memo:
        by_length = context.memo["names by length"] = defaultdict(set)
        for name in filter(None, (tool.name for tool in context.package.tools)):
            by_length[len(name)].add(name)
    return {
        piece
        for length, names in context.memo["names by length"].items()
        for start in range(len(text) - length + 1)
        if (piece := text[start : start + length]) in names
    }


def _undeclared(tool: Tool, context: Context) -> Iterator[Report]:
    asked = list(asked_for(tool.description or ""))
    declared = declared_keys(tool) if asked and tool.kind != "inferred" else None
    # A tool that sets a synthesiser's parameters names them as values.
    if declared is None or any("param" in name.lower() for name in declared):
        return
    # If `execute` reads it, `undeclared-input` says so.
    reads = tool.handler.reads if tool.handler else ()
    known = {tool.name, *(read.key for read in reads)}
    schemas = filter(None, map(tool.definition.get, ("inputSchema", "outputSchema")))
    for value in (value for schema in schemas for value in walk(schema)):
        known.update(members_of(value), re.findall(r"\w+", text_of(value) or ""))
    for name, sentence in asked:
        if name in known or name in _tools_named_in(name, context):
            continue
        likely = likely_meant(name, declared)
        is_for_another = _tools_named_in(sentence, context) - {tool.name} or re.search(
            r"(?i)\b(?:other|another|next|later|subsequent)\b.{0,20}\b(?:tool|call)", sentence
        )
        if is_for_another or (not likely and _is_handed_on(name, context)):
            continue
        yield Report(
            tool.span_of("description").first_line(),
            f"The description of {tool.label} asks for {code(name)}, "
            "which is not among its parameters, so an agent may send it in vain",
            f"Did you mean `{likely}`?" if likely else "Declare it, or drop the mention.",
        )
        return
