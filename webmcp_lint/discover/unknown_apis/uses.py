"""Which of those calls a file relies on, with nothing that may make them work."""

from collections.abc import Iterator

from webmcp_lint.discover.api_calls import api_calls
from webmcp_lint.discover.lifecycle.conditions import behind, key_tested, mentions_api
from webmcp_lint.discover.unknown_apis.calls import Missing, calls_of_missing
from webmcp_lint.discover.unknown_apis.definers import (
    is_defined,
    is_known_to_lack,
    libraries_of,
    unread_code,
)
from webmcp_lint.evaluate import Machine, Point, terms
from webmcp_lint.model import guesses
from webmcp_lint.model.access import Doubt, UnknownApi
from webmcp_lint.model.standard import ENTRY_POINT, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.guards import guards, in_try, requirements
from webmcp_lint.source.script import Script


def unknown_apis(machine: Machine, document: Document) -> Iterator[UnknownApi]:
    by_name: dict[str, list[Missing]] = {}
    for script in document.scripts:
        for missing in calls_of_missing(machine.frame(script)):
            if not _is_fallback(missing, document):
                by_name.setdefault(f"{missing.owner}.{missing.key}", []).append(missing)
    for name, uses in by_name.items():
        first, script = uses[0], uses[0].call.script
        keys = [first.key, ENTRY_POINT] if first.is_method else [first.key]
        if any(is_defined(machine, key) for key in keys):
            continue
        unread, libraries = (
            [name for name in names if not is_known_to_lack(name, first.key)]
            for names in (unread_code(machine, script), libraries_of(machine, script))
        )
        is_global = first.owner == "window" and first.key != ENTRY_POINT
        outside = [*unread, *libraries]
        # To add a global is what scripts commonly do. Few add the API, or add to `navigator`.
        if (unread and is_global) or any(map(guesses.MAY_DEFINE_API.search, outside)):
            continue
        span, *others = dict.fromkeys(use.span.first_line() for use in uses)
        doubt: Doubt = "script" if unread else "extension" if is_global else ""
        yield UnknownApi(span, name, first.is_method, tuple(others), doubt)


def _is_fallback(missing: Missing, document: Document) -> bool:
    """The real API is used too, and this call is only one more way that is tried."""
    call, project = missing.call, missing.call.machine.project
    is_beside = any(_registers(call.machine, script) for script in document.scripts)
    if is_beside and _follows_a_failure(missing):
        return True
    if is_beside and not _has_its_own_tool(missing):
        if _is_tested_for(missing) if missing.is_method else not _always_runs(missing):
            return True
    given = terms.present(call.frame.ask(syntax.arguments(call.node)[0]))
    if not any(map(terms.is_opaque, given)):
        return False
    # It is handed its tools, as one adapter of several is.
    root = project.packages.root_of_file(document.file.path)
    paths = [p for p in project.mentioning(ENTRY_POINT) if project.packages.root_of_file(p) == root]
    scripts = project.scripts_naming(ENTRY_POINT, paths)
    return any(_registers(call.machine, script) for script in scripts)


def _registers(machine: Machine, script: Script) -> bool:
    calls = (call for method in (REGISTER, PROVIDE) for call in api_calls(machine, script, method))
    return any(call.owners - {"window"} for call in calls)


def _always_runs(missing: Missing) -> bool:
    script, node = missing.call.place
    return syntax.function_around(script, node) == script.root and not (
        syntax.is_in_optional_chain(node) or in_try(script, node) or guards(script, node)
    )


def _has_its_own_tool(missing: Missing) -> bool:
    """It writes out a tool whose name the file has nowhere else."""
    script, node = missing.call.place
    pairs = syntax.parts(syntax.unwrap(syntax.arguments(node)[0]))
    names = (
        syntax.string_value(script, syntax.field(pair, "value"))
        for pair in pairs
        if pair.type == "pair" and syntax.key_name(script, syntax.key_of(pair)) == "name"
    )
    return any(name and len(list(script.words(name))) == 1 for name in names)


def _follows_a_failure(missing: Missing) -> bool:
    """It is called where the real API is missing or has thrown."""
    script, node = missing.call.place
    kinds = (guard.kind for guard in guards(script, node, script.root))
    return any(kind in ("catch", "case", "other") for kind in kinds) or any(
        not wanted and mentions_api(test) for test, wanted in _tests_before(missing)
    )


def _is_tested_for(missing: Missing) -> bool:
    parts = (part for test, _ in _tests_before(missing) for part in behind(test))
    return syntax.is_optional(missing.call.node) or missing.key in map(key_tested, parts)


def _tests_before(missing: Missing) -> Iterator[tuple[Point, bool]]:
    frame, (script, node) = missing.call.frame, missing.call.place
    for guard in guards(script, node, script.root):
        yield from ((frame.at(leaf), wanted) for leaf, wanted in requirements(script, guard))
