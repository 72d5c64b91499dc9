"""What `check` and `probe` share: their options, and the way from findings to an exit code."""

from collections.abc import Callable
from typing import Any

import click

from webmcp_lint.cli import common
from webmcp_lint.cli.display import FORMATS, Display
from webmcp_lint.cli.verdict import Bar
from webmcp_lint.config.schema import PRESETS, SEVERITIES
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.session import Outcome, Session
from webmcp_lint.model.standard import TARGETS
from webmcp_lint.report.plain import counted


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name for text in given for name in text.replace(",", " ").split()]


def _count(_: click.Context, __: click.Parameter, given: int | None) -> int | None:
    if given is not None and given < 0:
        raise click.BadParameter(f"{given} is below 0. For no limit, leave the option out.")
    return given


def _together(*options: Callable[[Any], Any]) -> Callable[[common.Command], common.Command]:
    def add(command: common.Command) -> common.Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


rule_options = _together(
    common.format_option(*FORMATS),
    common.output_option,
    click.option(
        "--statistics", is_flag=True, help="Print a count for each rule, and no findings."
    ),
    click.option("--quiet", "-q", is_flag=True, help="Leave out all but errors."),
    common.config_option,
    click.option("--preset", type=click.Choice(PRESETS), help="The set of rules to start from."),
    click.option("--target", type=click.Choice(list(TARGETS)), help="The version of the API."),
    click.option(
        "--select",
        multiple=True,
        callback=_names,
        metavar="RULES",
        help="Run only these rules or categories.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        callback=_names,
        metavar="RULES",
        help="Leave out these rules or categories.",
    ),
    click.option(
        "--fail-on",
        type=click.Choice([*SEVERITIES, "never"]),
        default="error",
        show_default=True,
        help="The lowest severity that exits 1.",
    ),
    click.option(
        "--max-warnings",
        type=int,
        callback=_count,
        metavar="N",
        help="Exit 1 if there are more warnings than this.",
    ),
)
baseline_options = _together(
    click.option("--baseline", metavar="FILE", help="Hide the findings that this file lists."),
    click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline."),
)


def check_baseline_usage(path: str | None, is_update: bool) -> None:
    if is_update and not path:
        raise click.UsageError("--update-baseline needs --baseline FILE.")


def without_known(
    outcome: Outcome, session: Session, baseline: Baseline, is_update: bool
) -> Outcome:
    if is_update and not session.crashes:
        total = baseline.update(outcome.findings, session)
        common.tell(f"Wrote {counted(total, 'finding')} to {baseline.path}.")
    elif stale := baseline.stale(outcome.findings, session):
        common.tell(
            f"{baseline.path} has {counted(stale, 'stale finding')}; "
            "--update-baseline removes what is gone."
        )
    new = baseline.new_among(outcome.findings, session)
    return outcome._replace(findings=new, baselined=len(outcome.findings) - len(new))


def report(outcome: Outcome, display: Display, bar: Bar, path: str, has_fixed: bool) -> bool:
    """Whether the findings fail the run. `path` is one that was linted."""
    shown, hidden = display.split(outcome.findings)
    display.report(outcome._replace(findings=shown), hidden, path, has_fixed)
    verdict = bar.verdict(shown, hidden)
    for reason in verdict.reasons:
        common.tell(reason)
    return verdict.has_failed
