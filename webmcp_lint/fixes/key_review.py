"""What every change of a key is checked for: who else reads it, and what else supplies it."""

from collections import Counter
from contextlib import suppress

from tree_sitter import Node

from webmcp_lint.evaluate import Place
from webmcp_lint.fixes import type_checks
from webmcp_lint.fixes.members import has_template_branches
from webmcp_lint.fixes.places import Written, member_at, where
from webmcp_lint.fixes.readers import Readers, in_listed_tools, key_readers, readers_of
from webmcp_lint.fixes.stand_ins import reads_in_stand_ins
from webmcp_lint.fixes.workshop import Withheld, Workshop, once_per_package
from webmcp_lint.model.intents import CopyKey, KeyChange, RenameKey, RenameKeyword, Unquote
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax


class Review:
    """Its checks raise `Withheld` for what is known to break, and clear `is_safe` for a doubt."""

    def __init__(self, intent: KeyChange, shop: Workshop) -> None:
        self.member = member_at(intent.key, shop)
        self.is_safe = intent.is_sure and intent.tool.kind in ("script", "library")
        self._intent = intent
        self._shop = shop
        self._files = {intent.key.file.path}
        script, node, *_ = self.member
        if syntax.has_token(node, "set") or script.is_templated(syntax.key_of(node)):
            raise Withheld
        self.doubt(has_template_branches(self.member.holder))

    def doubt(self, is_doubtful: object) -> None:
        self.is_safe = self.is_safe and not is_doubtful

    def changes_old_key(self) -> None:
        member, shop = self.member, self._shop
        self.is_sole_source(member.holder, member.key)
        found = readers_of(member.holder, (member.key,), shop)
        wanting = [
            span
            for span, library in found.takers.items()
            if library and library != self._intent.tool.library
            if member.key in (*library.execute, *library.schema)
        ]
        for span in [*found.known, *wanting] or self._needs_of_stand_ins(found) or found.rivals:
            raise Withheld(f"`{member.key}` is also used at {where(span, shop)}. Change both.")
        self._note(found.unknown, found.files)
        self.doubt({*found.takers.values()} != {self._intent.tool.library})
        if self.is_safe and isinstance(self._intent, RenameKeyword):
            self.doubt(in_listed_tools(member.key, shop))

    def _needs_of_stand_ins(self, old: Readers) -> list[Span]:
        """A polyfill that takes either key may well go on working."""
        intent, shop = self._intent, self._shop
        reads = [] if isinstance(intent, Unquote) else reads_in_stand_ins(old, shop)
        self.doubt(reads)
        if reads and reads_in_stand_ins(readers_of(self.member.holder, (intent.new,), shop), shop):
            return []
        return reads

    def supplies(self, *path: str) -> None:
        """The object gets a key that it lacks, at the end of this path."""
        found = readers_of(self.member.holder, path, self._shop)
        for span in found.rivals:
            raise Withheld(self._clash(path[-1], where(span, self._shop)))
        self._note([*found.known, *found.unknown], found.files)

    def is_sole_source(self, literal: Place, key: str, but: Node | None = None) -> None:
        for sight in key_readers(self._shop).rivals_in(literal, key, but or self.member.node):
            if sight.kind == "rival":
                raise Withheld(self._clash(key, where(sight.place.span, self._shop)))
            self.is_safe = False

    def is_sole_claim(self, literal: Place) -> None:
        """Two fixes of one pass must not give an object the same key."""
        own = isinstance(self._intent, RenameKey) and literal == self.member.holder
        if _renames(self._shop)[literal, self._intent.new] > own:
            raise Withheld(f"Two keys here stand for `{self._intent.new}`. Keep one of them.")

    def compiles(self) -> None:
        intent, shop, literal = self._intent, self._shop, self.member.holder
        if not self.is_safe or not type_checks.are_checked(self._files, shop):
            return
        if type_checks.goes_to_any(literal):
            return
        self.doubt(type_checks.expects_error(literal))
        types = type_checks.types_with(self.member.key, shop)
        if isinstance(intent, RenameKeyword):
            # No published type has a misspelt keyword, so the one that took it takes any key.
            self.doubt(types or not type_checks.call_around(literal))
        else:
            self.doubt(not isinstance(intent, CopyKey) or not types)
            self.doubt(any(intent.new not in keys for keys in types))

    def _note(self, doubts: object, files: set[str]) -> None:
        self.doubt(doubts)
        self._files |= files

    @staticmethod
    def _clash(key: str, place: str) -> str:
        return f"`{key}` is also given at {place}. Keep the one that is meant."


@once_per_package
def _renames(shop: Workshop) -> Counter[tuple[Place, str]]:
    members: dict[Written, str] = {}
    for intent in (each for each in shop.wanted if isinstance(each, RenameKey)):
        with suppress(Withheld):
            members[member_at(intent.key, shop)] = intent.new
    return Counter((member.holder, new) for member, new in members.items())
