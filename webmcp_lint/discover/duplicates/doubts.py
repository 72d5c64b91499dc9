"""Whether a test around a registration may come out differently for two copies of a component."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from webmcp_lint.discover.duplicates.ways import Doubt, Level, Way
from webmcp_lint.discover.lifecycle.conditions import (
    behind,
    only_tests_for_api,
    remembers_a_run,
)
from webmcp_lint.evaluate import Func, Outside, Point, Prim, enter, given_by, terms
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, requirements
from webmcp_lint.source.scopes import Variable, assignments, lookup

_GIVE_PROPS = ("defineProps", "$props")
_ACTS = (*syntax.CALLS, *syntax.ASSIGNMENTS, "update_expression")
_MOST_PARTS = 150
_LISTS_TOOLS = ("getTools", "listTools")
# What routers export, and what pages have as globals, to say which page is shown.
_GIVE_ADDRESS = frozenset(
    (
        *("location", "page", "$page", "useLocation", "usePathname", "useParams", "useMatch"),
        *("useMatches", "useRoute", "useRouter", "useRouterState", "useSelectedLayoutSegment"),
        *("useSelectedLayoutSegments", "headers"),
    )
)


def doubts_between(at: Point, outer: Node) -> list[Doubt] | None:
    """The conditions inside `outer` under which the place is reached. None if it never is."""
    found: list[Doubt] = []
    for guard in guards(*at.place, outer) if at.node != outer else ():
        if guard.kind == "test":
            more = doubts_of_test(at.frame.around(guard.node).at(guard.node), guard.outcome)
            if more is None:
                return None
            found += more
        elif guard.kind != "loop":
            level = Level.GIVEN if guard.kind == "case" else Level.PICKS
            found.append(Doubt(at.script.span(guard.node), guard.outcome, level))
    return found


def doubts_of_test(test: Point, outcome: bool) -> list[Doubt] | None:
    """None if it never has this outcome. An early `return` is a test for all that follow it."""
    key = "doubts", test.node.id, outcome
    return test.machine.once(test.frame.env.memo, key, lambda: _doubts(test, outcome), None)


def _doubts(test: Point, outcome: bool) -> list[Doubt] | None:
    decided = _outcome(test)
    if decided is not None:
        return [] if decided == outcome else None
    found = []
    for node, wanted in requirements(test.script, Guard("test", test.node, outcome)):
        leaf = test.frame.at(node)
        if _outcome(leaf) == wanted:
            continue
        if not only_tests_for_api(leaf):
            found.append(_doubt(leaf, wanted))
        elif not wanted:  # a fallback, for browsers in which the other copies do not register
            found.append(Doubt(leaf.span, wanted, Level.PICKS))
    return found


def _outcome(test: Point) -> bool | None:
    """None also where it reads what an earlier copy may have written."""
    decided = terms.truth(test.frame.ask(test.node))
    if decided is None or remembers_a_run(test) or _reads_context(test):
        return None
    return None if any(_is_shared_let(variable, test) for variable, _ in _reads(test)) else decided


def _reads_context(test: Point) -> bool:
    """The evaluator gives what any provider does, but a copy may stand under none."""
    calls = (part for part in behind(test, 2) if part.node.type == "call_expression")
    return any(
        syntax.callee_name(*call.place) in ("useContext", "inject", "getContext") for call in calls
    )


def _is_shared_let(variable: Variable, test: Point) -> bool:
    """One of a component's module script, which each instance may write to."""
    is_other = variable.script is not test.script and not variable.script.is_instance
    return is_other and variable.keyword in ("let", "var")


def _doubt(leaf: Point, wanted: bool) -> Doubt:
    script, node = leaf.place
    if not wanted and syntax.member_name(script, node) == "aborted":
        return Doubt(leaf.span, wanted)
    if (state := _starts_as(leaf, wanted)) and (_is_state(state) or not state.is_top_level):
        return Doubt(leaf.span, wanted, flag=state.script.span(state.node))
    reads = dict(_reads(leaf))
    if _may_pick(leaf, list(reads)):
        return Doubt(leaf.span, wanted, Level.PICKS)
    # In markup, a name that no script declares is a prop or a key of the instance.
    is_given = any(
        part.type == "this"
        or (script.within and part.type in syntax.NAMES and not lookup(script, part))
        for part in syntax.descendants(node)
    )
    level = Level.GIVEN if is_given or _reads_address(leaf) else Level.SHARED
    declared = frozenset((v.script.span(v.node), own) for v, own in reads.items())
    return Doubt(leaf.span, wanted, level, declared, test=leaf)


