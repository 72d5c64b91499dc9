"""What the two rules about duplicate names say of each cause."""

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Related
from webmcp_lint.rules.base import Report
from webmcp_lint.rules.words import code

_RENAME = "Rename one, or remove the first before registering the second."


def report_of(clash: Clash) -> Report:
    message, advice, label = _WORDING[clash.cause](clash, code(clash.name))
    places = {clash.definition: "the tool is defined here", clash.first: label}
    related = (
        Related(span, text) for span, text in places.items() if span and span != clash.second
    )
    return Report(clash.second, message, advice, related=tuple(related), tool=clash.name)


def _definitions(clash: Clash, name: str) -> tuple[str, str, str]:
    if clash.certain:
        message = f"{name} is registered twice on one page, so the browser refuses one of them"
        return message, _RENAME, "also registered here"
    message = (
        f"Another tool is also named {name}, and the browser refuses the second if both are active"
    )
    return message, _RENAME, "the other definition"


def _list(clash: Clash, name: str) -> tuple[str, str, str]:
    outcome = "so" if clash.certain else "so with two items or more"
    return (
        f"{name} is registered for each item of a list, {outcome} the browser refuses all but one",
        "Register it once above the list, with a parameter such as `id` that says which item.",
        "the list",
    )


def _render(clash: Clash, name: str) -> tuple[str, str, str]:
    outcome = "so" if clash.certain else "and while both are shown"
    return (
        f"One page renders {name} twice, {outcome} the browser refuses one of them",
        "Register it once above both places, or let just one of them offer it."
        if clash.definition
        else "Rename one, or let just one of them offer it.",
        "also rendered here",
    )


def _layout(clash: Clash, name: str) -> tuple[str, str, str]:
    return (
        f"A layout around this page also offers {name}, "
        "and the browser refuses one of them while both are active",
        "Offer it in just one of the two."
        if clash.definition
        else "Rename this one, or offer it in just one of the two.",
        "offered by the layout",
    )


_WORDING = {"definitions": _definitions, "list": _list, "render": _render, "layout": _layout}
