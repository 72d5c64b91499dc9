"""Whether every reader of a key is known, so that it can be changed without a review."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Evaluator, Frame, Func, KeyReaders, Place, Sight, terms
from webmcp_lint.fixes.unread_text import code_in_markup, mentions, unlinted_files, whole
from webmcp_lint.fixes.workshop import Workshop
from webmcp_lint.model import standard
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.scopes import declared_in, lookup

_AS_MEMBER = r"""(?:\.|\[['"`])"""
_ENTRY_POINTS = ("exports", "main", "module", "browser")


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
    # The reads by the project's own polyfill of the API, or by a patch on it.
    in_stand_ins: list[Span]

    @property
    def known(self) -> list[Span]:
        return [*(place.span for place in self.reads), *self.mentions]


def machine_of(shop: Workshop) -> Evaluator:
    if Evaluator not in shop.memo:
        shop.memo[Evaluator] = shop.machine()
    found: Evaluator = shop.memo[Evaluator]
    return found


def key_readers(shop: Workshop) -> KeyReaders:
    if KeyReaders not in shop.memo:
        shop.memo[KeyReaders] = KeyReaders(machine_of(shop), _registrations(shop))
    found: KeyReaders = shop.memo[KeyReaders]
    return found


def _registrations(shop: Workshop) -> dict[Span, Library | None]:
    if "registrations" not in shop.memo:
        tools = (tool for tool in shop.package.tools if tool.kind in ("script", "library"))
        shop.memo["registrations"] = {r.span: t.library for t in tools for r in t.registrations}
    found: dict[Span, Library | None] = shop.memo["registrations"]
    return found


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
            inner = (key_readers(shop).of(start, sight.path) for start in _stand_ins(shop))
            reads = (each for sights in inner for each in sights if each.kind == "read")
            found.in_stand_ins.extend(each.place.span for each in reads)
        elif kind in ("rival", "unknown"):
            (found.rivals if kind == "rival" else found.unknown).append(sight.place.span)
        else:
            for span in _out_of_sight(sight, shop):
                found.mentions.extend(mentions(span, path[-1], _AS_MEMBER))
                found.unknown.append(span)
    if any(map(_is_public, sights)):
        # A module may be loaded, and a global named, in ways that no trail follows.
        project = shop.project
        others = filter(None, map(project.store.file, project.mentioning(path[-1])))
        for file in (file for file in others if file.path not in files):
            if project.packages.root_of_file(file.path) == shop.package.root:
                found.unknown.extend(mentions(whole(file), path[-1], _AS_MEMBER))
    return found


def _stand_ins(shop: Workshop) -> list[Place]:
    """The first parameter of each function that the package puts under a name of the API."""
    if "stand-ins" not in shop.memo:
        project = shop.project
        paths = project.mentioning(standard.ENTRY_POINT)
        own = [path for path in paths if project.packages.root_of_file(path) == shop.package.root]
        shop.memo["stand-ins"] = [
            Place(function.frame.script, syntax.pattern_of(parameter))
            for name in (standard.REGISTER, standard.PROVIDE)
            for script in project.scripts_naming(name, own)
            for token in script.words(name)
            for function in _given_under(machine_of(shop).frame(script), token)
            for parameter in syntax.parameters(function.node)[:1]
        ]
    found: list[Place] = shop.memo["stand-ins"]
    return found


def _given_under(frame: Frame, key: Node) -> list[Func]:
    script = frame.script
    above = script.parent(key) or key
    if above.type == "method_definition":
        return [Func(frame, above)]
    assignment = syntax.assignment_to(script, above) if above.type in syntax.MEMBERS else None
    value = {"object": key, "pair": above.child_by_field_name("value")}.get(above.type)
    value = assignment.child_by_field_name("right") if assignment else value
    found = terms.options(frame.ask(value)) if value else []
    return [term for term in found if isinstance(term, Func)]


def _is_public(sight: Sight) -> bool:
    variable = lookup(*sight.place) if sight.kind == "variable" else None
    is_global = variable is not None and variable.is_top_level and not variable.script.is_module
    return is_global or sight.kind == "export"


def _out_of_sight(sight: Sight, shop: Workshop) -> list[Span]:
    """The code that may use a variable or an export, and that no trail leads into."""
    if sight not in shop.memo:
        find = _unseen_importers if sight.kind == "export" else _unseen_users
        shop.memo[sight] = list(find(sight, shop))
    found: list[Span] = shop.memo[sight]
    return found


def _unseen_users(sight: Sight, shop: Workshop) -> Iterator[Span]:
    script, node = sight.place
    variable = lookup(script, node)
    if variable is None:
        return
    yield from map(script.span, script.words("eval", variable.scope))
    if not variable.is_top_level:
        return
    name, project = variable.name, shop.project
    if script.is_module:
        if script.file.path.endswith(COMPONENTS):
            yield from _in_markup(script.file.path, name, shop)
        return
    for path in project.mentioning(name):
        if project.packages.root_of_file(path) == shop.package.root:
            yield from _in_markup(path, name, shop)
            yield from _in_handler_strings(path, name, shop)
    yield from _in_unlinted_files(name, sight, shop)
    if any(map(project.pages.has_bundle, project.pages.loading(script.file.path))):
        yield sight.place.span


def _unseen_importers(sight: Sight, shop: Workshop) -> Iterator[Span]:
    project, span = shop.project, sight.place.span
    path = span.file.path
    manifest = project.packages.manifest(project.packages.root_of_file(path))
    importers = project.importers(path)
    if not importers or path.endswith(COMPONENTS) or any(key in manifest for key in _ENTRY_POINTS):
        yield span.at_start()
    is_default = sight.name == "default"
    for other in {*importers, *(() if is_default else project.mentioning(sight.name))}:
        document = project.document(other) if other.endswith(COMPONENTS) else None
        for script in document.scripts if document else ():
            for name, variable in declared_in(script, script.root).items():
                is_ours = other in importers or any(script.words(sight.name, variable.holder))
                if variable.kind == "import" and is_ours:
                    given = script.parent(variable.node) or variable.node
                    if given.type != "import_specifier" or any(script.words(sight.name, given)):
                        yield from _in_markup(other, name, shop)
    stem = os.path.basename(path).partition(".")[0]
    yield from _in_unlinted_files(stem if is_default else sight.name, sight, shop)


def _in_markup(path: str, name: str, shop: Workshop) -> Iterator[Span]:
    """All the code in a file's markup, if any has the name: a loop may give it another."""
    document = shop.project.document(path)
    code = list(code_in_markup(document)) if document else []
    if any(any(mentions(span, name)) for span in code):
        yield from code


def _in_handler_strings(path: str, name: str, shop: Workshop) -> Iterator[Span]:
    """Markup that a script builds may name a global, as in `onclick="tool.run()"`."""
    document = shop.project.document(path)
    for script in document.scripts if document else ():
        for node in script.nodes_at(f"{name}.".encode()):
            if node.type == "string_fragment" and any(mentions(script.span(node), name, "[\"'(=]")):
                yield script.span(node)


def _in_unlinted_files(name: str, sight: Sight, shop: Workshop) -> list[Span]:
    files = unlinted_files(shop.package.root, shop, only_source=True)
    if files is None:
        return [sight.place.span.at_start()]
    return [file for file in map(whole, files) if any(mentions(file, name))]
