"""`webmcp-lint init`."""

import os
import sys

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.baseline_choice import Baselines, baseline_path
from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Session
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.product import NAME, LintError
from webmcp_lint.report.plain import counted, printable
from webmcp_lint.report.recipes import recipes
from webmcp_lint.report.summary import summary
from webmcp_lint.source.kinds import CONFIG_NAME, CONFIG_NAMES

_BASELINE = "webmcp-baseline.json"
_CONFIG = f"""\
# `{NAME} explain` lists the rules.
preset: recommended # or strict, or portable
fail-on: error # or warning
{{baseline}}baseline: {_BASELINE} # known findings, which --update-baseline writes
# exclude: [legacy/]
# rules:
#   text-too-long: off
"""


@click.command("init")
@click.option(
    "--baseline/--no-baseline",
    "wants_baseline",
    default=None,
    help="Whether to put today's findings in a baseline. Without either, a terminal is asked.",
)
def command(wants_baseline: bool | None) -> int:
    """Write a short config here, and show the lines for this project's hooks and CI.

    No file that exists is changed.
    """
    here = common.working_folder()
    with common.progress_line() as progress:
        session = Session([here], Flags(), progress=progress)
        outcome = session.check()
    if session.crashes:
        return common.exit_code(session.crashes, False)
    config = session.configs.in_folder(here)
    named = baseline_path(session.configs, config)
    findings = Baselines(may_be_new=True).new_among(outcome.findings, session)
    outcome = outcome._replace(findings=findings, baselined=len(outcome.findings) - len(findings))
    common.show(summary(outcome, []) + "\n")

    def is_ours(finding: Finding) -> bool:
        """A package below may have a baseline of its own."""
        return baseline_path(session.configs, session.configs.of(finding.span.file.path)) == named

    findings, path = list(filter(is_ours, findings)), named or _BASELINE
    if os.path.lexists(path):
        _say(f"Kept {path}.")
    elif wants_baseline or (wants_baseline is None and findings and _agrees(findings, path)):
        common.check_destination(path, ["."], is_from_config=True)
        total = Baseline(path, may_be_new=True).update(findings, session)
        _say(f"Wrote {counted(total, 'finding')} to {path}. Only new ones are reported now.")
    elif named:
        _say(
            f"The config names {named}, and no run passes until `{NAME} init --baseline` writes it."
        )
    elif findings and wants_baseline is None:
        _say(f"To hide today's findings and fail only on new ones: `{NAME} init --baseline`")

    has_baseline = not named and os.path.exists(path)
    own = next(filter(os.path.lexists, CONFIG_NAMES), None)
    if kept := own or (path_from(here, config.paths[-1]) if config.paths else None):
        _say(f"Kept {kept}.")
        if has_baseline:
            from_config = relative(
                os.path.join(here, path), os.path.join(here, os.path.dirname(kept))
            )
            _say(f"To use the baseline, add this line to it: baseline: {from_config}")
    else:
        _create(CONFIG_NAME, _CONFIG.format(baseline="" if has_baseline else "# "))
        _say(f"Wrote {CONFIG_NAME}.")
    for title, lines in recipes(session.project.packages, here):
        common.show(f"\n{click.style(printable(title), bold=True)}\n\n")
        common.show("".join(f"    {printable(line)}\n" for line in lines.splitlines()))
    return 0


def _agrees(findings: list[Finding], path: str) -> bool:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    try:
        return click.confirm(
            f"Put {counted(len(findings), 'finding')} in {path}, to report only new ones?"
        )
    except click.Abort:
        raise KeyboardInterrupt from None


def _create(path: str, text: str) -> None:
    try:
        with open(path, "x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise LintError(f"{path}: cannot be written: {error.strerror}") from None


def _say(line: str) -> None:
    common.show(printable(line) + "\n")
