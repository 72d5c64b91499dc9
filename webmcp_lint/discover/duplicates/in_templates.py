"""What stands around a tag of Astro, Angular or a server's template, whose tests are not run."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from webmcp_lint.discover.duplicates.lists import in_list
from webmcp_lint.discover.duplicates.markup_users import Written, path_of
from webmcp_lint.discover.duplicates.ways import Doubt, Level, Spot, Way
from webmcp_lint.discover.forms.statements import arms_of
from webmcp_lint.evaluate import Machine, Point
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Markup, Tag

_REPEATS = ("v-for", "x-for", "*ngfor", "th:each")
_CHOOSES = re.compile(r"\*|(?:v-|x-|th:)(?:if|else|unless|case)|slot$")
_TRANSPARENT = ("ng-container", "Fragment", "th:block")
# An Astro expression up to its first tag, if that tag is the whole result for each item.
_MAPPED = re.compile(
    rb"\{(?P<list>.+?)\??\.map\(\s*(?:async\s*)?(?:\([^()]*\)|[\w$]+)\s*=>\s*"
    rb"(?:\{(?:(?!\bif\b)[^?&|])*\breturn\s*)?\(?\s*(?:<>\s*)?",
    re.S,
)
# A statement with one of these words may keep a loop to one round. `while` is how WordPress
# shows a single post.
_MAY_STOP = re.compile(
    r"\b(?:if|unless|while|break|continue|limit|first|take|find|array_slice|slice)\b|\[\d*:\d*\]"
)


class Stretch(NamedTuple):
    kind: Literal["list", "branch", "element"]
    span: Span
    # The statement or the attribute that opens it.
    opener: Span
    tag: Tag | None = None


def up_to_file(machine: Machine, written: Written, way: Way) -> tuple[list[Spot], Way]:
    document, markup, tag = written.document, written.markup, written.tag
    spots: list[Spot] = []
    for kind, span, opener, holder in _around(machine, markup, tag):
        if kind == "list" and _is_plain_loop(markup, opener, tag):
            found, way = in_list(way, opener, None, _astro_list(machine, document, opener))
            spots += found
        elif holder is None:
            way = way.under([Doubt(way.links[-1], level=Level.GIVEN)])
        else:
            if holder is not tag and not _shows_children(machine, document, holder):
                way = way.under([Doubt(way.links[-1], level=Level.WRAPPED)])
            spots.append(way.spot("element", span, None))
            way = way._replace(entry=span)
    return spots, way


def _around(machine: Machine, markup: Markup, tag: Tag) -> list[Stretch]:
    """Innermost first."""
    key, start = ("blocks", markup.tags[0].span), tag.span.start
    blocks: list[Stretch] = machine.once(machine.root.memo, key, lambda: list(_blocks(markup)), [])
    found = [*_elements(tag), *(b for b in blocks if b.span.start <= start < b.span.end)]
    return sorted(found, key=lambda stretch: -stretch.span.start)


def _blocks(markup: Markup) -> Iterator[Stretch]:
    file = markup.tags[0].span.file
    statements = [p for p in markup.placeholders if p.is_blank and not p.is_comment]
    openers = {p.end: Span(file, p.start, p.end) for p in statements}
    for arm in arms_of(file, statements, len(file.data)):
        span = Span(file, arm.start, arm.end)
        yield Stretch("list" if arm.is_loop else "branch", span, openers[arm.start])


def _elements(tag: Tag) -> Iterator[Stretch]:
    above: Tag | None = tag
    while above:
        span = above.extent
        yield Stretch("element", span, above.span, above)
        names = {a.name.text.lower(): a.span for a in above.attributes}
        loops = [names.pop(name) for name in _REPEATS if name in names]
        if any(map(_CHOOSES.match, names)) or (
            above.name in ("template", "noscript") and not loops
        ):
            yield Stretch("branch", span, above.span)
        yield from (Stretch("list", span, opener) for opener in loops)
        above = above.parent


def _is_plain_loop(markup: Markup, opener: Span, tag: Tag) -> bool:
    """Nothing between its start and the tag may leave the tag out of some rounds."""
    file = opener.file
    if file.path.endswith(".astro") and opener.text.startswith("{"):
        return bool(_MAPPED.fullmatch(file.data, *opener[1:]))
    before = markup.placeholders_in(Span(file, opener.end, max(opener.end, tag.span.start)))
    statements = [p for p in before if p.is_blank]
    closed = {
        arm.block for arm in arms_of(file, statements, tag.span.end) if arm.end <= tag.span.start
    }
    inner = (Span(file, p.start, p.end).text for p in statements if p.start not in closed)
    return not any(
        _MAY_STOP.search(text) for text in (opener.text, *inner) if not _ends_or_goes_on(text)
    )


def _ends_or_goes_on(statement: str) -> bool:
    return bool(re.match(r"\W*(?:php\s+)?(?:end|else)|\{\{\s*/", statement))


def _astro_list(machine: Machine, document: Document, opener: Span) -> Point | None:
    found = _MAPPED.fullmatch(opener.file.data, *opener[1:])
    if not found or not opener.file.path.endswith(".astro"):
        return None
    code = Span(opener.file, *found.span("list"))
    # The memo keeps the parsed fragment alive, as its nodes' ids are keys there.
    script = machine.root.memo.setdefault(("fragment", code), document.fragment(code))
    nodes = [node for statement in syntax.parts(script.root) for node in syntax.parts(statement)]
    if len(nodes) != 1 or script.root.has_error:
        return None
    return machine.frame(script).at(syntax.chain(nodes[0], ("&&",))[-1])


def _shows_children(machine: Machine, document: Document, tag: Tag) -> bool:
    is_astro = document.file.path.endswith(".astro")
    is_component = bool(set(tag.name) & set("-.:")) or (is_astro and tag.name[0].isupper())
    if tag.name in _TRANSPARENT or not (is_component or tag.name == "slot"):
        return True
    path = path_of(machine, document, tag) if is_astro else None
    inner = machine.project.document(path) if path and path.endswith(".astro") else None
    if inner is None or inner.markup is None:
        return False
    markup = inner.markup

    def find() -> bool:
        slots = (t for t in markup.tags if t.name == "slot" and t.text("name") is None)
        return any(
            not up_to_file(machine, Written(inner, markup, t), Way((t.span,)))[1].doubts
            for t in slots
        )

    return machine.once(machine.root.memo, ("shows", inner.file), find, False)
