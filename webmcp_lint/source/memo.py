"""Work that is done once and, in an editor, again only when something that it read has changed."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
# A function and its arguments.
Question = tuple[Callable[..., Any], tuple[Hashable, ...]]


class Memo:
    """For a single run. It records nothing, so an edit costs it every answer."""

    def __init__(self) -> None:
        self.revision = 0
        self._answers: dict[Question, Any] = {}

    def revise(self) -> None:
        """Some input may have changed."""
        self.revision += 1
        self._answers.clear()

    def ask(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """For work that reads only through this memo."""
        question = work, arguments
        if question not in self._answers:
            self._answers[question] = work(*arguments)
        answer: T = self._answers[question]
        return answer

    def look(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """For an input, which is cheap enough to read again after each edit."""
        return read(*arguments)

    def on_disk(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """For a listing, a setting or the like. An editor starts afresh when one changes."""
        return read(*arguments)

    @contextmanager
    def adding_to(self, questions: Iterable[Question]) -> Iterator[None]:
        """For work that goes on with an earlier answer's state, which so depends on it too."""
        yield


@dataclass(slots=True)
class _Entry:
    answer: Any
    # In the order of reading. None for an input.
    reads: dict[Question, None] | None
    # The revisions at which the answer last changed, and was last known to hold.
    changed: int
    checked: int


class TrackingMemo(Memo):
    """Records what each piece of work reads. An answer stands while all of that does."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[Question, _Entry] = {}
        self._reads: dict[Question, None] = {}
        self._from_disk: dict[Question, Any] = {}

    def revise(self) -> None:
        self.revision += 1

    def ask(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        answer: T = self._answer((work, arguments), False)
        return answer

    def look(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        answer: T = self._answer((read, arguments), True)
        return answer

    def on_disk(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        question = read, arguments
        if question not in self._from_disk:
            self._from_disk[question] = read(*arguments)
        answer: T = self._from_disk[question]
        return answer

    @contextmanager
    def adding_to(self, questions: Iterable[Question]) -> Iterator[None]:
        outer, self._reads = self._reads, {}
        try:
            yield
        finally:
            for reads in (outer, *(self._entries[question].reads for question in questions)):
                if reads is not None:
                    reads.update(self._reads)
            self._reads = outer

    def has_disk_changed(self) -> bool:
        try:
            return any(read(*given) != known for (read, given), known in self._from_disk.items())
        except OSError:
            return True

    def keep_only(self, questions: Iterable[Question]) -> None:
        """Drop every answer that none of these has read, directly or through others."""
        kept: dict[Question, _Entry] = {}
        pending = set(questions)
        while pending:
            found = {question: self._entries.get(question) for question in pending}
            kept |= {question: entry for question, entry in found.items() if entry}
            reads = (entry.reads for entry in found.values() if entry and entry.reads)
            pending = set[Question]().union(*reads).difference(kept)
        self._entries, self._reads = kept, {}

    def clear(self) -> None:
        self._entries, self._reads, self._from_disk = {}, {}, {}

    def _answer(self, question: Question, is_input: bool) -> Any:
        entry = self._entries.get(question)
        if entry is None or not self._holds(entry):
            entry = self._renew(question, is_input)
        self._reads[question] = None
        return entry.answer

    def _holds(self, entry: _Entry) -> bool:
        if entry.checked != self.revision:
            if entry.reads is None or any(self._changed(q, entry.checked) for q in entry.reads):
                return False
            entry.checked = self.revision
        return True

    def _changed(self, question: Question, since: int) -> bool:
        entry = self._entries.get(question)
        if entry is not None and not self._holds(entry):
            try:
                entry = self._renew(question, entry.reads is None)
            except Exception:
                return True  # the work that needs it will meet the error itself
        return entry is None or entry.changed > since

    def _renew(self, question: Question, is_input: bool) -> _Entry:
        work, arguments = question
        old = self._entries.pop(question, None)
        outer, self._reads = self._reads, {}
        try:
            answer = work(*arguments)
        except Exception:
            outer.update(self._reads)  # whoever catches it depends on its cause
            raise
        finally:
            reads, self._reads = self._reads, outer
        entry = _Entry(answer, None if is_input else reads, self.revision, self.revision)
        if old is not None and old.answer == answer:
            entry.answer, entry.changed = old.answer, old.changed
        self._entries[question] = entry
        return entry
