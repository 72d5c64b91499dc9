"""Giving each finding that is shown its fix, or the reason why it has none."""

from collections.abc import Callable

from webmcp_lint.discover.surface import OnCrash
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.fixes.writers import write
from webmcp_lint.model.findings import Finding, Fix
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package
from webmcp_lint.source.project import Project

# By rule and place, and then by gist. Tools that share a place may want different things of it.
Asked = dict[tuple[str, Span], dict[object, tuple[Intent, Package]]]


def with_fixes(
    findings: list[Finding],
    intents: Asked,
    project: Project,
    machine: Callable[[], Evaluator],
    on_crash: OnCrash,
) -> list[Finding]:
    asked = {
        f: [*intents[f.rule, f.span].values()] for f in findings if (f.rule, f.span) in intents
    }
    wanted: dict[str, list[Intent]] = {}
    for intent, package in (pair for pairs in asked.values() for pair in pairs):
        wanted.setdefault(package.root, []).append(intent)
    memos: dict[str, dict[object, object]] = {root: {} for root in wanted}

    def shop(package: Package) -> Workshop:
        return Workshop(project, package, machine, wanted[package.root], memos[package.root])

    def with_fix(finding: Finding) -> Finding:
        try:
            fix = _agreed([write(intent, shop(package)) for intent, package in asked[finding]])
        except Withheld as reason:
            return finding._replace(withheld=str(reason) or None)
        except Exception as error:
            error.add_note(f"in the fix for {finding.rule}")
            on_crash(finding.span.file.path, error)
            return finding
        return finding._replace(fix=fix._replace(safe=fix.safe and not finding.is_possible))

    return [with_fix(finding) if finding in asked else finding for finding in findings]


def _agreed(fixes: list[Fix]) -> Fix:
    if any(fix.edits != fixes[0].edits for fix in fixes):
        raise Withheld("The tools that share this code need different changes to it.")
    return fixes[0]._replace(safe=all(fix.safe for fix in fixes))
