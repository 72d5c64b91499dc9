import re
from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import ByHand, Keyword
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Const, Object, items_of, js_string, number_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.parameter import Parameter, enum_of, is_restricted, parameters_of
from webmcp_lint.rules.prose.bounds import MEASURES, Bounds, bounds_in
from webmcp_lint.rules.prose.choices import closed_list_in, is_true_or_false
from webmcp_lint.rules.prose.defaults import default_in
from webmcp_lint.rules.prose.formats import format_in
from webmcp_lint.rules.prose.text import EXAMPLE, NUMBER, OR, to_number
from webmcp_lint.rules.schemas import UNIONS, types_of
from webmcp_lint.rules.spellings import advice_to_set, intent_to_set, is_kept_in_forms, shown
from webmcp_lint.rules.wording.roles import carries_json, picks_the_action
from webmcp_lint.rules.words import code, listed


class _Constraint(NamedTuple):
    # As the object of "gives".
    phrase: str
    keywords: dict[str, Keyword]
    # What the author must settle, so that no fix can.
    caveat: str = ""


@rule(Tool, Severity.INFO, sees_inferred=True, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A format, a closed list, bounds or a default is only in a description.

    Models keep to a keyword more surely than to a sentence, and a validator can check only the
    keyword. The rule reads the parameter's description, and what the tool's says beside its name:

    | The words | The keyword |
    |---|---|
    | `YYYY-MM-DD`, `HH:MM`, ISO 8601, UUID | `format` or `pattern` |
    | `one of: a, b`, `'a' or 'b'` | `enum` |
    | `(1-12)`, `max 280 characters` | `minimum`, `maximum`, `maxLength`, `maxItems` |
    | `defaults to 10` | `default` |
    | `true/false`, on a string | `type: "boolean"` |

    Examples, advice, a computed default and a format with an alternative are left alone. So is
    what Chromium does not pass on from a form: lengths, defaults and most formats. The fix is
    unsafe, as it rests on reading prose. Chromium enforces no keyword and fills in no default for
    a script's tool, so `execute` must still do both.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          since: { type: "string", description: "The first day, as YYYY-MM-DD." },
        },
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
          since: { type: "string", description: "The first day.", format: "date" },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for parameter in parameters_of(tool, context):
        if not parameter.is_read_whole or parameter.has("$ref", "const", *UNIONS):
            continue
        found = _constraints(parameter)
        if not found or picks_the_action(parameter) or carries_json(parameter):
            continue
        keywords = {key: value for each in found for key, value in each.keywords.items()}
        caveat = next((each.caveat for each in found if each.caveat), "")
        yield Report(
            parameter.place,
            f"Only prose gives {listed(each.phrase for each in found)} of {parameter.label}, "
            "so agents may overlook it and no validator can use it",
            f"{advice_to_set(parameter, keywords)} {caveat}".strip(),
            ByHand("The keyword alone would not do. Change it by hand.")
            if caveat
            else intent_to_set(parameter, keywords, context),
        )


def _constraints(parameter: Parameter) -> list[_Constraint]:
    own = parameter.text
    # Its own description has the last word on what else is taken.
    texts = [own, *([] if OR.is_in(own) or EXAMPLE.is_in(own) else parameter.glosses)]
    readers = (_boolean, _format, _choices, _bounds)
    limits = (read(parameter, text) for text in texts if text for read in readers)
    limit = next(filter(None, limits), None)
    if limit and parameter.kind == "array" and "enum" in limit.keywords:
        return [limit] if not parameter.tool.form else []
    default = next(filter(None, (_default(parameter, text, limit) for text in texts)), None)
    found = [each for each in (limit, default) if each]
    if parameter.tool.form:
        return [each for each in found if _suits_the_field(parameter, each)]
    return found


def _suits_the_field(parameter: Parameter, found: _Constraint) -> bool:
    is_typed_in = not parameter.field_types & {"hidden", "textarea"}
    # A field's steps count from its `min`, so a new one could shift them.
    low, step = found.keywords.get("minimum"), number_of(parameter.schema.get("multipleOf"))
    if isinstance(low, int | float) and step and low % step:
        return False
    return is_typed_in and all(is_kept_in_forms(*pair) for pair in found.keywords.items())


def _samples(parameter: Parameter) -> list[Const]:
    """The values that the schema itself offers. A new keyword must not refuse one."""
    values = (parameter.schema.get("default"), *items_of(parameter.schema.get("examples")))
    return [value for value in values if isinstance(value, Const) and value.value is not None]


def _boolean(parameter: Parameter, text: str) -> _Constraint | None:
    if parameter.kind != "string" or is_restricted(parameter.schema) or not is_true_or_false(text):
        return None
    caveat = "The code that reads it must then expect no string."
    return _Constraint("the two values `true` and `false`", {"type": "boolean"}, caveat)


