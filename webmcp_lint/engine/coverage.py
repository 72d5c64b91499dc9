"""What `diff` could not read, on which side, and why."""

from collections import Counter
from collections.abc import Iterator

from webmcp_lint.engine.listing import Json

NO_REASON = "the saved list does not say why"


def unknown_in(tool: Json) -> set[str]:
    if "unknown" in tool or tool.get("complete", True):
        return set(tool.get("unknown", []))
    return {"/description", "/inputSchema", "/annotations"}


def gap(tool: Json, part: str, reason: str) -> Json:
    """The part is a JSON pointer, and is empty for the tool as a whole."""
    return {"part": part, "reason": reason, "file": tool["file"], "line": tool["line"]}


def gaps_of(tool: Json) -> Iterator[Json]:
    given = tool.get("unknown_reasons", [])
    unexplained = unknown_in(tool) | ({"/name"} if tool["name"] is None else set())
    unexplained -= {entry["part"] for entry in given}
    # A schema that never reaches agents is known not to.
    yield from (entry for entry in given if entry["part"] not in tool.get("lost", []))
    yield from (gap(tool, part, NO_REASON) for part in sorted(unexplained))
    if doubt := doubt_of(tool):
        yield gap(tool, "", doubt)


def doubt_of(tool: Json) -> str | None:
    """Why the tool may not be there at all."""
    if tool.get("kind") == "inferred":
        return "no call is seen to register the definition"
    return (
        "whether it is registered is decided at run time"
        if tool.get("certainty") == "possible"
        else None
    )


def on_sides(before: list[Json], after: list[Json]) -> list[Json]:
    """The entries, each with its `side`. One that is on both is given once, where it is now."""
    left, found = list(before), []
    for entry in after:
        shared = [
            ((old["reason"] == entry["reason"], old["file"] == entry["file"]), -index)
            for index, old in enumerate(left)
            if old.get("part") == entry.get("part")
        ]
        alike, index = max(shared, default=((False, False), 0))
        if any(alike):
            del left[-index]
        found.append(entry | {"side": "both" if any(alike) else "after"})
    return found + [entry | {"side": "before"} for entry in left]


def blind_spots(listing: Json) -> list[Json]:
    """The places that may hold any tool."""
    unnamed = [gap(tool, "/name", "") for tool in listing["tools"] if tool["name"] is None]
    return [*listing.get("unresolved", []), *unnamed]


def newly_blind(before: Json, after: Json) -> list[str]:
    """Files that can be read less well than they could. An old blind spot hides no new loss."""
    old, new = (Counter(spot["file"] for spot in blind_spots(side)) for side in (before, after))
    # A file that has moved takes its blind spots along.
    moved = Counter(spot.get("reason") for spot in blind_spots(before) if spot["file"] not in new)
    known, files = {*old, *(tool["file"] for tool in before["tools"])}, set()
    for spot in blind_spots(after):
        if spot["file"] not in known and moved[spot["reason"]] > 0:
            moved[spot["reason"]] -= 1
        elif new[spot["file"]] > old[spot["file"]]:
            files.add(spot["file"])
    return sorted(files)
