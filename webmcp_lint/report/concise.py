"""One line for each finding, as compilers print them and editors read them."""

from click import style

from webmcp_lint.engine.session import Outcome
from webmcp_lint.report.plain import printable
from webmcp_lint.report.text import COLOURS, location


def render(outcome: Outcome, root: str) -> str:
    return "".join(
        f"{location(f.span, root)}: {style(f.severity.label, fg=COLOURS[f.severity], bold=True)}: "
        f"{printable(f.message)} [{f.rule}]\n"
        for f in outcome.findings
    )
