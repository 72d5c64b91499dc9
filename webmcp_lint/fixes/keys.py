"""Fixes that change one member of an object literal, or one JSX attribute, where it stands."""

from webmcp_lint.evaluate import Func, Outside, terms
from webmcp_lint.fixes import members
from webmcp_lint.fixes.key_review import Review
from webmcp_lint.fixes.places import Written, fix_of, member_at, place_of, where
from webmcp_lint.fixes.readers import machine_of, readers_of
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.intents import CopyKey, GiveEmptyText, RenameCallback, RenameKey, Unquote
from webmcp_lint.source import syntax


def rename(intent: RenameKey, shop: Workshop) -> Fix:
    review = Review(intent, shop)
    member = review.member
    if isinstance(intent, RenameCallback):
        review.doubt(not _is_plain_function(member, shop))
    review.is_sole_claim(member.holder)
    review.is_sole_source(member.holder, intent.new)
    review.changes_old_key()
    review.supplies(intent.new)
    review.compiles()
    edits = [members.renamed(member, intent.new)]
    return fix_of(f"Rename to `{intent.new}`", edits, review.is_safe, shop)


def _is_plain_function(member: Written, shop: Workshop) -> bool:
    """One that the browser can call as it is, or a name from outside the project."""
    script, value = member.script, syntax.unwrap(member.value)
    if syntax.has_token(member.node, "get"):
        return False
    frame = machine_of(shop).frame(script)
    is_inline = value.type in syntax.FUNCTIONS
    options = terms.options(Func(frame, value) if is_inline else frame.attempt(value))
    functions = [option for option in options if isinstance(option, Func)]
    if any(function.node.type in syntax.CLASSES for function in functions):
        raise Withheld(f"`{member.key}` holds a class, which the browser cannot call.")
    return all(
        _needs_nothing_more(option) if isinstance(option, Func) else isinstance(option, Outside)
        for option in options
    )


def _needs_nothing_more(function: Func) -> bool:
    """The browser gives it no `this`, and does not run a generator."""
    script, node = function.frame.script, function.node
    tokens = (token for token in script.words("this", node) if token.type == "this")
    uses_this = any(syntax.owner_of_this(script, token) == node for token in tokens)
    return not syntax.has_token(node, "*") and (bool(function.bound) or not uses_this)


def unquote(intent: Unquote, shop: Workshop) -> Fix:
    review = Review(intent, shop)
    script, value = review.member.script, syntax.unwrap(review.member.value)
    text = syntax.string_value(script, value)
    if text is None:
        raise Withheld
    review.changes_old_key()
    review.compiles()
    edits = [Edit(script.span(value), text.lower())]
    return fix_of("Remove the quotes", edits, review.is_safe, shop)


def copy(intent: CopyKey, shop: Workshop) -> Fix:
    review = Review(intent, shop)
    member = review.member
    script, value = member.script, member.value
    if member.node.type == "method_definition" or members.has_effects(member.node):
        raise Withheld(f"The value of `{member.key}` would be worked out twice. Add it by hand.")
    review.is_sole_claim(member.holder)
    review.is_sole_source(member.holder, intent.new)
    # Where a copy overrides the old key, the new one would no longer agree with it.
    for span in readers_of(member.holder, (member.key,), shop).rivals:
        raise Withheld(f"`{member.key}` is also given at {where(span, shop)}. Add it by hand.")
    review.supplies(intent.new)
    review.compiles()
    key = members.key_like(script, syntax.key_of(member.node), intent.new)
    edits = members.inserted_after(script, member.node, f"{key}: {script.span(value).text}")
    return fix_of(f"Add `{intent.new}`", edits, review.is_safe, shop)


def give_empty_text(intent: GiveEmptyText, shop: Workshop) -> Fix:
    script, name = place_of(intent.name, shop)
    attribute = script.parent(name)
    if attribute and attribute.type == "jsx_attribute":
        given = syntax.parts(attribute)[1:]
        if given and [part.type for part in given[0].named_children] != ["true"]:
            raise Withheld
        edit = Edit(script.span(given[0]), '""') if given else Edit(intent.name.at_end(), '=""')
    else:
        member = member_at(intent.name, shop)
        if member.value.type != "true":
            raise Withheld
        for span in readers_of(member.holder, (member.key,), shop).known:
            raise Withheld(f"`{member.key}` is also used at {where(span, shop)}. Change both.")
        edit = Edit(script.span(member.value), '""')
    return fix_of("Give it an empty string", [edit], False, shop)
