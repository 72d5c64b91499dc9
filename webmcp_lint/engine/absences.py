"""What git tracks but has not put in the work tree. It is not gone, only out of sight."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from webmcp_lint.engine.git import SUBMODULE, Entry, Repository
from webmcp_lint.engine.snapshots import is_read
from webmcp_lint.model.product import LintError
from webmcp_lint.source.store import mentions_webmcp


class Absence(NamedTuple):
    repository: Repository
    entry: Entry
    # The outermost folder that is missing with it, or else its own name.
    place: str
    reason: str

    def may_have_tools(self) -> bool:
        if self.entry.mode == SUBMODULE:
            return True
        try:
            return any(mentions_webmcp(data) for _, data in self.repository.contents([self.entry]))
        except LintError:  # a partial clone that cannot fetch it
            return True


class WorkTree:
    """Names count from the top of the repository."""

    def __init__(self, repository: Repository) -> None:
        self.absent: dict[str, Absence] = {}
        # Submodules that are checked out at another commit than the one that is recorded.
        self.moved: list[str] = []
        self._top = repository.top
        self._survey(repository, "")

    def unread(
        self, old_ids: Mapping[str, str], is_asked: Callable[[str], bool]
    ) -> tuple[dict[str, str], dict[str, str]]:
        """The missing paths and why, for the old side and for the new.

        One that a tool may have moved into is on the new side only, and so casts doubt on a loss.
        """
        places: dict[str, dict[str, Absence]] = {}
        for name in filter(is_asked, self.absent):
            places.setdefault(self.absent[name].place, {})[name] = self.absent[name]
        before, after = {}, {}
        for place, inside in places.items():
            changed = [
                found for name, found in inside.items() if old_ids.get(name) != found.entry.id
            ]
            path = os.path.join(self._top, place)
            after[path] = next(iter(inside.values())).reason + ", and has changed" * bool(changed)
            if not any(found.may_have_tools() for found in changed):
                before[path] = after[path]
        return before, after

    def _survey(self, repository: Repository, prefix: str) -> None:
        for entry, is_skipped in repository.index():
            name = prefix + entry.name
            path = os.path.join(self._top, name)
            is_submodule = entry.mode == SUBMODULE
            if is_skipped and (is_submodule or is_read(name)) and not os.path.lexists(path):
                reason = "This is outside the sparse checkout"
                self.absent[name] = Absence(
                    repository, entry, self._outermost_missing(name), reason
                )
            elif is_submodule and (inner := repository.checked_out(entry.name)):
                self.moved += [name] if inner.find("HEAD", "commit") != entry.id else []
                self._survey(inner, f"{name}/")
            elif is_submodule and not (os.path.isdir(path) and os.listdir(path)):
                reason = "This submodule is not checked out (`git submodule update --init`)"
                self.absent[name] = Absence(repository, entry, name, reason)

    def _outermost_missing(self, name: str) -> str:
        while not os.path.lexists(os.path.join(self._top, above := os.path.dirname(name))):
            name = above
        return name
