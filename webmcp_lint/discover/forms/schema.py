"""The input schema that Chromium builds from a form's controls."""

import math
import re
from collections.abc import Hashable

from webmcp_lint.discover.forms.controls import Controls
from webmcp_lint.discover.forms.elements import Element, Elements
from webmcp_lint.evaluate import (
    Arr,
    Entry,
    Obj,
    Prim,
    Term,
    concatenate,
    numeric,
    terms,
)
from webmcp_lint.model.patterns import is_valid_pattern
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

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
_NUMBER = re.compile(r"-?(?:\d{1,20}|\d{0,20}\.\d{1,20})(?:[eE][-+]?\d\d?)?")
Keywords = dict[str, Term | str | bool | None]


def _derived(span: Span, keywords: Keywords) -> Obj:
    entries = {
        key: Entry.of(Prim(value, span) if isinstance(value, str | bool) else value, span)
        for key, value in keywords.items()
        if value is not None
    }
    return Obj(entries, span, kind="derived")


def form_schema(elements: Elements, controls: Controls, span: Span) -> Obj:
    properties, required = Obj({}, span, kind="derived"), Arr([], span)
    for name, group in controls.parameters.items():
        at = group[0].span.first_line()
        groups = [group, *([other] for other in controls.variants[name])]
        keywords = _agreed([_property(elements, controls, one) for one in groups], at)
        properties.entries[name] = Entry.of(_derived(at, keywords), at)
        flags = {_is_required(elements, one) for one in groups}
        if flags == {True}:
            required.items.append(Prim(name, at))
        elif flags != {False}:
            required.items.append(Unknown("a condition or a component decides it", at))
            required.exact = False
    if controls.is_open:
        properties.rest = Unknown("the form has fields that are rendered at run time", span)
    return _derived(span, {"type": "object", "properties": properties, "required": required})


def _is_required(elements: Elements, group: list[Element]) -> bool | None:
    def of(control: Element) -> bool | None:
        flag = elements.flag(control, "required")
        # What a component does with a prop of that name is its own affair.
        is_unseen = control.is_component and flag
        may_be_spread = control.has_spread and "required" not in control.attributes
        return None if is_unseen or may_be_spread else flag

    flags = set(map(of, group))
    return True if True in flags else None if None in flags else False


def _agreed(variants: list[Keywords], span: Span) -> Keywords:
    """What holds whichever control is rendered."""
    if len(variants) == 1:
        return variants[0]
    return {
        key: variants[0].get(key)
        if len({_essence(variant.get(key)) for variant in variants}) == 1
        else Unknown("it depends on a condition", span)
        for variant in variants
        for key in variant
    }


def _essence(value: Term | str | bool | None) -> Hashable:
    if isinstance(value, Obj):
        return tuple((key, _essence(value.get(key))) for key in value.entries)
    if isinstance(value, Arr):
        return value.exact, *map(_essence, value.items)
    return value.value if isinstance(value, Prim) else value


def _property(elements: Elements, controls: Controls, group: list[Element]) -> Keywords:
    control = group[0]
    kind, span = controls.type_of(control), control.span.first_line()
    description = controls.description(group)
    keywords: Keywords = {
        "type": "string" if kind else Unknown("its type is set at run time", span)
    }
    if kind in ("select", "radio") or controls.is_group(group):
        keywords = _choices(elements, controls, group)
        if kind == "checkbox" or (kind == "select" and elements.flag(control, "multiple")):
            keywords = {"type": "array", "items": _derived(span, keywords), "uniqueItems": True}
    elif kind == "checkbox":
        keywords = {"type": "boolean"}
    elif kind in ("number", "range"):
        keywords = _number(elements, control, kind == "range")
    elif kind in _FORMATS:
        step = _attribute_number(elements, control, "step", None)
        has_seconds = _CLOCK in _FORMATS[kind] and step and (terms.number_of(step) or 60) < 60
        keywords["format"] = (
            _FORMATS[kind][:-1] + "(:[0-5][0-9])?$" if has_seconds else _FORMATS[kind]
        )
    elif kind != "textarea" and (pattern := elements.text(control, "pattern")):
        keywords["pattern"] = pattern if is_valid_pattern(pattern, "v") else None
    if kind == "date" and description:
        description = concatenate([description, Prim(f" ({_DATE_NOTE})", span)], description.span)
    elif kind == "date":
        description = Prim(_DATE_NOTE, span)
    return keywords | {"description": description}


def _choices(elements: Elements, controls: Controls, group: list[Element]) -> Keywords:
    control, span = group[0], group[0].span.first_line()
    is_select = controls.type_of(control) == "select"
    members = [e for e in control.descendants() if e.tag == "option"] if is_select else group
    inside = [control, *control.descendants()] if is_select else []
    is_open = any(e.is_open for e in inside if e.tag != "option")
    is_open |= not members and bool(control.children or control.is_component)
    is_open |= any(member.is_doubtful for member in members)
    values, titled = Arr([], span, not is_open), Arr([], span, not is_open)
    seen: dict[str, Element] = {}
    for member in members:
        title = elements.machine.attempt(member.text) if is_select else controls.label(member)
        value = elements.value(member, "value")
        if value is None and member.has_spread:
            value = Unknown("another attribute may give it", member.span)
        value = value or (title if is_select else None) or Prim("on", span)
        for option in terms.options(value) if controls.is_repeated(member) else [value]:
            if not isinstance(option, Prim):
                values.exact = titled.exact = False
                continue
            if seen.setdefault(option.text, member).branch != member.branch:
                continue
            values.items.append(Prim(option.text, option.span))
            known = title if isinstance(title, Prim) and title.value else None
            titled.items.append(
                _derived(span, {"type": "string", "const": values.items[-1], "title": known})
            )
    if not values.exact and not values.items:
        return {"type": "string", "enum": terms.unknown_from(values)}
    return {"type": "string", "anyOf": titled, "enum": values}


def _attribute_number(
    elements: Elements, control: Element, name: str, default: float | None
) -> Term | None:
    term = elements.value(control, name)
    if term is not None and not isinstance(term, Prim):
        return terms.unknown_from(term)
    found = float(term.text) if term and _NUMBER.fullmatch(term.text) else default
    return None if found is None else numeric(found, control.span.first_line())


def _number(elements: Elements, control: Element, is_range: bool) -> Keywords:
    low = _attribute_number(elements, control, "min", 0 if is_range else None)
    high = _attribute_number(elements, control, "max", 100 if is_range else None)
    step = _attribute_number(elements, control, "step", 1)
    if (elements.text(control, "step") or "").lower() == "any":
        step = None
    elif isinstance(step, Prim):
        size = max(terms.number_of(step) or 0, 0) or 1
        base = low or _attribute_number(elements, control, "value", 0)
        steps = ((base and terms.number_of(base)) or 0) / size
        step = numeric(size, step.span) if math.isclose(steps, round(steps)) else None
    return {"type": "number", "minimum": low, "maximum": high, "multipleOf": step}
