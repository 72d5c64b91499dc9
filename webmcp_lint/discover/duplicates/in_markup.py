"""What stands around a tag in markup: elements, conditions and loops, up to its file."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from webmcp_lint.discover.duplicates.doubts import doubts_of_test
from webmcp_lint.discover.duplicates.lists import in_list
from webmcp_lint.discover.duplicates.ways import Doubt, Level, Spot, Way
from webmcp_lint.discover.duplicates.wrappers import outside_level
from webmcp_lint.evaluate import Frame, Outside, Template
from webmcp_lint.model.spans import Span
from webmcp_lint.source.component_parts import Block, Code, Part, attribute
from webmcp_lint.source.components import full_name
from webmcp_lint.source.markup import Tag

_RENDERS_CHILDREN = re.compile(r"\s*children\s*(?:\?\.)?\(")
_DEEPEST = 4


class Around(NamedTuple):
    """A stretch of markup that holds the tag."""

    kind: Literal["element", "branch", "list"]
    span: Span
    # For a branch, each test with the outcome that leads into it.
    tests: tuple[tuple[Span, bool], ...] = ()
    tag: Tag | None = None


def file_of(span: Span) -> Span:
    return Span(span.file, 0, len(span.file.data))


def up_to_file(
    template: Template, tag: Tag | None, way: Way, part: Part | None = None, depth: int = 0
) -> tuple[list[Spot], Way | None]:
    """The spots in a Vue or Svelte file around a part of `tag`, or around the tag itself."""
    spots: list[Spot] = []
    for around in _around(template, tag, part):
        frame = _frame(template, around.span)
        way = way.within(around.span)
        if around.kind == "list":
            found, way = _in_loop(template, around.span, way)
            spots += found
            continue
        if around.tag and around.tag is not (None if part else tag):
            level = _level_in(template, around.tag, depth)
            spots = _wrapped(spots, way, level)
            way = way.under([Doubt(way.links[-1], level=level)] if level else [])
        spots.append(way.spot("element", around.span, frame))
        way = way._replace(entry=around.span)
        if around.kind == "branch" and not around.tests:
            way = way.under([Doubt(around.span, level=Level.WRAPPED)])
        for test, outcome in around.tests:
            doubts = doubts_of_test(template.at(test), outcome)
            if template.component.may_change(test):
                doubts = [Doubt(test, outcome, Level.GIVEN)]
            if doubts is None:
                return [], None
            way = way.under(doubts)
    return spots, way.within(file_of(template.component.instance.extent))


def _wrapped(spots: list[Spot], way: Way, level: Level) -> list[Spot]:
    """A list whose items are a component's own children is shown as that component likes."""
    direct = tuple(spot for spot in spots if spot.kind == "list" and spot.span == way.entry)
    return [spot for spot in spots if spot not in direct] + way._replace(pending=direct).shown(
        level
    )


def _frame(template: Template, span: Span) -> Frame:
    """With only the loops that are around the span."""
    scopes = [s for s in template.component.scopes_around(span) if s.extent != span]
    kept = {template.component.names(scope)[1] for scope in scopes}
    env = template.env
    while (
        env.parent and env.place and env.place.node.type != "program" and env.place.node not in kept
    ):
        env = env.parent
    return Frame(template.machine, template.component.instance, env)


def _in_loop(template: Template, extent: Span, way: Way) -> tuple[list[Spot], Way]:
    component = template.component
    inside = extent if component.is_vue else extent.at_start()
    scopes = [
        s
        for s in component.scopes_around(inside)
        if s.kind == "loop" and s.extent.start == extent.start
    ]
    if not scopes or not scopes[-1].given:
        return in_list(way, extent.first_line(), template.frame, None)
    scope = scopes[-1]
    function = component.names(scope)[1]
    source = template.at(scopes[-1].given)
    return in_list(
        way, scopes[-1].given, source.frame, source, function and template.env.find(function)
    )


def _around(template: Template, tag: Tag | None, part: Part | None) -> Iterator[Around]:
    """Innermost first."""
    parts = template.component.parts
    while True:
        if part:
            yield from _blocks(parts.inside(tag), part) or ()
        if tag is None:
            return
        yield Around("element", tag.extent, tag=tag)
        if attribute(tag, "v-for"):
            yield Around("list", tag.extent)
        tag, part = tag.parent, tag


def _blocks(parts: list[Part], wanted: Part) -> list[Around] | None:
    """Those between the parts and one of their own. None if it is not among them."""
    for part in parts:
        if part == wanted:
            return []
        for number, branch in enumerate(part.branches) if isinstance(part, Block) else ():
            found = _blocks(branch.parts, wanted)
            if found is not None and isinstance(part, Block):
                return found + _branch(part, number)
    return None


def _branch(block: Block, number: int) -> list[Around]:
    opener, code, parts = block.branches[number]
    span = Span(opener.file, opener.file.data.rfind(b"{", 0, opener.start + 1), _end(parts, opener))
    if isinstance(first := parts[0], Tag) and first.span == opener:
        span = first.extent
    if block.kind == "each" and not number:
        return [Around("element", span), Around("list", span)]
    if block.kind == "key":
        return []
    tests = [(b.code, False) for b in block.branches[:number] if b.code] + [(code, True)] * bool(
        code
    )
    return [Around("branch", span, tuple((t, o) for t, o in tests if t and block.kind == "if"))]


def _end(parts: list[Part], opener: Span) -> int:
    last = parts[-1] if parts else None
    if isinstance(last, Block):
        return _end(last.branches[-1].parts, last.branches[-1].opener)
    return opener.end if last is None else (last.extent if isinstance(last, Tag) else last.span).end


def _level_in(template: Template, tag: Tag, depth: int) -> Level:
    """What an element does with its children."""
    names = [a.name.text for a in tag.attributes]
    if tag.name == "slot" or any(
        name.startswith(("#", "v-slot")) or name == "slot" for name in names
    ):
        return Level.WRAPPED
    if tag.name == "noscript":
        return Level.PICKS
    if tag.name[0].islower() and not set(full_name(tag)) & set("-.:") and tag.name != "component":
        return Level.NONE
    machine, path = template.machine, template.path_of(tag)
    document = machine.project.document(path) if path and depth < _DEEPEST else None
    if document is None:
        component = template.component_of(tag)
        return outside_level(component) if isinstance(component, Outside) else Level.WRAPPED

    def find() -> Level:
        inner = Template.of(machine, document)
        ways = (
            up_to_file(inner, holder, Way((tag.span,)), slot, depth + 1)[1]
            for holder, slot in _slots(inner)
        )
        return min([Level.WRAPPED, *(way.level for way in ways if way)])

    return machine.once(machine.root.memo, ("shows", document.file), find, Level.WRAPPED)


def _slots(template: Template) -> Iterator[tuple[Tag | None, Part]]:
    """Where a component shows its children, each with the tag that holds the place."""
    component = template.component
    for holder in (None, *component.tags):
        pending = list(component.parts.inside(holder))
        for part in pending:
            if isinstance(part, Block):
                pending += [inner for branch in part.branches for inner in branch.parts]
            elif isinstance(part, Tag) and part.name == "slot" and part.parent is holder:
                if not attribute(part, "name", ":name"):
                    yield holder, part
            elif isinstance(part, Code) and part.keyword == "@render":
                if _RENDERS_CHILDREN.match(part.span.text):
                    yield holder, part
