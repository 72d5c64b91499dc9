"""Node has a `navigator` and no `document`, so a read that moves may need a new guard."""

from functools import partial

from tree_sitter import Node

from webmcp_lint.discover.legacy.entry_points import EntryPoint
from webmcp_lint.discover.lifecycle.conditions import behind, mentions_api, only_tests_for_api
from webmcp_lint.discover.lifecycle.routes import routes_to
from webmcp_lint.discover.server.frameworks import framework_of
from webmcp_lint.evaluate import Machine, Outside, Point, Term
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, requirements
from webmcp_lint.source.kinds import is_page
from webmcp_lint.source.placeholders import front_matter
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_BROWSER_ONLY = ("window", "document")
# What bundlers and frameworks set, each with its value in a browser.
_FLAGS = {
    **dict.fromkeys(("import.meta.client", "process.client", "process.browser"), True),
    **dict.fromkeys(("import.meta.server", "process.server", "import.meta.env.SSR"), False),
}


def tests_to_move(script: Script, moved: set[Node]) -> list[Node]:
    """The `navigator` of each `typeof navigator` that guards nothing but the reads that move."""
    tokens = [t for t in script.words("navigator") if t.type == "identifier" and t not in moved]
    tests = [t for t in tokens if syntax.operator(syntax.in_context(script, t)[1]) == "typeof"]
    others = [token for token in tokens if token not in tests]

    def guards_only_moved(test: Node) -> bool:
        function = syntax.function_around(script, test)
        if lookup(script, test) or any(syntax.holds(function, other) for other in others):
            return False
        if any(_is_next_to(script, test, token) for token in moved):
            return True
        statement = syntax.statement_around(script, test)
        names = [syntax.field(part, "name") for part in syntax.parts(statement)]
        is_constant = statement.type == "lexical_declaration" and len(names) == 1
        variable = lookup(script, names[0]) if is_constant else None
        uses = references(variable) if variable and not script.is_instance else []
        return bool(uses) and all(any(_is_next_to(script, u, t) for t in moved) for u in uses)

    return list(filter(guards_only_moved, tests))


def _is_next_to(script: Script, test: Node, read: Node) -> bool:
    """The read is the first thing that the test lets through."""
    own, other = (syntax.statement_around(script, node) for node in (test, read))
    is_guarded = any(syntax.holds(guard.node, test) for guard in guards(script, read))
    if own.child_by_field_name("alternative") and own != other:
        return False
    is_first = syntax.previous_statement(script, read) in (own, None)
    return is_guarded and (own == other or is_first)


def needs_guard(
    machine: Machine, point: EntryPoint, points: list[EntryPoint], moved_tests: list[Node]
) -> bool:
    """Whether `document` may be missing at a read that got by without it."""
    script, frame = point.script, machine.frame(point.script)
    holder = syntax.unwrap(point.holder)
    member = syntax.member_on(script, point.node)
    if _is_for_browsers_only(machine, script):
        return False
    is_asserted = (script.parent(point.node) or point.node).type == "non_null_expression"
    if is_asserted or (member and not syntax.is_optional(member)):
        return False  # where it was reached on a server, it threw
    if script.text(syntax.chain_start(holder)) == "window" or syntax.is_optional(point.node):
        if holder.type != "identifier":
            return False
    tests = [guard for guard in guards(script, point.node, script.root) if guard.kind == "test"]
    if any(_proves_a_browser(machine, script, test, points, moved_tests) for test in tests):
        return False
    sources = [part for test in tests for part in behind(frame.at(test.node))]
    has_own_guard = any(
        syntax.last_name(*part.place) == "navigator" or _is_imported(*part.place)
        for part in sources
    )
    key, may_run = ("may run on a server", script), partial(_may_run_on_a_server, machine, script)
    if not (has_own_guard or machine.once(machine.root.memo, key, may_run, True)):
        return False
    return not all(route.effect or route.listener for route in routes_to(frame.at(point.node)))


def _proves_a_browser(
    machine: Machine, script: Script, guard: Guard, points: list[EntryPoint], moved: list[Node]
) -> bool:
    for leaf, wanted in requirements(script, guard):
        variable = lookup(script, leaf) if leaf.type == "identifier" else None
        if (
            variable
            and variable.start
            and variable.keyword == "const"
            and variable.script is script
        ):
            is_earlier = variable.start.end_byte < guard.node.start_byte
            inner = Guard("test", variable.start, wanted)
            if is_earlier and _proves_a_browser(machine, script, inner, points, moved):
                return True
        elif _FLAGS.get(script.text(leaf)) == wanted or (
            wanted
            and (
                leaf in moved
                or _tests_for_the_api(machine.frame(script).at(leaf))
                or _is_sveltekits_flag(machine.frame(script).attempt(leaf))
                or (script.text(leaf) in _BROWSER_ONLY and variable is None)
                or any(point.node in (leaf, *_objects_of(leaf)) for point in points)
            )
        ):
            return True
    return False


def _objects_of(node: Node) -> list[Node]:
    found = []
    while node.type in syntax.MEMBERS:
        found.append(node := syntax.member_object(node))
    return found


def _may_run_on_a_server(machine: Machine, script: Script) -> bool:
    project, path = machine.project, script.file.path
    manifest = project.packages.manifest(project.packages.root_of_file(path))
    tokens = (token for name in ("navigator", *_BROWSER_ONLY) for token in script.words(name))
    is_module = script.is_module or any(script.words("require")) or any(script.words("exports"))
    is_loose = is_module and not project.pages.loading(path) and not _needs_a_page(script)
    return (
        is_loose
        or framework_of(project, path) is not None
        or any(key in manifest for key in ("exports", "module", "peerDependencies"))
        or any(syntax.operator(syntax.in_context(script, t)[1]) == "typeof" for t in tokens)
    )


def _needs_a_page(script: Script) -> bool:
    """On a server, the module would throw as it loads."""
    return any(
        token.type == "identifier"
        and syntax.member_on(script, token)
        and not syntax.enclosing(script, token, (*syntax.OWNERS, "try_statement"))
        and not guards(script, token)
        for name in _BROWSER_ONLY
        for token in script.words(name)
    )


def _is_sveltekits_flag(term: Term) -> bool:
    return isinstance(term, Outside) and (term.module, term.name) == ("$app/environment", "browser")


def _is_for_browsers_only(machine: Machine, script: Script) -> bool:
    path = script.file.path
    if path.endswith(".astro"):
        return script.extent != front_matter(script.file)
    is_classic = not script.is_module and bool(machine.project.pages.loading(path))
    return is_page(path) or script.outer is not None or is_classic


def _is_imported(script: Script, node: Node) -> bool:
    variable = lookup(script, node) if node.type == "identifier" else None
    return variable is not None and variable.kind == "import"


def _tests_for_the_api(test: Point) -> bool:
    """As `isSupported()` does."""
    return mentions_api(test) and only_tests_for_api(test)
