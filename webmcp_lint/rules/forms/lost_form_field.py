from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.fields import card_fields, is_secret
from webmcp_lint.rules.words import code

_LOSSES = {
    "unnamed": (
        "This field has no `name`, so an agent cannot fill it in",
        "Add a `name`; an `id` does not stand in for one.",
    ),
    "shared": (
        "Two fields share the name {name}, so the browser drops that parameter",
        "Give each field a name of its own.",
    ),
    "unfillable": (
        "An agent cannot fill in a file field, and this one is required, so every call fails",
        "Make it optional, or offer a script tool.",
    ),
}


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A field of a tool form does not reach the agent as a parameter.

    A field needs a `name`. Two fields of one name cancel out, unless they are a radio or checkbox
    group. A required file field cannot be filled in at all.

    A card field, a password and a field that is hidden from people, such as a spam trap, may stay
    without a name: that keeps them from the agent.

    ## Bad

    ```html
    <form toolname="find_books" tooldescription="Find books in the catalogue by title.">
      <label>Title <input id="title"></label>
    </form>
    ```

    ## Good

    ```html
    <form toolname="find_books" tooldescription="Find books in the catalogue by title.">
      <label>Title <input id="title" name="title"></label>
    </form>
    ```
    """
    fields = tool.form.fields if tool.form else ()
    cards = card_fields(fields) if any(field.lost == "unnamed" for field in fields) else set()
    for field in fields:
        if field.lost == "unnamed" and (field.hiding or is_secret(field) or field in cards):
            continue
        if field.lost:
            message, advice = _LOSSES[field.lost]
            yield Report(field.span, message.format(name=code(field.name or "")), advice)
