"""Running the rules about definitions over what a browser saw."""

import html
import re
from collections.abc import Sequence

from webmcp_lint.config.settings import ActiveRule, Config, Settings
from webmcp_lint.engine.judge import Judge, in_order
from webmcp_lint.engine.session import Session
from webmcp_lint.engine.suppressions import Suppression
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.live import BlockedPage, Refusal
from webmcp_lint.model.spans import Span, decode
from webmcp_lint.model.surface import Package, Tool, package_of_facts
from webmcp_lint.model.values import members_of, walk
from webmcp_lint.probe.received import Received, shown_at
from webmcp_lint.probe.site import Site
from webmcp_lint.rules.base import Context, Rule
from webmcp_lint.rules.words import code

# These judge code, or say why the browser would refuse a tool that it has now taken.
_NOT_ABOUT_DEFINITIONS = ("registration", "api", "handler")
_ABOUT_HANDLERS = ("missing-form-response", "sensitive-result", "unsafe-input")
_WHY_A_FORM_IS_NO_TOOL = ("missing-field", "invalid-name")
_DUPLICATES = ("duplicate-name", "possible-duplicate-name")
# By words of the reason for a refusal.
_FORETOLD = {
    "Duplicate tool name": _DUPLICATES,
    "this form's name": _DUPLICATES,
    "Invalid tool name": ("invalid-name",),
    "Description is required": ("missing-field",),
    "Required member": ("missing-field", "invalid-call"),
    "exposedTo": ("invalid-options",),
    "signal": ("invalid-options",),
    "(TypeError)": ("invalid-field", "invalid-call"),
}
_DIFFERS = " The page has another value than the source gives here, and may run another version."
_GIST_BYTES = 200
# As markup.js writes it, with the attributes that tell an element apart coming first.
_START_TAG = re.compile(rb'<\w+(?: (?:toolname|name|id|type|placeholder)="[^"]*")*')


def _judges_definitions(rule: Rule) -> bool:
    is_left_out = rule.category in _NOT_ABOUT_DEFINITIONS or rule.id in _ABOUT_HANDLERS
    return not is_left_out or rule.id == "ignored-field"


def foretelling(finding: Finding) -> list[str]:
    """The rules under which `check` may report the same fault."""
    if finding.rule != "refused-registration":
        return []
    return [*next((rules for words, rules in _FORETOLD.items() if words in finding.message), ())]


class SiteJudge(Judge):
    """`home` is the config for a finding whose place is an address."""

    def __init__(self, site: Site, session: Session, home: Config) -> None:
        project = session.project
        super().__init__(project, session.configs, lambda: Evaluator(project), session.crashed)
        self._site = site
        self._home = home
        self._pages = {tool.name: site.first_pages[id(tool)] for tool in reversed(site.tools)}

    def all_findings(self) -> list[Finding]:
        """They have no fixes, as the source may not be what the site runs."""
        broken = package_of_facts([])._replace(tools=tuple(self._site.broken_forms))
        found = [
            finding
            for package in (self._site.package, broken)
            for finding in self._judged(package, package.tools, _paths_of(package))
        ]
        return sorted(self._unsuppressed(found), key=in_order)

    def _hiding_rules(self, finding: Finding) -> Sequence[str]:
        return (finding.rule, *foretelling(finding))

    def _run(self, active: ActiveRule, subject: object, context: Context) -> list[Finding]:
        rule = active.rule
        if context.package.is_probed:
            is_run = rule.needs_browser or _judges_definitions(rule)
        else:
            is_run = rule.id in _WHY_A_FORM_IS_NO_TOOL
        found = super()._run(active, subject, context) if is_run else []
        return [self._placed(finding, subject) for finding in found]

    def _placed(self, finding: Finding, subject: object) -> Finding:
        span = shown_at(finding.span)
        related = (other._replace(span=shown_at(other.span)) for other in finding.related)
        differs = self._site.tracer.graft.differs(finding.span)
        return finding._replace(
            span=span,
            message=_with_subject(finding) if span is not finding.span else finding.message,
            related=tuple(other for other in related if other.span.order != span.order),
            help=finding.help + _DIFFERS * differs,
            page=self._site.first_pages.get(id(subject))
            or (self._pages.get(finding.tool) if isinstance(subject, Package) else None),
            gist=_gist(finding.span, subject),
        )

    def _settings(self, path: str) -> Settings:
        return self._home.settings(path) if is_address(path) else super()._settings(path)

    def _is_wanted(self, finding: Finding) -> bool:
        path = finding.span.file.path
        return is_address(path) or not self._is_left_out(path)

    def _suppressions_in(self, path: str) -> list[Suppression]:
        return [] if is_address(path) else super()._suppressions_in(path)


def _with_subject(finding: Finding) -> str:
    """The place no longer shows which tool is meant, or which element."""
    file, start, _ = finding.span
    tool = code(finding.tool) if finding.tool else ""
    if tool and tool in finding.message:
        return finding.message
    is_markup = file.path.endswith(".html")
    tag = _START_TAG.match(file.data, file.data.rfind(b"<", 0, start + 1)) if is_markup else None
    element = code(f"{html.unescape(decode(tag[0]))}>") if tag else ""
    where = element if element.startswith("`<form") else ", ".join(filter(None, (tool, element)))
    return f"In {where}: {finding.message}" if where else finding.message


def _gist(span: Span, subject: object) -> str:
    match subject:
        case Refusal():
            return subject.error or "form"
        case BlockedPage():
            return subject.obstacle.cause
    data = span.file.data if isinstance(span.file, Received) else b""
    return decode(data[span.start : span.start + _GIST_BYTES])


def _paths_of(package: Package) -> set[str]:
    spans = [fact.span for fact in package.facts]
    for tool in package.tools:
        spans += _spans_of(tool)
    return {shown_at(span).file.path for span in spans}


def _spans_of(tool: Tool) -> list[Span]:
    members = [m for value in walk(tool.definition) for m in members_of(value).values()]
    fields = tool.form.fields if tool.form else ()
    faults = (fault for member in members for fault in member.faults)
    parts = (*members, *fields, *faults, *tool.exposed_to, *tool.registrations)
    return [*tool.places, *(part.span for part in parts)]
