"""Instances, static members and `this`."""

from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import mutation, writes
from webmcp_lint.evaluate.containers import binding_for, member_value
from webmcp_lint.evaluate.flow import uses_of
from webmcp_lint.evaluate.machine import Binding, Frame, Place
from webmcp_lint.evaluate.terms import UNDEFINED, Entry, Func, Gap, Lazy, Obj, Prim, Term, gap_for
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import CLASSES, FIELDS, FUNCTIONS, field, has_token, parts

_OWNS_THIS = (FUNCTIONS - {"arrow_function"}) | FIELDS
_DEEPEST_ANCESTRY = 20


def owner_of_this(script: Script, node: Node) -> Node | None:
    return syntax.enclosing(script, node, _OWNS_THIS)


def this(frame: Frame, node: Node) -> Term:
    script = frame.script
    unknown = Gap("`this` is only known at run time", frame.span(node))
    owner = owner_of_this(script, node)
    body = owner and script.parent(owner)
    if owner is None or body is None:
        return unknown
    binding = frame.env.find(owner)
    if binding and binding.this:
        return binding.this
    if body.type == "pair":
        body = script.parent(body) or body
    if body.type == "object":
        _, holder = syntax.in_context(script, body)
        name = field(holder, "name")
        is_named = holder.type == "variable_declarator" and name.type == "identifier"
        return frame.value(name if is_named else body)
    cls = script.parent(body)
    if cls is None or cls.type not in CLASSES:
        return unknown
    if has_token(owner, "static"):
        return statics(Func(frame, cls))
    if binding and binding.caller and syntax.callee(binding.caller.node).type in syntax.MEMBERS:
        caller = frame.machine.at(binding.caller.script, frame.env.world)
        receiver = syntax.member_object(syntax.callee(binding.caller.node))
        if receiver.type != "this" and isinstance(found := caller.value(receiver), Obj):
            return found
    return _any_instance(frame, cls)


def _any_instance(frame: Frame, cls: Node) -> Term:
    if (binding := frame.env.find(cls)) and binding.this:
        return binding.this
    machine, world = frame.machine, frame.within(frame.env.world)
    subclasses = [
        use.place for use in uses_of(machine, Place(frame.script, cls)) if use.kind == "extends"
    ]
    if not subclasses:
        return instance(Func(world, cls))
    return machine.over(
        world,
        cls,
        lambda env: [Binding(this=instance(Func(machine.at(s, env), n))) for s, n in subclasses],
        lambda bound: _any_instance(bound, cls),
    )


def instance_of_type(frame: Frame, annotation: Node) -> Term | None:
    names = [node for node in parts(annotation) if node.type == "type_identifier"]
    variable = lookup(frame.script, names[0]) if names else None
    cls = frame.machine.variable(frame, variable) if variable else None
    return instance(cls) if isinstance(cls, Func) and cls.node.type in CLASSES else None


def instance(cls: Func, arguments: Binding | None = None) -> Obj:
    """Without `arguments` it stands for any instance, made by any `new`."""
    memo, key = cls.frame.env.memo, ("instance", cls.node.id)
    if arguments is None and key in memo:
        found: Obj = memo[key]
        return found
    result = Obj({}, cls.span, kind="instance")
    if arguments is None:
        memo[key] = result
    try:
        _fill(result, cls, arguments, 0)
    except BaseException:
        memo.pop(key, None)
        raise
    return result


def statics(cls: Func) -> Obj:
    memo, key = cls.frame.env.memo, ("statics", cls.node.id)
    if key not in memo:
        memo[key] = Obj({}, cls.span, Gap("it is set at run time", cls.span), "instance")
        _add_members(memo[key], cls.frame, cls.node, is_static=True)
    found: Obj = memo[key]
    return found


