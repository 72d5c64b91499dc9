"""What `list` shows: the tools of source files and of saved lists, or some of them by name."""

import os
from collections.abc import Sequence

from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.listing import Json, listing, relative, totals
from webmcp_lint.engine.session import Crash, Session
from webmcp_lint.model.product import LintError
from webmcp_lint.rules.words import code, likely_meant, listed, nearest
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.listing import Progress

_MOST_OFFERED = 3
_OF_PROBE = ("probed", "shared_query")


def gather(
    paths: Sequence[str], flags: Flags, root: str, progress: Progress, runs_rules: bool
) -> tuple[Json, list[Crash]]:
    saved = {path: found for path in paths if (found := saved_listing(path, root))}
    sources = [path for path in paths if path not in saved]
    if not sources:
        return _joined([*saved.values()]), []
    session = Session(sources, flags, progress=progress)
    if runs_rules:
        from webmcp_lint.engine.attribution import with_findings

        found = with_findings(*session.review(), root)
    else:
        found = listing(session.inventory(), root)
    return _joined([found, *saved.values()]), session.crashes


def saved_listing(path: str, root: str) -> Json | None:
    if not (is_json(path) and os.path.isfile(path)):
        return None
    from webmcp_lint.engine.saved_lists import as_listing, is_saved_list, read_list

    return as_listing(read_list(path), relative(path, root)) if is_saved_list(path) else None


def _joined(listings: Sequence[Json]) -> Json:
    tools = [tool for found in listings for tool in found["tools"]]
    unresolved = [entry for found in listings for entry in found["unresolved"]]
    files = sum(found["summary"]["files"] for found in listings)
    summary = {"files": files, **totals(tools, len(unresolved))}
    first = {key: value for key, value in listings[0].items() if key not in _OF_PROBE}
    if all("probed" in found for found in listings):
        summary["pages"] = sum(found["summary"]["pages"] for found in listings)
        first |= {key: [item for found in listings for item in found[key]] for key in _OF_PROBE}
    return first | {"summary": summary, "tools": tools, "unresolved": unresolved}


def only_named(found: Json, names: Sequence[str]) -> Json:
    """The tools with these names, and the other findings of their packages."""
    known = {tool["name"] for tool in found["tools"]}
    for name in names:
        if name not in known:
            raise LintError(_no_such_tool(name, found))
    tools = [tool for tool in found["tools"] if tool["name"] in names]
    summary = found["summary"] | totals(tools, len(found["unresolved"]))
    summary["left_out"] = len(found["tools"]) - len(tools)
    chosen = found | {"summary": summary, "tools": tools}
    if "findings" in found:
        packages = {package for tool in tools for package in tool["packages"]}
        chosen["findings"] = [
            finding
            for finding in found["findings"]
            if not finding["packages"] or packages.intersection(finding["packages"])
        ]
    return chosen


def _no_such_tool(name: str, found: Json) -> str:
    names = [tool["name"] for tool in found["tools"]]
    known = [other for other in dict.fromkeys(names) if other]
    offers = [other for other in known if name.lower() in other.lower()]
    if slip := nearest(name, known) or (not offers and likely_meant(name, known)):
        offers = [*dict.fromkeys([slip, *offers])]
    if offers:
        advice = f"Did you mean {listed(map(code, offers[:_MOST_OFFERED]), 'or')}?"
    else:
        advice = "`webmcp-lint list` shows the names." if names else "No tools were found."
    if None in names or found["unresolved"]:
        advice += " It may also be one that could not be read."
    return f"no tool is named {code(name)}. {advice}"


def without_findings(found: Json) -> Json:
    """What is saved is the same whether or not the rules were run for the terminal."""

    def bare(data: Json) -> Json:
        return {key: value for key, value in data.items() if key != "findings"}

    return bare(found) | {"tools": [*map(bare, found["tools"])]}
