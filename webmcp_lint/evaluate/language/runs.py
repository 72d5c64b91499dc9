"""Each run of a place: one frame for each caller of its function and each round of its loops.

A call inside a wrapper or a loop stands for many. Only the callers that its values need are
looked for, outermost first, so the values of one frame always come from one caller and one item.
"""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Certainty, Env, Frame, Place, Point, Timing
from webmcp_lint.evaluate.core.machine import Machine, NeedsCallersError
from webmcp_lint.evaluate.core.terms import (
    Container,
    Each,
    Func,
    Instance,
    Lazy,
    Several,
    Term,
    is_opaque,
    is_replaced,
    options,
    present,
)
from webmcp_lint.evaluate.language import classes, relays
from webmcp_lint.evaluate.language.calls import enter, targets
from webmcp_lint.evaluate.language.components import instances
from webmcp_lint.evaluate.language.dependence import callers_needed
from webmcp_lint.evaluate.language.literals import given_by
from webmcp_lint.evaluate.language.loops import (
    callback_rounds,
    in_each_round,
    loops_around,
    too_many_runs,
)
from webmcp_lint.evaluate.modules.uses import Use, uses_of
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.script import Script

# To enter a function takes about as long as to evaluate this many expressions.
_STEPS_PER_RUN = 4


def runs(
    machine: Machine, place: Place, values: list[Node], pinned: Mapping[int, Env] | None = None
) -> list[Frame]:
    """`values` are the expressions to be read there. `pinned` fixes the run of some scopes."""
    return _Search(machine, pinned or {}).frames(place, callers_needed(place.script, values))


def runs_of_function(frame: Frame, function: Node, position: int) -> list[Frame]:
    """The frame inside a function for each of its callers, in which to read one argument."""
    pinned = {scope.id: env for scope, env in frame.outside(function).env.links()}
    search = _Search(frame.machine, pinned, position)
    return search.entered(Place(frame.script, function), frozenset([function.id]))


def with_each_option(frame: Frame, variable: Variable, value: Several) -> list[Frame]:
    """The same run once for each object that a variable may hold, which keeps its keys together."""
    links = list(frame.env.links())[::-1]
    inner = [n for n, (scope, _) in enumerate(links) if syntax.holds(scope, variable.scope)]
    if not inner or sum(isinstance(option, Container) for option in value.options) < 2:
        return [frame]
    certainty: Certainty = "conditional" if isinstance(value, Each) else "possible"
    found = []
    for option in present(value):
        (scope, home), *below = links[inner[-1] :]
        binding = home.binding._replace(chosen=(variable.node, option))
        if binding.certainty in ("sure", "conditional"):
            binding = binding._replace(certainty=certainty)
        current = frame.outside(scope).bind(scope, binding)
        for scope, env in below:
            current = current.bind(scope, env.binding)
        found.append(current)
    return found