def _fill(result: Obj, cls: Func, arguments: Binding | None, depth: int) -> None:
    frame, script = cls.frame.bind(cls.node, Binding(this=result)), cls.frame.script
    constructor = _constructor(script, cls.node)
    if constructor and arguments is not None:
        frame = frame.bind(constructor, arguments._replace(this=result))
    for heritage in (node for node in parts(cls.node) if node.type == "class_heritage"):
        clause = parts(heritage)[0]
        if clause.type == "implements_clause":
            continue
        parent = frame.value(field(clause, "value") if clause.type == "extends_clause" else clause)
        if isinstance(parent, Func) and parent.node.type in CLASSES and depth < _DEEPEST_ANCESTRY:
            calls = [syntax.call_of(script, t) for t in script.words("super", constructor)]
            call = next(filter(None, calls), None) if constructor else None
            _fill(result, parent, binding_for(frame, call) if call else arguments, depth + 1)
        else:
            result.rest = gap_for(parent)
    for parameter in syntax.parameters(constructor) if constructor else []:
        if any(c.type in ("accessibility_modifier", "readonly") for c in parameter.children):
            name = syntax.pattern_of(parameter)
            result.entries[frame.text(name)] = Entry(
                frame.span(name), frame.lazy(name), frame.span(parameter)
            )
    _add_members(result, frame, cls.node, is_static=False)


class _Declared(NamedTuple):
    name: str
    node: Node
    key_span: Span
    span: Span


def _declared(script: Script, cls: Node, is_static: bool) -> list[_Declared]:
    key = "members", cls.id, is_static
    if key not in script.cache:
        script.cache[key] = [
            _Declared(name, member, script.span(syntax.key_of(member)), script.span(member))
            for member in parts(field(cls, "body"))
            if (name := syntax.key_name(script, syntax.key_of(member)))
            and has_token(member, "static") == is_static
            and not has_token(member, "set")
        ]
    found: list[_Declared] = script.cache[key]
    return found


def _constructor(script: Script, cls: Node) -> Node | None:
    named = (m.node for m in _declared(script, cls, False) if m.name == "constructor")
    return next((node for node in named if node.type == "method_definition"), None)


def _add_members(result: Obj, frame: Frame, cls: Node, is_static: bool) -> None:
    script = frame.script
    for name, member, key_span, span in _declared(script, cls, is_static):
        if member.type == "method_definition" and name != "constructor":
            result.entries[name] = Entry(key_span, member_value(frame, member, result), span, True)
        elif member.type in FIELDS and (value := member.child_by_field_name("value")):
            result.entries[name] = Entry(key_span, frame.lazy(value), span)
        elif member.type in FIELDS and any(c.type == "decorator" for c in member.children):
            result.entries[name] = Entry.of(Gap("the framework sets it", span))
    scope = _constructor(script, cls) or cls
    for written, found in _field_writes(script, cls, is_static).items():
        if written is None:
            result.rest = Gap("its keys are set at run time", frame.span(found[0].node))
            continue
        span = frame.span(found[0].reference)
        old = result.entries.get(written) or Entry.of(result.rest or Prim(UNDEFINED, span), span)
        result.entries[written] = old._replace(lazy=_after_writes(frame, old.lazy, found, scope))


def _after_writes(frame: Frame, old: Lazy, found: list[writes.Write], scope: Node) -> Lazy:
    key = "field", found[0].node.id
    cycle: Term = Gap("it is defined in terms of itself", old.span)
    return Lazy(
        lambda: frame.machine.once(
            frame.env.memo, key, lambda: mutation.apply_all(frame, old.get(), found, scope), cycle
        ),
        old.span,
    )


def _field_writes(
    script: Script, cls: Node, is_static: bool
) -> dict[str | None, list[writes.Write]]:
    """The writes to each `this.name` of a class. Those to computed keys are under None."""
    key = "fields", cls.id, is_static
    if key not in script.cache:
        body = field(cls, "body")
        selves = [
            token
            for token in script.words("this", body)
            if (owner := owner_of_this(script, token))
            and script.parent(owner) == body
            and has_token(owner, "static") == is_static
        ]
        if is_static and (name := cls.child_by_field_name("name")):
            selves += [t for t in script.words(script.text(name)) if t.type == "identifier"]
        table: dict[str | None, list[writes.Write]] = {}
        for token in selves:
            member = syntax.member_on(script, token)
            for write in writes.writes_at(script, [member or token]):
                if write.kind != "lend":
                    table.setdefault(member and syntax.member_name(script, member), []).append(
                        write
                    )
        script.cache[key] = table
    found: dict[str | None, list[writes.Write]] = script.cache[key]
    return found
