"""The uses of the old API that a package relies on."""

from collections.abc import Iterator

from webmcp_lint.discover.legacy.old_methods import NewerWays, is_fallback
from webmcp_lint.discover.scan import FileScan
from webmcp_lint.model.legacy import LegacyRead, MethodUse, NavigatorFirst
from webmcp_lint.model.surface import Fact


def old_api(scans: list[FileScan]) -> Iterator[Fact]:
    newer = NewerWays(
        registers=any(scan.registers for scan in scans),
        passes_signal=any(scan.passes_signal for scan in scans),
        lists=any(scan.lists for scan in scans),
        reads_document=False,
    )
    relied_on = [
        old
        for scan in scans
        for old in scan.old_calls
        if not is_fallback(old, newer._replace(reads_document=scan.reads_document))
    ]
    yield from (MethodUse(old.method, old.span, old.guarded, old.owners) for old in relied_on)
    for scan in scans:
        yield from (NavigatorFirst(point.script.span(point.node)) for point in scan.navigator_first)
        if scan.legacy_reads:
            first, *others = (
                point.script.span(point.node).first_line() for point in scan.legacy_reads
            )
            yield LegacyRead(first, tuple(others))
