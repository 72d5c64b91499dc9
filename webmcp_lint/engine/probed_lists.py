"""What `diff` makes of a list that `probe` has saved: its pages, and its fuller schemas."""

from collections.abc import Iterator
from typing import Any

from webmcp_lint.engine.listing import Json
from webmcp_lint.engine.schema_changes import Kind
from webmcp_lint.model.addresses import is_address, route_of
from webmcp_lint.rules.words import first_few

_SAFE_INTEGER = 2**53 - 1


def on_equal_terms(before: Json, after: Json) -> tuple[Json, Json]:
    """A browser gets keywords from a converter that the reading of the source leaves out."""
    if ("probed" in before) == ("probed" in after):
        return before, after
    return _plainer(before), _plainer(after)


def _plainer(listing: Json) -> Json:
    keys = ("inputSchema", "outputSchema")
    tools = [tool | {key: as_read(tool.get(key)) for key in keys} for tool in listing["tools"]]
    return listing | {"tools": tools}


def as_read(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(as_read, schema)]
    if not isinstance(schema, dict):
        return schema
    left_out = {
        "$schema": isinstance(schema.get("$schema"), str),
        "pattern": isinstance(schema.get("format"), str),
        "minimum": schema.get("minimum") == -_SAFE_INTEGER,
        "maximum": schema.get("maximum") == _SAFE_INTEGER,
    }
    return {key: as_read(value) for key, value in schema.items() if not left_out.get(key)}


def with_routes(listing: Json) -> Json:
    """The list with its addresses as they are known on every deployment."""
    shared = listing.get("shared_query", [])

    def routes(pages: list[str]) -> set[str]:
        return {route_of(page, shared) for page in pages if is_address(page)}

    tools = [tool | {"routes": routes(tool.get("pages", []))} for tool in listing["tools"]]
    return listing | {"tools": tools, "routes": routes(listing.get("probed", []))}


def routes_of(*tools: Json) -> set[str]:
    return {route for tool in tools for route in tool["routes"]}


def unprobed_page(tool: Json, other: Json, shared: set[str]) -> str | None:
    """One of the tool's pages, if it was on none that both sides have probed."""
    routes = routes_of(tool)
    if "probed" not in other or routes & shared:
        return None
    return min(routes - other["routes"], default=None)


def page_changes(old: list[Json], new: list[Json], shared: set[str]) -> Iterator[tuple[Kind, str]]:
    """For the tools of one name, on the pages that both sides have loaded."""
    before, after = routes_of(*old) & shared, routes_of(*new) & shared
    if lost := before - after:
        yield "breaking", f"is no longer offered on {first_few(sorted(lost))}"
    if gained := after - before:
        yield "changed", f"is now offered on {first_few(sorted(gained))}"
