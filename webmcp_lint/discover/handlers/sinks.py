"""Where the agent's input becomes markup, code or an address."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.handlers.flow import Source
from webmcp_lint.discover.handlers.navigation import location_change
from webmcp_lint.discover.handlers.texts import GAP, known_text
from webmcp_lint.discover.handlers.walk import Step, Walk, global_target, is_discarded
from webmcp_lint.evaluate import Outside, Point
from webmcp_lint.model import guesses
from webmcp_lint.model.handlers import ANY_KEY, Sink, SinkKind
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_MARKUP_KEYS = ("innerHTML", "outerHTML", "srcdoc")
_MARKUP_METHODS = ("insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment")
_GLOBALS: dict[str, SinkKind] = {
    **dict.fromkeys(("document.write", "document.writeln"), "markup"),
    **dict.fromkeys(("eval", "Function"), "code"),
    **dict.fromkeys(("fetch", "$fetch"), "request"),
    "open": "location",
}
_LAST_NAMES = frozenset(name.rpartition(".")[2] for name in _GLOBALS)
_CLIENTS = ("axios", "ky", "ofetch")
# After these the input can still name the host: `//evil.example`, `@evil.example`.
_LEAVES_HOST_OPEN = re.compile(r"/?|(?:https?:)?//[^/?#\0]*")
# The input brings its own slashes, so it is meant to choose the route.
_LEAVES_PATH_OPEN = re.compile(r"[^?#]*(?:/[^?#/]*[A-Za-z]{2}|\0)|\0")
# A test of these says only that there is text.
_SAY_NOTHING = ("String", "Boolean", "trim", "toString", "toLowerCase", "isArray")


def sinks_of(walk: Walk) -> Iterator[Sink]:
    for step in walk.steps:
        kind, name, values = _sink(step)
        for source in (s for value in values for s in walk.flow.sources(value) if s.is_input):
            found = _narrowed(kind, source)
            if found and not _is_checked(walk, step, source):
                yield Sink(found, name, source.path, step.at.span.first_line())


def _sink(step: Step) -> tuple[SinkKind, str, list[Point]]:
    name, given = step.name, step.given
    is_method = step.target.type in syntax.MEMBERS and not step.enters
    if is_method and name in (_MARKUP_METHODS if step.is_call else _MARKUP_KEYS):
        return "markup", name, given[-1:]
    if (through := location_change(step)) and name not in ("pathname", "search"):
        return "location", through, given[:1]
    called = global_target(step) if step.is_call and name in _LAST_NAMES else ""
    if kind := _GLOBALS.get(called):
        return kind, called, given[:1] if kind in ("request", "location") else given
    client = _client(step)
    return "request", client, given[:1] if client else []


def _client(step: Step) -> str:
    start = syntax.chain_start(step.target)
    variable = lookup(step.at.script, start) if step.is_call and not step.enters else None
    if variable is None or variable.kind != "import" or not step.given:
        return ""
    found = step.at.frame.ask(start)
    is_client = isinstance(found, Outside) and found.module in _CLIENTS
    # An object holds options, whose other values are no address.
    return variable.name if is_client and step.given[0].node.type != "object" else ""


def _narrowed(kind: SinkKind, source: Source) -> SinkKind | None:
    """How much of an address the input chooses."""
    if kind in ("markup", "code"):
        return kind
    before = "".join(map(known_text, source.before))
    if _LEAVES_HOST_OPEN.fullmatch(before):
        return kind
    is_rest = _LEAVES_PATH_OPEN.fullmatch(before) and not before.endswith(f"/{GAP}")
    return "route" if is_rest and kind == "request" else None


def _is_checked(walk: Walk, sink: Step, source: Source) -> bool:
    """Any test of its content counts, as what a test lets through cannot be worked out."""

    def is_about_it(at: Point) -> bool:
        keys = walk.flow.inputs_in(at)
        return bool(keys & {ANY_KEY, *source.path[:1]} if source.path else keys)

    earlier = walk.steps[: walk.steps.index(sink)]
    tests = [
        test
        for step in sink.chain
        for test in _tests_in(step.at.frame.at(step.function))
        if test.node.start_byte < step.at.node.end_byte
    ]
    # The calls in the sink's own value come after it in the walk.
    inside = [
        s for s in walk.steps if s.above is sink.above and syntax.holds(sink.at.node, s.at.node)
    ]
    helpers = [s.enters for s in (*earlier, *inside) if s.enters and s not in sink.chain]
    tests += [test for helper in helpers for test in _tests_in(helper)]
    if any(is_about_it(part) for test in tests for part in _content_tests(test)):
        return True
    return any(
        step.is_call and not step.enters and guesses.CHECKS.search(step.name)
        for step in earlier
        if is_discarded(step.at) and any(map(is_about_it, step.given))
    )


def _tests_in(function: Point) -> Iterator[Point]:
    for node in syntax.descendants(function.node):
        if node.type in ("if_statement", "ternary_expression"):
            yield function.frame.at(syntax.field(node, "condition"))
        elif node.type == "switch_statement":
            yield function.frame.at(node)
        elif syntax.operator(node) == "&&":
            yield function.frame.at(syntax.field(node, "left"))


def _content_tests(test: Point) -> Iterator[Point]:
    frame, node = test
    if node.type == "switch_statement":
        yield frame.at(syntax.field(node, "value"))
        return
    for part in syntax.descendants(node, syntax.FUNCTIONS):
        if _looks_inside(frame.script, part):
            yield frame.at(part)
        elif part.type == "identifier" and (variable := lookup(frame.script, part)):
            # `const page = pages[name]; if (!page) ...`
            start = variable.start and syntax.unwrap(variable.start)
            if start and variable.script is frame.script and _looks_inside(frame.script, start):
                yield frame.around(start).at(start)


def _looks_inside(script: Script, node: Node) -> bool:
    if node.type in syntax.CALLS:
        return syntax.callee_name(script, node) not in _SAY_NOTHING
    if node.type == "binary_expression" and syntax.operator(node) in ("===", "!==", "==", "!="):
        sides = [syntax.unwrap(syntax.field(node, side)) for side in ("left", "right")]
        return not any(
            side.type in ("undefined", "null", "number", "unary_expression")
            or syntax.string_value(script, side) == ""
            for side in sides
        )
    return node.type == "subscript_expression" or syntax.operator(node) == "in"
