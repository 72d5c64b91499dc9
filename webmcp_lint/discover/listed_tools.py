"""Code that takes what `getTools()` gives for plain objects, which it is not from Chrome 160."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import api_calls
from webmcp_lint.evaluate import Arr, Frame, Machine, Obj, Place, Point, Term, runs_of, terms
from webmcp_lint.model import limits
from webmcp_lint.model.consumers import Breakage, ConsumerCall
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

# By the last name of the function, or by its whole name where the last alone is a common one.
_TAKES_WHOLE: dict[str, Breakage] = {
    "JSON.stringify": "stringified",
    "Response.json": "stringified",
    "sendMessage": "stringified",
    "sendResponse": "stringified",
    "structuredClone": "cloned",
    "postMessage": "cloned",
}
_READS_KEYS = ("Object.assign", "Object.keys", "Object.values", "Object.entries")
# How far inside a message a listed tool is looked for.
_DEEPEST = 3


def plain_uses(machine: Machine, script: Script) -> Iterator[ConsumerCall]:
    """In a script that lists tools, and in those that import a function of it that does."""
    calls = api_calls(machine, script, "getTools")
    if not calls:
        return
    project, scripts = machine.project, {script: None}
    for call in calls:
        name = syntax.function_name(call.place.script, syntax.function_around(*call.place))
        if name and script.is_module:
            scripts |= dict.fromkeys(
                project.scripts_naming(name, project.importers(script.file.path))
            )
    for frame in map(machine.frame, scripts):
        yield from (*_in_calls(frame), *_spreads(frame), *_window_reads(frame))


def _in_calls(frame: Frame) -> Iterator[ConsumerCall]:
    script = frame.script
    for name in (*_TAKES_WHOLE, *_READS_KEYS):
        for call in _calls_of(script, name):
            given = syntax.arguments(call)
            if name in _READS_KEYS:
                sources = given[1:] if name == "Object.assign" else given[:1]
                is_broken = any(_is_tool(frame.attempt(node)) for node in sources)
            else:
                has_replacer = name == "JSON.stringify" and any(map(_picks_members, given[1:2]))
                is_broken = not has_replacer and any(map(_sends_tool, map(frame.at, given[:1])))
            if is_broken:
                mistake = _TAKES_WHOLE.get(name, "copied")
                yield ConsumerCall(mistake, script.span(call).first_line(), f"`{name}`")


def _calls_of(script: Script, name: str) -> Iterator[Node]:
    owner, _, last = name.rpartition(".")
    for token in script.words(last):
        function = script.parent(token) if token.type == "property_identifier" else token
        if function and (call := syntax.call_of(script, function)):
            if not owner or syntax.last_name(script, syntax.member_object(function)) == owner:
                yield call


def _picks_members(replacer: Node) -> bool:
    """A list of keys reads getters, and so may a function that does more than drop some."""
    if replacer.type in syntax.FUNCTIONS:
        inside = syntax.descendants(replacer)
        return any(node.type in ("object", *syntax.CALLS) for node in inside)
    return replacer.type not in ("null", "undefined")


def _spreads(frame: Frame) -> Iterator[ConsumerCall]:
    script = frame.script
    for node in filter(None, map(script.parent, script.nodes_at(b"..."))):
        holder = script.parent(node) or node
        if node.type == "spread_element" and holder.type in ("object", "jsx_expression"):
            if any(_is_tool(frame.attempt(source)) for source in syntax.parts(node)):
                yield ConsumerCall("copied", script.span(node).first_line(), "a spread")
        elif node.type == "rest_pattern" and _takes_tool_apart(frame.at(holder)):
            yield ConsumerCall("copied", script.span(node), "a rest pattern")


def _window_reads(frame: Frame) -> Iterator[ConsumerCall]:
    script = frame.script
    fallbacks = {syntax.function_around(script, node) for node in _reads_of(frame, "source")}
    for node in _reads_of(frame, "window"):
        is_dropped = any(part.type == "rest_pattern" for part in node.named_children)
        if not is_dropped and syntax.function_around(script, node) not in fallbacks:
            yield ConsumerCall("window", script.span(node).first_line())


def _reads_of(frame: Frame, key: str) -> Iterator[Node]:
    """Each member access and each pattern that takes this key from a listed tool."""
    script = frame.script
    for member in syntax.members_named(script, key):
        if _is_tool(frame.attempt(syntax.member_object(member))):
            yield member
    for token in script.words(key):
        if syntax.is_pattern_key(script, token):
            pattern = syntax.enclosing(script, token, ("object_pattern",))
            if pattern and _takes_tool_apart(frame.at(pattern)):
                yield pattern


def _takes_tool_apart(pattern: Point) -> bool:
    if pattern.node.type != "object_pattern":
        return False
    with pattern.machine.roughly():
        return _is_tool(pattern.machine.attempt(lambda: _given_to(pattern), limits.STEPS_PER_WALK))


def _given_to(pattern: Point) -> Term:
    """What a declaration, a loop or a function's callers give a pattern."""
    frame, (script, node) = pattern.frame, pattern.place
    above = script.parent(node) or node
    found: list[Term] = []
    if above.type == "variable_declarator" and (value := above.child_by_field_name("value")):
        found = [frame.value(value)]
    elif above.type == "for_in_statement":
        found = pattern.items(frame.value(syntax.field(above, "right"))).items
    elif above.type == "array_pattern":
        found = pattern.items(_given_to(frame.at(above))).items
    else:
        function = syntax.function_around(script, node)
        patterns = list(map(syntax.pattern_of, syntax.parameters(function)))
        body = syntax.field(function, "body")
        runs = runs_of(pattern.machine, Place(script, body), [body]) if node in patterns else []
        bindings = filter(None, (run.env.find(function) for run in runs))
        found = [binding.argument(patterns.index(node), pattern.span) for binding in bindings]
    return terms.one_of(found, pattern.span)


def _is_tool(term: Term) -> bool:
    return bool(terms.hosts(term, "listed-tool"))


def _sends_tool(at: Point) -> bool:
    def inside(term: Term, depth: int) -> Iterator[Term]:
        for option in terms.options(term):
            yield option
            now = at.contents(option) if depth else None
            values = map(now.get, now.keys()) if isinstance(now, Obj) else ()
            for value in now.items if isinstance(now, Arr) else values:
                yield from inside(value, depth - 1)

    def find() -> Term:
        whole = at.frame.value(at.node)
        found = (t for t in inside(whole, _DEEPEST) if terms.hosts(t, "listed", "listed-tool"))
        return next(found, whole)

    with at.machine.roughly():
        found = at.machine.attempt(find, limits.STEPS_PER_QUESTION)
    return bool(terms.hosts(found, "listed", "listed-tool"))
