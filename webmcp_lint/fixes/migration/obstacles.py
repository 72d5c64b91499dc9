"""What would fail once the code reaches the browser's own API, and has no fix."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import api_calls, contexts_in
from webmcp_lint.discover.legacy.entry_points import entry_points
from webmcp_lint.discover.legacy.old_methods import is_guarded
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration.schemas import can_be_adapted, raw_schemas
from webmcp_lint.fixes.migration.sites import where
from webmcp_lint.fixes.migration.survey import Group
from webmcp_lint.fixes.unread_text import code_in_markup, mentions
from webmcp_lint.model import standard
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import BadCall, Package, Problem, Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_INHERITED = (
    "addEventListener",
    "removeEventListener",
    "dispatchEvent",
    "hasOwnProperty",
    "constructor",
)


def obstacles(machine: Machine, package: Package, group: Group, leaves: bool) -> Iterator[str]:
    """Each says what to do. With `leaves`, the move takes a working app off its polyfill."""
    paths, scripts = group.paths, group.scripts
    for use in group.calls:
        if use.method == "listTools" and (leaves or not use.guarded):
            yield f"replace `listTools` at {where(use.span)} with `await getTools()`"
    tools = [tool for tool in package.tools if tool.files & paths]
    for tool in tools:
        if tool.handler and tool.handler.asks_user and _loses_its_question(machine, tool):
            place = where(tool.handler.asks_user)
            yield f"replace `{standard.CONFIRM}` at {place} with the page's own dialog"
    yield from _in_markup(machine, paths)
    yield from _registered_twice(tools)
    yield from _beside_unread_tools(machine, package, scripts)
    installs = _installs_on_a_test(machine, scripts)
    # A script that only asks whether the API is there leaves the tools where they are.
    leaves = leaves and (installs or any(_registers(machine, script) for script in scripts))
    for script in scripts:
        yield from _unknown_receivers(machine, script)
        yield from _foreign_methods(machine, script, leaves)
        yield from _testing_api(script, leaves)
        yield from _converted_schemas(machine, script) if leaves else ()
    if not leaves:
        return
    for tool in tools:
        if tool.library and tool.owners != {"document"} and installs:
            yield f"upgrade {tool.library.label}, which needs the polyfill"
        elif not tool.library and tool.definition.lacks("execute"):
            yield f"give the tool at {where(tool.span)} an `execute`"
    for fact in package.facts:
        if isinstance(fact, BadCall) and fact.span.file.path in paths:
            yield f"mend the call at {where(fact.span)}, which only the polyfill may take"


def _in_markup(machine: Machine, paths: set[str]) -> Iterator[str]:
    """No fix is made in a component's template."""
    for document in filter(None, map(machine.project.document, sorted(paths))):
        for code in code_in_markup(document) if document.file.path.endswith(COMPONENTS) else ():
            words = (standard.PROVIDE, *standard.TEARDOWN_METHODS)
            found = [span for word in words for span in mentions(code, word, r"\.")]
            for span in (*mentions(code, standard.ENTRY_POINT, r"navigator\??\."), *found):
                yield f"move the use of the old API at {where(span)} into the script"


def _registers(machine: Machine, script: Script) -> bool:
    return any(api_calls(machine, script, m) for m in (standard.REGISTER, standard.PROVIDE))


def _registered_twice(tools: list[Tool]) -> Iterator[str]:
    """One copy works today, and the move would wake the other."""
    working = {
        (tool.name, r.span.file.path)
        for tool in tools
        for r in tool.registrations
        if r.owners == {"document"} or tool.kind == "form"
    }
    for tool in tools:
        for dead in (r for r in tool.registrations if r.owners == {"navigator"}):
            path = dead.span.file.path
            if tool.name and any(name == tool.name and other != path for name, other in working):
                yield f"remove the second {tool.label} at {where(dead.span)}"


def _beside_unread_tools(
    machine: Machine, package: Package, scripts: list[Script]
) -> Iterator[str]:
    """The tools that wake might take the names of working ones."""
    for fact in (fact for fact in package.facts if isinstance(fact, Problem) and fact.ends_scan):
        yield f"see that no name clashes with the tools that were not read at {where(fact.span)}"
    unread = {fact.span for fact in package.facts if isinstance(fact, Problem)}
    unread |= {r.span for tool in package.tools if tool.name is None for r in tool.registrations}
    calls = [
        call
        for script in scripts
        for method in (standard.REGISTER, standard.PROVIDE)
        for call in api_calls(machine, script, method)
    ]
    dead = {call.place.script.file for call in calls if call.owners == {"navigator"}}
    for script, node in (call.place for call in calls if call.owners == {"document"}):
        span = script.span(syntax.callee(node))
        if dead - {script.file} and any(span.contains(other) for other in unread):
            yield f"see that no name clashes with the tools that {where(span)} already registers"


