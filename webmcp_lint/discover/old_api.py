"""The uses of the old API that a package relies on, each with its way forward."""

from collections.abc import Iterator

from webmcp_lint.discover.legacy import migration
from webmcp_lint.discover.legacy.old_methods import NewerWays, is_fallback
from webmcp_lint.discover.scan import FileScan
from webmcp_lint.model import standard
from webmcp_lint.model.legacy import LegacyRead, MethodUse, NavigatorFirst
from webmcp_lint.model.surface import Fact, Tool
from webmcp_lint.source.project import Project


def old_api(
    project: Project, scans: list[FileScan], tools: list[Tool], has_polyfill: bool
) -> Iterator[Fact]:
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
    for old in relied_on:
        script, member = old.member
        fix = migration.register_each(old) if old.method == standard.PROVIDE else None
        span = script.span(member.child_by_field_name("property") or member)
        yield MethodUse(old.method, span, old.guarded, fix, old.owners)
    asks = any(
        tool.handler and tool.handler.asks_user and not tool.handler.confirms_otherwise
        for tool in tools
    )
    unread = {tool.span.file.path for tool in tools if tool.handler is None}
    scripts = project.scripts_naming(standard.CONFIRM, sorted(unread))
    unseen = any(any(script.words(standard.CONFIRM)) for script in scripts)
    setting = migration.Setting(project, has_polyfill, bool(relied_on) or asks or unseen)
    for scan in scans:
        yield from (NavigatorFirst(point.script.span(point.node)) for point in scan.navigator_first)
        if scan.legacy_reads:
            first, *others = (
                point.script.span(point.node).first_line() for point in scan.legacy_reads
            )
            yield LegacyRead(
                first, tuple(others), migration.move_to_document(scan.legacy_reads, setting)
            )
