"""What `check` and `probe` share: their options, and the way from findings to an exit code."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from webmcp_lint.cli import common
from webmcp_lint.cli.display import FORMATS, Display
from webmcp_lint.cli.verdict import Bar, Limits
from webmcp_lint.config.schema import FAIL_ON, PRESETS
from webmcp_lint.config.settings import Configs
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.baseline_choice import without_known
from webmcp_lint.engine.session import Outcome, Session
from webmcp_lint.model.findings import Finding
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
        type=click.Choice(FAIL_ON),
        help="The lowest severity that exits 1.  [default: the config's, or error]",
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
    click.option("--no-baseline", is_flag=True, help="Also show what the config's baseline hides."),
    click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline."),
)


class BaselineFlags(NamedTuple):
    baseline: str | None
    no_baseline: bool
    update_baseline: bool

    def check_usage(self, linted: Sequence[str]) -> None:
        if self.no_baseline and self.update_baseline:
            raise click.UsageError("--no-baseline and --update-baseline rule each other out.")
        common.check_destination(self.baseline if self.update_baseline else None, linted)

    def check_found(self, paths: Sequence[str], linted: Sequence[str]) -> None:
        """`paths` are those of the baselines that the run has come to use."""
        if self.update_baseline and not paths:
            raise click.UsageError(
                "--update-baseline needs --baseline FILE, or `baseline` in the config."
            )
        for path in paths if self.update_baseline and not self.baseline else ():
            common.check_destination(path, linted, is_from_config=True)


def hiding_known(
    outcome: Outcome, session: Session, shares: dict[Baseline, list[Finding]], is_update: bool
) -> Outcome:
    for baseline, findings in shares.items():
        if is_update and not session.crashes:
            total = baseline.update(findings, session)
            common.tell(f"Wrote {counted(total, 'finding')} to {baseline.path}.")
        elif stale := baseline.stale(findings, session):
            common.tell(
                f"{baseline.path} has {counted(stale, 'stale finding')}; "
                "--update-baseline removes what is gone."
            )
    new = without_known(outcome.findings, shares, session)
    return outcome._replace(findings=new, baselined=len(outcome.findings) - len(new))


def tell_of(configs: Configs) -> None:
    for warning in configs.warnings:
        common.tell(f"warning: {warning}")


def report(
    outcome: Outcome, display: Display, bar: Bar, limits: Limits, path: str, has_fixed: bool
) -> bool:
    """Whether the findings fail the run. `path` is one that was linted."""
    shown, hidden = display.split(outcome.findings)
    display.report(outcome._replace(findings=shown), hidden, path, has_fixed)
    verdict = bar.verdict(shown, hidden, limits)
    for reason in verdict.reasons:
        common.tell(reason)
    return verdict.has_failed
