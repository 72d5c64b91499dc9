from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.fields import is_spam_trap, is_told_to_leave
from webmcp_lint.rules.words import code


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A field that is hidden from people, to catch bots, is offered to the agent.

    The browser makes a parameter of every named field, however it is hidden. An agent that fills
    it in is taken for a bot, and the user's request is thrown away.

    `readonly` takes a text field out of the tool. It is still submitted, so it still catches bots
    that post the form, but no longer those that type into it. A `toolparamdescription` that says
    to leave the field empty keeps the whole trap, and relies on the agent.

    A field counts as a trap when its markup keeps people from it for good: Tab skips it and it is
    hidden, or it lies off the screen. One that is merely hidden counts only if its name or its
    label says what it is for.

    ## Bad

    ```html
    <form toolname="ask_librarian" tooldescription="Put a question to the librarian.">
      <input name="website" tabindex="-1" autocomplete="off" hidden>
      <label>Question <textarea name="question"></textarea></label>
    </form>
    ```

    ## Good

    ```html
    <form toolname="ask_librarian" tooldescription="Put a question to the librarian.">
      <input name="website" tabindex="-1" autocomplete="off" hidden
        toolparamdescription="Leave this empty.">
      <label>Question <textarea name="question"></textarea></label>
    </form>
    ```
    """
    for field in tool.form.fields if tool.form else ():
        if field.name and field.is_offered and is_spam_trap(field) and not is_told_to_leave(field):
            # A checkbox ignores `readonly`.
            other_way = ", or make it read-only to take it out of the tool" * (
                field.type != "checkbox"
            )
            yield Report(
                field.span,
                f"The spam trap {code(field.name)} is a parameter of {tool.label}, "
                "so an agent may fill it in and be taken for a bot",
                f'Give it `toolparamdescription="Leave this empty."`{other_way}.',
            )
