"""What the functions of the language, the browser and the common frameworks give back."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from webmcp_lint.evaluate import classes, lists, modules, zod
from webmcp_lint.evaluate.containers import argument, binding_for, props, spread
from webmcp_lint.evaluate.flow import DECORATORS
from webmcp_lint.evaluate.machine import Binding, Frame
from webmcp_lint.evaluate.terms import (
    Arr,
    Entry,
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
    is_opaque,
    is_undefined,
    items_of,
    string_of,
    truth,
)
from webmcp_lint.evaluate.text import concatenate
from webmcp_lint.evaluate.zod_schema import json_schema
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import parameter_at, references

_EMPTIED_BY_JSON = re.compile(r"Response|(?:Type|Range|Syntax)?Error")


class Call(NamedTuple):
    frame: Frame
    given: Binding
    span: Span

    def at(self, position: int) -> Term:
        return argument(self.given, position, self.span)

    @property
    def first(self) -> Term:
        return self.at(0)

    @property
    def as_object(self) -> Term:
        term = self.first
        if isinstance(term, modules.Namespace):
            return modules.namespace_object(self.frame.machine, term)
        return term

    def run(self, function: Term) -> Term:
        return self.frame.machine.call(function, Binding(), self.span)


def _assign(call: Call) -> Term:
    target = call.first
    if not isinstance(target, Obj):
        return target
    result = target.copy()
    for source in [*(lazy.get() for lazy in call.given.values[1:]), call.given.rest]:
        if source:
            spread(result, source)
    return result


def _array_from(call: Call) -> Term:
    items, exact = items_of(call.first)
    found = Arr(items, call.span, exact)
    if len(call.given.values) < 2:
        return found
    mapper = Binding(call.given.values[1:])
    return lists.method(call.frame.machine, found, "map", mapper, call.span)


def _is_array(call: Call) -> Term:
    term = call.first
    if isinstance(term, Arr | Obj | Prim | Func):
        return Prim(isinstance(term, Arr) and term.kind == "array", call.span)
    return gap_for(term, call.span)


def _parse_json(call: Call) -> Term:
    term = call.first
    return term.inner if isinstance(term, Host) and term.inner else gap_for(term, call.span)


def _boolean(call: Call) -> Term:
    outcome = truth(call.first)
    return gap_for(call.first, call.span) if outcome is None else Prim(outcome, call.span)


def _element(prefix: str) -> Callable[[Call], Term]:
    def find(call: Call) -> Term:
        selector = string_of(call.first)
        return Host("element", call.span, "" if selector is None else prefix + selector)

    return find


def _box(key: str, lazy: Lazy, span: Span) -> Term:
    return Obj({key: Entry(span, lazy, span)}, span, kind="ref")


def _ref(key: str) -> Callable[[Call], Term]:
    def make(call: Call) -> Term:
        def content() -> Term:
            # A ref that is written empty is there to be filled, often by the framework.
            found = call.first
            is_passed_on = not call.span.contains(found.span)
            if truth(found) or isinstance(found, Gap) or (is_passed_on and is_undefined(found)):
                return found
            return Gap("it is set at run time", call.span)

        return _box(key, Lazy(content, call.span), call.span)

    return make


def unref(call: Call) -> Term:
    term = call.first
    if isinstance(term, Obj) and term.kind == "ref":
        return term.get("value")
    return call.run(term) if isinstance(term, Func) else term


def _state(call: Call) -> Term:
    later = Gap("it is state that changes at run time", call.span)
    start = call.run(call.first) if isinstance(call.first, Func) else call.first
    # State that holds an instance is the usual way to make it once.
    is_fixed = isinstance(start, Obj) and start.kind == "instance"
    return Arr([start if is_fixed else either([start, later], call.span), later], call.span)


def _inject(call: Call) -> Term:
    token = call.first
    if isinstance(token, Func) and token.node.type in syntax.CLASSES:
        return classes.instance(token)
    if isinstance(token, Ext) and token.name == "DOCUMENT":
        return Ext("", ("document",), call.span)
    return Gap("it is injected at run time", call.span)


def _use_context(call: Call) -> Term:
    """What the context's providers are given, where they stand in the file that makes it."""
    provider, machine = call.first, call.frame.machine
    found: list[Term] = []
    if isinstance(provider, Host) and provider.kind == "provider":
        document = machine.project.document(provider.span.file.path)
        for script in document.scripts if document else []:
            for token in script.words("value"):
                tag = syntax.enclosing(script, token, syntax.JSX_TAGS)
                name = tag and script.text(syntax.callee(tag)).removesuffix(".Provider")
                if tag and name == provider.detail and syntax.holds(tag, token):
                    found.append(props(machine.at(script), tag).get("value"))
                    break
    return either(found, call.span) if found else Gap("a provider supplies it", call.span)


def _create_context(call: Call) -> Term:
    before = call.span.file.data[max(call.span.start - 200, 0) : call.span.start]
    names = re.findall(rb"(?:const|let|var)\s+(\w+)", before)
    return Host("provider", call.span, names[-1].decode() if names else "")


def _same(call: Call) -> Term:
    return call.first


