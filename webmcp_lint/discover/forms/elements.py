"""One view of elements, whether they are written in markup or in JSX."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from webmcp_lint.evaluate import (
    ID_MARK,
    Lazy,
    Machine,
    Point,
    Prim,
    Term,
    terms,
)
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

CONTROLS = ("input", "select", "textarea")
# Each undecided condition around an element, with the arm of it that the element is in.
Arms = frozenset[tuple[Hashable, int]]
# `jsx` stands for any library but React, or for one that is not known.
Renderer = Literal["markup", "react", "jsx"]
# The attributes that hold an id. Only the `for` of a label counts.
Link = Literal["id", "for", "form"]


class Attr(NamedTuple):
    """`is_literal` is false for a bound attribute, which a false or null value removes."""

    name_span: Span
    lazy: Lazy
    span: Span
    is_literal: bool = True
    # Its code, if it has any.
    code: Callable[[], Point] | None = None
    # Tells apart the renderings of one piece of code.
    run: Hashable = None


class Element:
    def __init__(self, name: str, span: Span, parent: "Element | None", is_component: bool) -> None:
        self.name = name
        self.tag = name.lower()
        self.span = span
        self.parent = parent
        self.is_component = is_component
        self.attributes: dict[str, Attr] = {}
        self.children: list[Element] = []
        self.has_spread = False
        # It is a component of the project, which is followed from its own `<form>`.
        self.is_own = False
        # It may hold elements that cannot be seen from here.
        self.is_open = False
        self.is_repeated = False
        # A `<template>` of plain HTML, whose content is not on the page.
        self.is_inert = False
        # Equal for two elements that are always rendered together.
        self.branch: object = parent.branch if parent else None
        self.arms: Arms = parent.arms if parent else frozenset()
        # It is an option of a list that may have fewer, or others.
        self.is_doubtful = False
        # A library renders it, and may give it a label that cannot be seen.
        self.may_be_labelled = False
        # A component renders it with the props that it is given, and may add listeners of its own.
        self.is_wrapped = False
        # Of a form.
        self.renderer: Renderer = "markup"
        self.previous = parent.children[-1] if parent and parent.children else None
        self.text: Callable[[], Term] = lambda: Prim("", span)
        if parent:
            parent.children.append(self)

    def excludes(self, other: "Element") -> bool:
        """The two are never rendered together."""
        own = dict(self.arms)
        return any(own.get(condition, arm) != arm for condition, arm in other.arms)

    def ancestors(self) -> Iterator["Element"]:
        above = self.parent
        while above:
            yield above
            above = above.parent

    def descendants(self) -> Iterator["Element"]:
        pending = self.children[::-1]
        while pending:
            yield (element := pending.pop())
            pending += element.children[::-1]


class Elements:
    """Reads attributes, each on a budget of its own."""

    def __init__(self, machine: Machine, everything: list[Element]) -> None:
        self.machine = machine
        self._own = everything
        self._indexes: dict[Link, dict[Hashable, list[Element]]] = {}

    @property
    def all(self) -> list[Element]:
        return self._own

    def position(self, element: Element) -> tuple[int, ...]:
        """In the page. A component's elements are written elsewhere, so spans do not tell."""
        return (self._positions[element],)

    @cached_property
    def _positions(self) -> dict[Element, int]:
        return {element: position for position, element in enumerate(self._own)}

    def _index(self, link: Link) -> dict[Hashable, list[Element]]:
        if link not in self._indexes:
            index: dict[Hashable, list[Element]] = {}
            for element in self._own:
                is_linked = link != "for" or element.tag.endswith("label")
                if is_linked and (identifier := self._identifier(element, link)):
                    index.setdefault(identifier, []).append(element)
            self._indexes[link] = index
        return self._indexes[link]

    def having(self, link: Link, identifier: Hashable) -> list[Element]:
        """The elements whose attribute holds this id."""
        return self._index(link).get(identifier, [])

    def _labelled_ids(self) -> Iterable[Hashable]:
        return self._index("for")

    @cached_property
    def _stray_ids(self) -> list[Hashable]:
        return list(filter(self._is_stray, self._index("for")))

    def _is_stray(self, identifier: Hashable) -> bool:
        """A label's `for` is made at run time, by other code than any id."""
        is_labelled = isinstance(identifier, tuple) and self.having("for", identifier)
        return bool(is_labelled and not self.having("id", identifier))

    @cached_property
    def _has_stray_label(self) -> bool:
        return bool(self._stray_ids)

    def _identifier(self, element: Element, name: str) -> Hashable:
        """An id that is made at run time is known by the code that makes it, in one run."""
        term = self._value(element, name)
        if term is None or isinstance(term, Prim):
            return term and term.text
        attribute = element.attributes[name]
        return attribute.lazy.span.text, attribute.run

    def labels_for(self, control: Element) -> list[Element]:
        wanted = self._identifier(control, "id")
        return self.having("for", wanted) if wanted else []

    def may_have_label(self, control: Element) -> bool:
        """Whether a label that cannot be tied to the control may still be its own."""
        wanted = self._identifier(control, "id")
        if isinstance(wanted, tuple):
            return any(self._labelled_ids())
        return control.may_be_labelled or bool(wanted and self._has_stray_label)

    def _value(self, element: Element, name: str) -> Term | None:
        attribute = element.attributes.get(name)
        if attribute is None:
            return None
        term = self.machine.attempt(attribute.lazy.get)
        is_removed = not terms.present(term) or (isinstance(term, Prim) and term.value is False)
        return None if is_removed else term

    def value(self, element: Element, name: str) -> Term | None:
        term = self._value(element, name)
        return term and without_made_up_ids(term)

    def text(self, element: Element, name: str) -> str | None:
        term = self.value(element, name)
        return term.text if isinstance(term, Prim) else None

    def flag(self, element: Element, name: str) -> bool | None:
        """Whether a boolean attribute is there. None if that depends on something."""
        term = self.value(element, name)
        if term is None:
            return False
        if element.attributes[name].is_literal:
            return True
        return True if isinstance(term, Prim) and isinstance(term.value, str) else terms.truth(term)


class ElementsWithRendering(Elements):
    """A page's elements, with a rendering in the place of one form. The page is not copied."""

    def __init__(self, page: Elements, form: Element, rendered: list[Element]) -> None:
        super().__init__(page.machine, rendered)
        self._page = page
        self._place = page.position(form)
        self._replaced = {form, *form.descendants()}

    @property
    def all(self) -> list[Element]:
        return [*self._kept(self._page.all), *self._own]

    def _kept(self, elements: list[Element]) -> list[Element]:
        return [element for element in elements if element not in self._replaced]

    def position(self, element: Element) -> tuple[int, ...]:
        if element in self._positions:
            return *self._place, self._positions[element]
        return self._page.position(element)

    def having(self, link: Link, identifier: Hashable) -> list[Element]:
        return self._kept(self._page.having(link, identifier)) + super().having(link, identifier)

    def _labelled_ids(self) -> Iterable[Hashable]:
        identifiers = chain(self._index("for"), self._page._labelled_ids())
        return (identifier for identifier in identifiers if self.having("for", identifier))

    @cached_property
    def _has_stray_label(self) -> bool:
        lost = (self._identifier(element, "id") for element in self._replaced)
        return bool(self._stray_ids) or any(map(self._is_stray, chain(self._page._stray_ids, lost)))


def without_made_up_ids(term: Term) -> Term:
    if any(ID_MARK in (terms.string_of(option) or "") for option in terms.options(term)):
        return Unknown("the framework makes it up at run time", term.span)
    return term
