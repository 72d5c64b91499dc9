"""What is wrong with the way in which a tool form's handlers answer, taken all together."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from webmcp_lint.discover.forms.answers import listeners
from webmcp_lint.discover.forms.answers.conditions import Checks
from webmcp_lint.discover.forms.answers.dispatch import Dispatch
from webmcp_lint.discover.forms.answers.events import (
    ANSWER,
    ASKER,
    CANCEL,
    EventKind,
    SubmitEvent,
    reads_global_event,
)
from webmcp_lint.discover.forms.answers.late import late_answers, late_in_files
from webmcp_lint.discover.forms.answers.listeners import Listener, Tie
from webmcp_lint.discover.forms.answers.paths import Path
from webmcp_lint.discover.forms.concealment import Concealment
from webmcp_lint.discover.forms.controls import Controls
from webmcp_lint.discover.forms.elements import Element, Elements
from webmcp_lint.discover.legacy.entry_points import installs_context
from webmcp_lint.evaluate import Term, terms
from webmcp_lint.model.forms import BadAnswer, Unanswered
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import is_declaration
from webmcp_lint.source.script import Script

T = TypeVar("T")

# Any other attribute may belong to a library that listens to the form, such as `hx-post`.
_PLAIN_ATTRIBUTE = re.compile(
    r"id|class(?:name|:.*)?|name|method|style|role|ref|key|target|enctype|autocomplete|novalidate"
    r"|children|title|data-test-?id|bind:this|v-(?:if|else|else-if|show|for)|(?:tool|aria-).*"
    r"|(?:@|v-on:|x-on:|on:?).+"
)


class _Heard(NamedTuple):
    """An agent's submit, as one function of a listener takes it."""

    listener: Listener
    handler: Term | None
    run: Dispatch

    @property
    def may_cancel(self) -> bool:
        ends = self.run.ends
        return self.listener.heeds_false or any(p.cancelled or p.may_be_cancelled for p in ends)

    @property
    def is_handed_on(self) -> bool:
        return any(path.is_handed_on for path in self.run.ends)


