import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.parameter import Parameter, is_restricted, parameters_of
from webmcp_lint.rules.prose.text import Vocabulary
from webmcp_lint.rules.wording.clarity import explains_itself, is_explained_by_tool
from webmcp_lint.rules.wording.roles import is_identifier, picks_the_action, whole_number_role
from webmcp_lint.rules.words import code, stem

_EMPTY = Vocabulary(
    "a an the this its s of for to use value field parameter param argument input string given der"
    " die das des ein eine el la los las del de un una le les du l d il lo di o os as do da het een"
    " van の 的"
)
_PLACEHOLDER = Vocabulary("todo tbd fixme xxx description desc")
_IN_FULL = {
    "min": "minimum",
    "max": "maximum",
    "id": "identifier",
    "num": "number",
    "qty": "quantity",
    "desc": "description",
    "msg": "message",
}


@rule(Tool, Severity.INFO, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A parameter's description only repeats its name.

    The agent learns nothing of its unit, its format or where to get it. A parameter that
    [needs no description](missing-property-description.md) is left alone. A form's label is
    written for people, so it counts only on an amount or an identifier.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          shelf_id: { type: "string", description: "The shelf ID" },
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
          shelf_id: { type: "string", description: "The ID that list_shelves gives, such as B4." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for parameter in parameters_of(tool, context):
        if not parameter.is_read_whole or not _adds_nothing(parameter):
            continue
        if is_restricted(parameter.schema) or parameter.has("examples"):
            continue
        if explains_itself(parameter) or is_explained_by_tool(parameter):
            continue
        if picks_the_action(parameter) or (tool.form and not _needs_more_than_a_label(parameter)):
            continue
        lacking = _lacking(parameter)
        yield Report(
            parameter.place,
            f"{code(parameter.description.strip())} adds nothing to the name {parameter.label}, "
            "so an agent must guess what to send",
            f"Add a `toolparamdescription` that gives {lacking}."
            if tool.form
            else f"Give {lacking}.",
        )


def _adds_nothing(parameter: Parameter) -> bool:
    text = parameter.text
    if not text or len(text) > 100 or re.search(r"[%$€£¥#°<>=@]", text):
        return False
    if _PLACEHOLDER.is_all_of(text.strip(".: ")):
        return True
    said = _meaning(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    name = _meaning(parameter.words)
    return {*said} <= {*name} or "".join(said) == "".join(name)


def _meaning(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", _EMPTY.removed_from(text.replace("_", " ")))
    return [_IN_FULL.get(stem(word), stem(word)) for word in words]


def _is_amount(parameter: Parameter) -> bool:
    return parameter.kind in ("number", "integer") and not whole_number_role(parameter)


def _needs_more_than_a_label(parameter: Parameter) -> bool:
    return is_identifier(parameter) or _is_amount(parameter)


def _lacking(parameter: Parameter) -> str:
    if is_identifier(parameter):
        return "where the value comes from, or an example"
    return "its unit or its scale" if _is_amount(parameter) else "what it does, or an example"
