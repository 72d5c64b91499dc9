"""Every built-in rule, found by the place of its module."""

from functools import cache
from importlib import import_module
from pathlib import Path

from webmcp_lint.rules.base import Rule

CATEGORIES = (
    "registration",
    "api",
    "naming",
    "description",
    "schema",
    "annotations",
    "handler",
    "forms",
    "security",
    "portability",
    "linter",
)


@cache
def built_in_rules() -> dict[str, Rule]:
    rules: list[Rule] = [
        import_module(f"{__package__}.{category}.{path.stem}").check
        for category in CATEGORIES
        for path in sorted((Path(__file__).parent / category).glob("[a-z]*.py"))
    ]
    return {rule.id: rule for rule in rules}
