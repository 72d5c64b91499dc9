"""Running the rules over a surface: selection, suppression and order."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from webmcp_lint.config.settings import ActiveRule, Configs, Settings
from webmcp_lint.discover.surface import OnCrash
from webmcp_lint.engine.offers import Asked, with_fixes
from webmcp_lint.engine.suppressions import MARK, Suppression, by_line, suppressions_in
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.findings import Finding, Related, Severity
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import BadCall, Package, Tool, package_of_facts
from webmcp_lint.model.values import Const, walk
from webmcp_lint.rules.base import Context, Report, Rule
from webmcp_lint.source.project import Project


class Ruling(NamedTuple):
    """A finding as a rule gave it, and what the rule was looking at."""

    finding: Finding
    subject: object
    package: Package


class Judge:
    def __init__(
        self,
        project: Project,
        configs: Configs,
        machine: Callable[[], Evaluator],
        on_crash: OnCrash,
    ) -> None:
        self.suppressed = 0
        self._project = project
        self._configs = configs
        self._machine = machine
        self._on_crash = on_crash
        self._intents: Asked = {}
        self._rulings: dict[object, list[Ruling]] = {}
        self._suppressions: dict[str, list[Suppression]] = {}
        self._by_line: dict[str, dict[int, list[Suppression]]] = {}

    def findings(self, packages: Sequence[Package], every_rule_runs: bool) -> list[Finding]:
        found = self._shown(packages, every_rule_runs)
        found = with_fixes(found, self._intents, self._project, self._machine, self._on_crash)
        return sorted(found, key=in_order)

    def bare_findings(self, packages: Sequence[Package], every_rule_runs: bool) -> list[Finding]:
        """Without their fixes, which may cost more than they do."""
        return sorted(self._shown(packages, every_rule_runs), key=in_order)

    def faults(self, packages: Sequence[Package], every_rule_runs: bool) -> list[list[Ruling]]:
        """For each finding, without its fix, all the rulings that it stands for."""
        return [self._rulings[_fault(f)] for f in self.bare_findings(packages, every_rule_runs)]

    def _shown(self, packages: Sequence[Package], every_rule_runs: bool) -> list[Finding]:
        found = self._unsuppressed([f for package in packages for f in self._in_package(package)])
        unused = [
            entry
            for path in self._project.mentioning(MARK.decode())
            if self._project.is_shown(path)
            for suppression in self._suppressions_in(path)
            for entry in suppression.unused(self._settings(path), every_rule_runs)
        ]
        return found + self._unsuppressed(list(self._in_package(package_of_facts(unused))))

    def _settings(self, path: str) -> Settings:
        return self._configs.of(path).settings(path)

    def _in_package(self, package: Package) -> Iterator[Finding]:
        is_shown = self._project.is_shown
        tools = [tool for tool in package.tools if any(map(is_shown, tool.files))]
        paths = {path for tool in package.tools for path in tool.files}
        paths |= {fact.span.file.path for fact in package.facts}
        paths |= {clash.second.file.path for clash in package.clashes}
        if any(map(is_shown, paths)):
            yield from self._judged(package, tools, paths)

    def _judged(
        self, package: Package, tools: Sequence[Tool], paths: set[str]
    ) -> Iterator[Finding]:
        """A finding obeys the config of the file that it points at, which is one of `paths`."""
        subjects: dict[type, list[object]] = {Package: [package], Tool: [*tools]}
        for known in (*package.facts, *package.clashes):
            subjects.setdefault(type(known), []).append(known)
        memo: dict[object, object] = {}
        for settings in dict.fromkeys(map(self._settings, sorted(paths))):
            for active in settings.active.values():
                context = Context(package, settings.target, active.options, memo, active.is_picked)
                for subject in subjects.get(active.rule.subject, ()):
                    for finding in self._run(active, subject, context):
                        path = finding.span.file.path
                        if self._settings(path) is settings and self._is_wanted(finding):
                            ruling = Ruling(finding, subject, package)
                            self._rulings.setdefault(_fault(finding), []).append(ruling)
                            yield finding

    def _is_wanted(self, finding: Finding) -> bool:
        is_shown = any(self._project.is_shown(span.file.path) for span in finding.spans)
        return is_shown and not self._is_left_out(finding.span.file.path)

    def _is_left_out(self, path: str) -> bool:
        return self._project.is_excluded(path) and path not in self._project.named_files

    def _hiding_rules(self, finding: Finding) -> Sequence[str]:
        """A comment that names any of these hides the finding."""
        return (finding.rule,)

    def _run(self, active: ActiveRule, subject: object, context: Context) -> list[Finding]:
        rule = active.rule
        tool = subject if isinstance(subject, Tool) else None
        if tool and tool.kind == "inferred" and not rule.sees_inferred:
            return []
        try:
            reports = list(rule.check(subject, context))
            exact = _exact_reports(rule, subject, context, reports)
        except Exception as error:
            span: Span | None = getattr(subject, "span", None)
            error.add_note(f"in the rule {rule.id}")
            self._on_crash(span.file.path if span else context.package.root, error)
            return []
        found = []
        for report in reports:
            finding = Finding(
                rule.id,
                rule.category,
                min(active.severity, report.at_most),
                report.message,
                report.help,
                report.span,
                report.tool or (tool.name if tool else None),
                report.related + _where_translated(tool, report.span),
            )
            if report.span not in exact and rule.category != "linter":
                finding = _as_possible(finding, is_value=bool(tool and not tool.is_possible))
            if report.fix:
                asked = self._intents.setdefault((rule.id, report.span), {})
                asked.setdefault(report.fix.gist, (report.fix, context.package))
            found.append(finding)
        return found

    def _unsuppressed(self, findings: list[Finding]) -> list[Finding]:
        distinct: dict[object, Finding] = {}
        for finding in sorted(findings, key=lambda found: found.is_possible):
            distinct.setdefault(_fault(finding), finding)
        kept = []
        for finding in distinct.values():
            covering = [
                suppression.covers(rule, span.line)
                for rule in self._hiding_rules(finding)
                for span in finding.spans
                for suppression in self._suppressions_at(span)
            ]
            if any(covering):
                self.suppressed += 1
            else:
                kept.append(finding)
        return kept

    def _suppressions_at(self, span: Span) -> list[Suppression]:
        path = span.file.path
        if path not in self._by_line:
            self._by_line[path] = by_line(self._suppressions_in(path))
        return self._by_line[path].get(span.line, [])

    def _suppressions_in(self, path: str) -> list[Suppression]:
        if path not in self._suppressions:
            document = self._project.document(path) if MARK in self._project.data(path) else None
            self._suppressions[path] = suppressions_in(document) if document else []
        return self._suppressions[path]


def in_order(finding: Finding) -> tuple[tuple[str, int, int], int, str, str]:
    return finding.span.order, -finding.severity, finding.rule, finding.message


def _fault(finding: Finding) -> object:
    """One fault gives one finding, however many tools share the place."""
    if finding.gist:
        return finding.rule, finding.span, finding.tool, finding.message, finding.gist
    is_json_text = finding.span.file.path.lower().endswith(".json")
    return finding.rule, finding.span, is_json_text and finding.message


def _where_translated(tool: Tool | None, span: Span) -> tuple[Related, ...]:
    """JSON holds no comment, and a hook is not given the file, so the call stands for the text."""
    if tool is None or span.file is tool.span.file:
        return ()
    return tuple(
        Related(value.translation.call.first_line(), "the text is used here")
        for value in walk(tool.definition)
        if isinstance(value, Const) and value.translation and value.span.contains(span)
    )[:1]


def _exact_reports(rule: Rule, subject: object, context: Context, found: list[Report]) -> set[Span]:
    """The places of the reports that hold without any value that is only possible."""
    if not found or (isinstance(subject, Tool | BadCall) and subject.is_possible):
        return set()
    exact = subject.with_exact_fields() if isinstance(subject, Tool) else subject
    return {report.span for report in (found if exact is subject else rule.check(exact, context))}


def _as_possible(finding: Finding, is_value: bool) -> Finding:
    """Advice about a tool's wording holds whether or not the tool is ever registered."""
    says_so = is_value or finding.severity is Severity.ERROR
    return finding._replace(
        severity=min(finding.severity, Severity.WARNING),
        message=finding.message + "; the browser may never get this value" * says_so,
        is_possible=True,
    )
