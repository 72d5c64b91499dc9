"""The rule reference, made from each rule's docstring."""

import json
from collections.abc import Iterable

from webmcp_lint.rules.base import Rule


def default_of(rule: Rule) -> str:
    if rule.preset is None:
        return "off"
    return rule.severity.label + ("" if rule.preset == "recommended" else f" in {rule.preset}")


def rule_page(rule: Rule) -> str:
    facts = (
        f"Category: {rule.category}. Default: {default_of(rule)}." + " Has a fix." * rule.fixable
    )
    facts += " Only `webmcp-lint probe` runs it." * rule.needs_browser
    lines = [f"# {rule.id}", "", facts, "", rule.page]
    if rule.options:
        lines += ["", "## Options", "", "| Option | Default | Meaning |", "|---|---|---|"]
    for name, option in rule.options.items():
        default = "none" if option.default is None else f"`{json.dumps(option.default)}`"
        if option.in_strict:
            default += f", in strict `{json.dumps(option.in_strict)}`"
        choices = ", ".join(f"`{choice}`" for choice in option.schema.get("enum", []))
        lines.append(
            f"| `{name}` | {default} | "
            f"{option.description}{f' One of {choices}.' if choices else ''} |"
        )
    return "\n".join(lines) + "\n"


def rule_index(rules: Iterable[Rule]) -> str:
    lines = ["# Rules", "", "These pages are generated from the rules' docstrings."]
    category = None
    for rule in rules:
        if rule.category != category:
            category = rule.category
            lines += [
                "",
                f"## {category}",
                "",
                "| Rule | Default | Fix | Reports |",
                "|---|---|---|---|",
            ]
        fix = "yes" if rule.fixable else ""
        lines.append(f"| [{rule.id}]({rule.id}.md) | {default_of(rule)} | {fix} | {rule.summary} |")
    return "\n".join(lines) + "\n"
