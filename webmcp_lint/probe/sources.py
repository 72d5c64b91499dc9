"""The tools of the source, and which of them a thing that the browser saw comes from."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from webmcp_lint.engine.listing import agent_view
from webmcp_lint.engine.session import Inventory
from webmcp_lint.model.forms import Attribute
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.model.values import to_json
from webmcp_lint.probe.grafting import has_all


class Sources:
    def __init__(self, packages: Sequence[Package], inventory: Inventory) -> None:
        self.inventory = inventory
        self._attributes = [f for p in packages for f in p.facts if isinstance(f, Attribute)]
        self._by_name: dict[str | None, list[Tool]] = {}
        for tool in (tool for package in packages for tool in package.tools):
            self._by_name.setdefault(tool.name, []).append(tool)
        self._matched: set[Span] = set()

    def match(
        self,
        name: str | None,
        description: str | None,
        is_form: bool,
        page: str,
        call: Span | None = None,
        schema: object = None,
    ) -> Tool | None:
        """By its name, or by its description if the source does not give the name."""

        def likeness(tool: Tool) -> tuple[bool, ...]:
            return (
                tool.description == description,
                bool(call and _is_called_at(tool, call)),
                any(_is_page(path, page) for path in tool.pages),
                bool(schema and agent_view(tool)["inputSchema"] == schema),
                tool in self.inventory.tools,
            )

        named = self._by_name.get(name, []) if name is not None else []
        unnamed = (
            t for t in self._by_name.get(None, []) if description and t.description == description
        )
        candidates = [t for t in named if (t.kind == "form") == is_form or t.kind == "exported"]
        candidates = candidates or [tool for tool in unnamed if (tool.kind == "form") == is_form]
        if not candidates:
            return None
        found = max(candidates, key=likeness) if candidates[1:] else candidates[0]
        if found.name is None or found.has_possible_name:
            self._matched.add(found.span)
        return found

    def template_of(self, seen: Tool, call: Span | None) -> Tool | None:
        """The one definition with a computed name that could have given this tool."""

        def could_give(tool: Tool) -> bool:
            if seen.form and tool.form:
                is_there = [f.name for f in seen.form.fields] == [f.name for f in tool.form.fields]
            else:
                is_there = bool(call and _is_called_at(tool, call))
            view = {key: value for key, value in agent_view(tool).items() if value is not None}
            return is_there and has_all(to_json(seen.definition), view)

        found = [*filter(could_give, self._by_name.get(None, []))]
        return found[0] if len(found) == 1 else None

    def place_of(self, seen: Attribute, form: Tool | None) -> Span | None:
        """Within a form, it is the first such attribute from the form's start."""
        alike = [
            written.span
            for written in self._attributes
            if (written.name, written.element) == (seen.name, seen.element)
            and written.text in (seen.text, None)
        ]
        if form and form.form:
            start = form.form.span
            return min(
                (s for s in alike if s.file is start.file and s.start >= start.start),
                key=lambda s: s.start,
                default=None,
            )
        return alike[0] if len(alike) == 1 else None

    def without(self, names: set[str | None]) -> list[Tool]:
        """Those with other names. Of the names that one definition may have, one is enough."""
        return [
            tool
            for tool in self.inventory.tools
            if tool.name and tool.name not in names and tool.kind != "inferred"
            if tool.span not in self._matched
        ]


def _is_called_at(tool: Tool, call: Span) -> bool:
    return any(registration.span.contains(call) for registration in tool.registrations)


def _is_page(path: str, address: str) -> bool:
    route = urlsplit(address).path.rstrip("/")
    endings = (route, f"{route}.html", f"{route}/index.html")
    return path.replace(os.sep, "/").endswith(tuple(filter(None, endings)))
