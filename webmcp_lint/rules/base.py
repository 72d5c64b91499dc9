"""What a rule is: a pure function from one subject to reports, with its page as its docstring."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.live import SEEN_BY_A_BROWSER
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import Target
from webmcp_lint.model.surface import Package

Preset = Literal["recommended", "strict", "portable"]
Subject = TypeVar("Subject")


class Report(NamedTuple):
    span: Span
    message: str
    help: str
    fix: Intent | None = None
    related: tuple[Related, ...] = ()
    # For a case that is less certain than the rule's own severity says.
    at_most: Severity = Severity.ERROR
    tool: str | None = None


class Context(NamedTuple):
    package: Package
    target: Target
    options: Mapping[str, Any]
    # Shared by the rules for one package, for what several subjects need alike.
    memo: dict[Any, Any]
    # `--select` or a config names the rule.
    is_picked: bool = False

    def ceiling(self, old_name: str) -> Severity:
        """An old name is only a warning where a polyfill may still supply it."""
        return Severity.WARNING if self.package.polyfills.may_supply(old_name) else Severity.ERROR


class Option(NamedTuple):
    default: Any
    schema: Mapping[str, Any]
    description: str
    in_strict: Any = None


class Rule(NamedTuple):
    """`preset` is the one that turns it on, or None if only the config does."""

    id: str
    category: str
    severity: Severity
    preset: Preset | None
    subject: type
    check: Callable[[Any, Context], Iterable[Report]]
    page: str
    options: Mapping[str, Option] = {}
    # It holds whatever a wrapper does to a definition's keys.
    sees_inferred: bool = False
    fixable: bool = False

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    @property
    def needs_browser(self) -> bool:
        """Only `probe` runs it."""
        return self.subject in SEEN_BY_A_BROWSER


def rule(
    subject: type[Subject],
    severity: Severity,
    preset: Preset | None = "recommended",
    *,
    sees_inferred: bool = False,
    fixable: bool = False,
    **options: Option,
) -> Callable[[Callable[[Subject, Context], Iterable[Report]]], Rule]:
    """The module's name is the rule's id, and its folder the category."""

    def define(check: Callable[[Subject, Context], Iterable[Report]]) -> Rule:
        *_, category, name = check.__module__.split(".")
        page = inspect.cleandoc(check.__doc__ or "")
        rule_id = name.replace("_", "-")
        return Rule(
            rule_id,
            category,
            severity,
            preset,
            subject,
            check,
            page,
            options,
            sees_inferred,
            fixable,
        )

    return define
