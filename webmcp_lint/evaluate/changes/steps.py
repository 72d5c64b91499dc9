"""What happens next to the value at one position of a trail, by the syntax around it."""

import re

from tree_sitter import Node

from webmcp_lint.evaluate.builtins.arrays import MUTATORS
from webmcp_lint.evaluate.changes import collection_trails as collections
from webmcp_lint.evaluate.changes.into_calls import as_argument, as_props, into_callback
from webmcp_lint.evaluate.changes.into_names import (
    bound,
    exported,
    exported_by_script,
    read_through,
)
from webmcp_lint.evaluate.changes.positions import (
    Onward,
    Position,
    Step,
    Touch,
    after,
    as_way,
    this_in,
)
from webmcp_lint.evaluate.core.frames import Place
from webmcp_lint.evaluate.core.hooks import ANY_KEY, INSTANCE, ITEM, RESULT
from webmcp_lint.evaluate.core.terms import (
    Func,
    present,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field, parts

_THIS = re.compile(b"this")
_MAY_BE_NAMED = syntax.CLASSES | syntax.FUNCTIONS | {"enum_declaration"}
_HOLD_MEMBERS = syntax.FIELDS | {"pair", "object"}
_ONLY_READ = frozenset(
    (
        *("expression_statement", "if_statement", "while_statement", "do_statement", "program"),
        *("for_statement", "switch_statement", "switch_case", "unary_expression", "type_query"),
        *("computed_property_name", "subscript_expression", "class_body"),
        *("statement_block", "jsx_element", "jsx_closing_element", "update_expression", "ERROR"),
        *("member_expression", "nested_identifier", "nested_type_identifier", "enum_assignment"),
    )
)


def next_of(step: Step) -> Onward:
    script, node, path, _ = step.position
    kind = node.type
    if kind == "program":
        yield from exported_by_script(step)
        return
    if kind.endswith("_pattern") or (kind == "identifier" and _is_declared(script, node)):
        yield from bound(step, script, node, path)
        return
    if kind in syntax.CLASSES or kind == "object":
        yield from _inside(step, node)
    if kind in _MAY_BE_NAMED:
        name = node.child_by_field_name("name") if kind != "method_definition" else None
        variable = name and lookup(script, name)
        if variable and variable.holder == node:
            yield from read_through(step, variable, path)
    yield from _in_context(step)


def _is_declared(script: Script, name: Node) -> bool:
    variable = lookup(script, name)
    return variable is not None and variable.node == name


def _in_context(step: Step) -> Onward:
    script, node, path, _ = step.position
    outer, above = syntax.in_context(script, node)
    kind = above.type
    if kind in _HOLD_MEMBERS or node.type == "method_definition":
        yield from _as_member(step, outer, above)
    elif kind == "array":
        yield from step.at(above, (ITEM, *path))
    elif kind in syntax.MEMBERS and is_field(outer, above, "object"):
        yield from _through_member(step, above)
    elif kind == "arguments":
        yield from as_argument(step, above, parts(above).index(outer), path)
    elif kind == "variable_declarator":
        yield from bound(step, script, field(above, "name"), path)
    elif kind in syntax.ASSIGNMENTS and is_field(outer, above, "right"):
        yield from bound(step, script, syntax.unwrap(field(above, "left")), path)
        yield from step.at(above, path)
    elif kind in syntax.ASSIGNMENTS:
        yield from step.at(above, path) if kind != "assignment_expression" else ()
    elif kind == "for_in_statement":
        item = after(path, "0") if is_field(outer, above, "right") else None
        if item is not None and syntax.has_token(above, "of"):
            yield from bound(step, script, field(above, "left"), item)
    elif kind == "spread_element":
        yield from _spread(step, above)
    elif kind in ("return_statement", "arrow_function"):
        function = syntax.function_around(script, outer)
        yield Position(script, function, path, is_result=True)
    elif kind in ("ternary_expression", "sequence_expression", "binary_expression"):
        is_passed = kind != "binary_expression" or syntax.operator(above) in ("&&", "||", "??")
        if is_passed and not is_field(outer, above, "condition"):
            yield from step.at(above, path)
    elif syntax.call_of(script, node):
        yield from step.at(above, after(path, INSTANCE if kind == "new_expression" else RESULT))
    else:
        yield from _elsewhere(step, outer, above)


def _elsewhere(step: Step, outer: Node, above: Node) -> Onward:
    script, path, kind = step.script, step.path, above.type
    if kind in ("export_specifier", "export_statement"):
        is_default = kind == "export_statement" and syntax.has_token(above, "default")
        alias = above.child_by_field_name("alias") or outer
        if is_default or kind == "export_specifier":
            yield from exported(step, "default" if is_default else script.text(alias), path)
    elif kind == "jsx_expression":
        attribute = script.parent(above)
        if attribute and attribute.type == "jsx_attribute":
            name = script.text(attribute.named_children[0])
            yield from step.escapes(attribute) if name == "ref" else ()
            yield from as_props(step, script.parent(attribute), (name, *path))
    elif kind in ("extends_clause", "class_heritage"):
        yield from step.at(syntax.enclosing(script, above, syntax.CLASSES) or above, path)
    elif kind.endswith(("_pattern", "_parameter")):
        if is_field(outer, above, "right") or is_field(outer, above, "value"):
            is_default = kind != "pair_pattern"
            yield from bound(step, script, above, path) if is_default else ()
    elif kind == "template_substitution":
        template = script.parent(above)
        tagged = template and script.parent(template)
        if tagged and tagged.type == "call_expression":
            yield from step.escapes(tagged)
    elif kind not in _ONLY_READ:
        yield from step.escapes(above)


def _inside(step: Step, holder: Node) -> Onward:
    """In the methods of a class or of an object, `this` is another name for it."""
    script, is_class = step.script, holder.type != "object"
    of_instance = after(step.path, INSTANCE) if is_class else None
    for token in script.words("this", holder) if script.matches(_THIS, holder) else ():
        owner = syntax.owner_of_this(script, token) if token.type == "this" else None
        if owner and classes.holder_of(script, owner) == holder:
            is_own = not is_class or classes.is_static(owner)
            yield from step.at(token, step.path if is_own else of_instance)
    for function in _declared_members(script, holder) if not is_class else ():
        yield from this_in(*function, step.path)
    if is_class and (heritage := classes.parent_class(holder)):
        for parent in present(step.machine.frame(script).attempt(heritage)):
            if isinstance(parent, Func):
                yield Position(parent.frame.script, parent.node, step.path)


def _declared_members(script: Script, literal: Node) -> list[Place]:
    """The functions that an object takes by their names."""
    key = "declared members", literal.id
    if key not in script.cache:
        values = (field(m, "value") if m.type == "pair" else m for m in parts(literal))
        script.cache[key] = [value for value in values if value.type in syntax.NAMES]
    variables = filter(None, (lookup(script, name) for name in script.cache[key]))
    return [Place(v.script, v.holder) for v in variables if v.kind == "declaration"]


def _as_member(step: Step, outer: Node, above: Node) -> Onward:
    script, path = step.script, step.path
    member = (
        outer
        if outer.type in ("method_definition", *syntax.NAMES)
        and above.type in ("object", "class_body")
        else above
    )
    if member == above and not is_field(outer, above, "value"):
        return
    name = syntax.key_name(script, syntax.key_of(member))
    if member.type == "method_definition" and syntax.has_token(member, "get"):
        path = path[1:]
    path = (ANY_KEY if name is None else as_way(name), *path)
    holder = classes.holder_of(script, member)
    if holder and name not in step.machine.models.callback_keys:
        is_own = holder.type == "object" or classes.is_static(member)
        yield from step.at(holder, path if is_own else (INSTANCE, *path))


def _through_member(step: Step, member: Node) -> Onward:
    script, path = step.script, step.path
    name, place = syntax.member_name(script, member), step.position.node
    if write := syntax.assignment_to(script, member):
        if step.is_here:
            yield Touch("set", Place(script, write), member, key=name)
        if write.type != "augmented_assignment_expression":
            return
    call = syntax.call_of(script, member)
    if call is None or call.type != "call_expression":
        yield from step.at(member, after(path, name))
        return
    if step.is_here and (name is None or name in MUTATORS):
        yield Touch("method", Place(script, call), place)
    if name in ("call", "apply", "bind"):
        yield from step.at(call, path if name == "bind" else after(path, RESULT))
    method = after(path, name)
    yield from step.at(call, after(method, RESULT) if method else None)
    ways = collections.through_method(name or "", path)
    if ways is None:
        yield from step.escapes(call)
    for way in ways or ():
        yield from into_callback(step, call, way)


def _spread(step: Step, element: Node) -> Onward:
    script, path = step.script, step.path
    holder = script.parent(element)
    if holder is None or not path:
        return
    if holder.type == "arguments":
        item = after(path, "0")
        yield from as_argument(step, holder, None, item) if item is not None else ()
    elif holder.type == "jsx_expression":
        yield from as_props(step, script.parent(holder), path)
    else:
        yield from step.at(holder, path)
