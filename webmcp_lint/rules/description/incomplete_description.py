import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.words import is_english, listed

_WHEN = (
    r"(?i)\b(?:use|call) (?:this|it|to|for|only)\b|\b(?:when|whenever|before|after|once"
    r"|if)\b|\buseful\b"
)
_RETURNS = (
    r"(?i)\b(?:returns?|returning|gives?|responds?|provides?|yields?|results?|outputs?|reports?)\b"
)
_EFFECTS = (
    r"(?i)\b(?:side.effect|chang|modif|updat|creat|add|remov|delet|charg"
    r"|send|sav|stor|plac|empt|replac|set|reserv|cancel|clear|writ)\w*"
)
_CONSTRAINTS = (
    r"(?i)\b(?:only|must|requires?|cannot|can't|at (?:most|least)|up to|fails?|limit\w*"
    r"|needs?|unless|max\w*|not)\b"
)


@rule(Tool, Severity.INFO, "strict")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A description leaves out when to use the tool, what it returns, or what a write entails.

    What it returns may be left to `outputSchema`. A tool that writes should also give its side
    effects and its constraints. Only English text is judged.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books by title. Use it when the user names one. Returns their ids.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    text = tool.wording
    if len(text.split()) < 3 or not is_english(text):
        return
    writes = intent.said_to_write(tool) and not is_true(intent.hint(tool, "readOnlyHint"))
    wanted = {
        "when to use it": _WHEN,
        "what it returns": _RETURNS
        if tool.definition.lacks("outputSchema") and tool.kind != "form"
        else None,
        "what it changes": _EFFECTS if writes else None,
        "its constraints": _CONSTRAINTS if writes else None,
    }
    missing = [part for part, pattern in wanted.items() if pattern and not re.search(pattern, text)]
    if missing:
        yield Report(
            tool.span_of("description").first_line(),
            f"The description of {tool.label} does not give {listed(missing, 'or')}, "
            "so an agent must guess",
            'Add a sentence for each, such as "Use it when...", '
            '"Returns..." or "Only works if...".',
        )