def _loses_its_question(machine: Machine, tool: Tool) -> bool:
    handler = tool.handler
    if not handler or not handler.asks_user or handler.confirms_otherwise or tool.library:
        return False
    return not (handler.ask_is_guarded and _asks_nothing(machine, handler.asks_user))


def _asks_nothing(machine: Machine, span: Span) -> bool:
    """The answer is dropped, and the callback that would ask only gives a constant."""
    document = machine.project.document(span.file.path)
    script = document and document.script_at(span)
    members = syntax.members_named(script, standard.CONFIRM) if script else ()
    calls = [call for m in members if script and (call := syntax.call_of(script, m))]
    return bool(script and calls) and all(
        script
        and syntax.in_context(script, call)[1].type == "expression_statement"
        and all(
            syntax.field(given, "body").type in ("true", "null") for given in syntax.arguments(call)
        )
        for call in calls
    )


def _unknown_receivers(machine: Machine, script: Script) -> Iterator[str]:
    for method in standard.OLD_METHODS:
        for call in api_calls(machine, script, method):
            if not call.owners and not is_guarded(machine.at(call.place)):
                place = where(call.place.span)
                yield f"replace `{method}` at {place}, whose object cannot be followed"


def _foreign_methods(machine: Machine, script: Script, leaves: bool) -> Iterator[str]:
    """Those of a polyfill's own, such as `registerResource`."""
    for node in _contexts(machine, script):
        member = syntax.member_on(script, node)
        call = member and syntax.call_of(script, member)
        name = member and syntax.member_name(script, member)
        inner = member and syntax.member_on(script, member)
        call = call or (inner if name not in standard.METHODS else None)
        if not call or not name or name in _INHERITED:
            continue
        is_known = name in standard.METHODS and not (leaves and name == "executeTool")
        is_tested = (
            syntax.is_optional(call) or in_try(script, call) or _is_behind(script, call, name)
        )
        if not is_known and (leaves or not is_tested):
            yield f"replace `{name}` at {where(script.span(call))}, which Chrome does not have so"


def _contexts(machine: Machine, script: Script) -> Iterator[Node]:
    """The reads of the entry point, and the uses of each variable that holds a context."""
    frame = machine.frame(script)
    nodes = [point.node for point in entry_points(frame)]
    nodes += (syntax.member_object(m) for m in syntax.members_named(script, standard.REGISTER))
    yield from nodes
    variables = []
    for node in nodes:
        declarator = syntax.enclosing(script, node, ("variable_declarator", *syntax.FUNCTIONS))
        name = node if node.type == "identifier" else syntax.field(declarator or node, "name")
        variables.append(lookup(script, name) if name.type == "identifier" else None)
    for variable in filter(None, dict.fromkeys(variables)):
        yield from (use for use in references(variable) if contexts_in(frame, use))


def _is_behind(script: Script, node: Node, word: str) -> bool:
    return any(any(script.words(word, guard.node)) for guard in guards(script, node, script.root))


def _testing_api(script: Script, leaves: bool) -> Iterator[str]:
    """A polyfill's own does not see the tools that the browser has."""
    name = standard.TESTING_ENTRY_POINT
    for read in syntax.members_named(script, name):
        member = syntax.member_on(script, read)
        is_bare = member and not syntax.is_optional(member) and not in_try(script, read)
        if not syntax.assignment_to(script, read):
            if leaves or (is_bare and not _is_behind(script, read, name)):
                place = where(script.span(read))
                yield f"replace `{name}` at {place} with `getTools` and `executeTool`"
                return


def _converted_schemas(machine: Machine, script: Script) -> Iterator[str]:
    for method in (standard.REGISTER, standard.PROVIDE):
        for call in api_calls(machine, script, method):
            if (raw := raw_schemas(machine, call)) and not can_be_adapted(machine, call):
                yield f"convert the schema at {where(raw[0])} to JSON Schema, as the polyfill does"


def _installs_on_a_test(machine: Machine, scripts: list[Script]) -> bool:
    """Some code runs only where the API is missing, as the start of a polyfill does."""
    return any(
        statement.type == "if_statement"
        and syntax.operator(syntax.unwrap(syntax.field(statement, "condition"))) == "!"
        and syntax.holds(syntax.field(statement, "condition"), point.node)
        and any(
            n.type == "call_expression"
            for n in syntax.descendants(syntax.field(statement, "consequence"))
        )
        for script in scripts
        for point in entry_points(machine.frame(script))
        for statement in [syntax.statement_around(script, point.node)]
    )
