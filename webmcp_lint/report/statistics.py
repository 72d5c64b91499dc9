"""How many findings each rule has, for `--statistics`."""

from click import style

from webmcp_lint.engine.session import Outcome
from webmcp_lint.report.folding import Habit, habits
from webmcp_lint.report.plain import json_text, printable
from webmcp_lint.report.summary import figures, fix_figures, fix_offers
from webmcp_lint.report.text import COLOURS


def table(outcome: Outcome) -> str:
    rows = [(f"{len(h.findings):,}", printable(h.rule), h) for h in _commonest_first(outcome)]
    if not rows:
        return ""
    count_width = max(len(count) for count, _, _ in rows)
    rule_width = max(len(rule) for _, rule, _ in rows)
    lines = []
    for count, rule, habit in rows:
        level = habit.severity.label
        line = f"{count:>{count_width}}  {rule:<{rule_width}}  "
        line += style(level, fg=COLOURS[habit.severity], bold=True)
        if offers := fix_offers(fix_figures(habit.findings)):
            line += f"{' ' * (len('warning') - len(level))}  fixable: {offers}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def as_json(outcome: Outcome) -> str:
    rows = [
        {"rule": habit.rule, "severity": habit.severity.label, "count": len(habit.findings)}
        | fix_figures(habit.findings)
        for habit in _commonest_first(outcome)
    ]
    return json_text({"version": 1, "summary": figures(outcome), "statistics": rows})


def _commonest_first(outcome: Outcome) -> list[Habit]:
    return sorted(habits(outcome.findings), key=lambda h: (-len(h.findings), -h.severity, h.rule))
