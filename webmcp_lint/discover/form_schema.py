"""The input schema that Chromium builds from a form's controls."""

import math
import re
from collections.abc import Iterator

from webmcp_lint.discover.elements import Element, Elements
from webmcp_lint.evaluate.terms import (
    Arr,
    Entry,
    Gap,
    Obj,
    Prim,
    Term,
    gap_for,
    options,
    string_of,
)
from webmcp_lint.evaluate.text import concatenate, numeric
from webmcp_lint.model.patterns import is_valid_pattern
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import FIELD_ATTRIBUTE
from webmcp_lint.model.surface import Field

_CONTROLS = ("input", "select", "textarea")
_BUTTONS = ("submit", "reset", "button", "image")
_GROUPED = ("radio", "checkbox")
_DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format."
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"
_MONTH = "[0-9]{4}-(0[1-9]|1[0-2])"
_FORMATS = {
    "date": "date",
    "time": f"^{_CLOCK}$",
    "datetime-local": f"^{_MONTH}-[0-9]{{2}}T{_CLOCK}$",
    "month": f"^{_MONTH}$",
    "week": "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
    "color": "^#[0-9a-zA-Z]{6}$",
}
_IGNORES_READONLY = ("select", "range", "color", "hidden", *_GROUPED)
_HOLDS_NO_FIELDS = re.compile(r"(?i)button|icon|label|link|spinner|alert|option|text$|title|error")


def derived(span: Span, **keywords: Term | str | bool | None) -> Obj:
    entries = {
        key: Entry.of(value if isinstance(value, Term) else Prim(value, span), span)
        for key, value in keywords.items()
        if value is not None
    }
    return Obj(entries, span, kind="derived")


