"""The calls of one method of the model context, however the code holds that method."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import (
    Binding,
    Frame,
    Machine,
    Method,
    Obj,
    Outside,
    Place,
    Point,
    Prim,
    Trail,
    Use,
    given_by,
    targets,
    terms,
)
from webmcp_lint.model import guesses, limits
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

MCP_SDK = "@modelcontextprotocol/"


class ApiCall(NamedTuple):
    """`source` is where the method's name is written, and `place` where it is called."""

    method: str
    place: Place
    source: Place
    # call       the place calls it
    # each       the place runs it for each item of a list
    # handed-on  the place gives it to code that cannot be followed
    how: Literal["call", "each", "handed-on"] = "call"
    # Where its context is found. Empty if only a name suggests that it is the context's.
    owners: frozenset[str] = frozenset()
    # It is called without its context, which the browser refuses.
    is_detached: bool = False


def contexts_in(frame: Frame, node: Node) -> list[terms.Host]:
    """The model contexts that an expression may be. Each one's `detail` names its owner."""
    return terms.hosts(frame.attempt(node), "context")


def api_calls(machine: Machine, script: Script, method: str) -> list[ApiCall]:
    def find() -> list[ApiCall]:
        frame = machine.frame(script)
        found = [*_through_members(frame, method), *_through_patterns(frame, method)]
        return [*found, *_computed(frame, method)]

    if not script.mentions(method.encode()) and not script.mentions(ENTRY_POINT.encode()):
        return []
    return machine.once(machine.root.memo, ("api calls", script, method), find, [])


def _through_members(frame: Frame, method: str) -> Iterator[ApiCall]:
    script = frame.script
    for member in syntax.members_named(script, method):
        source, call = Place(script, member), syntax.call_of(script, member)
        value = _patiently(frame, member)
        found = _methods(value, method)
        if not found and _is_past_a_limit(value) and script.mentions(ENTRY_POINT.encode()):
            yield ApiCall(
                method,
                source._replace(node=call or member),
                source,
                "call" if call else "handed-on",
            )
        elif (
            call and call.type == "call_expression" and (found or _looks_like(frame, member, call))
        ):
            yield ApiCall(method, Place(script, call), source, "call", _owners(found))
        elif found and not call:
            trail = Trail(frame.machine)
            trail.from_expression(script, member, True)
            yield from _checked(frame.machine, trail.uses, method, source)


def _patiently(frame: Frame, node: Node) -> terms.Term:
    """Whether a call is the API's is worth more steps than other side questions."""
    with frame.machine.roughly():
        return frame.machine.attempt(lambda: frame.value(node), limits.STEPS_PER_WALK)


def _is_past_a_limit(term: terms.Term) -> bool:
    return isinstance(term, Unknown) and term.kind == "limit"


def _through_patterns(frame: Frame, method: str) -> Iterator[ApiCall]:
    trail, script = Trail(frame.machine), frame.script
    trail.from_patterns(script, method)
    for key in script.words(method) if trail.uses else ():
        if syntax.is_pattern_key(script, key):
            yield from _checked(frame.machine, trail.uses, method, Place(script, key))
            return


def _computed(frame: Frame, method: str) -> Iterator[ApiCall]:
    """`context[name](tool)`, where the method's name is kept in a variable."""
    script = frame.script
    for bracket in [*script.nodes_at(b"]("), *script.nodes_at(b"]?.(")]:
        node = syntax.callee(bracket) if bracket.type == "call_expression" else bracket
        is_computed = node.type == "subscript_expression" and not syntax.member_name(script, node)
        call = syntax.call_of(script, node) if is_computed else None
        if call and (found := _methods(frame.attempt(node), method)):
            yield ApiCall(method, Place(script, call), Place(script, node), "call", _owners(found))


def _methods(term: terms.Term, name: str) -> list[Method]:
    return [m for m in terms.options(term) if isinstance(m, Method) and m.detail == name]


def _owners(methods: list[Method]) -> frozenset[str]:
    return frozenset(method.context.detail for method in methods)


def _checked(machine: Machine, uses: list[Use], method: str, source: Place) -> Iterator[ApiCall]:
    for use in uses:
        at = machine.at(use.place)
        if use.value.type in syntax.MEMBERS and use.value != source.node:
            if contexts_in(at.frame, syntax.member_object(use.value)):
                continue  # it is read from a context anew, and has a trail of its own
        value = _patiently(at.frame, use.value)
        found = _methods(value, method)
        if not found:
            continue
        is_alone = len(found) == len(terms.present(value))
        is_unbound = all(each.fixed is None for each in found)
        call = ApiCall(method, use.place, source, "call", _owners(found))
        given = given_to(at, method) if at.node.type == "call_expression" else None
        if given:
            has_no_context = given.this is None or isinstance(given.this, Obj | Prim)
            yield call._replace(is_detached=is_alone and is_unbound and has_no_context)
        elif use.kind == "each":
            has_no_context = len(syntax.arguments(at.node)) == 1
            yield call._replace(how="each", is_detached=is_alone and is_unbound and has_no_context)
        elif not is_unbound and use.kind in ("then", "callback", "lost"):
            yield call._replace(how="handed-on")


def given_to(at: Point, method: str) -> Binding | None:
    """The arguments that a call gives the method, through any `bind`, `call` or `apply`."""
    if syntax.member_name(at.script, syntax.callee(at.node)) == method:
        return given_by(at)
    found: list[Binding] = []

    def find() -> terms.Term:
        for target in targets(at):
            for held in _methods(target.function, method) if target.method is None else ():
                values = [*(held.fixed or ()), *(target.given.values or ())]
                found.append(target.given._replace(values=values))
        return Prim(None, at.span)

    at.machine.attempt(find)
    return next(iter(found), None)


def _looks_like(frame: Frame, member: Node, call: Node) -> bool:
    """The receiver cannot be followed, but its name or the call's shape gives it away."""
    script, receiver = frame.script, syntax.member_object(member)
    found = terms.present(frame.attempt(receiver))
    if not all(isinstance(term, Unknown | Outside) for term in found):
        return False
    if syntax.imports_from_package(script, MCP_SDK) or not frame.machine.project.mentioning(
        ENTRY_POINT
    ):
        return False
    if guesses.CONTEXT.fullmatch(syntax.last_name(script, receiver)):
        return True
    given = syntax.arguments(call)
    if not 0 < len(given) <= 2 or any(map(guesses.NOT_A_CONTEXT.search, _names(script, receiver))):
        return False
    if not is_about_webmcp(script, script.file.path):
        return False
    return all(isinstance(term, Obj | Unknown) for term in terms.present(frame.attempt(given[0])))


def _names(script: Script, receiver: Node) -> Iterator[str]:
    """The receiver's own names, and that of the class or the function that makes it."""
    leaves = (node for node in syntax.descendants(receiver) if node.type.endswith("identifier"))
    yield from map(script.text, leaves)
    variable = lookup(script, receiver) if receiver.type == "identifier" else None
    made = syntax.unwrap(variable.start) if variable and variable.start else None
    if variable and made and made.type == "new_expression":
        yield syntax.callee_name(variable.script, made)


def is_about_webmcp(script: Script, path: str) -> bool:
    about = guesses.ABOUT_WEBMCP
    return bool(about.search(path.encode("utf-8", "replace"))) or script.has_code(about)
