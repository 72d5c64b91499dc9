"""The uses of the old API that a package relies on."""

from collections.abc import Iterator

from webmcp_lint.discover.legacy.old_methods import NewerWays, OldCall, is_fallback
from webmcp_lint.discover.scan import FileScan
from webmcp_lint.model.legacy import LegacyRead, MethodUse, NavigatorFirst
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.model.surface import Fact, Problem


def old_api(scans: list[FileScan]) -> Iterator[Fact]:
    newer = NewerWays(
        registers=any(scan.registers for scan in scans),
        passes_signal=any(scan.passes_signal for scan in scans),
        lists=any(scan.lists for scan in scans),
        reads_document=False,
    )
    calls = [(old, scan) for scan in scans for old in scan.old_calls]
    lone = {old for old, _ in calls if old.method == PROVIDE and _gives_other_tools(old, scans)}
    spare = {old.member.script for old, _ in calls if old.method == PROVIDE and old not in lone}

    def is_relied_on(old: OldCall, scan: FileScan) -> bool:
        """`clearContext` goes with the `provideContext` beside it."""
        is_lone = old in lone or (bool(lone) and old.member.script not in spare)
        registers = newer.registers and not is_lone
        return not is_fallback(
            old, newer._replace(registers=registers, reads_document=scan.reads_document)
        )

    relied_on = [old for old, scan in calls if is_relied_on(old, scan)]
    yield from (MethodUse(old.method, old.span, old.guarded, old.owners) for old in relied_on)
    for scan in scans:
        yield from (NavigatorFirst(point.script.span(point.node)) for point in scan.navigator_first)
        if scan.legacy_reads:
            first, *others = (
                point.script.span(point.node).first_line() for point in scan.legacy_reads
            )
            yield LegacyRead(first, tuple(others))


def _gives_other_tools(old: OldCall, scans: list[FileScan]) -> bool:
    """No `registerTool` has any of its tools, so it is no fallback for one."""
    everything = [found for scan in scans for found in scan.occurrences]
    registered = {found.tool.name for found in everything if not found.replaces_all}
    own = {
        found.tool.name
        for found in everything
        if any(made.span.contains(old.span) for made in found.tool.registrations)
    }
    is_all_read = not any(isinstance(fact, Problem) for scan in scans for fact in scan.facts)
    is_for_old_browsers = old.on_navigator and any(scan.reads_document for scan in scans)
    if is_for_old_browsers or not is_all_read:
        return False
    return bool(own) and None not in own | registered and own.isdisjoint(registered)