def _may_pick(leaf: Point, reads: list[Variable]) -> bool:
    """It runs code, or reads what another copy may have written or registered."""
    outlives_copies = not reads or any(v.is_top_level and not v.script.is_instance for v in reads)
    return (
        any(part.type in _ACTS for part in syntax.descendants(leaf.node))
        or any(
            _is_shared_let(v, leaf) or (assignments(v) and not v.script.is_instance) for v in reads
        )
        or (outlives_copies and (remembers_a_run(leaf) or _is_written_elsewhere(leaf)))
        or any(syntax.member_name(*part.place) in _LISTS_TOOLS for part in behind(leaf, 1))
    )


def _is_written_elsewhere(leaf: Point) -> bool:
    held = (n for n in syntax.descendants(leaf.node) if n.type in ("identifier", *syntax.MEMBERS))
    return any(isinstance(leaf.frame.ask(node), terms.Possible) for node in held)


def _reads_address(leaf: Point) -> bool:
    """A layout that tests the address may leave out just the page that has the same tool."""
    for part in islice(behind(leaf, 2), _MOST_PARTS):
        if part.node.type == "identifier":
            variable = lookup(*part.place)
            found = (
                part.frame.ask(part.node) if variable is None or variable.kind == "import" else None
            )
            if isinstance(found, Outside) and not _GIVE_ADDRESS.isdisjoint(found.path):
                return True
        elif syntax.member_name(*part.place) in ("location", "pathname"):
            return True
    return False


def given_by_caller(way: Way, function: Point, call: Point) -> Way | None:
    """The way with its tests of the function's parameters decided, where this call decides them."""
    tests = {
        doubt: doubt.test.node
        for doubt in way.doubts
        if doubt.test and doubt.level == Level.GIVEN and function.span.contains(doubt.span)
    }
    if not tests or function.node.type not in syntax.FUNCTIONS:
        return way
    run = enter(call, Func(function.frame.outside(function.node), function.node), given_by(call))
    outcomes = {doubt: _outcome(run.at(node)) for doubt, node in tests.items()}
    decided = {doubt for doubt, outcome in outcomes.items() if outcome is not None}
    is_passed = all(outcomes[doubt] == doubt.outcome for doubt in decided)
    return way._replace(doubts=way.doubts - decided) if is_passed else None


def _reads(leaf: Point) -> Iterator[tuple[Variable, Level]]:
    """The variables that it names, and those that these are declared from."""
    pending, seen = [leaf.place], set()
    for script, code in pending:
        for name in (node for node in syntax.descendants(code) if node.type in syntax.NAMES):
            variable = lookup(script, name)
            if variable is None or variable in seen:
                continue
            seen.add(variable)
            if variable.is_top_level and not _is_state(variable):
                if script is leaf.script and code == leaf.node:
                    yield variable, Level.SHARED
                continue
            yield variable, Level.GIVEN if _is_given(variable) else Level.OWN
            if variable.kind == "variable" and (
                value := variable.holder.child_by_field_name("value")
            ):
                pending.append(leaf.place._replace(script=variable.script, node=value))


def _is_state(variable: Variable) -> bool:
    return variable.script.is_instance and variable.kind == "variable"


def _is_given(variable: Variable) -> bool:
    script = variable.script
    if variable.kind in ("parameter", "loop"):
        return True
    inner = list(syntax.descendants(variable.holder, syntax.FUNCTIONS))
    is_exported = syntax.statement_around(script, variable.node).type == "export_statement"
    return is_exported or any(
        node.type == "this" or (node.type == "identifier" and script.text(node) in _GIVE_PROPS)
        for node in inner
    )


def _starts_as(leaf: Point, wanted: bool) -> Variable | None:
    """The variable that it reads, if that passes the test until something later changes it."""
    script, node = leaf.place
    compared = None
    if (sign := syntax.operator(node)) in ("===", "!=="):
        compared = syntax.string_value(script, syntax.field(node, "right"))
        if compared is None:
            return None
        node, wanted = syntax.unwrap(syntax.field(node, "left")), wanted == (sign == "===")
    is_boxed = syntax.member_name(script, node) in ("current", "value")
    name = syntax.member_object(node) if is_boxed else node
    variable = lookup(script, name) if name.type == "identifier" else None
    if variable is None or variable.kind != "variable" or _is_given(variable):
        return None
    start = syntax.unwrap(syntax.field(variable.holder, "value"))
    if start.type == "call_expression":
        start = next(iter(syntax.arguments(start)), start)
    first = (o for o in terms.options(leaf.frame.ask(node)) if isinstance(o, Prim))
    is_literal = any(
        o.span == variable.script.span(start)
        and (terms.truth(o) if compared is None else o.value == compared) == wanted
        for o in first
    )
    home = syntax.function_around(variable.script, variable.node)
    is_set_first = any(
        syntax.function_around(variable.script, write) == home for write in assignments(variable)
    )
    return variable if is_literal and not is_set_first else None
