"""The props of a Vue component, as its script and its markup see them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Point
from webmcp_lint.evaluate.core.hooks import Function, Model
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Entry,
    Func,
    Lazy,
    Obj,
    Outside,
    Prim,
    Term,
    is_undefined,
    mapped,
    one_of,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.components import kebab_case, props_given, slots_given
from webmcp_lint.evaluate.language.mounts import made_up_id
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script


class Prop(NamedTuple):
    # Vue makes such a prop false when it is absent, and true when it is bare. None if unknown.
    is_boolean: bool | None = False
    default: Lazy | None = None


def options_object(script: Script) -> Node | None:
    """The object that a `.vue` file exports, perhaps through `defineComponent`."""
    for statement in script.root.named_children if script.file.path.endswith(".vue") else ():
        if statement.type == "export_statement" and syntax.has_token(statement, "default"):
            node = syntax.unwrap(syntax.parts(statement)[-1])
            given = syntax.arguments(node) if node.type == "call_expression" else [node]
            return next((found for found in given[:1] if found.type == "object"), None)
    return None


def instance_frame(frame: Frame) -> Frame:
    script = next(iter(frame.script.within), frame.script)
    return frame.around(script.root, script)


def declared_props(frame: Frame) -> dict[str, Prop] | None:
    """None if their declaration cannot be read."""
    frame = instance_frame(frame)
    script = frame.script
    models = {
        next(iter(_strings(script, syntax.arguments(call)[:1])), "modelValue"): Prop()
        for call in _calls(script, "defineModel")
    }
    for call in _calls(script, "defineProps"):
        given, types = syntax.arguments(call), call.child_by_field_name("type_arguments")
        found = _from_value(frame.value(given[0])) if given else {}
        found = _from_type(script, syntax.parts(types)[0], 0) if types else found
        outer = syntax.call_taking(script, call)
        for table in syntax.arguments(outer[0])[1:2] if outer and found else ():
            found = _with_defaults(found or {}, frame.at(table).contents(frame.value(table)))
        return None if found is None else found | models
    node = options_object(script)
    options = frame.value(node) if node else None
    if not isinstance(options, Obj) or node is None:
        return models
    is_open = options.rest or {"mixins", "extends"} & options.entries.keys()
    return None if is_open else _from_value(options.get("props"))


def _calls(script: Script, name: str) -> Iterator[Node]:
    return filter(None, (syntax.call_of(script, token) for token in script.words(name)))


def _strings(script: Script, nodes: list[Node]) -> Iterator[str]:
    return filter(None, (syntax.string_value(script, node) for node in nodes))


def _from_value(term: Term) -> dict[str, Prop] | None:
    if isinstance(term, Arr):
        names = list(map(string_of, term.items))
        return {name: Prop() for name in names if name} if term.exact and all(names) else None
    if not isinstance(term, Obj) or term.rest:
        return {} if is_undefined(term) else None
    return {name: _prop(term.get(name)) for name in term.keys()}  # noqa: SIM118


def _prop(term: Term) -> Prop:
    default = term.entries.get("default") if isinstance(term, Obj) else None
    kind = term.get("type") if isinstance(term, Obj) else term
    kinds = kind.items if isinstance(kind, Arr) else [kind]
    names = [each.name if isinstance(each, Outside) else "" for each in kinds]
    is_unknown = any(isinstance(each, Unknown) for each in kinds)
    is_boolean = None if is_unknown or {"Boolean", "String"} <= {*names} else "Boolean" in names
    return Prop(is_boolean, default and default.lazy)


def _with_defaults(found: dict[str, Prop], defaults: Term) -> dict[str, Prop] | None:
    if not isinstance(defaults, Obj) or defaults.rest:
        return None
    given = {name: entry.lazy for name, entry in defaults.entries.items()}
    return {name: prop._replace(default=given.get(name)) for name, prop in found.items()}


def _from_type(script: Script, node: Node, depth: int) -> dict[str, Prop] | None:
    """A literal type, or one of the same file that extends nothing."""
    if node.type == "type_identifier" and depth < 4:
        for other in script.siblings:
            for token in other.words(script.text(node)):
                above = other.parent(token) or token
                is_plain = not syntax.has_token(above, "extends_type_clause")
                if above.type in ("interface_declaration", "type_alias_declaration") and is_plain:
                    if syntax.is_field(token, above, "name"):
                        return _from_type(other, syntax.parts(above)[-1], depth + 1)
    if node.type not in ("object_type", "interface_body"):
        return None
    found = {}
    for member in syntax.parts(node):
        inner = syntax.descendants(member, ("object_type", "function_type", "type_arguments"))
        words = {script.text(n) for n in inner if n.type in ("predefined_type", "type_identifier")}
        is_boolean = None if {"boolean", "string"} <= words else "boolean" in words
        found[syntax.key_name(script, syntax.key_of(member)) or ""] = Prop(is_boolean)
    return found


def props_of(at: Point) -> Term:
    """What `defineProps` gives."""
    table = declared_props(at.frame)
    return mapped(props_given(at.frame), partial(_resolved, at, table))


def undeclared(at: Point) -> Term:
    """`$attrs`, which fall through to the root element."""
    table = declared_props(at.frame)

    def rest(given: Term) -> Term:
        if not isinstance(given, Obj) or table is None:
            return unknown_from(given, at.span)
        taken = {*table, *map(kebab_case, table), "key", "ref"}
        entries = {name: entry for name, entry in given.entries.items() if name not in taken}
        return Obj(entries, given.span, given.rest)

    return mapped(props_given(at.frame), rest)


def falls_through(frame: Frame) -> Term | None:
    """What Vue adds to the attributes of the component's one root element."""
    if not frame.script.file.path.endswith(".vue"):
        return None
    for script in frame.script.siblings:
        for pair in filter(None, map(script.parent, script.words("inheritAttrs"))):
            if pair.type == "pair" and syntax.field(pair, "value").type == "false":
                return None
    return frame.machine.attempt(lambda: undeclared(frame.at(frame.script.root)))


