"""What code does with the name of a tool: which uses follow a rename, and which do not."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Func, Method, Outside, Place, spelt_key, terms
from webmcp_lint.fixes.places import place_of
from webmcp_lint.fixes.readers import machine_of, readers_of
from webmcp_lint.fixes.unread_text import mentions, whole
from webmcp_lint.fixes.workshop import Withheld, Workshop, once_per_package
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, parameter_at, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field, parts

_EVENT_KEY = "toolName"
_TAKE_A_NAME = ("unregisterTool", "executeTool")
_EQUALITY = ("===", "!==", "==", "!=")
_HANDS_ON = ("template_substitution", "template_string", "ternary_expression")
_MOST_PLACES = 200


def is_a_tools_name(string: Place, shop: Workshop) -> bool:
    """The string is compared with the name of a tool, or is given to the API as one."""
    script = string.script
    outer, above = syntax.in_context(*string)
    if above.type == "binary_expression" and syntax.operator(above) in _EQUALITY:
        return any(_gives_a_name(script, side, shop) for side in parts(above) if side != outer)
    if above.type == "switch_case" and is_field(outer, above, "value"):
        switch = syntax.enclosing(script, above, ("switch_statement",))
        return switch is not None and _gives_a_name(script, field(switch, "value"), shop)
    call, position = syntax.call_taking(*string) or (None, None)
    return call is not None and position == 0 and _takes_a_name(script, call, shop)


def _takes_a_name(script: Script, call: Node, shop: Workshop) -> bool:
    called = terms.present(machine_of(shop).frame(script).attempt(syntax.callee(call)))
    return any(isinstance(method, Method) and method.detail in _TAKE_A_NAME for method in called)


def _gives_a_name(script: Script, node: Node, shop: Workshop) -> bool:
    node = syntax.unwrap(node)
    variable = lookup(script, node) if node.type == "identifier" else None
    if variable and syntax.is_pattern_key(variable.script, variable.node):
        return variable.name == _EVENT_KEY
    if variable and variable.start and variable.keyword == "const":
        script, node = variable.script, syntax.unwrap(variable.start)
    key = syntax.member_name(script, node)
    return key == _EVENT_KEY or (key == "name" and _is_listed(script, node, shop))


def _is_listed(script: Script, member: Node, shop: Workshop) -> bool:
    """Its object is one of the tools that `getTools` gives."""
    frame, holder = machine_of(shop).frame(script), syntax.member_object(member)
    variable = lookup(script, holder) if holder.type == "identifier" else None
    taken = variable and variable.kind == "parameter" and syntax.call_taking(script, variable.scope)
    if taken and syntax.callee_name(script, taken[0]) in syntax.ITERATORS:
        listed = frame.attempt(syntax.member_object(syntax.callee(taken[0])))
        return bool(terms.hosts(listed, "listed"))
    return bool(terms.hosts(frame.attempt(holder), "listed-tool"))


@once_per_package
def looks_into_names(shop: Workshop) -> Span | None:
    """A place that tests a part of a name, or compares it with one that is put together."""
    return next(_looks_into_names(shop), None)


def _looks_into_names(shop: Workshop) -> Iterator[Span]:
    project = shop.project
    for file in filter(None, map(project.store.file, project.mentioning("toolname"))):
        for span in mentions(whole(file), "toolname", r"\[\s*"):
            yield from [span] if file.data[span.end :].lstrip()[:1] in b"^$*|~" else ()
    paths = sorted({*project.mentioning(_EVENT_KEY), *project.mentioning("getTools")})
    for key in (_EVENT_KEY, "name"):
        for script in project.scripts_naming(key, paths):
            for member in syntax.members_named(script, key):
                if _is_taken_apart(script, member) and _gives_a_name(script, member, shop):
                    yield script.span(member)


def _is_taken_apart(script: Script, node: Node) -> bool:
    _, above = syntax.in_context(script, node)
    if above.type == "binary_expression" and syntax.operator(above) in _EQUALITY:
        return any(map(_is_put_together, map(syntax.unwrap, parts(above))))
    call = syntax.call_taking(script, node)
    return bool(syntax.member_on(script, node)) or (
        call is not None and syntax.callee_name(script, call[0]) == "test"
    )


def _is_put_together(node: Node) -> bool:
    return bool(syntax.substitutions(node)) or syntax.operator(node) == "+"


def given_to_the_api(name: str, shop: Workshop) -> Iterator[Span]:
    """Where each text is made that equals the name, and that a method of the API is given."""
    project = shop.project
    for method in _TAKE_A_NAME:
        for script in project.scripts_naming(method, project.mentioning(method)):
            calls = (syntax.call_of(script, m) for m in syntax.members_named(script, method))
            for given in (node for call in calls if call for node in syntax.arguments(call)[:1]):
                values = terms.options(machine_of(shop).frame(script).ask(given))
                yield from (value.span for value in values if terms.string_of(value) == name)


def hands_name_elsewhere(name: Span, shop: Workshop) -> Span | None:
    """A place, other than the API and a log, that the name gets to from where it is written."""
    try:
        script, node = place_of(name, shop)
    except Withheld:
        return None
    pending = [Place(script, script.parent(node) or node)]
    for place in pending:
        if len(pending) > _MOST_PLACES:
            return place.span
        for onward in _onward(place, shop):
            if isinstance(onward, Span):
                return onward
            pending += [onward] if onward not in pending else []
    return None


def _onward(place: Place, shop: Workshop) -> Iterator[Place | Span]:
    """The next expressions that give the name, and the spans at which it is lost from sight."""
    script, node = place
    variable = lookup(script, node) if node.type.endswith(("identifier", "_pattern")) else None
    if variable and variable.node == node:
        yield from _uses_of(variable, shop)
        return
    outer, above = syntax.in_context(script, node)
    member = outer if above.type == "object" else above
    if above.type in ("pair", "object") and (key := spelt_key(script, member)):
        is_in_other_name = key == "name" and _is_put_together(node)
        literal = Place(script, script.parent(member) or above)
        yield from [place.span] if is_in_other_name else _readers(literal, key, shop)
    elif above.type == "variable_declarator":
        yield Place(script, field(above, "name"))
    elif above.type == "pair_pattern" or node.type == "pair_pattern":
        yield from [Place(script, field(node, "value"))] if node.type == "pair_pattern" else ()
    elif (
        above.type == "array"
        and (loop := syntax.in_context(script, above)[1]).type == "for_in_statement"
    ):
        yield Place(script, field(loop, "left"))
    elif above.type == "arguments":
        yield from _as_argument(place, shop)
    elif above.type == "binary_expression" and syntax.operator(above) in _EQUALITY:
        return
    elif above.type in (*_HANDS_ON, "binary_expression"):
        yield Place(script, above)
    elif above.type in ("jsx_attribute", "jsx_expression"):
        attribute = above if above.type == "jsx_attribute" else script.parent(above) or above
        is_prop = attribute.type == "jsx_attribute"
        if is_prop and script.text(parts(attribute)[0]).lower() != "toolname":
            yield script.span(attribute)
    elif above.type not in ("if_statement", "switch_statement", "switch_case", "unary_expression"):
        yield script.span(above)


def _uses_of(variable: Variable, shop: Workshop) -> Iterator[Place | Span]:
    script, project = variable.script, shop.project
    yield from (Place(script, use) for use in references(variable))
    if not variable.is_top_level:
        return
    is_exported = syntax.statement_around(script, variable.node).type == "export_statement"
    others = project.mentioning(variable.name) if is_exported or not script.is_module else []
    for document in filter(None, map(project.document, {script.file.path, *others})):
        for span in mentions(whole(document.file), variable.name):
            other = document.script_at(span)
            if other is None:
                yield span
            elif other is not script:
                tokens = other.words(variable.name)
                uses = (
                    t for t in tokens if t.start_byte == span.start and t.type != "string_fragment"
                )
                for use in uses:
                    above = other.parent(use) or use
                    if above.type != "import_specifier" or above.child_by_field_name("alias"):
                        yield Place(other, use)


def _readers(literal: Place, key: str, shop: Workshop) -> Iterator[Place | Span]:
    found = readers_of(literal, (key,), shop)
    yield from (*found.mentions, *found.unknown)
    yield from found.reads


def _as_argument(place: Place, shop: Workshop) -> Iterator[Place | Span]:
    script = place.script
    call, position = syntax.call_taking(*place) or (place.node, 0)
    callee = script.span(syntax.callee(call))
    is_registered = any(r.span == callee for t in shop.package.tools for r in t.registrations)
    if is_registered or _takes_a_name(script, call, shop):
        return
    for called in terms.present(machine_of(shop).frame(script).attempt(syntax.callee(call))):
        home = called.frame.script if isinstance(called, Func) else script
        parameter = isinstance(called, Func) and parameter_at(home, called.node, position)
        if parameter:
            yield Place(home, parameter.node)
        elif not isinstance(called, Outside) or not _is_log(called):
            yield script.span(call)


def _is_log(function: Outside) -> bool:
    return not function.module and function.name.startswith(("console.", "Error", "TypeError"))
