"""`webmcp-lint check`."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import click

from webmcp_lint.cli import common, judging
from webmcp_lint.cli.display import Display, show_patch, tell_withheld
from webmcp_lint.cli.verdict import Bar
from webmcp_lint.config.settings import Flags, Stated
from webmcp_lint.engine.baseline_choice import Baselines
from webmcp_lint.engine.fixing import Refusal, Rewrite, fix_in_memory
from webmcp_lint.engine.globs import expanded, globs_in
from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.saving import obstacle_to, once_for_each_file, save
from webmcp_lint.engine.session import Outcome, Session
from webmcp_lint.model.findings import Finding
from webmcp_lint.report.plain import counted
from webmcp_lint.source.kinds import is_config, is_json, is_source
from webmcp_lint.source.store import Store


class _Request(NamedTuple):
    paths: tuple[str, ...]
    display: Display
    stdin_filename: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool


@click.command("check")
@common.paths_argument
@judging.rule_options
@click.option(
    "--sarif-output",
    type=click.Path(dir_okay=False),
    help="Also write a SARIF report to this file, whatever the format.",
)
@click.option("--force-exclude", is_flag=True, help="Skip excluded files even when they are named.")
@click.option("--stdin-filename", metavar="PATH", help="Read this file's text from standard input.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option(
    "--unsafe-fixes", is_flag=True, help="With --fix or --diff, add the fixes that need a look."
)
@click.option("--diff", is_flag=True, help="Show the fixes as a diff, and write nothing.")
@judging.baseline_options
def command(**given: Any) -> int:
    """Lint files and folders (the default command).

    With no path, the current folder is linted. A path may be a glob, in quotes. A JSON file that
    is named is read as a list of tools; `explain unresolved-definition` shows how to export one.
    """
    flags = Flags(**common.taken(Flags, given))
    display = Display(**common.taken(Display, given))
    bar = Bar(**common.taken(Bar, given))
    known = judging.BaselineFlags(**common.taken(judging.BaselineFlags, given))
    request = _Request(display=display, **given)
    display.check_usage(request.diff)
    store = Store()
    paths = _paths(request, flags, store)
    for destination in (display.output, display.sarif_output):
        common.check_destination(destination, paths)
    known.check_usage(paths)
    baseline = None if known.no_baseline else Baselines(known.baseline, known.update_baseline)
    with common.progress_line() as progress:

        def start() -> Session:
            return Session(paths, flags, store, progress)

        is_fixing = request.fix or request.diff
        rewrites, refusals = _fix(request, store, start, baseline) if is_fixing else ([], [])
        session = start()
        session.globs = [glob for path in request.paths for glob in globs_in(path)]
        outcome = session.check()._replace(fixed=sum(rewrite.fixes for rewrite in rewrites))
    configs = session.configs
    for path, reason in refusals:
        common.tell(f"warning: {relative(path, common.working_folder())}: not fixed, as {reason}")
    if request.diff:
        judging.tell_of(configs)
        show_patch(rewrites)
        tell_withheld(_to_fix(outcome, session, display, baseline))
        common.tell(
            f"Would fix {counted(outcome.fixed, 'finding')} in {counted(len(rewrites), 'file')}."
        )
        return common.exit_code(session.crashes, bool(rewrites))
    if baseline:
        shares = baseline.shares(outcome.findings, session)
        known.check_found([share.path for share in shares], paths)
        outcome = judging.hiding_known(outcome, session, shares, known.update_baseline)

    def limits(finding: Finding) -> Mapping[str, Stated]:
        return configs.limits(configs.of(finding.span.file.path))

    has_failed = judging.report(outcome, display, bar, limits, paths[0], request.fix)
    judging.tell_of(configs)
    for rule in (r for r in outcome.rules.values() if r.needs_browser and r.id in flags.select):
        common.tell(f"warning: `{rule.id}` was not run, as only `webmcp-lint probe` can")
    return common.exit_code(session.crashes, has_failed)


def _paths(request: _Request, flags: Flags, store: Store) -> list[str]:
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
        if is_config(path) and os.path.isfile(path):
            path = os.path.dirname(path) or "."
        elif os.path.isfile(path) and not (is_source(path) or is_json(path)):
            common.tell(f"warning: {path}: skipped, as this kind of file is not read")
        paths += [path] if request.stdin_filename else expanded([path], flags)
    return paths


def _fix(
    request: _Request, store: Store, start: Callable[[], Session], baseline: Baselines | None
) -> tuple[list[Rewrite], list[Refusal]]:
    session: Session

    def lint() -> list[Finding]:
        nonlocal session
        session = start()
        return _to_fix(session.check(), session, request.display, baseline)

    def obstacle(path: str) -> str | None:
        return None if request.stdin_filename else obstacle_to(path, session.project)

    rewrites, refusals = fix_in_memory(store, lint, request.unsafe_fixes, obstacle)
    rewrites, unsaved = once_for_each_file(rewrites)
    unsaved += [] if request.diff else save(rewrites)
    dropped = {refusal.path for refusal in unsaved}
    for path in dropped:
        store.drop_buffer(path)
    return [rewrite for rewrite in rewrites if rewrite.path not in dropped], refusals + unsaved


def _to_fix(
    outcome: Outcome, session: Session, display: Display, baseline: Baselines | None
) -> list[Finding]:
    """No code changes for a finding that the user would not be shown."""
    findings = outcome.findings
    shown, _ = display.split(baseline.new_among(findings, session) if baseline else findings)
    return shown
