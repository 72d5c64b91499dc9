import os
import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import LONGEST_WORDING, Tool, evenly_spaced, shorten
from webmcp_lint.model.values import Const, Object, Value, walk
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording.vagueness import Vagueness, vagueness

_PLACEHOLDER = re.compile(
    r"(?:TODO|FIXME|TBD|XXX)\b.*|(?i:lorem ipsum.*|todo|tbd|n/?a|none|null|undefined"
    r"|test|placeholder|x+"
    r"|(?:an? |my |the |this is an? )?(?:test |sample |example |helper |useful "
    r")?(?:tool|description)(?: (?:goes )?here)?"
    r"|[\w ]{0,20}description (?:goes )?here|description of (?:the|this|my|your) tool"
    r"|(?:describe )?what (?:the|this|your) tool does|coming soon|work in progress"
    r"|tool description|no description.{0,12}|(?:does|do|handles?) (?:stuff|things?"
    r"|something|it|the thing))\W*",
    re.DOTALL,
)
_KEY = r"(?a)(?=.*(?:\w[._:/]+\w|[a-z][A-Z]))[\w.:/-]{1,300}"


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A description is blank or a placeholder, or says no more than the name.

    The description is all that an agent has to choose a tool by. A short one that is specific is
    fine, in any language. A translation key that the default language lacks is reported too, in
    a parameter as well, as the agent gets the key itself.

    | Name | Description | Result |
    |---|---|---|
    | `find_books` | Find books. | A warning: only the name again |
    | `find_books` | Use this tool to find books as needed. | A warning: the name and filler |
    | `update_loan` | Handles loan operations. | A warning: it does not say what is done |
    | `get_loans` | Retrieves the loans. | An info: the name in other words |
    | `get_book` | Get the details of a book by id. | An info, without an `outputSchema` |
    | `clear_basket` | Clear the basket. | An info, if it takes no input |
    | `go_to_checkout` | Go to checkout. | Nothing, if it takes no input |
    | `renew_loan` | Renew a loan by id. | Nothing |

    Filler and synonyms are known in English only.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    value, text = tool.definition.get("description"), tool.description
    yield from filter(None, map(_untranslated, walk(tool.definition)))
    # An empty one makes the browser refuse a script's tool, which is another rule's finding.
    if value is None or (text == "" and tool.kind != "form") or _untranslated(value):
        return
    if text is None:
        fault = Vagueness("is not text") if isinstance(value, Const | Object) else None
    else:
        fault = _fault(evenly_spaced(text.strip()[:LONGEST_WORDING]), tool)
    if fault:
        yield Report(
            value.span.first_line(),
            f"The description of {tool.label} {fault.what}, "
            f"so an agent cannot tell {fault.open_question}",
            fault.help,
            at_most=fault.at_most,
        )


def _untranslated(value: Value) -> Report | None:
    """A key that is a sentence is meant to stand for itself."""
    if not isinstance(value, Const) or not value.translation or not value.translation.lacking:
        return None
    key = str(value.value)
    if not re.fullmatch(_KEY, key):
        return None
    file = "/".join(value.translation.lacking.split(os.sep)[-2:])
    return Report(
        value.span.first_line(),
        f"{file} has no text for `{shorten(key, 80)}`, so an agent gets the key itself",
        "Add the key to that file, or correct it here.",
    )


def _fault(text: str, tool: Tool) -> Vagueness | None:
    if not any(map(str.isalnum, text)):
        return Vagueness("is blank")
    if _PLACEHOLDER.fullmatch(text) and not (
        text.startswith("TODO list") or "todo" in (tool.name or "").lower()
    ):
        return Vagueness("is a placeholder")
    return vagueness(text, tool)
