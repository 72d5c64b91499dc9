"""Calls: what each one runs and with which arguments, and what the project's functions return."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Func,
    Host,
    Lazy,
    Obj,
    Origin,
    Outside,
    Possible,
    Prim,
    Term,
    each,
    is_nullish,
    made_at,
    mapped,
    one_of,
    options,
    perhaps,
    present,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language import classes, control, operators
from webmcp_lint.evaluate.language.literals import given_by
from webmcp_lint.evaluate.language.loops import in_each_round
from webmcp_lint.evaluate.language.members import accessed_key, member
from webmcp_lint.evaluate.language.patterns import not_null
from webmcp_lint.evaluate.language.recursion import descends_into
from webmcp_lint.evaluate.modules import imports
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.syntax import PROMISE_METHODS, field


class Target(NamedTuple):
    """One thing that a call may run. With a `method`, it is that built-in method of `function`."""

    function: Term
    given: Binding
    method: str | None = None
    # How many of the written arguments are not passed on, as in `f.call(this, a)`.
    skipped: int | None = 0
    # The call may never run this one.
    is_possible: bool = False


def targets(at: Point) -> list[Target]:
    frame = at.frame
    cycle = [Target(Unknown("it is defined in terms of itself", at.span), Binding())]
    return frame.machine.once(
        frame.env.memo, ("targets", at.node.id), lambda: list(_targets(at)), cycle
    )


def _targets(at: Point) -> Iterator[Target]:
    frame, callee = at.frame, syntax.callee(at.node)
    given = given_by(at)
    if (template := at.node.child_by_field_name("arguments")) and template.type != "arguments":
        unknown = Unknown("it is made by a tagged template", at.span)
        given = Binding(
            [Lazy.of(Host("template", frame.span(template), inner=frame.value(template)))],
            rest=unknown,
        )
    if callee.type not in syntax.MEMBERS or at.node.type != "call_expression":
        yield from _functions(frame.value(callee), given)
        return
    whole, key = frame.value(field(callee, "object")), accessed_key(frame, callee)
    if not syntax.is_in_optional_chain(at.node):
        whole = not_null(whole) or unknown_from(whole, at.span)
    for base in options(whole):
        for target in _methods(frame.at(callee), base, key, given):
            yield target._replace(is_possible=True) if isinstance(whole, Possible) else target


def _functions(term: Term, given: Binding, skipped: int | None = 0) -> Iterator[Target]:
    for function in present(term) or [Unknown("what it calls is set at run time", term.span)]:
        yield Target(function, given, None, skipped, isinstance(term, Possible))


def _methods(at: Point, base: Term, key: Term, given: Binding) -> Iterator[Target]:
    name, values = string_of(key) or "", given.values or ()
    is_callable = _is_callable(base)
    if isinstance(base, Outside) and (base.name, name) == ("Reflect", "apply"):
        yield from _functions(given.argument(0, at.span), _applied(at, given, 1), None)
    elif is_callable and name == "call" and not classes.is_class(base):
        yield Target(
            base, given._replace(values=values[1:], this=given.argument(0, at.span)), None, 1
        )
    elif is_callable and name == "apply" and not classes.is_class(base):
        yield Target(base, _applied(at, given, 0), None, None)
    elif _is_built_in(at, base, name):
        yield Target(base, given, name)
    else:
        yield from _functions(member(at, base, key), given._replace(this=base))


def _is_callable(term: Term) -> bool:
    return isinstance(term, Func | Outside) or (isinstance(term, Host) and term.is_callable)


def _is_built_in(at: Point, base: Term, name: str) -> bool:
    if isinstance(base, Obj):
        return name in (*PROMISE_METHODS, "hasOwnProperty") and name not in base.entries
    if isinstance(base, Host):
        found = base.member(at, name) if name else None
        return bool(name) and not (found and any(map(_is_callable, options(found))))
    if isinstance(base, Func):
        return name in ("bind", *PROMISE_METHODS) and not classes.is_class(base)
    return isinstance(base, Arr | Prim) or name in PROMISE_METHODS


def _applied(at: Point, given: Binding, start: int) -> Binding:
    this, listed = given.argument(start, at.span), given.argument(start + 1, at.span)
    found = at.items(listed)
    if found.exact:
        return Binding(list(map(Lazy.of, found.items)), this)
    return Binding((), this, unknown_from(listed))


def call_expression(frame: Frame, node: Node) -> Term:
    at = frame.at(node)
    if syntax.callee(node).type == "import":
        return imports.chosen(Call(at, given_by(at)), imports.load)
    found = []
    for target in targets(at):
        result = _result(Call(at, target.given), target)
        found.append(perhaps(result) if target.is_possible else result)
    return made_at(each(found, at.span), Origin(at))


def _result(call: Call, target: Target) -> Term:
    at, base, name = call.at, target.function, target.method
    if at.node.type == "new_expression":
        return _constructed(call, base)
    if name is None:
        return call_function(at, base, call.given)
    if name in PROMISE_METHODS and not (isinstance(base, Host) and base.has(name)):
        return _settled(call, base, name)
    if is_nullish(base):
        return Prim(UNDEFINED, at.span)
    if isinstance(base, Func):
        earlier = base.bound or Binding(this=call.first)
        values = [*(earlier.values or ()), *(call.given.values or ())[1:]]
        bound = Func(base.frame, base.node, earlier._replace(values=values))
        return call.given.rest or bound
    if isinstance(base, Host):
        return base.method(call, name)
    return at.machine.built_in_method(call, base, name)


def _settled(call: Call, value: Term, method: str) -> Term:
    """A promise is taken for the value that it gives. Whether it fails is never known."""
    failed = Unknown("it is caught at run time", call.span)
    if method == "finally":
        return value
    found = [value]
    if method == "then" and present(call.first):
        found = [call.run(call.first, value, timing="later")]
    for handler in present(call.argument(int(method == "then"))):
        found.append(call.run(handler, failed, timing="later"))
    outcomes = [term for term in found if not _is_thrown(term)] or found
    if all(map(is_nullish, outcomes[1:])):
        return each(outcomes, call.span)
    return one_of(outcomes, call.span)


def _is_thrown(term: Term) -> bool:
    return isinstance(term, Unknown) and term.kind == "thrown"


def constructor_function(cls: Outside) -> Outside:
    """The name under which a model lists `new` of an outside class."""
    return Outside(cls.module, (*cls.path, "new"), cls.span)


def _constructed(call: Call, cls: Term) -> Term:
    if isinstance(cls, Func) and classes.is_class(cls):
        return classes.construct(call.at, cls, call.given)
    if not isinstance(cls, Outside):
        return unknown_from(cls, call.span)
    known = call.at.machine.models.function(constructor_function(cls))
    if known and known.result:
        return known.result(call)
    return (
        unknown_from(cls)
        if cls.module
        else Unknown(f"`new {cls.name}` makes it at run time", call.span)
    )


def call_function(at: Point, function: Term, given: Binding) -> Term:
    def result(option: Term) -> Term:
        if isinstance(option, Host):
            return option.called(Call(at, given))
        if isinstance(option, Func) and not classes.is_class(option):
            return _returned(at, option, given)
        known = at.machine.models.function(option)
        return (
            known.result(Call(at, given))
            if known and known.result
            else unknown_from(option, at.span)
        )

    return mapped(not_null(function) or unknown_from(function, at.span), result)


def enter(at: Point | None, function: Func, given: Binding) -> Frame:
    if function.bound:
        values = [*(function.bound.values or ()), *(given.values or ())]
        given = given._replace(values=values, this=function.bound.this)
    if function.node.type == "arrow_function":
        given = given._replace(this=None)
    return function.frame.bind(function.node, given._replace(caller=at))


def activation(at: Point) -> Binding | None:
    """The run of the function, or of the class's fields, that the point is in."""
    owner = syntax.owner_around(at.script, at.node)
    if owner and owner.type in syntax.FIELDS:
        owner = classes.holder_of(at.script, owner)
    return at.frame.env.find(owner) if owner else None


