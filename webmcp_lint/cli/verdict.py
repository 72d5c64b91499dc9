"""Whether the findings of `check` fail the run."""

from typing import NamedTuple

from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.report.plain import counted


class Verdict(NamedTuple):
    has_failed: bool
    # Why it has, where the report does not show that.
    reasons: list[str]


class Bar(NamedTuple):
    """What a run must clear. Either limit fails it alone."""

    fail_on: str
    max_warnings: int | None

    def verdict(self, shown: list[Finding], hidden: list[Finding]) -> Verdict:
        """What `--quiet` hides still counts, so that it never turns a failure into a pass."""
        fails_in_sight = any(map(self._fails, shown))
        reasons = []
        if not fails_in_sight and (unseen := sum(map(self._fails, hidden))):
            reasons.append(
                f"Failed: --fail-on {self.fail_on} counts {counted(unseen, 'finding')} "
                "that --quiet hides."
            )
        warnings = sum(finding.severity is Severity.WARNING for finding in (*shown, *hidden))
        if self.max_warnings is not None and warnings > self.max_warnings:
            reasons.append(
                f"Too many warnings: found {warnings:,}, "
                f"and --max-warnings allows {self.max_warnings:,}."
            )
        return Verdict(fails_in_sight or bool(reasons), reasons)

    def _fails(self, finding: Finding) -> bool:
        return self.fail_on != "never" and finding.severity >= Severity[self.fail_on.upper()]
