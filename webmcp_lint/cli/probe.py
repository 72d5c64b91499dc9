"""`webmcp-lint probe`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import click

from webmcp_lint.browser.process import started
from webmcp_lint.browser.programs import find_browser
from webmcp_lint.cli import common, judging
from webmcp_lint.cli.display import Display
from webmcp_lint.cli.verdict import Bar
from webmcp_lint.config.settings import Config, Configs, Flags
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.baseline_choice import baseline_path
from webmcp_lint.engine.globs import expanded
from webmcp_lint.engine.session import Session
from webmcp_lint.model import limits
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.product import LintError
from webmcp_lint.model.visits import Visit
from webmcp_lint.probe.itinerary import Itinerary
from webmcp_lint.report.plain import counted, json_text

_SECONDS = click.FloatRange(0, 3_600, min_open=True)


class _Request(NamedTuple):
    source: tuple[str, ...]
    browser: str | None
    connect: str | None
    as_visitor: bool
    timeout: float
    wait: float
    save: str | None


@click.command("probe")
@click.argument("addresses", metavar="[URL]...", nargs=-1)
@click.option(
    "--source",
    multiple=True,
    metavar="PATH",
    help="The site's source. Findings then point at its lines. Repeatable.",
)
@click.option("--sitemap", metavar="URL", help="Also load the pages that this sitemap lists.")
@click.option(
    "--max-pages",
    type=click.IntRange(1),
    default=limits.SITEMAP_PAGES,
    show_default=True,
    metavar="N",
    help="The most pages to take from a sitemap.",
)
@click.option("--base-url", metavar="URL", help="The site that a path such as /cart counts from.")
@click.option("--browser", metavar="PATH", help="The Chrome, Chromium or Edge to start.")
@click.option(
    "--connect",
    metavar="PORT|URL",
    help="Open a tab in the browser that listens there, and start none.",
)
@click.option("--as-visitor", is_flag=True, help="Leave the browser's WebMCP flag off.")
@click.option(
    "--timeout",
    type=_SECONDS,
    default=limits.PAGE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="The longest that one page may take.",
)
@click.option(
    "--wait",
    type=_SECONDS,
    default=limits.QUIET_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a page must be quiet before it is read.",
)
@click.option(
    "--save",
    type=click.Path(dir_okay=False),
    help="Write the tools to this file, for `diff`, `check` and `list`.",
)
@judging.rule_options
@judging.baseline_options
def command(**given: Any) -> int:
    """Load pages in a real browser, and lint the tools that it gets.

    No tool is called, and no form is submitted. With no address, those under `probe` in the config
    are loaded. A page that cannot be checked exits 2, after the others have been.
    """
    flags = Flags(**common.taken(Flags, given))
    display = Display(**common.taken(Display, given))
    bar = Bar(**common.taken(Bar, given))
    itinerary = Itinerary(**common.taken(Itinerary, given))
    known = judging.BaselineFlags(**common.taken(judging.BaselineFlags, given))
    request = _Request(**given)
    request = request._replace(source=tuple(expanded(request.source, flags)))
    _check_usage(request, display)
    known.check_usage(request.source)
    configs = Configs(flags)
    home = _home_config(configs, request.source)
    shared_query = itinerary.shared_query(home.probe)
    baseline = None
    path = None if known.no_baseline else known.baseline or baseline_path(configs, home)
    known.check_found([path] if path else [], request.source)
    if path:
        from webmcp_lint.probe.baseline import ProbeBaseline

        baseline = ProbeBaseline(path, known.update_baseline, shared_query)
    with common.progress_line() as progress:
        session = Session(request.source, flags, progress=progress, configs=configs)
        addresses, unread = itinerary.resolve(home.probe, request.timeout, _warn)
        if not addresses:
            raise LintError(f"{unread[0].asked}: {unread[0].failure}")
        with _browser(request) as endpoint:
            # These imports and the reading of the source take place while the browser starts.
            from webmcp_lint.browser.tab import Options
            from webmcp_lint.browser.tour import tour
            from webmcp_lint.probe.results import Results
            from webmcp_lint.probe.sources import Sources

            sources = Sources(*session.surface())
            options = Options(
                request.timeout,
                request.wait,
                is_ours=not request.connect,
                has_flag=not (request.connect or request.as_visitor),
                with_source_maps=bool(request.source),
            )
            visits = unread + tour(endpoint(), addresses, options, progress)
        results = Results(visits, session, sources, home)
    outcome = results.outcome
    if baseline:
        baseline.reach = results.reach()
        shares: dict[Baseline, list[Finding]] = {baseline: outcome.findings}
        outcome = judging.hiding_known(outcome, session, shares, known.update_baseline)
    stated, linted = configs.limits(home), (*request.source, ".")[0]
    has_failed = judging.report(outcome, display, bar, lambda _: stated, linted, False)
    judging.tell_of(configs)
    _tell_of(visits)
    if request.save and all(visit.failure for visit in visits):
        common.tell(f"{request.save} was not written, as no page could be checked.")
    elif request.save:
        saved = results.saved_list(common.working_folder(), shared_query)
        common.save_report(request.save, json_text(saved))
        common.tell(f"Saved {counted(len(outcome.inventory.tools), 'tool')} to {request.save}.")
    code = common.exit_code(session.crashes, has_failed)
    return 2 if any(visit.failure for visit in visits) else code


def _check_usage(request: _Request, display: Display) -> None:
    if request.connect and (request.browser or request.as_visitor):
        raise click.UsageError(
            "--connect takes the browser as it is: leave out --browser and --as-visitor."
        )
    if not request.wait < request.timeout:
        raise click.UsageError(f"--wait must be less than --timeout, which is {request.timeout:g}.")
    display.check_usage(False)
    for path in (display.output, request.save):
        common.check_destination(path, request.source)


def _home_config(configs: Configs, source: Sequence[str]) -> Config:
    """The source's, or else that of the working folder."""
    paths = map(os.path.realpath, (*source[:1], "."))
    found = (configs.in_folder(p) if os.path.isdir(p) else configs.of(p) for p in paths)
    return next((config for config in found if config.paths), configs.loaded[0])


@contextmanager
def _browser(request: _Request) -> Iterator[Callable[[], str]]:
    if request.connect:
        from webmcp_lint.browser.running import endpoint_of

        endpoint = endpoint_of(request.connect)
        yield lambda: endpoint
    else:
        with started(find_browser(request.browser), not request.as_visitor) as wait_for_endpoint:
            yield wait_for_endpoint


def _tell_of(visits: Sequence[Visit]) -> None:
    for visit in visits:
        if visit.was_redirected:
            _warn(f"{visit.asked}: redirected to {visit.address}")
        for warning in visit.warnings:
            _warn(f"{visit.address}: {warning}")
        if visit.failure:
            common.tell(f"error: {visit.address}: {visit.failure}")
    if all(visit.is_whole and not visit.shows_webmcp for visit in visits):
        _warn("no page tried to offer a tool. `webmcp-lint check` finds uses of a removed API.")


def _warn(text: str) -> None:
    common.tell(f"warning: {text}")
