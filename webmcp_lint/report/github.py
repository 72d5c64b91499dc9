"""GitHub Actions workflow commands, which annotate a pull request."""

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.report.plain import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def render(outcome: Outcome, root: str) -> str:
    return "".join(_annotation(finding, root) for finding in outcome.findings)


def _annotation(finding: Finding, root: str) -> str:
    span = finding.span.first_line()
    start, end = span.file.position(span.start), span.file.position(span.end)
    path = relative(span.file.path, root)
    place = {
        "file": path,
        "line": start.line,
        "endLine": end.line,
        "col": start.column,
        "endColumn": end.column,
    }
    # An annotation's file must be one of the repository's.
    properties = {"title": f"webmcp-lint ({finding.rule})", **({} if is_address(path) else place)}
    given = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    # The job's log shows only the message, so that names the place too.
    message = _escaped(f"{path}:{start.line}:{start.column}: {finding.message}")
    return f"::{_COMMANDS[finding.severity]} {given}::{message}%0A{_escaped(finding.help)}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
