"""Whether every reader of a key is known, so that it can be changed without a review."""

from typing import NamedTuple

from webmcp_lint.evaluate import Evaluator, KeyReaders, Place, Sight
from webmcp_lint.fixes.unread_text import mentions, whole
from webmcp_lint.fixes.unseen_uses import out_of_sight
from webmcp_lint.fixes.workshop import Workshop, once_per_package
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

_AS_MEMBER = r"""(?:\.|\[['"`])"""
_LISTS_TOOLS = ("getTools", "listTools")
# Under these, a schema has data and no schema.
_DATA_KEYS = frozenset(("default", "const", "enum", "examples"))


class Readers(NamedTuple):
    # The expressions and patterns that read, test or set the key.
    reads: list[Place]
    # Markup and files that are not evaluated, where they name both the object and the key.
    mentions: list[Span]
    # Members that give the same key to a copy of the object.
    rivals: list[Span]
    # Where the object goes out of sight.
    unknown: list[Span]
    # The library, or None for the browser, of each registration that it reaches.
    takers: dict[Span, Library | None]
    files: set[str]
    # The way to the key from the argument of each of those registrations.
    handed_over: list[tuple[str, ...]]

    @property
    def known(self) -> list[Span]:
        return [*(place.span for place in self.reads), *self.mentions]


@once_per_package
def machine_of(shop: Workshop) -> Evaluator:
    return shop.machine()


@once_per_package
def key_readers(shop: Workshop) -> KeyReaders:
    return KeyReaders(machine_of(shop), _registrations(shop))


@once_per_package
def _registrations(shop: Workshop) -> dict[Span, Library | None]:
    tools = (tool for tool in shop.package.tools if tool.kind in ("script", "library"))
    return {call.span: call.library for tool in tools for call in tool.registrations}


def readers_of(literal: Place, path: tuple[str, ...], shop: Workshop) -> Readers:
    machine_of(shop).renew_allowances()
    sights = key_readers(shop).of(literal, path)
    files = {literal.span.file.path, *(sight.place.span.file.path for sight in sights)}
    found = Readers([], [], [], [], {}, files, [])
    for sight in sights:
        kind, (script, node), *_ = sight
        if kind == "read":
            found.reads.append(sight.place)
        elif kind == "end":
            callee = script.span(syntax.callee(node))
            found.takers[callee] = _registrations(shop)[callee]
            found.unknown.extend([callee] if _DATA_KEYS.intersection(sight.path[:-1]) else [])
            found.handed_over.append(sight.path)
        elif kind in ("rival", "unknown"):
            (found.rivals if kind == "rival" else found.unknown).append(sight.place.span)
        else:
            for span in out_of_sight(sight, shop):
                found.mentions.extend(mentions(span, path[-1], _AS_MEMBER))
                found.unknown.append(span)
    if any(map(_is_public, sights)):
        # A module may be loaded, and a global named, in ways that no trail follows.
        spans = _as_member_anywhere(path[-1], shop)
        found.unknown.extend(span for span in spans if span.file.path not in files)
    return found


def in_listed_tools(key: str, shop: Workshop) -> list[Span]:
    """Where the key may be read from a tool as the browser hands it back."""
    return _as_member(key, shop.own_files_with(*_LISTS_TOOLS), shop)


@once_per_package
def _as_member_anywhere(key: str, shop: Workshop) -> list[Span]:
    return _as_member(key, shop.own_files_with(key), shop)


def _as_member(key: str, paths: list[str], shop: Workshop) -> list[Span]:
    files = filter(None, map(shop.project.store.file, paths))
    return [span for file in files for span in mentions(whole(file), key, _AS_MEMBER)]


def _is_public(sight: Sight) -> bool:
    variable = lookup(*sight.place) if sight.kind == "variable" else None
    is_global = variable is not None and variable.is_top_level and not variable.script.is_module
    return is_global or sight.kind == "export"
