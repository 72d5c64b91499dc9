from collections import defaultdict
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.forms import Attribute
from webmcp_lint.model.intents import GiveEmptyText
from webmcp_lint.model.surface import shorten
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.fields import autosubmit_risk
from webmcp_lint.rules.words import code, nearest

_KNOWN = (*standard.FORM_ATTRIBUTES, standard.FIELD_ATTRIBUTE)
# From early drafts. They have no effect, and do no harm beside the real one.
_HARMLESS = ("toolparamtitle", "toolparamname")
# A button is no parameter, so nothing is lost by describing one.
_MAY_BE_DESCRIBED = ("input", "select", "textarea", "fieldset", "button", "output", "slot")


@rule(Attribute, Severity.ERROR, fixable=True)
def check(attribute: Attribute, context: Context) -> Iterator[Report]:
    """A tool attribute is misspelt, is on the wrong element, or does the opposite of what it says.

    The browser ignores `tool-name`, `toolname` on anything but a `<form>`, and
    `toolparamdescription` on a label or a wrapper. `toolautosubmit` counts by its presence, so
    `toolautosubmit="false"` turns it on, and so does a `false` that is bound in Vue or Svelte. A
    component's props are its own affair.

    React does not render a bare `toolautosubmit`, or `toolautosubmit={true}`. The fix writes
    `toolautosubmit=""`. It is unsafe, as agents then submit the form by themselves, and is not
    offered for a form that pays, orders, deletes or takes a secret.

    ## Bad

    ```html
    <form tool-name="find_books" tool-description="Find books in the catalogue by title.">
      <label>Title <input name="title"></label>
    </form>
    ```

    ## Good

    ```html
    <form toolname="find_books" tooldescription="Find books in the catalogue by title.">
      <label>Title <input name="title"></label>
    </form>
    ```
    """
    name, is_form = attribute.name, attribute.element == "form"
    if attribute.is_dropped and is_form:
        yield _dropped(attribute, context)
    elif name == standard.FIELD_ATTRIBUTE and attribute.element not in _MAY_BE_DESCRIBED:
        yield Report(
            attribute.span,
            f"`{name}` has no effect on a `<{shorten(attribute.element)}>`",
            "Put it on the field, or on the `<fieldset>` around a group.",
        )
    elif (
        name == "toolautosubmit"
        and is_form
        and (attribute.text or "").lower() in ("false", "0", "no", "off")
    ):
        message = (
            f'`toolautosubmit="{attribute.text}"` turns auto-submit on, as only its presence counts'
        )
        yield Report(attribute.span, message, "Remove the attribute.")
    elif name in standard.FORM_ATTRIBUTES and not is_form:
        if name == next(known for known in standard.FORM_ATTRIBUTES if known in attribute.siblings):
            is_field = (
                attribute.element in ("input", "select", "textarea") and name == "tooldescription"
            )
            message = f"`{name}` has no effect on a `<{shorten(attribute.element)}>`"
            yield Report(
                attribute.span,
                message,
                "Write `toolparamdescription`." if is_field else "Put it on the `<form>`.",
            )
    elif name not in (*_KNOWN, *_HARMLESS) and (
        meant := nearest(name, _KNOWN, 0.8 if is_form else 0.85)
    ):
        if meant not in attribute.siblings and (is_form or meant == standard.FIELD_ATTRIBUTE):
            yield Report(attribute.span, f"The browser ignores {code(name)}", f"Write `{meant}`.")


def _dropped(attribute: Attribute, context: Context) -> Report:
    message = "React does not render a boolean `toolautosubmit`, so the call waits for the user"
    if "dropped" not in context.memo:
        context.memo["dropped"] = defaultdict(list)
        for tool in context.package.tools:
            context.memo["dropped"][tool.form and tool.form.dropped].append(tool)
    for tool in context.memo["dropped"][attribute.span]:
        if risk := autosubmit_risk(tool):
            advice = f"Remove it: {tool.label} {risk}, so the user should submit it."
            return Report(attribute.span, message, advice)
    fix = GiveEmptyText(attribute.span)
    return Report(attribute.span, message, 'Write `toolautosubmit=""` to turn it on.', fix)
