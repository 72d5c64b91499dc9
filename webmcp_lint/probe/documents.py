"""The entry that a tool was built from, in a JSON file that the page fetched from the source."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from urllib.parse import unquote, urlsplit

from webmcp_lint.evaluate import Evaluator, Freezer, json_value
from webmcp_lint.model.values import (
    Member,
    Object,
    Value,
    members_of,
    text_of,
    to_json,
    walk,
)
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.project import Project
from webmcp_lint.source.walk import is_skipped
from webmcp_lint.source.walk import walk as walk_folder

# A shorter text may be a part of a description by chance.
_TELLING_LENGTH = 12
# By a text: each object that has it as a value or as its key, and the member that gives it.
_Index = dict[str, list[tuple[Object, Member]]]


class Documents:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._index_of = cache(self._read)

    def entry_for(
        self,
        name: str | None,
        description: str | None,
        schema: Value | None,
        fetched: Sequence[str],
    ) -> Object | None:
        """The one that has this name and this description, under the standard's keys."""
        files = {os.path.basename(unquote(urlsplit(address).path)) for address in fetched}
        paths = [p for p in (self._paths if files else ()) if os.path.basename(p) in files]
        found = []
        for path in paths:
            for entry, naming in self._index_of(path).get(name or description or "", []):
                # A tool that is refused may lack either.
                text = _describing(entry, description, naming) if name and description else naming
                found += [_as_definition(schema, entry, naming, text)] if text else []
        return found[0] if len(found) == 1 else None

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(
            path
            for folder in self._project.folders
            for path in walk_folder(folder, lambda *_: None, is_whole=True)
            if is_json(path) and not is_skipped(os.path.relpath(path, folder))
            if not self._project.is_excluded(path)
        )

    def _read(self, path: str) -> _Index:
        document = self._project.document(path)
        if document is None:
            return {}
        frame = Evaluator(self._project).frame(document.scripts[0])
        whole = frame.machine.attempt(lambda: json_value(frame))
        return _by_text(Freezer(frame.at(frame.script.root)).value(whole))


def _by_text(root: Value) -> _Index:
    index: _Index = {}
    for holder in (value for value in walk(root) if isinstance(value, Object)):
        for key, member in holder.members.items():
            if isinstance(member.value, Object):
                index.setdefault(key, []).append((member.value, member))
            elif text := text_of(member.value):
                index.setdefault(text, []).append((holder, member))
    return index


def _describing(entry: Object, description: str, name: Member) -> Member | None:
    for member in entry.members.values():
        text = text_of(member.value) or ""
        is_part = len(text) >= _TELLING_LENGTH and text in description
        if member is not name and (text == description or is_part):
            return member
    return None


def _as_definition(
    schema: Value | None, entry: Object, name: Member, description: Member
) -> Object:
    members = {**entry.members, "name": name, "description": description}
    sent = to_json(schema)
    copies = (m for m in _members_in(entry) if sent and to_json(m.value) == sent)
    if whole := members.get("inputSchema") or next(copies, None):
        members["inputSchema"] = whole
    else:
        members["inputSchema"] = _holding("properties", _parameters(schema, entry, name), name)
    return entry._replace(members=members)


def _members_in(entry: Object) -> Iterator[Member]:
    return (member for value in walk(entry) for member in members_of(value).values())


def _parameters(schema: Value | None, entry: Object, at: Member) -> Member:
    """The page has put the schema together, as from OpenAPI's list of parameters."""
    index, properties = _by_text(entry), members_of(schema).get("properties")
    members = {}
    for key in members_of(properties.value if properties else None):
        if len(index.get(key, [])) == 1:
            holder, member = index[key][0]
            inner = {**members_of(holder.get("schema")), **holder.members}
            members[key] = member._replace(value=holder._replace(members=inner))
    return at._replace(value=Object(members, at.span))


def _holding(key: str, member: Member, at: Member) -> Member:
    return at._replace(value=Object({key: member}, at.span))
