"""The declarations that style an element: its own, and those that its file has for its classes."""

import re
from functools import cached_property

from webmcp_lint.discover.forms.elements import Element, Elements
from webmcp_lint.evaluate import Obj, Prim, terms

Style = dict[str, str]

_GONE: Style = {"display": "none"}
_TINY: Style = {"width": "1px", "height": "1px"}
# What Tailwind, Bootstrap, Bulma and WordPress give these classes.
_UTILITIES: dict[str, Style] = {
    **dict.fromkeys(("hidden", "d-none", "is-hidden"), _GONE),
    **dict.fromkeys(("sr-only", "visually-hidden", "is-sr-only", "screen-reader-text"), _TINY),
    "invisible": {"visibility": "hidden"},
    "opacity-0": {"opacity": "0"},
    "h-0": {"height": "0"},
    "w-0": {"width": "0"},
    "overflow-hidden": {"overflow": "hidden"},
}
_OFFSET = r"(-?)(left|right|top)-\[(-?\d+\w*)\]"
# Such as `md:block`, which shows the element again on some screens.
_SHOWS = re.compile(r".+:(?:block|flex|grid|inline.*|visible|not-sr-only|opacity-100)|d-\w\w-.+")
_COMMENT = r"(?s)/\*.*?(?:\*/|\Z)"
_ONE_NAME = r"(?:[a-z]+)?([.#][\w-]+)"


class Styles:
    def __init__(self, elements: Elements, form: Element) -> None:
        self._elements = elements
        self._path = form.span.file.path

    def _classes(self, element: Element) -> list[str]:
        text = self._elements.text
        return (text(element, "class") or text(element, "classname") or "").split()

    def unknown_classes(self, element: Element) -> list[str]:
        return [name for name in self._classes(element) if name not in _UTILITIES]

    def of(self, element: Element) -> Style:
        """Keys are in lower case and without hyphens, so that CSS and JSX agree."""
        classes, style = self._classes(element), Style()
        for name in classes if not any(map(_SHOWS.fullmatch, classes)) else ():
            style |= _UTILITIES.get(name, {})
            if offset := re.fullmatch(_OFFSET, name):
                style[offset[2]] = offset[1] + offset[3]
        for selector in (
            *(f".{name}" for name in classes),
            f"#{self._elements.text(element, 'id')}",
        ):
            style |= self._sheet.get(selector, {})
        return style | self._own(element)

    def _own(self, element: Element) -> Style:
        given = self._elements.value(element, "style")
        if not isinstance(given, Obj):
            return _declarations((given and terms.string_of(given)) or "")
        attempt = self._elements.machine.attempt
        values = {key: attempt(entry.lazy.get) for key, entry in given.entries.items()}
        return {_folded(k): value.text for k, value in values.items() if isinstance(value, Prim)}

    @cached_property
    def _sheet(self) -> dict[str, Style]:
        machine, key = self._elements.machine, ("style sheet", self._path)
        if key not in machine.root.memo:
            document = machine.project.document(self._path)
            tags = document.markup.tags if document and document.markup else []
            texts = (
                tag.content.text for tag in tags if tag.name.lower() == "style" and tag.content
            )
            machine.root.memo[key] = _rules("".join(texts))
        sheet: dict[str, Style] = machine.root.memo[key]
        return sheet


def _rules(text: str) -> dict[str, Style]:
    """Those that select by one class or id, and stand under no condition."""
    sheet: dict[str, Style] = {}
    depth = 0
    for piece in re.sub(_COMMENT, "", text).split("}"):
        *heads, body = piece.split("{")
        for selector in heads[0].split(",") if depth == 0 and len(heads) == 1 else ():
            if found := re.fullmatch(_ONE_NAME, selector.strip()):
                sheet.setdefault(found[1], {}).update(_declarations(body))
        depth = max(0, depth + len(heads) - 1)
    return sheet


def _declarations(text: str) -> Style:
    pairs = (part.lower().partition(":") for part in text.split(";"))
    return {_folded(key): value.partition("!")[0].strip() for key, _, value in pairs}


def _folded(key: str) -> str:
    return key.strip().lower().replace("-", "")
