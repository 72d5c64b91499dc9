"""Calls: of the project's functions, of methods on known terms, and `new`."""

from tree_sitter import Node

from webmcp_lint.evaluate import classes, lists, modules, outside, text, zod
from webmcp_lint.evaluate.containers import argument, binding_for
from webmcp_lint.evaluate.machine import Binding, Frame, Machine
from webmcp_lint.evaluate.members import key_term, member
from webmcp_lint.evaluate.operators import is_empty_list
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Ext,
    Func,
    Gap,
    Host,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    is_nullish,
    options,
    present,
    string_of,
)
from webmcp_lint.model import limits, standard
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves, guards
from webmcp_lint.source.syntax import field

_DEDENTS = ("dedent", "stripIndent", "stripIndents", "outdent")
_HARMLESS_ON_PROMISES = ("catch", "finally")


def call_expression(frame: Frame, node: Node) -> Term:
    span, target = frame.span(node), syntax.callee(node)
    if field(node, "arguments").type == "template_string":
        if syntax.last_name(frame.script, target) in _DEDENTS:
            return text.dedent(frame.value(field(node, "arguments")))
        return Gap("it is made by a tagged template", span)
    given = binding_for(frame, node)
    if target.type == "import" or frame.text(target) == "require":
        load = modules.load if target.type == "import" else modules.required
        names = [string_of(option) for option in options(argument(given, 0, span))]
        unknown = Gap("the module is chosen at run time", span)
        return either((load(frame, name, span) if name else unknown for name in names), span)
    if target.type not in syntax.MEMBERS:
        return _invoke(frame, frame.value(target), given, span)
    if frame.text(target) == "import.meta.glob":
        return outside.glob(frame, given, span)
    bases, key = frame.value(field(target, "object")), key_term(frame, target)
    return either([_method(frame, base, key, given, span) for base in options(bases)], span)


def _method(frame: Frame, base: Term, key: Term, given: Binding, span: Span) -> Term:
    machine, name = frame.machine, string_of(key) or ""
    is_own = isinstance(base, Obj) and name in base.entries
    if name == "then" and not is_own:
        return machine.call(argument(given, 0, span), Binding([Lazy.of(base)]), span)
    if is_nullish(base):
        return Prim(UNDEFINED, span)
    if isinstance(base, zod.Zod) and name == "toJSONSchema":
        return outside.converted(base, argument(given, 0, span), is_classic=False)
    if isinstance(base, zod.Zod):
        return zod.method(base, name, given, key.span, span)
    if name in _HARMLESS_ON_PROMISES and not is_own:
        return base
    if isinstance(base, Arr):
        return lists.method(machine, base, name, given, span)
    if isinstance(base, Prim):
        return text.method(base, name, [lazy.get() for lazy in given.values], span)
    if isinstance(base, Host):
        return _host_method(base, name, span)
    if isinstance(base, Func) and base.node.type not in syntax.CLASSES:
        this = argument(given, 0, span)
        if name == "bind" and len(given.values) <= 1:
            return Func(base.frame, base.node, this, is_bound=True)
        if name == "call":
            return machine.call(base, given._replace(values=given.values[1:], this=this), span)
    receiver = base if isinstance(base, Obj) else None
    return _invoke(frame, member(frame, base, key, span), given._replace(this=receiver), span)


def _host_method(base: Host, name: str, span: Span) -> Term:
    match base.kind, name:
        case "method", "bind":
            return Host("bound-method", span, base.detail, base.inner)
        case "context", "getTools":
            return Host("listed", span)
        case "context", standard.REGISTER:
            return Host("registration", span, inner=base)
        case "listed", "find" | "filter" | "at" | "slice" | "sort":
            return base
    return gap_for(base, span)


def _invoke(frame: Frame, function: Term, given: Binding, span: Span) -> Term:
    found = [
        outside.call(frame, option, given, span)
        if isinstance(option, Ext)
        else frame.machine.call(option, given, span)
        for option in present(function)
    ]
    return either(found, span) if found else Gap("what it calls is set at run time", span)


def call_function(machine: Machine, function: Term, given: Binding, span: Span) -> Term:
    if len(options(function)) > 1:
        return either([machine.call(option, given, span) for option in present(function)], span)
    if not isinstance(function, Func) or function.node.type in syntax.CLASSES:
        return gap_for(function, span)
    if machine.calling.count(function.node) >= limits.RECURSIVE_CALLS:
        return Gap(f"it recurses over {limits.RECURSIVE_CALLS} calls deep", span, "limit")
    machine.calling.append(function.node)
    try:
        return result_of(enter(function, given), function.node)
    finally:
        machine.calling.pop()


def enter(function: Func, given: Binding) -> Frame:
    return function.frame.bind(function.node, given._replace(this=function.this or given.this))


def result_of(frame: Frame, function: Node) -> Term:
    script, body, span = frame.script, field(function, "body"), frame.span(function)
    if body.type != "statement_block":
        return frame.value(body)
    if syntax.has_token(function, "*"):
        return Gap("a generator yields it at run time", span.first_line())
    found: list[Term] = []
    skipped: list[Node] = []
    falls_off = not always_leaves(body)
    for statement in syntax.own_statements(script, function, "return"):
        around = guards(script, statement)
        if found and any(guard.kind == "catch" for guard in around) and _is_settled(found[-1]):
            continue
        runs = frame.passes(around)
        if runs is False:
            skipped += syntax.parts(statement)
            continue
        nothing = Prim(UNDEFINED, frame.span(statement))
        found.append(next(map(frame.value, syntax.parts(statement)), nothing))
        if runs:
            falls_off = False
            if not is_empty_list(found[-1]):
                break
    if found and all(map(is_empty_list, found)):
        found += map(frame.value, skipped)
    found = [term for term in found if not (isinstance(term, Gap) and term.kind == "thrown")]
    if falls_off:
        found.append(Prim(UNDEFINED, span))
    return either(found, span) if found else Gap("the function throws", span.first_line(), "thrown")


def _is_settled(term: Term) -> bool:
    """What a `try` gives without doubt makes its `catch` beside the point."""
    return isinstance(term, Obj | Arr | Prim)


def new_expression(frame: Frame, node: Node) -> Term:
    span, given = frame.span(node), binding_for(frame, node)
    made: list[Term] = []
    for cls in present(frame.value(syntax.callee(node))):
        if isinstance(cls, Func) and cls.node.type in syntax.CLASSES:
            made.append(classes.instance(cls, given))
        else:
            made.append(outside.construct(cls, given, span))
    return either(made, span) if made else Gap("what it constructs is set at run time", span)
