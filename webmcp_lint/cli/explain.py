"""`webmcp-lint explain`."""

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.model.product import LintError
from webmcp_lint.report.columns import table
from webmcp_lint.report.plain import printable
from webmcp_lint.report.rule_pages import default_of, rule_page
from webmcp_lint.rules.words import RULES_ARE_LISTED, did_you_mean


@click.command("explain")
@click.argument("rule", required=False)
@common.config_option
def command(rule: str | None, config: str | None) -> None:
    """Show one rule's page, or the table of all rules."""
    rules = Configs(Flags(config)).in_folder(common.working_folder()).rules
    if rule is None:
        rows = [(r.id, r.category, default_of(r), r.summary) for r in rules.values()]
        text = "\n".join(table(("Rule", "Category", "Default", "Reports"), rows))
    elif rule in rules:
        text = rule_page(rules[rule])
    else:
        raise LintError(f"unknown rule `{rule}`; {did_you_mean(rule, rules, RULES_ARE_LISTED)}")
    common.show("".join(printable(line) + "\n" for line in text.rstrip("\n").split("\n")))
