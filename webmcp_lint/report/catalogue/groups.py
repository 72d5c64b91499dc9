"""The tools of a listing by where an agent meets them, as it sees only one page's tools."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from webmcp_lint.engine.listing import Json, totals
from webmcp_lint.report.plain import counted
from webmcp_lint.report.summary import tools_line
from webmcp_lint.source.kinds import is_json

Kind = Literal["Page", "Package", "List"]


class Group(NamedTuple):
    kind: Kind
    # Several pages are one group if they have the same tools.
    places: tuple[str, ...]
    # Positions in the listing.
    members: tuple[int, ...]
    totals: Mapping[str, int]

    @property
    def path(self) -> str:
        """Empty for the package around the working folder, whose path says nothing."""
        return self.places[0] if self.kind == "Page" or self.places[0].strip("./") else ""

    @property
    def label(self) -> str:
        return self.kind if self.path else "This package"

    @property
    def aside(self) -> str:
        others = len(self.places) - 1
        if others:
            return f"and {counted(others, 'other page')} with the same tools"
        return "(pages not known)" if self.kind == "Package" else ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.label, self.path, self.aside)))


def groups_of(tools: Sequence[Json]) -> list[Group]:
    members: dict[tuple[Kind, str], list[int]] = {}
    for index, tool in enumerate(tools):
        for home in dict.fromkeys(_homes(tool)):
            members.setdefault(home, []).append(index)
    places: dict[tuple[Kind, tuple[int, ...], str], list[str]] = {}
    for kind, place in sorted(members, key=lambda home: (home[0] != "Page", home[1])):
        key = kind, tuple(members[kind, place]), "" if kind == "Page" else place
        places.setdefault(key, []).append(place)
    return [
        Group(kind, tuple(names), indexes, totals([tools[index] for index in indexes]))
        for (kind, indexes, _), names in places.items()
    ]


def _homes(tool: Json) -> Iterator[tuple[Kind, str]]:
    pages, packages = tool["pages"], tool["packages"]
    yield from (("Page", page) for page in pages)
    for package in packages or ["."]:
        # Of several apps that share a tool, one may have no page that is known.
        is_apart = len(packages) > 1 and package.strip("./")
        if not pages or (is_apart and not any(p.startswith(f"{package}/") for p in pages)):
            yield "List" if is_json(package) else "Package", package


def found_line(summary: Mapping[str, int]) -> str:
    """How much was read, and how much of it is shown."""
    if not summary.get("left_out"):
        return tools_line(summary)
    line = f"Showing {summary['tools']:,} of {summary['tools'] + summary['left_out']:,} tools"
    if summary["unresolved"]:
        line += f"; {counted(summary['unresolved'], 'place')} could not be followed"
    return line + "."
