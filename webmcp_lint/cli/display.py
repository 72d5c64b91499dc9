"""What `check` prints and saves."""

import os
import sys
from importlib import import_module
from typing import NamedTuple

import click

from webmcp_lint.cli import common
from webmcp_lint.engine.fixing import Rewrite
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.report import patch, statistics, text
from webmcp_lint.report.summary import summary
from webmcp_lint.source.walk import work_tree

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab")
# These give paths from the root of the repository, as the systems that read them expect.
_FOR_CI = ("sarif", "github", "gitlab")
_SHOW_WITHHELD = ("text", "json", "sarif")


class Display(NamedTuple):
    format_name: str
    output: str | None
    statistics: bool
    quiet: bool
    sarif_output: str | None = None

    @property
    def printed(self) -> str:
        """The format of standard output."""
        return "text" if self.output else self.format_name

    def check_usage(self, is_diff: bool) -> None:
        if self.statistics and is_diff:
            raise click.UsageError("--statistics and --diff both print in place of the report.")
        if self.statistics and self.printed in _FOR_CI:
            raise click.UsageError(
                f"--format {self.format_name} has no form for --statistics. "
                "Add --output FILE to save that report and print the counts."
            )

    def split(self, findings: list[Finding]) -> tuple[list[Finding], list[Finding]]:
        """Those that are shown, and those that are hidden."""
        lowest = Severity.ERROR if self.quiet else Severity.INFO
        return (
            [finding for finding in findings if finding.severity >= lowest],
            [finding for finding in findings if finding.severity < lowest],
        )

    def report(self, outcome: Outcome, hidden: list[Finding], path: str, has_fixed: bool) -> None:
        """`path` is one that was linted."""
        if self.output:
            common.save_report(self.output, _render(self.format_name, outcome, hidden, path))
        if self.sarif_output:
            common.save_report(self.sarif_output, _render("sarif", outcome, hidden, path))
        if not self.statistics:
            common.show(_render(self.printed, outcome, hidden, path))
        elif self.printed == "json":
            common.show(statistics.as_json(outcome))
        else:
            closing = summary(outcome, hidden) if self.printed == "text" else ""
            common.show("\n".join(filter(None, (statistics.table(outcome), closing))))
        if has_fixed and (self.statistics or self.printed not in _SHOW_WITHHELD):
            tell_withheld(outcome.findings)
        if self.printed != "text":
            click.echo(summary(outcome, hidden), nl=False, err=True)


def _render(name: str, outcome: Outcome, hidden: list[Finding], path: str) -> str:
    root = common.working_folder()
    if name == "text":
        return text.render(outcome, root, hidden)
    if name in _FOR_CI:
        root = work_tree(os.path.realpath(path)) or root
    module = import_module(f"webmcp_lint.report.{'json_report' if name == 'json' else name}")
    return str(module.render(outcome, root))


def show_patch(rewrites: list[Rewrite]) -> None:
    here = common.working_folder()
    root = patch.root_for(rewrites, here)
    data = patch.render(rewrites, root, as_git=root != here)
    if sys.stdout.isatty():
        common.show(patch.for_terminal(data))
    else:
        click.echo(data, nl=False)
    if root != here:
        common.tell(f"Apply this patch in {root}, from where its paths count.")


def tell_withheld(findings: list[Finding]) -> None:
    by_reason: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.withheld:
            by_reason.setdefault(finding.withheld, []).append(finding)
    for reason, (first, *others) in by_reason.items():
        more = f" and {len(others):,} more" if others else ""
        common.tell(f"{text.location(first.span, common.working_folder())}{more}: no fix: {reason}")
