"""Whether the findings of `check` fail the run."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Stated
from webmcp_lint.engine.listing import relative
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.report.plain import counted

# What the configs say for a finding.
Limits = Callable[[Finding], Mapping[str, Stated]]


class Verdict(NamedTuple):
    has_failed: bool
    # Why it has, where the report does not show that.
    reasons: list[str]


class Bar(NamedTuple):
    """What a run must clear. Either limit fails it alone, and its flag wins over the configs."""

    fail_on: str | None
    max_warnings: int | None

    def verdict(self, shown: list[Finding], hidden: list[Finding], limits: Limits) -> Verdict:
        """What `--quiet` hides still counts, so that it never turns a failure into a pass."""

        def grouped(findings: list[Finding], key: str, flag: object) -> dict[Stated, list[Finding]]:
            groups: dict[Stated, list[Finding]] = {}
            for finding in findings:
                limit = limits(finding).get(key) if flag is None else Stated(flag)
                groups.setdefault(limit or Stated(None), []).append(finding)
            return groups

        def failing(findings: list[Finding]) -> dict[Stated, int]:
            groups = grouped(findings, "fail-on", self.fail_on).items()
            counts = {limit: sum(_fails(f, limit.value) for f in own) for limit, own in groups}
            return {limit: count for limit, count in counts.items() if count}

        fails_in_sight = bool(failing(shown))
        reasons = [
            f"Failed: {_source('fail-on', limit, f' {limit.value}')} counts "
            f"{counted(count, 'finding')} that --quiet hides."
            for limit, count in ({} if fails_in_sight else failing(hidden)).items()
        ]
        warnings = [f for f in (*shown, *hidden) if f.severity is Severity.WARNING]
        reasons += [
            f"Too many warnings: found {len(own):,}, "
            f"and {_source('max-warnings', limit)} allows {int(limit.value):,}."
            for limit, own in grouped(warnings, "max-warnings", self.max_warnings).items()
            if limit.value is not None and len(own) > limit.value
        ]
        return Verdict(fails_in_sight or bool(reasons), reasons)


def _fails(finding: Finding, fail_on: str | None) -> bool:
    return fail_on != "never" and finding.severity >= Severity[(fail_on or "error").upper()]


def _source(key: str, limit: Stated, argument: str = "") -> str:
    if limit.path:
        return f"`{key}` in {relative(limit.path, common.working_folder())}"
    return f"--{key}{argument}"
