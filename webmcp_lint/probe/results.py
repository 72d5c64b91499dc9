"""One run's results: the findings, and the list of tools that can be saved."""

from collections.abc import Sequence

from webmcp_lint.config.settings import Config
from webmcp_lint.engine.listing import Json, listing
from webmcp_lint.engine.session import Inventory, Outcome, Session, deep_stack
from webmcp_lint.model.live import Survey
from webmcp_lint.model.surface import Problem, Registration, Tool
from webmcp_lint.model.visits import Visit, checked_pages
from webmcp_lint.probe.baseline import Reach
from webmcp_lint.probe.judging import SiteJudge
from webmcp_lint.probe.received import at_address, shown_at
from webmcp_lint.probe.site import Site
from webmcp_lint.probe.sources import Sources


class Results:
    """`sources` has no tools if no source was given."""

    def __init__(
        self, visits: Sequence[Visit], session: Session, sources: Sources, home: Config
    ) -> None:
        self._visits = visits
        self._session = session
        self._home = home
        self._has_source = bool(session.project.folders or session.project.named_files)
        with deep_stack():
            site = Site(visits, sources, session.project)
            judge = SiteJudge(site, session, home)
            findings = judge.all_findings()
        tools = [_as_listed(tool, site.written.get(id(tool))) for tool in site.tools]
        tools.sort(key=lambda tool: tool.name or "")
        self.outcome = Outcome(
            findings,
            Inventory(tools, [], sources.inventory.files),
            session.configs.rules,
            judge.suppressed,
            survey=Survey(visits, site.overlap if self._has_source else None),
        )

    def saved_list(self, root: str, shared_query: list[str]) -> Json:
        """A page that was not seen whole does not count as probed, so `diff` calls nothing gone."""
        failed = [
            Problem("unresolved", f"This page {v.failure or v.gaps[0]}", at_address(v.asked))
            for v in self._visits
            if not v.is_whole
        ]
        with deep_stack():
            found = listing(self.outcome.inventory._replace(problems=failed), root)
        found["summary"]["pages"] = checked_pages(self._visits)
        return found | {
            "probed": sorted({a for v in self._visits if v.is_whole for a in (v.asked, v.address)}),
            "shared_query": shared_query,
        }

    def reach(self) -> Reach:
        whole = [visit.address for visit in self._visits if visit.is_whole]
        rules = None if self._session.every_rule_runs else self._home.settings("").active
        return Reach(whole, rules, self._has_source and len(whole) == len(self._visits))


def _as_listed(tool: Tool, written: Tool | None) -> Tool:
    place = shown_at(tool.span)
    calls = [call.span for call in written.registrations] if written else []
    options = next((call.options for call in tool.registrations), None)
    spans = calls or [shown_at(call.span) for call in tool.registrations] or [place]
    return tool._replace(span=place, registrations=tuple(Registration(s, options) for s in spans))