_GLOBALS: dict[str, Callable[[Call], Term]] = {
    "Object.assign": _assign,
    "Object.entries": lambda call: lists.entries_of(call.as_object, call.span),
    "Object.values": lambda call: lists.values_of(call.as_object, call.span),
    "Object.keys": lambda call: lists.keys_of(call.as_object, call.span),
    "Object.fromEntries": lambda call: lists.from_entries(call.first, call.span),
    "Object.create": lambda call: Obj(
        {}, call.span, None if truth(call.first) is False else gap_for(call.first)
    ),
    "Array.from": _array_from,
    "Array.isArray": _is_array,
    "JSON.stringify": lambda call: Host("json", call.span, inner=call.first),
    "JSON.parse": _parse_json,
    "Reflect.get": lambda call: call.frame.machine.member(
        call.frame, call.first, call.at(1), call.span
    ),
    "String": lambda call: concatenate([call.first], call.span),
    "Boolean": _boolean,
    "BigInt": lambda call: Host("bigint", call.span),
    "fetch": lambda call: Gap("it is fetched at run time", call.span, "fetched"),
    "AbortSignal.abort": lambda call: Host("aborted-signal", call.span),
    "AbortSignal.any": lambda call: Host("signal", call.span),
    "AbortSignal.timeout": lambda call: Host("signal", call.span),
    "document.getElementById": _element("#"),
    "document.querySelector": _element(""),
    "$derived.by": lambda call: call.run(call.first),
    **dict.fromkeys(("Object.freeze", "Object.seal", "structuredClone"), _same),
    **dict.fromkeys(("Promise.resolve", "Promise.all", "$state", "$state.raw", "$derived"), _same),
}
# By their last name, as they come as globals, as imports and as `React.useMemo`.
_FRAMEWORKS: dict[str, Callable[[Call], Term]] = {
    "useMemo": lambda call: call.run(call.first),
    "useRef": _ref("current"),
    "ref": _ref("value"),
    "shallowRef": _ref("value"),
    "computed": lambda call: _box(
        "value", Lazy(lambda: call.run(call.first), call.span), call.span
    ),
    "unref": unref,
    "toValue": unref,
    "useState": _state,
    "inject": _inject,
    "createContext": _create_context,
    "useContext": _use_context,
    **dict.fromkeys((*DECORATORS, "reactive", "readonly", "markRaw", "toRaw"), _same),
}


def call(frame: Frame, function: Ext, given: Binding, span: Span) -> Term:
    request = Call(frame, given, span)
    last = function.path[-1] if function.path else ""
    if last in ("toJSONSchema", "zodToJsonSchema") or function.module == "zod-to-json-schema":
        return converted(request.first, request.at(1), is_classic=last != "toJSONSchema")
    if zod.is_zod(function):
        return zod.construct(last, given, span)
    if not function.module and function.name in _GLOBALS:
        return _GLOBALS[function.name](request)
    if last in _FRAMEWORKS:
        return _FRAMEWORKS[last](request)
    library = frame.machine.libraries.find(function.module, function.name, frame.script.file.path)
    if library and library.shape == "define":
        return request.first
    return gap_for(function, span)


def converted(schema: Term, settings: Term, is_classic: bool) -> Term:
    is_named = string_of(settings) is not None or (
        isinstance(settings, Obj) and "name" in settings.entries
    )
    if is_named or is_opaque(settings):
        return Gap("its conversion has options that are not followed", settings.span)
    for_input = isinstance(settings, Obj) and string_of(settings.get("io")) == "input"
    return json_schema(schema, "classic" if is_classic else "input" if for_input else "output")


def construct(cls: Term, given: Binding, span: Span) -> Term:
    if not isinstance(cls, Ext):
        return gap_for(cls, span)
    if cls.module or cls.name.endswith("McpServer"):
        return Host("server", span, inner=cls) if "Server" in cls.name else gap_for(cls, span)
    if cls.name in ("Map", "Set"):
        items, exact = items_of(argument(given, 0, span))
        if cls.name == "Set":
            items = list({string_of(item) or id(item): item for item in items}.values())
        return Arr(items, span, exact and cls.name == "Set", "map" if cls.name == "Map" else "set")
    if cls.name == "Promise":
        return _promised(argument(given, 0, span), span)
    if cls.name == "AbortController":
        return Host("controller", span)
    if cls.name == "RegExp":
        return Host("regexp", span, string_of(argument(given, 0, span)) or "")
    if _EMPTIED_BY_JSON.fullmatch(cls.name):
        return Host("emptied", span, cls.name)
    return Gap(f"a `{cls.name}` is made at run time", span)


def _promised(executor: Term, span: Span) -> Term:
    """What the executor of `new Promise` passes to `resolve`."""
    unknown = Gap("a promise gives it at run time", span)
    if not isinstance(executor, Func):
        return unknown
    frame = executor.frame.bind(executor.node, Binding(rest=unknown))
    resolve = parameter_at(frame.script, executor.node, 0)
    found: list[Term] = []
    for use in references(resolve) if resolve else ():
        made = syntax.call_of(frame.script, use)
        found.append(argument(binding_for(frame, made), 0, span) if made else unknown)
    return either(found or [unknown], span)


def glob(frame: Frame, given: Binding, span: Span) -> Term:
    """Vite's `import.meta.glob`, with a pattern relative to the file."""
    from pathspec import GitIgnoreSpec

    pattern, settings = string_of(argument(given, 0, span)), argument(given, 1, span)
    if not pattern or not pattern.startswith(".") or not isinstance(settings, Obj):
        return Gap("its modules are loaded at run time", span)
    fixed, _, _ = pattern.partition("*")
    folder = os.path.normpath(os.path.join(os.path.dirname(span.file.path), os.path.dirname(fixed)))
    wanted = GitIgnoreSpec.from_lines(["/" + pattern[len(os.path.dirname(fixed)) + 1 :]])
    result = Obj({}, span)
    for path in frame.machine.project.paths:
        if path.startswith(folder + os.sep) and wanted.match_file(path[len(folder) + 1 :]):
            module: Term = modules.Namespace(path, span)
            if name := string_of(settings.get("import")):
                module = modules.export(frame.machine, path, name, span)
            result.entries[os.path.relpath(path, folder)] = Entry.of(module, span)
    return result