def _format(parameter: Parameter, text: str) -> _Constraint | None:
    if parameter.kind != "string" or is_restricted(parameter.schema):
        return None
    found = format_in(text, parameter.words)
    if found is None or not all(found.fits(js_string(s.value)) for s in _samples(parameter)):
        return None
    caveat = "" if found.is_certain else "If it may lack a time or a zone, use a pattern."
    return _Constraint(f"the format {code(found.wording)}", {found.keyword: found.value}, caveat)


def _choices(parameter: Parameter, text: str) -> _Constraint | None:
    schema = parameter.schema.get("items") if parameter.kind == "array" else parameter.schema
    if not isinstance(schema, Object) or is_restricted(schema):
        return None
    found = closed_list_in(text, parameter.words)
    written = f"{parameter.description} {parameter.tool.description}"
    if found is None or not all(value in written for value in found.values):
        return None
    if any(js_string(sample.value) not in found.values for sample in _samples(parameter)):
        return None
    kinds = [kind for kind in types_of(schema) if kind != "null"]
    values: Keyword = found.values
    if kinds in (["number"], ["integer"]):
        are_numbers = all(re.fullmatch(NUMBER, value) for value in found.values)
        if not are_numbers or not found.is_declared:
            return None
        values = tuple(map(to_number, found.values))
    elif kinds != ["string"]:
        return None
    choices = listed([*map(code, found.values[:3]), *["more"] * (len(found.values) > 3)])
    caveat = "Add `null` to the list too." * parameter.is_nullable
    return _Constraint(f"the choices {choices}", {"enum": values}, caveat)


def _bounds(parameter: Parameter, text: str) -> _Constraint | None:
    if parameter.kind not in MEASURES or parameter.has("enum"):
        return None
    measure, *keywords = MEASURES[parameter.kind]
    items = parameter.schema.get("items")
    if parameter.has("pattern") or (isinstance(items, Object) and _holds_numbers(items)):
        return None
    found = bounds_in(text, parameter.words, measure)
    if found is None or not _agrees(parameter, found, keywords):
        return None
    lacking: dict[str, Keyword] = {
        keyword: bound
        for keyword, bound in zip(keywords, found, strict=True)
        if bound is not None and not parameter.has(keyword, f"exclusive{keyword.title()}")
    }
    if not lacking:
        return None
    noun = "bounds" if len(lacking) > 1 else "bound"
    return _Constraint(f"the {noun} {listed(map(shown, lacking.values()))}", lacking)


def _holds_numbers(items: Object) -> bool:
    """A range is then as likely to be about each of them as about how many there are."""
    return not {*types_of(items)} <= {"string", "object"}


def _agrees(parameter: Parameter, found: Bounds, keywords: list[str]) -> bool:
    """Where the schema says otherwise, `contradicting-description` speaks."""
    given = (number_of(parameter.schema.get(keyword)) for keyword in keywords)
    sizes = (
        len(s.value) if isinstance(s.value, str) else number_of(s) for s in _samples(parameter)
    )
    pairs = zip(given, found, strict=True)
    if any(None not in (a, b) and a != b for a, b in pairs):
        return False
    limits = (number_of(parameter.schema.get(keyword)) for keyword in keywords)
    return all(found.hold(number) for number in (*sizes, *limits) if number is not None)


def _default(parameter: Parameter, text: str, limit: _Constraint | None) -> _Constraint | None:
    if parameter.has("default") or parameter.requirement or (limit and limit.caveat):
        return None
    added = limit.keywords if limit else {}
    listed_now = added.get("enum")
    choices = [*map(js_string, listed_now)] if isinstance(listed_now, tuple) else None
    choices = choices or enum_of(parameter.schema)
    value = default_in(text, parameter.words, parameter.kind, choices or ())
    if value is None or (choices and js_string(value) not in choices):
        return None
    if isinstance(value, str):
        is_bounded = parameter.has("pattern", "format", "minLength", "maxLength")
        written = f"{parameter.description} {parameter.tool.description}"
        if value not in written or (not choices and (is_bounded or added)):
            return None
    elif not _is_within(parameter, value):
        return None
    return _Constraint(f"the default {code(shown(value))}", {"default": value})


def _is_within(parameter: Parameter, number: float) -> bool:
    low, high, above, below, step = (
        number_of(parameter.schema.get(keyword))
        for keyword in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
    )
    is_on_step = not step or number % step == 0
    inside = Bounds(low, high).hold(number) and Bounds(above, below).hold(number)
    return inside and is_on_step and number not in (above, below)
