from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.legacy import LegacyRead, NavigatorFirst
from webmcp_lint.model.libraries import BEHAVIOURS, POLYFILLS, Library
from webmcp_lint.model.polyfills import Polyfill
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.model.versions import Version, version_range
from webmcp_lint.rules.base import Context, Report, rule

_NO_TOOLS = "Chrome never gets the tools"
_BRIDGE_ONLY = f"{_NO_TOOLS}; only the polyfill's own clients do"


@rule(Package, Severity.ERROR)
def check(package: Package, context: Context) -> Iterator[Report]:
    """The installed version of a hook or a polyfill never reaches `document.modelContext`.

    It knows only `navigator.modelContext`, which Chrome dropped in 152. The tools are registered
    without an error, and the browser sees none of them. This is a warning where a polyfill still
    offers them to its own clients, such as an extension. It is reported once for each library.

    Nothing is reported for a [version that is not known](../docs/libraries.md), for an old hook
    under a polyfill that hands its tools on to the browser, or with `target: preview`.

    ## Bad

    ```js
    import "https://esm.sh/@mcp-b/global@1.5.0";
    await navigator.modelContext.registerTool(findBooks);
    ```

    ## Good

    ```js
    import "https://esm.sh/@mcp-b/global@5.1.0";
    await document.modelContext.registerTool(findBooks);
    ```
    """
    polyfills = package.polyfills
    if context.target.owner == "navigator" or polyfills.may_hand_navigator_on:
        return
    hooks: dict[str, Report] = {}
    for tool in package.tools:
        library = tool.library
        if library and library.behaviour.reads_document is False and not tool.is_possible:
            hooks.setdefault(library.package, _of_hook(tool, library, polyfills.has_bridge))
    yield from hooks.values()
    old = {p.label: p for p in reversed(polyfills.published) if p.span and p.knows_only_navigator}
    for polyfill in () if hooks else old.values():
        yield from _of_polyfill(polyfill, package)


def _of_hook(tool: Tool, library: Library, has_bridge: bool) -> Report:
    newer = [key for key, row in BEHAVIOURS[library.package] if row.reads_document]
    return Report(
        tool.registrations[0].span,
        f"{library.label} registers on `navigator.modelContext` only, so "
        + (_BRIDGE_ONLY if has_bridge else _NO_TOOLS),
        f"Update it to version {version_range(newer[0]).lowest[0]} or later."
        if newer
        else "Register the tools on `document.modelContext`, or through a library that does.",
        related=_where_asked_for(library.version),
        at_most=Severity.WARNING if has_bridge else Severity.ERROR,
    )


def _of_polyfill(polyfill: Polyfill, package: Package) -> Iterator[Report]:
    newer = [k for k, row in POLYFILLS[polyfill.package] if "document" in row.without_native.owners]
    update = (
        f"Update it to version {version_range(newer[0]).lowest[0]} or later"
        if newer
        else "Replace it with a polyfill of `document.modelContext`"
    )
    owners = {r.owners for tool in package.tools for r in tool.registrations if r.owners}
    facts = {type(fact) for fact in package.facts}
    lost = _BRIDGE_ONLY if package.polyfills.has_bridge else _NO_TOOLS
    is_certain = False
    if owners == {frozenset(["document"])} and not package.polyfills.is_navigator_read:
        outcome, advice = "it does nothing for the tools on `document.modelContext`", f"{update}."
    elif frozenset(["navigator"]) in owners and not any("document" in o for o in owners):
        outcome, advice = lost, f"{update}, and register on `document.modelContext`."
        is_certain = not package.polyfills.has_bridge
    elif LegacyRead in facts and not owners:
        outcome, advice = lost, f"{update}, and register on `document.modelContext`."
    elif NavigatorFirst in facts:
        outcome = "code that looks there first never reaches Chrome's own API"
        advice = f"{update}, or look on `document` first."
    else:
        return
    if polyfill.span:
        yield Report(
            polyfill.span,
            f"{polyfill.label} supplies only `navigator.modelContext`, so {outcome}",
            advice,
            related=_where_asked_for(polyfill.version),
            at_most=Severity.ERROR if is_certain else Severity.WARNING,
        )


def _where_asked_for(version: Version) -> tuple[Related, ...]:
    return (Related(version.span, "the version is set here"),) if version.span else ()