class FormSchema:
    def __init__(self, elements: Elements, form: Element) -> None:
        self.fields: list[Field] = []
        self._elements = elements
        self._form = form
        self._is_open = form.is_open or any(
            inner.is_open
            or (
                inner.is_component
                and not self._is_control(inner)
                and not inner.children
                and not _HOLDS_NO_FIELDS.search(inner.name)
            )
            for inner in form.descendants()
        )

    def build(self) -> Obj:
        span = self._form.span
        groups: dict[str, list[Element]] = {}
        for control in self._controls():
            name = self._elements.value(control, "name")
            if isinstance(name, Prim) or (
                name is None and not control.has_spread and not control.is_component
            ):
                groups.setdefault(name.text.strip() if name else "", []).append(control)
            else:
                self._is_open = True
        properties, required = Obj({}, span, kind="derived"), Arr([], span)
        for key, controls in groups.items():
            group = self._usable(key, controls)
            if not group:
                continue
            at = group[0].span.first_line()
            properties.entries[key] = Entry(at, Entry.of(self._property(group)).lazy, at)
            flags = [self._elements.flag(control, "required") for control in group]
            if True in flags:
                required.items.append(Prim(key, at))
            required.exact = required.exact and None not in flags
        if self._is_open:
            properties.rest = Gap("the form has fields that are rendered at run time", span)
        return derived(span, type="object", properties=properties, required=required)

    def _is_control(self, element: Element) -> bool:
        if element.is_component:
            return (
                FIELD_ATTRIBUTE in element.attributes and "name" in element.attributes
            ) or element.tag.endswith(_CONTROLS)
        return element.tag in _CONTROLS

    def _controls(self) -> Iterator[Element]:
        form_id = self._elements.text(self._form, "id")
        inside = set(self._form.descendants())
        for element in self._elements.all:
            if not self._is_control(element) or self._type(element) in _BUTTONS:
                continue
            owner = self._elements.text(element, "form")
            if (owner == form_id if owner is not None else element in inside) and not any(
                self._elements.flag(holder, "disabled")
                for holder in (element, *element.ancestors())
                if holder is element or holder.tag == "fieldset"
            ):
                yield element

    def _type(self, control: Element) -> str:
        """Empty if it is not known."""
        if control.tag.endswith(("select", "textarea")):
            return "select" if control.tag.endswith("select") else "textarea"
        if "type" not in control.attributes:
            return "text" if control.tag.endswith("input") else ""
        return (
            (self._elements.text(control, "type") or "").lower()
            if not isinstance(self._elements.value(control, "type"), Gap)
            else ""
        )

    def _usable(self, name: str, group: list[Element]) -> list[Element]:
        """The controls of one name that become a parameter. Each is noted among the fields."""
        kinds = {self._type(control) for control in group}
        is_group = len(kinds) == 1 and kinds <= set(_GROUPED)
        vanishes = len(group) > 1 and not is_group
        together = len({control.branch for control in group}) < len(group) and "" not in kinds
        usable = []
        for control in group:
            kind = self._type(control)
            is_fixed = kind not in _IGNORES_READONLY and self._elements.flag(control, "readonly")
            is_hidden = kind == "hidden" and FIELD_ATTRIBUTE not in control.attributes
            field = Field(
                name,
                kind,
                control.span.first_line(),
                self._elements.text(control, "autocomplete") or "",
                None,
            )
            if kind == "file":
                if self._elements.flag(control, "required"):
                    self.fields.append(field._replace(lost="unfillable"))
            elif not is_fixed and not is_hidden:
                usable.append(control)
                if not name:
                    field = field._replace(lost="unnamed")
                elif vanishes and together and (control is not group[0] or "hidden" in kinds):
                    field = field._replace(lost="shared")
                self.fields.append(field)
        if vanishes and together:
            return []
        return usable if is_group else usable[:1]

    def _property(self, group: list[Element]) -> Term:
        control = group[0]
        kind, span = self._type(control), control.span.first_line()
        description = self._description(group)
        if kind == "radio" or (
            kind == "checkbox" and (len(group) > 1 or self._is_repeated(control))
        ):
            choices = [
                (c, self._elements.value(c, "value") or Prim("on", span), self._label(c))
                for c in group
            ]
            return self._choice(choices, kind == "checkbox", False, description, span)
        if kind == "select":
            choices = [
                (option, self._elements.value(option, "value") or text, text)
                for option in control.descendants()
                if option.tag == "option" and (text := self._elements.machine.attempt(option.text))
            ]
            is_open = control.is_open or (
                not choices and bool(control.children or control.is_component)
            )
            return self._choice(
                choices, bool(self._elements.flag(control, "multiple")), is_open, description, span
            )
        if kind == "checkbox":
            return derived(span, type="boolean", description=description)
        if kind in ("number", "range"):
            return derived(
                span, type="number", **self._bounds(control, kind), description=description
            )
        if kind == "date":
            pieces: list[Term] = (
                [description, Prim(f" ({_DATE_NOTE})", span)]
                if description
                else [Prim(_DATE_NOTE, span)]
            )
            description = concatenate(pieces, description.span if description else span)
        pattern = (
            self._elements.text(control, "pattern")
            if kind not in (*_FORMATS, "textarea", "hidden")
            else None
        )
        return derived(
            span,
            type="string" if kind else Gap("its type is set at run time", span),
            format=_FORMATS.get(kind),
            pattern=pattern if pattern and is_valid_pattern(pattern, "v") else None,
            description=description,
        )

    def _is_repeated(self, control: Element) -> bool:
        inside = (e for e in (control, *control.ancestors()) if self._form in e.ancestors())
        return any(element.is_repeated for element in inside)

    def _choice(
        self,
        choices: list[tuple[Element, Term, Term | None]],
        multiple: bool,
        is_open: bool,
        description: Term | None,
        span: Span,
    ) -> Term:
        values, titled = Arr([], span, not is_open), Arr([], span, not is_open)
        for element, value, title in choices:
            for option in options(value) if self._is_repeated(element) else [value]:
                if not isinstance(option, Prim):
                    values.exact = titled.exact = False
                    continue
                values.items.append(Prim(option.text, option.span))
                known_title = title if isinstance(title, Prim) and title.value else None
                titled.items.append(
                    derived(span, type="string", const=values.items[-1], title=known_title)
                )
        known = values.exact or values.items
        item = {
            "anyOf": titled if known else gap_for(values),
            "enum": values if known else gap_for(values),
        }
        if multiple:
            items = derived(span, type="string", **item)
            return derived(
                span, type="array", items=items, uniqueItems=True, description=description
            )
        return derived(span, type="string", **item, description=description)

    def _bounds(self, control: Element, kind: str) -> dict[str, Term | None]:
        span = control.span.first_line()

        def number(name: str, default: float | None) -> Term | None:
            term = self._elements.value(control, name)
            if term is not None and not isinstance(term, Prim):
                return gap_for(term)
            is_number = term and re.fullmatch(r"-?(?:\d+|\d*\.\d+)(?:[eE][-+]?\d\d?)?", term.text)
            found = float(term.text) if term and is_number else default
            return None if found is None else numeric(found, span)

        low, high = (
            number("min", 0 if kind == "range" else None),
            number("max", 100 if kind == "range" else None),
        )
        step = (
            None
            if (self._elements.text(control, "step") or "").lower() == "any"
            else number("step", 1)
        )
        if isinstance(step, Prim) and isinstance(step.value, int | float):
            size = step.value if step.value > 0 else 1
            base = low or number("value", 0)
            start = (
                base.value if isinstance(base, Prim) and isinstance(base.value, int | float) else 0
            )
            on_step = math.isfinite(start / size) and math.isclose(
                start / size, round(start / size)
            )
            step = numeric(size, span) if on_step else None
        return {"minimum": low, "maximum": high, "multipleOf": step}

    def _description(self, group: list[Element]) -> Term | None:
        control, value = group[0], self._elements.value
        unseen = Gap("a component may describe it", control.span)
        wrappers = [e for e in control.ancestors() if self._form in e.ancestors()]
        if self._type(control) in _GROUPED and (len(group) > 1 or self._is_repeated(control)):
            fieldsets = (e for e in wrappers if e.tag == "fieldset")
            found = next(filter(None, (value(e, FIELD_ATTRIBUTE) for e in fieldsets)), None)
        else:
            sources = (
                value(control, FIELD_ATTRIBUTE),
                self._label(control),
                value(control, "aria-description"),
            )
            found = next((term for term in sources if term and string_of(term) != ""), None)
        may_be_described = control.has_spread or any(
            e.is_component or e.has_spread for e in (control, *wrappers)
        )
        return found or (unseen if may_be_described else None)

    def _label(self, control: Element) -> Term | None:
        wanted = control.attributes.get("id")
        wanted_text = self._elements.text(control, "id")
        texts = []
        for label in self._elements.labels:
            target = label.attributes.get("for")
            if target is None:
                matches = next(filter(self._is_control, label.descendants()), None) is control
            elif (
                wanted_text is not None and (text := self._elements.text(label, "for")) is not None
            ):
                matches = text == wanted_text
            else:
                matches = wanted is not None and target.lazy.span.text == wanted.lazy.span.text
            if matches:
                texts.append(self._elements.machine.attempt(label.text))
        return concatenate(texts, texts[0].span, "; ") if texts else None