def _resolved(at: Point, table: dict[str, Prop] | None, given: Term) -> Term:
    if not isinstance(given, Obj):
        return given
    written = {kebab_case(name): entry for name, entry in given.entries.items()}
    unread = Unknown("the declaration of the component's props cannot be read", at.span)
    result = Obj({}, given.span, unread if table is None else None, "derived")
    if table is None:
        table = {_camel_case(name): Prop(None, Lazy.of(unread)) for name in given.keys()}  # noqa: SIM118
    for name, prop in table.items():
        absent = Entry.of(given.rest or Prim(UNDEFINED, given.span))
        entry = written.get(kebab_case(name), absent)
        lazy = Lazy(partial(_cast, at, name, prop, entry is absent, entry.lazy), entry.lazy.span)
        result.entries[name] = entry._replace(lazy=lazy)
    return result


def _cast(at: Point, name: str, prop: Prop, is_absent: bool, lazy: Lazy) -> Term:
    def cast(term: Term) -> Term:
        if is_undefined(term) and prop.default:
            default = prop.default.get()
            if not isinstance(default, Func):
                return default
            # A function makes the default, unless the prop's own type is a function.
            made = at.machine.call(at, default, Binding())
            return made if isinstance(made, Obj | Arr) else unknown_from(default)
        is_bare = string_of(term) in ("", kebab_case(name))
        if prop.is_boolean is False or not (is_bare or (is_absent and is_undefined(term))):
            return term
        flag = Prim(is_bare, term.span)
        return flag if prop.is_boolean else one_of([term, flag], term.span)

    return mapped(lazy.get(), cast)


def _camel_case(name: str) -> str:
    first, *others = name.split("-")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


def _markup_name(at: Point, name: str, term: Term | None) -> Term | None:
    return slots_given(at) if name == "$slots" and not term else None


MODELS = [
    Model(
        packages=("vue",),
        functions={
            "useSlots": Function(lambda call: slots_given(call.at)),
            "useId": Function(made_up_id),
        },
        is_ambient=True,
        markup_name=_markup_name,
    )
]
