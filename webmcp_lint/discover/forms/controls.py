"""Which controls of a form become parameters, and what describes each."""

from collections.abc import Iterator

from webmcp_lint.discover.forms.elements import Element, Elements
from webmcp_lint.evaluate import Prim, Term, concatenate, terms
from webmcp_lint.model import guesses
from webmcp_lint.model.forms import Field
from webmcp_lint.model.standard import FIELD_ATTRIBUTE
from webmcp_lint.model.values import Unknown

_CONTROLS = ("input", "select", "textarea")
# These are never parameters, but one that shares a control's name takes that control with it.
_NOT_FILLED = ("submit", "reset", "button", "image", "output", "file")
_GROUPED = ("radio", "checkbox")
_IGNORES_READONLY = ("select", "range", "color", "hidden", *_GROUPED)


def _is_control(element: Element) -> bool:
    if element.is_component:
        is_marked = FIELD_ATTRIBUTE in element.attributes and "name" in element.attributes
        return is_marked or element.tag.endswith(_CONTROLS)
    return element.tag in _CONTROLS


def _may_hide_fields(element: Element) -> bool:
    is_leaf = element.is_component and not element.children and not _is_control(element)
    return element.is_open or (is_leaf and not guesses.HOLDS_NO_FIELDS.search(element.name))


class Controls:
    def __init__(self, elements: Elements, form: Element) -> None:
        self.fields: list[Field] = []
        # The controls of each parameter. There is more than one only for a group.
        self.parameters: dict[str, list[Element]] = {}
        self.is_open = form.is_open or any(map(_may_hide_fields, form.descendants()))
        self._elements = elements
        self._form = form
        by_name: dict[str, list[Element]] = {}
        for control in self._of_form():
            name = elements.value(control, "name")
            if isinstance(name, Prim) or not (name or control.has_spread or control.is_component):
                by_name.setdefault(name.text.strip() if isinstance(name, Prim) else "", []).append(
                    control
                )
            elif self.type_of(control) not in _NOT_FILLED:
                self.is_open = True
        for key, group in by_name.items():
            self._add(key, group)

    def type_of(self, control: Element) -> str:
        """Empty if it is not known."""
        for tag in ("select", "textarea", "button", "output"):
            if control.tag.endswith(tag):
                return tag
        if "type" not in control.attributes:
            return "text" if control.tag.endswith("input") else ""
        given = self._elements.value(control, "type")
        return (given.text.lower() or "text") if isinstance(given, Prim) else ""

    def is_repeated(self, element: Element) -> bool:
        return any(inner.is_repeated for inner in (element, *self._wrappers(element)))

    def is_group(self, group: list[Element]) -> bool:
        return self.type_of(group[0]) in _GROUPED and (len(group) > 1 or self.is_repeated(group[0]))

    def description(self, group: list[Element]) -> Term | None:
        control, value = group[0], self._elements.value
        wrappers = self._wrappers(control)
        sources = [value(e, FIELD_ATTRIBUTE) for e in wrappers if e.tag == "fieldset"]
        if not self.is_group(group):
            sources = [
                value(control, FIELD_ATTRIBUTE),
                self.label(control),
                value(control, "aria-description"),
            ]
        if any(element.is_component or element.has_spread for element in (control, *wrappers)):
            sources.append(Unknown("a component may describe it", control.span))
        return next((term for term in sources if term and terms.string_of(term) != ""), None)

    def label(self, control: Element) -> Term | None:
        around = [
            label
            for label in control.ancestors()
            if label.tag.endswith("label")
            and "for" not in label.attributes
            and next(filter(_is_control, label.descendants())) is control
        ]
        labels = sorted([*around, *self._elements.labels_for(control)], key=lambda e: e.span.start)
        texts = [self._elements.machine.attempt(label.text) for label in labels]
        return concatenate(texts, texts[0].span, "; ") if texts else None

    def _wrappers(self, element: Element) -> list[Element]:
        above = list(element.ancestors())
        return above[: above.index(self._form)] if self._form in above else []

    def _of_form(self) -> Iterator[Element]:
        elements = self._elements
        form_id = elements.text(self._form, "id")
        inside = [e for e in self._form.descendants() if elements.text(e, "form") is None]
        linked = [
            e
            for e in elements.with_form_attribute
            if form_id and elements.text(e, "form") == form_id
        ]
        for element in sorted([*inside, *linked], key=lambda e: e.span.start):
            is_listed = _is_control(element) or element.tag in ("button", "output")
            if is_listed and not self._is_switched_off(element):
                yield element

    def _is_switched_off(self, control: Element) -> bool:
        flag = self._elements.flag
        if flag(control, "disabled") or (
            self.type_of(control) not in _IGNORES_READONLY and flag(control, "readonly")
        ):
            return True
        below = control
        for above in control.ancestors():
            if above.tag == "fieldset" and below.tag != "legend" and flag(above, "disabled"):
                return True
            if above.is_inert and self._form in above.ancestors():
                return True
            below = above
        return False

    def _add(self, name: str, group: list[Element]) -> None:
        kinds = {self.type_of(control) for control in group}
        is_group = len(kinds) == 1 and kinds <= set(_GROUPED)
        meet = len({control.branch for control in group}) < len(group) and "" not in kinds
        vanishes = meet and not is_group
        usable = []
        for control in group:
            kind = self.type_of(control)
            autocomplete = self._elements.text(control, "autocomplete") or ""
            field = Field(name, kind, control.span.first_line(), autocomplete, None)
            if kind == "file" and self._elements.flag(control, "required"):
                self.fields.append(field._replace(lost="unfillable"))
            if kind in _NOT_FILLED or (
                kind == "hidden" and FIELD_ATTRIBUTE not in control.attributes
            ):
                continue
            usable.append(control)
            if not name:
                field = field._replace(lost="unnamed")
            elif vanishes and (control is not group[0] or kinds & {"hidden", *_NOT_FILLED}):
                field = field._replace(lost="shared")
            self.fields.append(field)
        if usable and not vanishes:
            self.parameters[name] = usable if is_group else usable[:1]
