"""How far each part of a listed tool can be trusted. A part is a JSON pointer into the tool."""

from webmcp_lint.engine.listing import Json

UNKNOWN = "unknown"
POSSIBLE = "possible"
UNSETTLED = "may have more or fewer"
IN_PART = "known only in part"
ESTIMATE = "Tokens are estimated at four characters each."


class Doubts:
    def __init__(self, tool: Json) -> None:
        self._gaps = frozenset(tool["unknown"])
        self._possible = frozenset(tool["possible"])
        self._lists = {part for part in self._gaps if isinstance(value_at(tool, part), list)}
        self._holders = {holder for part in self._gaps for holder in _holders(part)}
        self._unlisted: dict[str, list[str]] = {}
        for part in sorted(self._gaps):
            if value_at(tool, part) is None:
                holder, _, step = part.rpartition("/")
                self._unlisted.setdefault(holder, []).append(_key(step))

    def is_possible(self, part: str) -> bool:
        """It is listed, but the browser may get another value, or none."""
        if not self._lists and not self._possible:
            return False
        # What is unknown inside an unsettled list is not recorded, so none of its items is sure.
        return part in self._possible or any(
            holder in self._possible or holder in self._lists for holder in _holders(part)
        )

    def is_gap(self, part: str) -> bool:
        """It is unknown, or may have more than is listed."""
        return part in self._gaps

    def about(self, part: str) -> str:
        """What must be said beside a value that is listed. Empty if it is exact."""
        if self.is_possible(part):
            return POSSIBLE
        if part in self._lists:
            return UNSETTLED
        return IN_PART if part in self._gaps or part in self._holders else ""

    def may_hide(self, part: str) -> bool:
        """It may be there, although it is not listed."""
        holder = part.rpartition("/")[0]
        return part in self._gaps or holder in self._gaps or self.is_possible(part)

    def unknown_keys(self, holder: str) -> list[str]:
        """The keys that are not listed, as their values are unknown."""
        return self._unlisted.get(holder, [])


def unread_parts(tool: Json, is_lost: bool) -> dict[str, list[str]]:
    """By their cause, the schemas that never reach agents, or else the parts that are unknown."""
    by_cause: dict[str, list[str]] = {}
    for gap in tool["unknown_reasons"]:
        if (gap["part"] in tool["lost"]) == is_lost:
            by_cause.setdefault(f"{gap['reason']} ({place_of(gap)})", []).append(gap["part"])
    return by_cause


def place_of(spot: Json) -> str:
    return f"{spot['file']}:{spot['line']}"


def qualified(text: str, doubt: str) -> str:
    return f"{text} ({doubt})" if text and doubt else text or doubt


def value_at(value: object, part: str) -> object:
    for step in part.split("/")[1:]:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(_key(step)) if isinstance(value, dict) else None
    return value


def _key(step: str) -> str:
    return step.replace("~1", "/").replace("~0", "~")


def _holders(part: str) -> list[str]:
    steps = part.split("/")
    return ["/".join(steps[:end]) for end in range(2, len(steps))]
