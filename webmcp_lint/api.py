"""The Python API: lint paths, and list their tools."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from webmcp_lint.config.schema import PRESETS
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.baseline_choice import Baselines
from webmcp_lint.engine.globs import expanded
from webmcp_lint.engine.listing import tool_json
from webmcp_lint.engine.session import Inventory, Session
from webmcp_lint.model.product import LintError
from webmcp_lint.model.standard import TARGETS
from webmcp_lint.report.json_report import finding_json

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One fault. `file` is relative to the working directory; lines and columns count from 1."""

    rule: str
    category: str
    severity: Literal["error", "warning", "info"]
    message: str
    help: str
    tool: str | None
    file: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, kw_only=True)
class Tool:
    """One tool as an agent would see it. A field is None if it is absent or unknown."""

    name: str | None
    file: str
    line: int
    kind: str
    title: str | None
    description: str | None
    input_schema: Mapping[str, Any] | None
    annotations: Mapping[str, Any] | None
    complete: bool


@dataclass(frozen=True, kw_only=True)
class Result:
    findings: tuple[Finding, ...]
    tools: tuple[Tool, ...]


def lint(
    *paths: StrPath,
    config: StrPath | None = None,
    preset: str | None = None,
    target: str | None = None,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Result:
    """Lint files and folders, or the working directory. The keywords are those of `check`.

    Raises `LintError` for a missing path, a bad config or a bad argument.
    """
    for value, choices in ((preset, PRESETS), (target, TARGETS)):
        if value is not None and value not in choices:
            raise LintError(f"`{value}` is not one of {', '.join(choices)}")
    chosen = ([names] if isinstance(names, str) else names for names in (select, ignore))
    session = _session(paths, Flags(_text(config), preset, target, *chosen))  # type: ignore[arg-type]
    outcome = session.check()
    found = (finding_json(f, _here()) for f in Baselines().new_among(outcome.findings, session))
    findings = tuple(Finding(**_only(Finding, data)) for data in found)
    return Result(findings=findings, tools=_tools(session, outcome.inventory))


def list_tools(*paths: StrPath, config: StrPath | None = None) -> tuple[Tool, ...]:
    """List the tools in files and folders, or in the working directory."""
    session = _session(paths, Flags(_text(config)))
    return _tools(session, session.inventory())


def _text(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _here() -> str:
    return os.path.realpath(os.getcwd())


def _session(paths: Sequence[StrPath], flags: Flags) -> Session:
    return Session(expanded([os.fspath(path) for path in paths] or ["."], flags), flags)


def _tools(session: Session, inventory: Inventory) -> tuple[Tool, ...]:
    for crash in session.crashes:
        raise LintError(f"{crash.path}: {crash.message}")
    found = (tool_json(tool, _here()) for tool in inventory.tools)
    return tuple(
        Tool(**_only(Tool, data | {"input_schema": data["inputSchema"]})) for data in found
    )


def _only(record: type[Finding | Tool], data: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(record)}
