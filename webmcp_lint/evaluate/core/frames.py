"""Where evaluation stands: a place in a script, and one run of each function and loop around it."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Each,
    Host,
    Lazy,
    Prim,
    Several,
    Term,
    identity,
    options,
    perhaps,
    sometimes,
    truth,
    unknown_from,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import holds

if TYPE_CHECKING:
    from webmcp_lint.evaluate.core.machine import Machine

# sure         it happens whenever the code that starts it runs
# conditional  it happens under a condition that does not look at its values
# possible     it may never happen with these values
# guessed      only a name suggests that it happens
Certainty = Literal["sure", "conditional", "possible", "guessed"]
# now       once, before the code that starts it goes on
# repeated  any number of times, before that code goes on
# later     any number of times, from then on
Timing = Literal["now", "repeated", "later"]


class Place(NamedTuple):
    script: Script
    node: Node

    @property
    def span(self) -> Span:
        return self.script.span(self.node)


class Binding(NamedTuple):
    """One run of a function, a loop's body or a class's fields."""

    # The arguments, or the loop's item. None if they are left to a search for callers.
    values: Sequence[Lazy] | None = ()
    this: Term | None = None
    # Stands for the values past the last of `values`.
    rest: Unknown | None = None
    caller: "Point | None" = None
    # For one item of a collection: which, and whether the items are known to come in that order.
    position: int | None = None
    ordered: bool = True
    certainty: Certainty = "sure"
    timing: Timing = "now"
    # A variable that has several values, with the one that it is taken to have in this run.
    chosen: tuple[Node, Term] | None = None

    @property
    def key(self) -> Hashable:
        values = tuple(lazy.source or lazy for lazy in self.values or ())
        chosen = self.chosen and identity(self.chosen[1])
        return values or self.values is None, self.this and identity(self.this), chosen, self[2:8]

    def argument(self, position: int, span: Span) -> Term:
        if self.values and position < len(self.values):
            return self.values[position].get()
        return self.rest or Prim(UNDEFINED, span)


class Env:
    """The bindings of the scopes around a place, innermost first. One run has one `Env`."""

    __slots__ = ("binding", "memo", "parent", "place")

    def __init__(self, place: Place | None, binding: Binding, parent: "Env | None") -> None:
        self.place = place
        self.binding = binding
        self.parent = parent
        self.memo: dict[Hashable, Any] = {}

    def links(self) -> Iterator[tuple[Node, "Env"]]:
        env: Env | None = self
        while env is not None and env.place is not None:
            yield env.place.node, env
            env = env.parent

    def find(self, scope: Node) -> Binding | None:
        env: Env | None = self
        while env is not None and env.place is not None:
            if env.place.node == scope:
                return env.binding
            env = env.parent
        return None

    def may_be(self, other: "Env") -> bool:
        """A scope that is unbound in one stands for all its runs, the other's included."""
        for scope, env in self.links():
            a, b = env.binding, other.find(scope)
            if b and a.position != b.position:
                return False
            if b and a.caller and b.caller:
                if a.caller.node != b.caller.node:
                    return False
                if not a.caller.frame.env.may_be(b.caller.frame.env):
                    return False
        return True


class Frame(NamedTuple):
    """One script, with one set of bindings. A scope without a binding stands for all its runs."""

    machine: "Machine"
    script: Script
    env: Env

    def value(self, node: Node) -> Term:
        return self.machine.value(self, node)

    def attempt(self, node: Node) -> Term:
        """A side question, such as what is called here. It is not worth many steps."""
        with self.machine.roughly():
            return self.machine.attempt(lambda: self.value(node), limits.STEPS_PER_QUESTION)

    def ask(self, node: Node) -> Term:
        """A side question in which a parameter that the frame does not bind stays unknown."""
        return self.machine.ask(lambda: self.value(node))

    def lazy(self, node: Node) -> Lazy:
        return Lazy(lambda: self.machine.value(self, node), self.span(node), (node.id, self.env))

    def span(self, node: Node) -> Span:
        return Span(self.script.file, node.start_byte, node.end_byte)

    def text(self, node: Node) -> str:
        return self.script.text(node)

    def at(self, node: Node) -> "Point":
        return Point(self, node)

    def bind(self, scope: Node, binding: Binding) -> "Frame":
        key = "run", scope.id, binding.key
        env = self.env.memo.get(key)
        if env is None:
            env = self.env.memo[key] = Env(Place(self.script, scope), binding, self.env)
        return Frame(self.machine, self.script, env)

    def around(self, node: Node, script: Script | None = None) -> "Frame":
        """The frame for another place: without the bindings of scopes that do not hold it."""
        env, script = self.env, script or self.script
        while env.parent and env.place:
            if env.place.script is script and holds(env.place.node, node):
                break
            if script.within and env.place.script in script.within:
                break
            env = env.parent
        return self if env is self.env and script is self.script else Frame(self[0], script, env)

    def outside(self, scope: Node) -> "Frame":
        """The frame in which a function is defined, or a loop is started."""
        frame = self.around(scope)
        env = frame.env
        is_inside = env.place is not None and env.place.node == scope
        return Frame(self.machine, self.script, env.parent) if is_inside and env.parent else frame


class Point(NamedTuple):
    """A place in one frame, and so a moment: the one at which its expression is done."""

    frame: Frame
    node: Node

    @property
    def machine(self) -> "Machine":
        return self.frame.machine

    @property
    def script(self) -> Script:
        return self.frame.script

    @property
    def place(self) -> Place:
        return Place(self.frame.script, self.node)

    @property
    def span(self) -> Span:
        return Span(self.frame.script.file, self.node.start_byte, self.node.end_byte)

    def member(self, base: Term, name: str) -> Term:
        return self.frame.machine.member(self, base, Prim(name, self.span))

    def contents(self, term: Term, key: str | None = None) -> Term:
        """An object as it is at this moment. With a `key`, only that one is brought up to date."""
        return self.frame.machine.contents(self, term, key)

    def items(self, term: Term) -> Arr:
        """What iterating over the term gives at this moment."""
        found = self.contents(term)
        if isinstance(found, Arr):
            return found
        if isinstance(found, Several):
            return self._items_of_several(found)
        if isinstance(found, Prim) and isinstance(found.value, str):
            return Arr([Prim(letter, found.span) for letter in found.value], found.span)
        if isinstance(found, Prim):
            return Arr([], found.span)
        item = found.item() if isinstance(found, Host) else unknown_from(found)
        return Arr([item], found.span, False)

    def _items_of_several(self, term: Several) -> Arr:
        lists = [self.items(option) for option in term.options if truth(option) is not False]
        # Beside nothing but empty lists, one list is merely behind a condition.
        is_alone = len(term.options) > 1 and sum(bool(found.items) for found in lists) == 1
        members = [{*map(identity, found.items)} for found in lists]
        items: dict[Hashable, Term] = {}
        for item in (item for found in lists for item in found.items):
            is_in_all = len(lists) > 1 and all(identity(item) in others for others in members)
            is_exact = isinstance(term, Each) or is_alone or is_in_all
            key = tuple(map(identity, options(item)))
            items.setdefault(key, sometimes(item) if is_exact else perhaps(item))
        return Arr(list(items.values()), term.span, False)
