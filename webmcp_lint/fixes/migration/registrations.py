"""Writing the calls of `registerTool`: new ones for `provideContext`, and signals for old ones."""

from tree_sitter import Node

from webmcp_lint.fixes.migration.draft import comments_in
from webmcp_lint.fixes.migration.sites import Site, is_plain, name_node, value_of
from webmcp_lint.fixes.migration.statements import is_dropped, statement_of
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.standard import REGISTER
from webmcp_lint.source import syntax

_LOG = """// A registration also rejects if its signal is aborted early, which is no failure.
function {name}(error{kind}) {{
\tif (error.name !== "AbortError") console.error(error);
}}"""
_RETHROW = _LOG.replace("console.error(error)", "throw error")


def statement_for(site: Site) -> Node:
    statement = statement_of(site.script, site.call)
    if statement is None:
        raise Withheld(f"Make the call at {site.where} a statement of its own first.")
    return statement


def scope_for(site: Site) -> Node:
    """Where a constant that is put before the call can be seen."""
    statement = statement_for(site)
    above = site.script.parent(statement) or statement
    if above.type in ("switch_case", "switch_default"):
        return site.script.parent(above) or above
    return above if above.type in syntax.BLOCKS else statement


def handler(bench: Workbench, user: Node, has_signal: bool, is_watched: bool) -> str:
    """What is chained to a registration. Where nothing watches it, a refusal is logged."""
    if not has_signal:
        return "" if is_watched else ".catch(console.error)"
    name, code = ("ignoreAbort", _RETHROW) if is_watched else ("logUnlessAborted", _LOG)
    return f".catch({bench.helper(name, user, code, kind=bench.style.typed(': Error'))})"


def options_text(signal: str, is_checked: bool) -> str:
    """An old package's types know of no second argument, and a spread gets it past them."""
    text = "{ signal }" if signal == "signal" else f"{{ signal: {signal} }}"
    return f"...([{text}] as unknown as [])" if is_checked else text


def plain_name_text(bench: Workbench, tool: Node) -> str | None:
    """Code for a tool's name, if it can be written a second time."""
    found = name_node(bench.script, tool)
    if not found or not is_plain(found[0]):
        return None
    return bench.draft.text(found[0]) + ("" if found[1] else ".name")


def name_text(bench: Workbench, site: Site) -> str:
    """Code for the name of the tool that a call registers. The tool may get a constant for it."""
    assert site.subject
    if plain := plain_name_text(bench, site.subject):
        return plain
    name, statement = bench.new_name(scope_for(site), "tool", "definition"), statement_for(site)
    declaration = bench.style.code("const {n} = {v};", n=name, v=copied(bench, site.subject))
    bench.statements.before(statement, declaration)
    bench.draft.replace(site.subject, name)
    return f"{name}.name"


def copied(bench: Workbench, node: Node) -> str:
    """The node's text, for a line that has no indent yet."""
    text, indent = bench.draft.text(node), bench.script.span(node).indent
    literals = (n for n in syntax.descendants(node) if n.type in ("template_string", "string"))
    if any("\n" in bench.script.text(literal) for literal in literals):
        raise Withheld("A string of several lines would have to move, and its text change.")
    return text.replace(f"\n{indent}", "\n")


def any_of(signals: list[str]) -> str:
    return f"AbortSignal.any([{', '.join(signals)}])" if signals[1:] else signals[0]


def add_signal(bench: Workbench, site: Site, signals: list[str], is_checked: bool) -> None:
    draft, given, own = bench.draft, syntax.arguments(site.call), site.own_signal
    signals = [*([draft.text(value_of(own))] if own else []), *signals]
    signal = any_of(signals)
    if own:
        draft.replace(own, f"signal: {signal}")
    elif len(given) == 1:
        gap = f"\n{bench.script.span(given[0]).indent}" if draft.starts_line(given[0]) else " "
        draft.insert(given[0].end_byte, f",{gap}{options_text(signal, is_checked)}", 1)
    elif syntax.unwrap(given[1]).type == "object" and not any(
        part.type == "spread_element" for part in syntax.parts(syntax.unwrap(given[1]))
    ):
        members = syntax.parts(syntax.unwrap(given[1]))
        if members:
            draft.insert(members[-1].end_byte, f", signal: {signal}", 1)
        else:
            draft.replace(given[1], options_text(signal, False))
    else:
        raise Withheld(f"The options of `{REGISTER}` at {site.where} cannot be read.")


def add_handler(bench: Workbench, site: Site, may_give_no_promise: bool) -> None:
    is_void = is_typed_void(site)
    chained = handler(bench, site.call, True, not (is_void or is_dropped(site.script, site.call)))
    before, after = ("Promise.resolve(", ")") if may_give_no_promise else ("", "")
    bench.draft.wrap(site.call, "void " * is_void + before, after + chained)


def is_typed_void(site: Site) -> bool:
    """It is the result of a function that TypeScript knows to give none."""
    function = syntax.function_around(site.script, site.call)
    kinds = syntax.parts(function.child_by_field_name("return_type"))
    is_void = [site.script.text(kind) for kind in kinds] == ["void"]
    return is_void and site.call in syntax.returned(site.script, function)


def keep_comments(bench: Workbench, site: Site, kept: list[Node]) -> None:
    """Put the comments of the call that are outside the kept parts above it."""
    lost = [c for c in comments_in(site.call) if not any(syntax.holds(k, c) for k in kept)]
    if lost:
        texts = (copied(bench, comment) for comment in lost)
        bench.statements.before(statement_for(site), *texts)
