"""Fixes that take a hint or an option to the place where the browser looks for it."""

from tree_sitter import Node

from webmcp_lint.evaluate import Method, Place, spelt_key, terms
from webmcp_lint.fixes import members, type_checks
from webmcp_lint.fixes.key_review import Review
from webmcp_lint.fixes.places import Written, fix_of, place_of
from webmcp_lint.fixes.readers import machine_of
from webmcp_lint.fixes.signals import is_fresh_signal
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model import standard
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.intents import MoveHint, MoveOption, WrapSignal
from webmcp_lint.source import syntax
from webmcp_lint.source.comments import is_directive
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_ANNOTATIONS = "annotations"


def move_hint(intent: MoveHint, shop: Workshop) -> Fix:
    review = _review_of_move(intent, shop)
    member = review.member
    script = member.script
    siblings = [n for n in syntax.parts(member.literal) if n.type != "spread_element"]
    holders = [node for node in siblings if spelt_key(script, node) == _ANNOTATIONS]
    review.changes_old_key()
    review.supplies(_ANNOTATIONS, member.key)
    if holders:
        target = holders[-1].child_by_field_name("value")
        if len(holders) > 1 or target is None or target.type != "object":
            raise Withheld("`annotations` is written elsewhere. Add the hint there by hand.")
        review.is_sole_source(member.holder, _ANNOTATIONS, but=holders[0])
        review.is_sole_claim(Place(script, target))
        edits = _moved(review, Place(script, target))
    else:
        review.is_sole_source(member.holder, _ANNOTATIONS)
        review.supplies(_ANNOTATIONS)
        hints = [node for node in siblings if spelt_key(script, node) in standard.HINTS]
        edits = [_wrapped(member, hints)]
    review.compiles()
    return fix_of("Move it into `annotations`", edits, review.is_safe, shop)


def _wrapped(member: Written, hints: list[Node]) -> Edit:
    """It spans all the hints, so that no two of them are wrapped in one pass."""
    script, own = member.script, member.script.span(member.node)
    span = own._replace(start=hints[0].start_byte, end=hints[-1].end_byte)
    before, after = span._replace(end=own.start).text, span._replace(start=own.end).text
    key = members.key_like(script, syntax.key_of(member.node), _ANNOTATIONS)
    return Edit(span, f"{before}{key}: {{ {own.text} }}{after}")


def move_option(intent: MoveOption, shop: Workshop) -> Fix:
    review = _review_of_move(intent, shop)
    member = review.member
    script = member.script
    call, position = syntax.call_taking(script, member.literal) or (None, None)
    callees = [registration.span for registration in intent.tool.registrations]
    if call is None or position or script.span(syntax.callee(call)) not in callees:
        raise Withheld("The definition is not written in the call. Move the option by hand.")
    _require_registration(script, call, shop)
    definition, *others = syntax.arguments(call)
    review.changes_old_key()
    if member.key == "signal":
        review.doubt(not is_fresh_signal(Place(script, member.value), call, shop))
    if not others:
        _keeps_order(review, member.literal.end_byte)
        options = f", {{ {script.span(member.node).text} }}"
        edits = [*members.removed(member), Edit(script.span(definition).at_end(), options)]
    elif others[0].type == "object":
        edits = _moved(review, Place(script, others[0]))
    else:
        raise Withheld("The options are written elsewhere. Add this one there by hand.")
    review.compiles()
    return fix_of("Move it to the options", edits, review.is_safe, shop)


def wrap_signal(intent: WrapSignal, shop: Workshop) -> Fix:
    script, callee = place_of(intent.callee, shop)
    call = syntax.call_of(script, callee)
    given = syntax.arguments(call) if call else []
    if call is None or len(given) < 2 or any(node.type == "spread_element" for node in given):
        raise Withheld
    _require_registration(script, call, shop)
    signal, inner = Place(script, given[1]), syntax.unwrap(given[1])
    variable = lookup(script, inner) if inner.type == "identifier" else None
    is_own = variable and variable.keyword == "const" and variable.kind == "variable"
    is_own = is_own and variable and variable.script.span(variable.holder).contains(intent.signal)
    if not is_own and not signal.span.contains(intent.signal):
        raise Withheld("The signal is passed on by other code. Wrap it where that is right.")
    is_safe = is_fresh_signal(signal, call, shop) and (
        not type_checks.are_checked([script.file.path], shop) or type_checks.goes_to_any(signal)
    )
    text = signal.span.text
    edit = Edit(signal.span, "{ signal }" if text == "signal" else f"{{ signal: {text} }}")
    return fix_of("Wrap it in an object", [edit], is_safe, shop)


def _require_registration(script: Script, call: Node, shop: Workshop) -> None:
    """Through `call`, `apply` or a bound argument, the options have another position."""
    methods = terms.present(machine_of(shop).frame(script).attempt(syntax.callee(call)))
    is_indirect = syntax.callee_name(script, call) in ("call", "apply")
    if is_indirect or any(isinstance(method, Method) and method.fixed for method in methods):
        raise Withheld


def _review_of_move(intent: MoveHint | MoveOption, shop: Workshop) -> Review:
    review = Review(intent, shop)
    member = review.member
    if member.holder.span != intent.tool.definition.span:
        raise Withheld(f"`{member.key}` comes from another object. Move it by hand.")
    is_templated = member.script.is_templated(member.node) or members.has_template_branches(
        member.holder
    )
    if member.node.type == "method_definition" or is_templated:
        raise Withheld
    return review


def _moved(review: Review, target: Place) -> list[Edit]:
    member = review.member
    if members.has_template_branches(target):
        raise Withheld
    review.is_sole_source(target, member.key)
    _keeps_order(review, target.node.end_byte)
    note = members.note_on(member) if members.has_own_lines(target) else None
    text, comment = (member.script.span(n).text if n else "" for n in (member.node, note))
    return [*members.removed(member, note), *members.appended(target, text, comment)]


def _keeps_order(review: Review, offset: int) -> None:
    """The value is worked out at `offset` from now on, and a comment above it has another line."""
    script, node, literal, _ = review.member
    above = node.prev_sibling
    review.doubt(above and above.type == "comment" and is_directive(script.text(above)))
    value = syntax.unwrap(review.member.value)
    if value.type == "true":
        return
    start, end = sorted((node.end_byte, offset))
    call = syntax.call_taking(script, literal)
    others = syntax.parts(literal) + (syntax.arguments(call[0])[1:2] if call else [])
    passed = [n for n in others if n != node and start < n.end_byte and n.start_byte < end]
    first = syntax.chain_start(value)
    variable = lookup(script, first) if first.type in syntax.NAMES else None
    is_constant = bool(variable and variable.keyword == "const") and (
        first == value
        or (syntax.member_name(script, value), syntax.member_object(value)) == ("signal", first)
    )
    is_crossed = any(map(members.has_effects, (node, *passed)))
    review.doubt(passed and is_crossed and not is_constant)
