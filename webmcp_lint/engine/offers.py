"""Giving each finding that is shown its fix, or the reason why it has none."""

from collections.abc import Callable, Mapping

from webmcp_lint.discover.surface import OnCrash
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.fixes.writers import write
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.surface import Package
from webmcp_lint.source.project import Project


def with_fixes(
    findings: list[Finding],
    intents: Mapping[Finding, tuple[Intent, Package]],
    project: Project,
    machine: Callable[[], Evaluator],
    on_crash: OnCrash,
) -> list[Finding]:
    asked = {finding: intents[finding] for finding in findings if finding in intents}
    wanted: dict[str, list[Intent]] = {}
    for intent, package in asked.values():
        wanted.setdefault(package.root, []).append(intent)
    memos: dict[str, dict[object, object]] = {root: {} for root in wanted}

    def with_fix(finding: Finding) -> Finding:
        intent, package = asked[finding]
        shop = Workshop(project, package, machine, wanted[package.root], memos[package.root])
        try:
            fix = write(intent, shop)
        except Withheld as reason:
            return finding._replace(withheld=str(reason) or None)
        except Exception as error:
            error.add_note(f"in the fix for {finding.rule}")
            on_crash(finding.span.file.path, error)
            return finding
        return finding._replace(fix=fix._replace(safe=fix.safe and not finding.is_possible))

    return [with_fix(finding) if finding in asked else finding for finding in findings]