class _Search:
    def __init__(
        self, machine: Machine, pinned: Mapping[int, Env], only: int | None = None
    ) -> None:
        self._machine = machine
        self._pinned = pinned
        self._only = only
        self._open: list[Node] = []
        # The runs of the functions further out, and how often recursion has ended a way.
        self._further: dict[tuple[Node, frozenset[int]], list[Frame]] = {}
        self._ended = 0
        # The ways have multiplied, so from here down only a few are followed.
        self._is_cut = False

    def frames(self, place: Place, needed: frozenset[int]) -> list[Frame]:
        script, node = place
        owner = syntax.owner_around(script, node)
        for scope in [
            *(loop for loop, _ in reversed(loops_around(script, node))),
            owner or script.root,
        ]:
            if scope.id in self._pinned:
                frame = Frame(self._machine, script, self._pinned[scope.id])
                return in_each_round(frame, node, scope)
        if owner:
            outer = self.entered(Place(script, owner), needed)
        elif script.root.id in needed:
            outer = instances(self._machine, script)
        else:
            outer = [self._machine.frame(script)]
        found = [inner for frame in outer for inner in in_each_round(frame, node)]
        self._machine.spend(len(found) // 4, place.span)
        if len(found) > limits.TOOLS_PER_CALL:
            raise too_many_runs(self._machine.at(place))
        return found

    def entered(self, function: Place, needed: frozenset[int]) -> list[Frame]:
        if function.node.id not in needed:
            return self.frames(function, needed)
        if self._machine.is_rough and not self._machine.seeks_callers:
            raise NeedsCallersError(function.span)
        if function.node in self._open or len(self._open) >= limits.WRAPPER_DEPTH:
            self._ended += 1
            unknown = Unknown("it is built by recursion", function.span.first_line(), "uncalled")
            return [self._machine.frame(function.script).bind(function.node, _by_others(unknown))]

        def find() -> list[Frame]:
            self._open.append(function.node)
            try:
                return list(dict.fromkeys(self._called(function, needed)))
            finally:
                self._open.pop()

        if self._open:
            if (function.node, needed) in self._further:
                return self._further[function.node, needed]
            ended, found = self._ended, find()
            if ended == self._ended:
                self._further[function.node, needed] = found
            return found
        if self._pinned:
            return find()
        unknown = Unknown("it is defined in terms of itself", function.span.first_line())
        cycle = [self._machine.frame(function.script).bind(function.node, _by_others(unknown))]
        key = function.node.id, needed, self._only
        return self._machine.once(self._machine.root.memo, key, find, cycle)

    def _called(self, function: Place, needed: frozenset[int]) -> Iterator[Frame]:
        script, node = function
        uses = [use for use in uses_of(self._machine, function) if use.kind != "exported"]
        own = [
            use for use in uses if use.place.script is script and syntax.holds(node, use.place.node)
        ]
        outer = [use for use in uses if use not in own] if own else uses
        for use in outer:
            for frame in self._by_use(function, use, needed):
                yield _recursive(frame, function, own) if own else frame
        if not outer:
            name = syntax.function_name(script, node)
            reason = f"no call of {f'`{name}`' if name else 'this function'} was found"
            yield from self._uncalled(function, needed, reason, "uncalled")

    def _by_use(self, function: Place, use: Use, needed: frozenset[int]) -> Iterator[Frame]:
        script, call = use.place
        is_made_outside = use.kind == "callback" and syntax.method_name(*function) == "constructor"
        if use.kind in ("lost", "unverified") or is_made_outside:
            reason = "its function is handed to code that cannot be followed"
            yield from self._uncalled(function, needed, reason, use.kind)
            return
        if use.kind == "extends":
            for inherited in uses_of(self._machine, use.place):
                yield from self._by_use(function, inherited, needed)
            return
        values = [call] if use.kind == "call" else [syntax.callee(call)]
        given = syntax.arguments(call) if use.kind == "call" and len(self._open) == 1 else []
        is_plain = given and use.value == syntax.callee(call)
        if self._only is not None and is_plain and all(n.type != "spread_element" for n in given):
            values = given[self._only :][: None if relays.takes_any_number(function) else 1]
        values += [use.value] if use.value.type not in syntax.FUNCTIONS else []
        # Further out, any instance of the class stands for `this`.
        with_this = len(self._open) < 2
        self._machine.file_budget.allow_for(script.file.path)
        frames = self.frames(use.place, needed | callers_needed(script, values, with_this))
        self._machine.file_budget.spend(_STEPS_PER_RUN * len(frames))
        if use.kind == "call":
            frames = relays.without_repeats(frames, call, function)
        if self._is_cut or relays.have_multiplied(frames, call):
            few = relays.few_from_each_start(frames, call)
            if len(few) < len(frames) and not self._is_cut:
                self._is_cut = True
                yield from self._uncalled(function, needed, "too many ways lead to it", "lost")
            frames = few
        for frame in frames:
            at = frame.at(call)
            if call.type == "new_expression" and use.kind == "call":
                yield from _constructors(frame.value(call), function.node)
                continue
            for called, passed in self._functions(at, function, use, needed):
                yield from (enter(at, called, binding) for binding in _bindings(at, use, passed))

    def _functions(
        self, at: Point, function: Place, use: Use, needed: frozenset[int]
    ) -> Iterator[tuple[Func, Binding]]:
        """The closure that a use has in this frame, if it is of the function at all."""
        if use.kind == "call":
            with self._machine.roughly():
                found = [(t.function, t.given) for t in targets(at) if t.method is None]
        else:
            found = [(option, Binding()) for option in present(at.frame.value(use.value))]
        ours = [(f, given) for f, given in found if isinstance(f, Func) and f.node == function.node]
        others = [f for f, _ in found if not is_replaced(f)][len(ours) :]
        for called, given in ours:
            yield called, given._replace(certainty="conditional") if others else given
        if not ours and any(is_opaque(f) for f, _ in found):
            given = given_by(at) if use.kind == "call" else Binding()
            given = given._replace(certainty="guessed" if use.is_guessed else "possible")
            for closure in self.frames(function, needed - {function.node.id}):
                yield Func(closure, function.node), given

    def _uncalled(
        self, function: Place, needed: frozenset[int], reason: str, kind: str
    ) -> Iterator[Frame]:
        script, node = function
        span = function.span.first_line()
        binding = _by_others(Unknown(reason, span, "dynamic" if kind == "lost" else "uncalled"))
        member = node if node.type == "method_definition" else script.parent(node) or node
        holder = classes.holder_of(script, member)
        for frame in self.frames(function, needed - {node.id}):
            if holder is None or holder.type == "object" or classes.is_static(member):
                yield frame.bind(node, binding)
                continue
            for this in classes.any_instances(frame.outside(holder), holder):
                if node == classes.constructor_of(script, holder):
                    yield from _constructors(this, node)
                else:
                    yield frame.bind(holder, Binding(this=this)).bind(
                        node, binding._replace(this=this)
                    )


def _by_others(arguments: Unknown) -> Binding:
    return Binding(rest=arguments, certainty="conditional", timing="later")


def _constructors(made: Term, constructor: Node) -> Iterator[Frame]:
    for option in options(made):
        for frame in option.constructors if isinstance(option, Instance) else ():
            if frame.env.place and frame.env.place.node == constructor:
                yield frame


def _bindings(at: Point, use: Use, given: Binding) -> list[Binding]:
    if use.kind == "call":
        return [given]
    script, callee = at.script, syntax.callee(at.node)
    method = syntax.last_name(script, callee)
    if use.kind == "then":
        found = [Binding([at.frame.lazy(syntax.member_object(callee))], timing="later")]
    elif use.kind == "each":
        found = callback_rounds(at, at.frame.value(syntax.member_object(callee)), method)
        if method == "reduce":
            total = Lazy.of(Unknown("it is computed at run time", at.span))
            found = [binding._replace(values=[total, *(binding.values or ())]) for binding in found]
    else:
        taker = f"`{method}`" if method else "another function"
        found = [_by_others(Unknown(f"{taker} supplies it at run time", at.span))]
    if given.certainty == "sure":
        return found
    return [
        b if b.certainty == "possible" else b._replace(certainty=given.certainty) for b in found
    ]


def _recursive(frame: Frame, function: Place, own: list[Use]) -> Frame:
    """The run stands for its calls of itself too, so what those do not pass on is unknown."""
    binding, parameters = frame.env.binding, syntax.parameters(function.node)
    values = list(binding.values or ())
    unknown = Lazy.of(Unknown("it is built by recursion", own[0].place.span))
    for position in {n for use in own for n in _changed_by(function.script, use, parameters)}:
        values += [unknown] * (position + 1 - len(values))
        values[position] = unknown
    is_direct = all(syntax.function_around(*use.place) == function.node for use in own)
    timing: Timing = "repeated" if is_direct and binding.timing != "later" else "later"
    changed = binding._replace(values=values, timing=timing)
    return frame.outside(function.node).bind(function.node, changed)


def _changed_by(script: Script, use: Use, parameters: list[Node]) -> Iterator[int]:
    if use.kind in ("each", "then"):
        yield 0
    given = syntax.arguments(use.place.node) if use.kind == "call" else []
    for position, (argument, own) in enumerate(zip(given, parameters, strict=False)):
        if script.text(argument) != script.text(syntax.pattern_of(own)):
            yield position
