"""The closing lines of a run, so that an empty run never looks like a clean one."""

from collections import Counter
from collections.abc import Mapping, Sequence

from webmcp_lint.engine.listing import counts
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.findings import Finding
from webmcp_lint.report.plain import counted
from webmcp_lint.report.survey import overlap_lines, page_figures, page_lines


def figures(outcome: Outcome) -> dict[str, int]:
    levels = Counter(finding.severity.label for finding in outcome.findings)
    return counts(outcome.inventory) | {
        **(page_figures(outcome.survey) if outcome.survey else {}),
        "errors": levels["error"],
        "warnings": levels["warning"],
        "infos": levels["info"],
        **fix_figures(outcome.findings),
        "fixed": outcome.fixed,
        "suppressed": outcome.suppressed,
        "baselined": outcome.baselined,
    }


def fix_figures(findings: Sequence[Finding]) -> dict[str, int]:
    fixes = Counter(finding.fix.safe for finding in findings if finding.fix)
    return {"fixable": fixes[True], "unsafe_fixable": fixes[False]}


def tools_line(found: Mapping[str, int]) -> str:
    is_probed = "pages" in found
    where = (
        f"on {counted(found['pages'], 'page')}"
        if is_probed
        else f"in {counted(found['files'], 'file')}"
    )
    line = f"Found no WebMCP tools {where}"
    if found["tools"]:
        partial = found["partial_tools"]
        how = f"{partial:,} with unknown parts" if partial else "all read whole"
        line = f"Found {counted(found['tools'], 'tool')} {where}, {how}"
    if found.get("failed_pages"):
        line += f"; {counted(found['failed_pages'], 'page')} could not be checked"
    if found["unresolved"]:
        line += f"; {counted(found['unresolved'], 'place')} could not be followed"
    return line + "."


def summary(outcome: Outcome, hidden: Sequence[Finding] = ()) -> str:
    """`hidden` has the findings that `--quiet` took out of the outcome."""
    found = figures(outcome)
    notes = {"fixed": "fixed", "suppressed": "ignored by comments", "baselined": "in the baseline"}
    asides = [f"{' and '.join(_levels(hidden))} hidden by --quiet"] if hidden else []
    asides += [f"{found[key]:,} {text}" for key, text in notes.items() if found[key]]
    result = ", ".join(_levels(outcome.findings)) or ("No errors" if hidden else "No findings")
    lines = [tools_line(found), result + (f" ({', '.join(asides)})." if asides else ".")]
    if outcome.survey:
        lines = [*page_lines(outcome.survey), lines[0], *overlap_lines(outcome.survey), lines[1]]
        if not (found["pages"] or found["tools"] or outcome.findings):
            lines = [*page_lines(outcome.survey), "No page could be checked."]
    elif found["partial_tools"]:
        lines[0] += " `webmcp-lint list` says which."
    if offers := fix_offers(found):
        lines.append(f"Fixable: {offers}.")
    return "\n".join(lines) + "\n"


def fix_offers(found: Mapping[str, int]) -> str:
    ways = {"fixable": "--fix", "unsafe_fixable": "--fix --unsafe-fixes"}
    return ", ".join(f"{found[key]:,} with {flags}" for key, flags in ways.items() if found[key])


def _levels(findings: Sequence[Finding]) -> list[str]:
    levels = Counter(finding.severity for finding in findings)
    return [counted(levels[level], level.label) for level in sorted(levels, reverse=True)]
