"""Whether a Blade view, or one that uses it, renders a form more than once."""

import re
from collections import Counter
from collections.abc import Iterator

from webmcp_lint.discover.duplicates.ways import Doubt, Spot, Way
from webmcp_lint.discover.forms.blade.views import users_of
from webmcp_lint.evaluate import Machine
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.source.blade.application import TooCostlyError, application_of
from webmcp_lint.source.blade.page import Page
from webmcp_lint.source.blade.render import render
from webmcp_lint.source.blade.values import Piece

_MOST_VIEWS = 12


def repeats(machine: Machine, tool: Tool, way: Way) -> list[Spot]:
    """A spot for each of two copies, if there are that many."""
    views = {tool.span_of("name").file.path: [tool.span_of("name")]}
    pending = list(views)
    for view in pending:
        forms = list(_forms(machine, view, tool)) if _may_repeat(views[view]) else []
        is_sure = any(count > 1 for count in Counter(form.when for form in forms).values())
        if is_sure and not any(_is_in_loop(place) for place in views[view]):
            ways = (way.through(place) for place in views[view])
            return [each.spot("element", views[view][0], None) for each in ways]
        if is_sure or any(_is_in_each_round(machine, view, form) for form in forms):
            way = way.under([] if is_sure else [Doubt(way.links[0])])
            return [way._replace(entry=copy).spot("list", way.links[0], None) for copy in (0, 1)]
        for user in users_of(machine, view):
            places = _mentions(machine, view, user) if user not in views else []
            if places and len(views) < _MOST_VIEWS:
                views[user] = places
                pending.append(user)
    return []


def _mentions(machine: Machine, view: str, user: str) -> list[Span]:
    """Where a tag or a string of another view names this one."""
    whole = application_of(machine.project, view, machine.root.memo).name_of(view) or ""
    name = whole.rpartition("::")[2]
    *folders, last = name.removeprefix("components.").split(".")
    is_index = bool(folders) and last in ("index", folders[-1])
    tag = re.escape(".".join(folders if is_index else [*folders, last]))
    pattern = rf"""<x-(?:[\w-]+::)?{tag}[\s/>]|["':]{re.escape(name)}["']"""
    file = machine.project.store.file(user)
    return [Span(file, *m.span()) for m in re.finditer(pattern.encode(), file.data)] if file else []


def _may_repeat(places: list[Span]) -> bool:
    """Rendering costs much, so it is kept for a view with two such places, or one in a loop."""
    return len(places) > 1 or any(map(_is_in_loop, places))


def _is_in_loop(place: Span) -> bool:
    data = place.file.data
    return data.count(b"@for", 0, place.start) > data.count(b"@endfor", 0, place.start)


def _forms(machine: Machine, view: str, tool: Tool) -> Iterator[Piece]:
    """The start of the tool's name, for each form of the rendered view that gets it."""
    document = machine.project.document(view)
    application = application_of(machine.project, view, machine.root.memo)
    try:
        page = Page(view, render(application, document.file) if document else [])
    except TooCostlyError:
        return
    for tag in (tag for tag in page.tags if tag.name.lower() == "form"):
        for name, value, _ in tag.attributes:
            pieces = page.pieces(value) if value and name.text.lower() == "toolname" else []
            is_ours = value and value.text == tool.name and not any(piece.hole for piece in pieces)
            if pieces and is_ours and _overlap(pieces[0].span, tool.span_of("name")):
                yield pieces[0]


def _overlap(one: Span, other: Span) -> bool:
    return one.file is other.file and one.start <= other.end and other.start <= one.end


def _is_in_each_round(machine: Machine, view: str, form: Piece) -> bool:
    """The renderer does not say which loops have a jump, so any in the view counts."""
    data = machine.project.data(view)
    may_stop = any(word in data for word in (b"@break", b"@continue", b"@while"))
    return bool(form.when) and form.when[-1].is_loop and not may_stop
