"""Every built-in rule, found by the place of its module."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules

from webmcp_lint.model.product import LintError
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
    rules: list[Rule] = [rule for category in CATEGORIES for rule in _rules_of(category)]
    return {rule.id: rule for rule in rules}


def _rules_of(category: str) -> list[Rule]:
    """A build that has lost its rules would pass every project."""
    package = f"{__package__}.{category}"
    paths = import_module(package).__path__ if find_spec(package) else []
    names = sorted(module.name for module in iter_modules(paths))
    if not names:
        raise LintError(
            f"this install is broken, as it has no `{category}` rules; install it again"
        )
    return [import_module(f"{package}.{name}").check for name in names]
