"""`webmcp-lint check`."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import click

from webmcp_lint.cli import common
from webmcp_lint.config.schema import PRESETS, SEVERITIES
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.fixing import Refusal, Rewrite, fix_in_memory
from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.saving import obstacle_to, once_for_each_file, save
from webmcp_lint.engine.session import Outcome, Session
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.standard import TARGETS
from webmcp_lint.report import patch
from webmcp_lint.report.plain import counted
from webmcp_lint.report.summary import summary
from webmcp_lint.report.text import location
from webmcp_lint.source.kinds import CONFIG_NAME, is_json, is_source
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import work_tree

_FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab")
# These give paths from the root of the repository, as the systems that read them expect.
_FOR_CI = ("sarif", "github", "gitlab")
_SHOW_WITHHELD = ("text", "json", "sarif")


class _Request(NamedTuple):
    paths: tuple[str, ...]
    format_name: str
    output: str | None
    fail_on: str
    stdin_filename: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    baseline: str | None
    update_baseline: bool


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name for text in given for name in text.replace(",", " ").split()]


@click.command("check")
@common.paths_argument
@common.format_option(*_FORMATS)
@common.output_option
@common.config_option
@click.option("--preset", type=click.Choice(PRESETS), help="The set of rules to start from.")
@click.option("--target", type=click.Choice(list(TARGETS)), help="The version of the API.")
@click.option(
    "--select",
    multiple=True,
    callback=_names,
    metavar="RULES",
    help="Run only these rules or categories.",
)
@click.option(
    "--ignore",
    multiple=True,
    callback=_names,
    metavar="RULES",
    help="Leave out these rules or categories.",
)
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"]),
    default="error",
    show_default=True,
    help="The lowest severity that exits 1.",
)
@click.option("--force-exclude", is_flag=True, help="Skip excluded files even when they are named.")
@click.option("--stdin-filename", metavar="PATH", help="Read this file's text from standard input.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option(
    "--unsafe-fixes", is_flag=True, help="With --fix or --diff, add the fixes that need a look."
)
@click.option("--diff", is_flag=True, help="Show the fixes as a diff, and write nothing.")
@click.option("--baseline", metavar="FILE", help="Hide the findings that this file lists.")
@click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline.")
def command(**given: Any) -> int:
    """Lint files and folders (the default command).

    With no path, the current folder is linted. A JSON file that is named is read as a list of
    tools; `explain unresolved-definition` shows how to export one.
    """
    flags = Flags(**{name: given.pop(name) for name in Flags._fields})
    request = _Request(**given)
    store = Store()
    paths = _paths(request, store)
    common.check_destination(request.output, paths)
    common.check_destination(request.baseline if request.update_baseline else None, paths)
    baseline = Baseline(request.baseline, request.update_baseline) if request.baseline else None
    with common.progress_line() as progress:

        def start() -> Session:
            return Session(paths, flags, store, progress)

        is_fixing = request.fix or request.diff
        rewrites, refusals = _fix(request, store, start, baseline) if is_fixing else ([], [])
        session = start()
        outcome = session.check()._replace(fixed=sum(rewrite.fixes for rewrite in rewrites))
    for path, reason in refusals:
        common.tell(f"warning: {relative(path, common.working_folder())}: not fixed, as {reason}")
    if request.diff:
        _show_patch(rewrites)
        _tell_withheld(baseline.new_among(outcome.findings) if baseline else outcome.findings)
        common.tell(
            f"Would fix {counted(outcome.fixed, 'finding')} in {counted(len(rewrites), 'file')}."
        )
        return common.exit_code(session.crashes, bool(rewrites))
    if baseline:
        outcome = _with_baseline(request, baseline, session, outcome)
    _report(request, outcome, paths)
    threshold = Severity.__members__.get(request.fail_on.upper())
    failed = threshold is not None and any(f.severity >= threshold for f in outcome.findings)
    return common.exit_code(session.crashes, failed)


def _paths(request: _Request, store: Store) -> list[str]:
    if request.update_baseline and not request.baseline:
        raise click.UsageError("--update-baseline needs --baseline FILE.")
    if request.stdin_filename:
        if request.fix or set(request.paths) - {"-"}:
            raise click.UsageError(
                "--stdin-filename takes no other path, and --diff in place of --fix."
            )
        store.set_buffer(os.path.realpath(request.stdin_filename), sys.stdin.buffer.read())
    elif "-" in request.paths:
        raise click.UsageError("To read standard input, give --stdin-filename PATH.")
    paths = []
    for path in [request.stdin_filename] if request.stdin_filename else request.paths or ["."]:
        # A changed config bears on every file below it.
        if os.path.basename(path) == CONFIG_NAME and os.path.isfile(path):
            path = os.path.dirname(path) or "."
        elif os.path.isfile(path) and not (is_source(path) or is_json(path)):
            common.tell(f"warning: {path}: skipped, as this kind of file is not read")
        paths.append(path)
    return paths


def _fix(
    request: _Request, store: Store, start: Callable[[], Session], baseline: Baseline | None
) -> tuple[list[Rewrite], list[Refusal]]:
    session: Session

    def lint() -> list[Finding]:
        nonlocal session
        session = start()
        findings = session.check().findings
        return baseline.new_among(findings) if baseline else findings

    def obstacle(path: str) -> str | None:
        return None if request.stdin_filename else obstacle_to(path, session.project)

    rewrites, refusals = fix_in_memory(store, lint, request.unsafe_fixes, obstacle)
    rewrites, unsaved = once_for_each_file(rewrites)
    unsaved += [] if request.diff else save(rewrites)
    dropped = {refusal.path for refusal in unsaved}
    for path in dropped:
        store.drop_buffer(path)
    return [rewrite for rewrite in rewrites if rewrite.path not in dropped], refusals + unsaved


def _show_patch(rewrites: list[Rewrite]) -> None:
    here = common.working_folder()
    root = patch.root_for(rewrites, here)
    data = patch.render(rewrites, root, as_git=root != here)
    if sys.stdout.isatty():
        common.show(patch.for_terminal(data))
    else:
        click.echo(data, nl=False)
    if root != here:
        common.tell(f"Apply this patch in {root}, from where its paths count.")


def _tell_withheld(findings: list[Finding]) -> None:
    by_reason: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.withheld:
            by_reason.setdefault(finding.withheld, []).append(finding)
    for reason, (first, *others) in by_reason.items():
        more = f" and {len(others):,} more" if others else ""
        common.tell(f"{location(first.span, common.working_folder())}{more}: no fix: {reason}")


def _with_baseline(
    request: _Request, baseline: Baseline, session: Session, outcome: Outcome
) -> Outcome:
    if request.update_baseline and not session.crashes:
        total = baseline.update(outcome.findings, session.ran)
        common.tell(f"Wrote {counted(total, 'finding')} to {request.baseline}.")
    elif stale := baseline.stale(outcome.findings, session.ran):
        common.tell(
            f"{request.baseline} has {counted(stale, 'stale finding')}; "
            "--update-baseline removes what is gone."
        )
    new = baseline.new_among(outcome.findings)
    return outcome._replace(findings=new, baselined=len(outcome.findings) - len(new))


def _report(request: _Request, outcome: Outcome, paths: list[str]) -> None:
    def render(name: str) -> str:
        root = common.working_folder()
        if name in _FOR_CI:
            root = work_tree(os.path.realpath(paths[0])) or root
        module = import_module(f"webmcp_lint.report.{'json_report' if name == 'json' else name}")
        return str(module.render(outcome, root))

    if request.output:
        common.save_report(request.output, render(request.format_name))
    printed = "text" if request.output else request.format_name
    common.show(render(printed))
    if request.fix and printed not in _SHOW_WITHHELD:
        _tell_withheld(outcome.findings)
    if printed != "text":
        click.echo(summary(outcome), nl=False, err=True)
