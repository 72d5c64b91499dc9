"""Which controls of a form become parameters, and what describes each."""

from collections.abc import Iterator

from webmcp_lint.discover.forms.concealment import Concealment
from webmcp_lint.discover.forms.elements import CONTROLS, Element, Elements
from webmcp_lint.evaluate import Prim, Term, concatenate, terms
from webmcp_lint.model import guesses
from webmcp_lint.model.forms import Field
from webmcp_lint.model.standard import FIELD_ATTRIBUTE
from webmcp_lint.model.values import Unknown

# These are never parameters, but one that shares a control's name takes that control with it.
_NOT_FILLED = ("submit", "reset", "button", "image", "output", "file")
_GROUPED = ("radio", "checkbox")
_IGNORES_READONLY = ("select", "range", "color", "hidden", *_GROUPED)

_WORDING = ("id", "placeholder", "aria-label", "data-stripe")
_LABELABLE = ("button", "output", "meter", "progress")
# HTML allows no control inside these.
_WITHOUT_FIELDS = ("button", "a", "svg", "option", *CONTROLS)


def _is_control(element: Element) -> bool:
    if element.is_component:
        is_marked = FIELD_ATTRIBUTE in element.attributes and "name" in element.attributes
        return is_marked or element.tag.endswith(CONTROLS)
    return element.tag in CONTROLS


def _may_hide_fields(form: Element) -> bool:
    pending = [form]
    while pending:
        element = pending.pop()
        is_leaf = element.is_component and not element.children and not _is_control(element)
        if is_leaf and element is not form and not guesses.HOLDS_NO_FIELDS.search(element.name):
            return True
        if element.tag not in _WITHOUT_FIELDS or element.is_component:
            if element.is_open:
                return True
            pending += element.children
    return False


class Controls:
    def __init__(self, elements: Elements, form: Element) -> None:
        self.fields: list[Field] = []
        # The controls of each parameter. There is more than one only for a group.
        self.parameters: dict[str, list[Element]] = {}
        # The controls that may stand in the place of a parameter's own, under other conditions.
        self.variants: dict[str, list[Element]] = {}
        self.is_open = _may_hide_fields(form)
        self._elements = elements
        self._form = form
        self._concealment = Concealment(elements, form)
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
        given = self._elements.value(control, "type")
        if given is None:
            return "text" if control.tag.endswith("input") else ""
        return (given.text.lower() or "text") if isinstance(given, Prim) else ""

    def is_repeated(self, element: Element) -> bool:
        return any(inner.is_repeated for inner in (element, *self._wrappers(element)))

    def is_group(self, group: list[Element]) -> bool:
        first = group[0]
        has_others = any(not first.excludes(other) for other in group[1:])
        return self.type_of(first) in _GROUPED and (has_others or self.is_repeated(first))

    def are_all_required(self) -> bool:
        """No field that can be left empty may be."""
        typed = [g[0] for g in self.parameters.values() if self.type_of(g[0]) not in _GROUPED]
        return bool(typed) and all(self._elements.flag(control, "required") for control in typed)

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
        holders = [control, *(e for e in wrappers if e.is_component or e.tag == "fieldset")]
        if any(element.is_component or element.has_spread for element in holders):
            sources.append(Unknown("a component may describe it", control.span))
        return next((term for term in sources if term and terms.string_of(term) != ""), None)

    def label(self, control: Element) -> Term | None:
        elements = self._elements
        around = [
            label
            for label in control.ancestors()
            if label.tag.endswith("label")
            and elements.value(label, "for") is None
            and self._takes_label(label, control)
        ]
        labels = [e for e in (*around, *elements.labels_for(control)) if not e.excludes(control)]
        if any(not label.arms <= control.arms for label in labels):
            return Unknown("its label depends on a condition", control.span)
        labels.sort(key=elements.position)
        texts = [elements.machine.attempt(label.text) for label in labels]
        if not texts:
            unseen = Unknown("it may have a label that cannot be tied to it", control.span)
            return unseen if elements.may_have_label(control) else None
        return concatenate(texts, texts[0].span, "; ") if texts[1:] else texts[0]

    def _takes_label(self, label: Element, control: Element) -> bool:
        """A label without `for` is for the first thing in it that can have one."""
        others = (e for e in label.descendants() if _is_control(e) or e.tag in _LABELABLE)
        shown = (e for e in others if self.type_of(e) != "hidden" and not e.excludes(control))
        return next(shown, None) is control

    def _wrappers(self, element: Element) -> list[Element]:
        above = list(element.ancestors())
        return above[: above.index(self._form)] if self._form in above else []

    def _of_form(self) -> Iterator[Element]:
        elements = self._elements
        form_id = elements.text(self._form, "id")
        inside = [e for e in self._form.descendants() if elements.text(e, "form") is None]
        linked = elements.having("form", form_id) if form_id else []
        for element in sorted([*inside, *linked], key=elements.position):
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

    def _field(self, control: Element, name: str, kind: str) -> Field:
        elements = self._elements
        autocomplete = elements.text(control, "autocomplete") or ""
        hiding = self._concealment.of_field(control, name, kind)
        words = [elements.text(control, key) for key in _WORDING]
        if (hiding or not name) and (label := self.label(control)):
            words.append(terms.string_of(label))
        instruction = elements.value(control, FIELD_ATTRIBUTE)
        return Field(
            *(name, kind, control.span.first_line(), autocomplete, None, hiding),
            wording=" ".join(filter(None, words)),
            instruction=(terms.string_of(instruction) or "") if instruction else None,
            is_described_amiss=self._is_described_amiss(control),
        )

    def _is_described_amiss(self, control: Element) -> bool:
        before = [control.previous] if control.previous else []
        near = (*before, *self._wrappers(control), *self._elements.labels_for(control))
        return any(
            FIELD_ATTRIBUTE in element.attributes
            and not (element.is_component or element.tag in ("fieldset", *CONTROLS))
            for element in near
        )

    def _add(self, name: str, group: list[Element]) -> None:
        kinds = {self.type_of(control) for control in group}
        is_group = len(kinds) == 1 and self.is_group(group)
        meet = len({control.branch for control in group}) < len(group) and "" not in kinds
        vanishes = meet and not is_group
        usable = []
        for control in group:
            kind = self.type_of(control)
            field = self._field(control, name, kind)._replace(is_offered=not vanishes)
            if kind == "file" and self._elements.flag(control, "required"):
                self.fields.append(field._replace(lost="unfillable"))
            if kind in _NOT_FILLED or (
                kind == "hidden" and self._elements.value(control, FIELD_ATTRIBUTE) is None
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
            self.variants[name] = [] if is_group else usable[1:]
