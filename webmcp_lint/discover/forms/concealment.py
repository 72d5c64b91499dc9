"""What markup does to keep a form, or one of its fields, from people."""

import re
from itertools import islice
from typing import Literal

from webmcp_lint.discover.forms.elements import CONTROLS, Element, Elements
from webmcp_lint.discover.forms.styles import Styles
from webmcp_lint.evaluate import terms
from webmcp_lint.model import guesses
from webmcp_lint.model.forms import Hiding

# off-screen  it is put where nobody can see it
# tiny        it has no size to speak of, as is done for screen readers
# unseen      it is not displayed, or is invisible, as is also done until it is needed
_Way = Literal["off-screen", "tiny", "unseen"]

_FAR = re.compile(r"-(?:\d{4,}|[5-9]\d\d)(?:px)?|-\d{3,}(?:r?em|v[wh])")
_NO_SIZE = re.compile(r"1(?:px)?|0[a-z]*")
_TYPED = ("text", "email", "url", "tel", "search", "number", "textarea")
_KEEPS_AUTOFILL_OUT = ("off", "nope", "false", "new-password")
_NAMES_THE_TRAP = ("netlify-honeypot", "data-netlify-honeypot")


class Concealment:
    def __init__(self, elements: Elements, form: Element) -> None:
        self._elements = elements
        self._form = form
        self._styles = Styles(elements, form)
        self._fields: dict[tuple[Element, bool], list[Element]] = {}

    def of_form(self) -> bool:
        """Whether it may be hidden."""
        around = (self._form, *self._form.ancestors())
        return any(
            self._way(element)
            or self._is_unspoken(element)
            or any(map(guesses.HIDES.search, self._styles.unknown_classes(element)))
            for element in around
        )

    def of_field(self, control: Element, name: str, kind: str) -> Hiding | None:
        elements = self._elements
        if name and name in (elements.text(self._form, key) for key in _NAMES_THE_TRAP):
            return "trap"
        if kind not in (*_TYPED, "checkbox") or elements.flag(control, "required") is not False:
            return None
        is_skipped = (elements.text(control, "tabindex") or "").startswith("-")
        holders = self._holders(control, is_skipped)
        ways = {self._way(holder) for holder in holders} - {None}
        is_unspoken = any(map(self._is_unspoken, holders))
        if not (ways or is_skipped or is_unspoken):
            return None
        autocomplete = (elements.text(control, "autocomplete") or "").lower()
        is_unfilled = autocomplete in _KEEPS_AUTOFILL_OUT
        if kind == "checkbox" or self._carries_value(control, autocomplete):
            return "hidden" if ways else None
        if is_skipped:
            # A style sheet that is not read may hide it.
            has_class = any(holder.attributes.keys() & {"class", "classname"} for holder in holders)
            is_trap = bool(ways) or is_unspoken or (is_unfilled and has_class)
        else:
            # A script may find it by its id, to show it when it is needed.
            stays = not any("id" in h.attributes for h in holders if self._way(h) == "unseen")
            is_trap = "off-screen" in ways or bool(ways and stays and (is_unspoken or is_unfilled))
        return "trap" if is_trap else "hidden"

    def _holders(self, control: Element, is_skipped: bool) -> list[Element]:
        """The control, and what stands around it alone or around others that Tab skips."""
        found = [control]
        for above in control.ancestors():
            if above is self._form or {*self._first_fields(above, is_skipped)} - {control}:
                break
            found.append(above)
        return found

    def _first_fields(self, holder: Element, is_in_tab_order: bool) -> list[Element]:
        """Two are enough to show that a control is not alone."""
        if (holder, is_in_tab_order) not in self._fields:
            inside = holder.descendants()
            wanted = (e for e in inside if not (is_in_tab_order and "tabindex" in e.attributes))
            self._fields[holder, is_in_tab_order] = [*islice(filter(self._is_field, wanted), 2)]
        return self._fields[holder, is_in_tab_order]

    def _is_field(self, element: Element) -> bool:
        is_control = element.tag.endswith((*CONTROLS, "button"))
        return is_control and self._elements.text(element, "type") != "hidden"

    def _carries_value(self, control: Element, autocomplete: str) -> bool:
        """It stands behind a custom control, or is there for a password manager."""
        value = self._elements.value(control, "value")
        if autocomplete in _KEEPS_AUTOFILL_OUT:
            return bool(value and terms.string_of(value))
        return bool(autocomplete or (value and terms.string_of(value) != ""))

    def _is_unspoken(self, element: Element) -> bool:
        return self._elements.text(element, "aria-hidden") == "true"

    def _way(self, element: Element) -> _Way | None:
        style = self._styles.of(element)
        sides = ("left", "right", "top", "marginleft", "insetinlinestart")
        if any(_FAR.fullmatch(style.get(side, "")) for side in sides):
            return "off-screen"
        is_flat, is_thin = (_NO_SIZE.fullmatch(style.get(key, "")) for key in ("height", "width"))
        if is_flat and is_thin:
            return "tiny"
        is_cut = is_flat and style.get("overflow") == "hidden"
        is_invisible = style.get("visibility") == "hidden" or style.get("opacity") == "0"
        is_gone = style.get("display") == "none" or self._elements.flag(element, "hidden")
        return "unseen" if is_cut or is_invisible or is_gone else None