class Answers:
    def __init__(self, elements: Elements, form: Element, controls: Controls) -> None:
        self._elements = elements
        self._form = form
        self._machine = machine = elements.machine
        self._path = path = form.span.file.path
        self._page = sorted({path, *machine.project.pages.companions(path)})
        is_valid = elements.flag(form, "novalidate") is False
        self._checks = Checks(is_valid, is_valid and controls.are_all_required())
        paths = self._with_strays(ANSWER)
        self._answering = self._calling(ANSWER, paths)
        kind = _event_kind(form)
        found = [
            *listeners.in_attributes(machine, form, kind),
            *listeners.in_scripts(elements, form, paths),
            *listeners.under_computed_names(machine, self._answering),
            *listeners.as_action(elements, form),
        ]
        for above in form.ancestors():
            found += (
                x._replace(tie="loose") for x in listeners.in_attributes(machine, above, kind)
            )
        self._heard = list(self._hear(found))

    def _with_strays(self, word: str) -> list[str]:
        """The page's files, and those with the word that no page is known to load."""
        project = self._machine.project
        root = project.packages.root_of_file(self._path)
        strays = (
            path
            for path in project.mentioning(word)
            if project.packages.root_of_file(path) == root and not project.pages.loading(path)
            if b"submit" in project.data(path).lower() and not is_declaration(path)
        )
        return sorted({*self._page, *strays})

    def _calling(self, method: str, paths: list[str]) -> list[Script]:
        scripts = self._machine.project.scripts_naming(method, paths)
        return [
            s for s in scripts if any(syntax.members_named(s, method)) and not installs_context(s)
        ]

    def _hear(self, found: Iterable[Listener]) -> Iterator[_Heard]:
        for listener in found:
            options = terms.present(listener.handler) if listener.handler else []
            for handler in options or (None,):
                yield _Heard(listener, handler, self._dispatch(listener, handler, True))

    def _dispatch(self, listener: Listener, handler: Term | None, is_by_agent: bool) -> Dispatch:
        event = SubmitEvent(listener.kind, is_by_agent, listener.place)
        start = Path(cancelled=listener.cancelled)
        # One listener may be heard for each form of a page.
        key = "dispatch", event.identity(), handler and terms.identity(handler), self._checks
        memo = self._machine.root.memo
        if key not in memo:
            memo[key] = Dispatch.of(self._machine, event, handler, start, self._checks)
        run: Dispatch = memo[key]
        return run

    def faults(self) -> Iterator[BadAnswer]:
        for heard in self._heard:
            if heard.run.attempts and not heard.run.changes_event:
                yield from self._once(heard.listener.tie, heard.run, partial(self._faults, heard))
        yield from late_in_files(self._machine, self._with_strays(ASKER))

    def _once(self, tie: Tie, key: Hashable, work: Callable[[], T]) -> T:
        """What holds of a loose listener holds for all the forms of a page alike."""
        whole = "answers", self._form if tie == "own" else self._elements, key
        if whole not in self._machine.root.memo:
            self._machine.root.memo[whole] = work()
        found: T = self._machine.root.memo[whole]
        return found

    def _faults(self, heard: _Heard) -> list[BadAnswer]:
        late = list(late_answers(heard.run))
        if heard.listener.tie == "loose" and heard.listener.place.file.path not in self._page:
            return late  # it may be another page's, of whose forms nothing is known
        return late or self._uncancelled(heard) or self._to_people(heard)

    def _forms_for(self, tie: Tie) -> list[Element]:
        """Those to which a listener may be attached."""
        if tie == "own":
            return [self._form]
        return [element for element in self._elements.all if element.tag.endswith("form")]

    def _uncancelled(self, heard: _Heard) -> list[BadAnswer]:
        ways: dict[Span, list[Path]] = {}
        for attempt in heard.run.attempts:
            ways.setdefault(attempt.place, []).append(attempt.path)
        places = [
            place
            for place, paths in ways.items()
            if not any(p.cancelled or p.may_be_cancelled or p.has_answered for p in paths)
        ]
        tie, own = heard.listener.tie, {heard.listener.place}
        if not places or self._once(tie, "cancellers", partial(self._cancellers, tie)) - own:
            return []
        later = next((path.cancelled for path in heard.run.ends if path.cancelled), None)
        return [BadAnswer("uncancelled", place, later) for place in places]

    def _cancellers(self, tie: Tie) -> set[Span]:
        """The places of all that may cancel a submission which such a listener hears."""
        machine, forms = self._machine, self._forms_for(tie)
        paths = sorted({*self._with_strays(CANCEL), *self._with_strays(ANSWER)})
        cancelling = self._calling(CANCEL, paths)
        unread = {form.span for form in forms if self._has_unread_listener(form)}
        unread |= {script.extent for script in cancelling if reads_global_event(script)}
        others = list(listeners.under_computed_names(machine, cancelling))
        for element in dict.fromkeys(e for form in forms for e in (form, *form.ancestors())):
            others += listeners.in_attributes(machine, element, "either")
        if tie == "own":
            others += listeners.in_scripts(self._elements, self._form, paths)
        else:
            others += (listener for listener, _ in listeners.added_in(machine, paths))
        return unread | {other.listener.place for other in self._hear(others) if other.may_cancel}

    def _has_unread_listener(self, form: Element) -> bool:
        """A component, a spread or a library may have given it one."""
        names = set(form.attributes)
        if self._elements.text(form, "action") is not None:
            names.remove("action")
        is_plain = all(map(_PLAIN_ATTRIBUTE.fullmatch, names))
        return form.is_wrapped or form.is_component or form.has_spread or not is_plain

    def _to_people(self, heard: _Heard) -> list[BadAnswer]:
        tie = heard.listener.tie
        if not self._once(
            tie, "people", lambda: all(map(self._is_for_people, self._forms_for(tie)))
        ):
            return []
        attempts = self._dispatch(heard.listener, heard.handler, False).attempts
        sure = (a for a in attempts if not (a.path.is_doubtful or a.is_in_try))
        return [BadAnswer("unasked", place) for place in dict.fromkeys(a.place for a in sure)]

    def _is_for_people(self, form: Element) -> bool:
        """A form that is on the page only for agents is never submitted by a person."""
        inside = list(form.descendants())
        # Enter submits a form that has one field.
        has_one_field = sum(element.tag == "input" for element in inside) == 1
        can_submit = has_one_field or any(_submits(self._elements, element) for element in inside)
        return can_submit and not Concealment(self._elements, form).of_form()

    def unanswered(self) -> Unanswered | None:
        own = [heard for heard in self._heard if heard.listener.tie == "own"]
        if any(heard.is_handed_on or heard.run.submits_itself for heard in own):
            return None
        answering = [heard for heard in self._heard if heard.run.attempts]
        if (
            self._may_be_answered_unseen()
            or answering[1:]
            or (answering and answering[0] not in own)
        ):
            return None
        if answering:
            return self._left_early(answering[0])
        if misread := next((span for heard in own for span in heard.run.misreads), None):
            return Unanswered("wrong-event", misread)
        for heard in own:
            if place := _cancel_of(heard):
                return Unanswered("action" if heard.listener.is_action else "never", place)
        return None

    def _may_be_answered_unseen(self) -> bool:
        """A listener that cannot be followed may lead to a `respondWith` nearby."""
        is_handed_on = any(heard.is_handed_on for heard in self._heard)
        return any(is_handed_on or reads_global_event(script) for script in self._answering)

    def _left_early(self, heard: _Heard) -> Unanswered | None:
        # If a person's submit may be answered too, some undecided test may tell the two apart.
        if self._dispatch(heard.listener, heard.handler, False).attempts:
            return None
        if any(late_answers(heard.run)):
            return None
        for path in heard.run.ends:
            if path.cancelled and path.left_at and not (path.has_answered or path.is_unlikely):
                return Unanswered("sometimes", path.left_at.first_line())
        return None


def _event_kind(form: Element) -> EventKind:
    if form.is_wrapped or form.is_component or form.renderer == "jsx":
        return "either"
    return "react" if form.renderer == "react" else "native"


def _cancel_of(heard: _Heard) -> Span | None:
    listener, run = heard.listener, heard.run
    # Where it asks who submits, a test that cannot be decided may rest on that.
    places = (place for place, is_sure in run.cancels.items() if is_sure or not run.asks_who)
    place = listener.cancelled or next(places, None)
    if place is None:
        return listener.place if listener.heeds_false and run.returns_false else None
    is_inline = listener.inline and listener.inline.contains(place)
    return listener.place if is_inline else place


def _submits(elements: Elements, element: Element) -> bool:
    """It is, or may be, a submit button."""
    kind = elements.text(element, "type")
    if element.tag.endswith("button"):
        return kind not in ("button", "reset")
    return element.is_open or kind in ("submit", "image")
