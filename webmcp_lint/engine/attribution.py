"""Which tools each finding is about, as plain data on a listing."""

from collections.abc import Iterator, Sequence

from webmcp_lint.engine.judge import Ruling
from webmcp_lint.engine.listing import Json, listing, place, relative
from webmcp_lint.engine.session import Inventory
from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.forms import Attribute, BadAnswer
from webmcp_lint.model.lifecycle import Call, Churn, Effect, Loss, StaleRead
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.surface import BadCall, Package, Tool

# It points at the first tool over the limit, but is about the page.
_ABOUT_A_PAGE = "too-many-tools"


def with_findings(inventory: Inventory, faults: Sequence[Sequence[Ruling]], root: str) -> Json:
    """The listing, with `findings` on each tool, and at the top for those about no listed tool.

    Tools that share a fault each get it in their own words, under one `id`.
    """
    found = listing(inventory, root)
    by_tool: dict[object, list[Json]] = {tool.identity: [] for tool in inventory.tools}
    others = []
    owners = _Owners()
    for number, rulings in enumerate(faults):
        ranked = sorted(rulings, key=lambda ruling: ruling.finding.is_possible)
        worded: dict[object, Finding] = {}
        for ruling in ranked:
            for tool in owners.of(ruling):
                if tool.identity in by_tool:
                    worded.setdefault(tool.identity, ruling.finding)
        for identity, finding in worded.items():
            by_tool[identity].append(_json(finding, number, root) | {"tools": len(worded)})
        if not worded:
            packages = sorted({relative(r.package.root, root) for r in rulings if r.package.root})
            others.append(_json(ranked[0].finding, number, root) | {"packages": packages})
    for tool, data in zip(inventory.tools, found["tools"], strict=True):
        data["findings"] = by_tool[tool.identity]
    return found | {"findings": others}


def _json(finding: Finding, number: int, root: str) -> Json:
    return {
        "id": number,
        "rule": finding.rule,
        "severity": finding.severity.label,
        "message": finding.message,
        "help": finding.help,
        **place(finding.span, root),
        "related": [{"message": r.message, **place(r.span, root)} for r in finding.related],
    }


class _Owners:
    def __init__(self) -> None:
        # For each package, its tools by name, by where a registration starts, and by a form's file.
        self._indexes: dict[str, dict[object, list[Tool]]] = {}

    def of(self, ruling: Ruling) -> list[Tool]:
        finding, subject, package = ruling
        match subject:
            case Tool():
                return [subject]
            case Call() | BadCall():
                return self._having(subject.span.at_start(), package)
            case Effect() | Churn() | Loss():
                return self._having(subject.registration.at_start(), package)
            case Attribute():
                forms = self._having(subject.span.file, package)
                return [tool for tool in forms if _has_attribute(tool, subject.span)]
            case BadAnswer():
                # Nothing records whose handler it is, so only a file with one form tells.
                forms = self._having(subject.span.file, package)
                return forms if len({tool.span for tool in forms}) == 1 else []
            case Clash():
                return _nearest(self._having(subject.name, package), finding.spans)
            case Package() if finding.tool and finding.rule != _ABOUT_A_PAGE:
                return _nearest(self._having(finding.tool, package), [finding.span])
            case Package():
                return list(self._with_stale_state(finding.span, package))
        return []

    def _with_stale_state(self, span: Span, package: Package) -> Iterator[Tool]:
        for fact in package.facts:
            if isinstance(fact, StaleRead) and fact.span.first_line() == span:
                yield from _nearest(self._having(fact.tool, package), [fact.read])

    def _having(self, key: str | Span | SourceFile | None, package: Package) -> list[Tool]:
        if package.root not in self._indexes:
            index = self._indexes[package.root] = {}
            for tool in package.tools:
                starts = [registration.span.at_start() for registration in tool.registrations]
                for known in (tool.name, *starts, *([tool.form.span.file] if tool.form else [])):
                    index.setdefault(known, []).append(tool)
        return self._indexes[package.root].get(key, [])


def _has_attribute(tool: Tool, span: Span) -> bool:
    """It is on the tool's `<form>`, or on one of its fields."""
    assert tool.form
    start = tool.form.span
    known = [tool.form.dropped, tool.form.autosubmit]
    known += [member.span for member in tool.definition.members.values()]
    tag = start._replace(end=max(s.end for s in (start, *known) if s and s.file is start.file))
    return any(part.contains(span) for part in (tag, *(field.span for field in tool.form.fields)))


def _nearest(namesakes: list[Tool], spans: Sequence[Span]) -> list[Tool]:
    """Those that hold one of the places, or else those with a part in one of their files."""
    holders = [t for t in namesakes if any(p.contains(s) for p in _places(t) for s in spans)]
    paths = {span.file.path for span in spans}
    return holders or [tool for tool in namesakes if tool.files & paths] or namesakes


def _places(tool: Tool) -> list[Span]:
    values = [*(member.value for member in tool.definition.members.values()), *tool.exposed_to]
    parts = (tool, tool.definition, *values, *tool.registrations, tool.handler)
    return [part.span for part in parts if part is not None]