def call_chain(at: Point) -> Iterator[Point]:
    """The point, and then each call that leads to it, as far as its frame knows them."""
    current: Point | None = at
    while current:
        yield current
        binding = activation(current)
        current = binding.caller if binding else None


def _returned(at: Point, function: Func, given: Binding) -> Term:
    node = function.node
    if syntax.has_token(node, "*"):
        return Unknown("a generator yields it at run time", function.span.first_line())
    chain, script = list(call_chain(at)), function.frame.script
    at.machine.file_budget.spend(len(chain) // 4)
    outer = [link for link in chain if link.script is script and syntax.holds(node, link.node)]
    if outer and (unknown := descends_into(outer, function, given)):
        return unknown
    if len(outer) >= limits.RECURSIVE_CALLS:
        return Unknown(f"it recurses over {limits.RECURSIVE_CALLS} calls deep", at.span, "limit")
    frame, body = enter(at, function, given), field(node, "body")
    if body.type != "statement_block":
        return frame.value(body)
    return frame.machine.remember(frame, body, lambda: _result_of(frame, node))


def _result_of(frame: Frame, function: Node) -> Term:
    script, span = frame.script, frame.span(function)
    statements = syntax.own_statements(script, function, "return")
    if len(statements) > 1 and any(_is_in_finally(frame, s, function) for s in statements):
        return Unknown("a `finally` decides what it returns", span.first_line())
    found: list[Term] = []
    nodes: list[Node] = []
    is_doubtful, falls_off = False, True
    for statement in statements:
        for run in in_each_round(frame, statement):
            # The only way out needs no test: code that uses the value has taken it.
            is_only = len(statements) == 1 and run.env is frame.env
            taken = control.ALWAYS if is_only else control.conditions(run.at(statement))
            if taken is None:
                continue
            value = syntax.parts(statement)
            found.append(run.value(value[0]) if value else Prim(UNDEFINED, run.span(statement)))
            nodes += value
            is_doubtful = is_doubtful or control.may_be_filtered(run.at(statement), taken, nodes)
            if not taken and not is_only:
                falls_off = False
                break
        if not falls_off:
            break
    if falls_off and control.completes(frame, function) is not None:
        if len(statements) == 1 and control.conditions(frame.at(statements[0])) is None:
            found.clear()
        found.append(Prim(UNDEFINED, span))
    found = [term for term in found if not _is_thrown(term)]
    if not found:
        return Unknown("the function throws", span.first_line(), "thrown")
    if len(found) > 1:
        return (
            one_of(found, span) if is_doubtful else operators.choice(frame, [], nodes, found, span)
        )
    if len(statements) > 1 and nodes and (tests := guards(script, nodes[0])):
        others = [value for s in statements for value in syntax.parts(s) if value != nodes[0]]
        return operators.or_switched_off(frame, found[0], tests[0].node, others)
    return found[0]


def _is_in_finally(frame: Frame, statement: Node, function: Node) -> bool:
    clause = syntax.enclosing(frame.script, statement, ("finally_clause",))
    return clause is not None and syntax.holds(function, clause)
