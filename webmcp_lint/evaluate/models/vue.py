"""Vue's refs and hooks, and the instance of a component."""

import re
from collections.abc import Hashable
from functools import partial

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Point
from webmcp_lint.evaluate.core.hooks import (
    EFFECT,
    RESULT,
    RETURNS_IT,
    TEARDOWN,
    Call,
    Function,
    Model,
    Path,
    first_argument,
    under,
)
from webmcp_lint.evaluate.core.terms import (
    Entry,
    Func,
    Host,
    Lazy,
    Obj,
    Outside,
    Term,
    mapped,
    one_of,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.classes import holder_of
from webmcp_lint.evaluate.language.patterns import destructure
from webmcp_lint.evaluate.models.stores import changed
from webmcp_lint.evaluate.models.templates import bound_in_markup
from webmcp_lint.evaluate.models.vue_props import (
    declared_props,
    instance_frame,
    options_object,
    props_of,
    undeclared,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable

_BINDS, _HANDLES = re.compile(r"v-model|ref$"), re.compile(r"@|v-on:")


def _is_ref(term: Term) -> bool:
    return isinstance(term, Obj) and term.kind == "ref"


def _box(lazy: Lazy) -> Term:
    return Obj({"value": Entry(lazy.span, lazy, lazy.span)}, lazy.span, kind="ref")


def _ref(call: Call) -> Term:
    return _box(Lazy(lambda: _unref(call), call.span))


def _computed(call: Call) -> Term:
    return _box(Lazy(lambda: call.run(call.first, timing="later"), call.span))


def unboxed(at: Point, term: Term) -> Term:
    return mapped(term, lambda option: at.member(option, "value") if _is_ref(option) else option)


def _unref(call: Call) -> Term:
    return unboxed(call.at, call.first)


def _to_value(call: Call) -> Term:
    return mapped(_unref(call), lambda term: call.run(term) if isinstance(term, Func) else term)


def _out_of_box(path: Path) -> list[Path]:
    return [path, path[1:]] if path[:1] in (("value",), (RESULT,)) else [path]


def _each_boxed(path: Path) -> list[Path]:
    return [(path[0], "value", *path[1:])] if path else []


def _one_boxed(path: Path) -> list[Path]:
    return [("value", *path[1:])] if path else []


def _variable(frame: Frame, variable: Variable, declared: Lazy) -> Term | None:
    script = variable.script
    if not script.file.path.endswith(".vue"):
        return None
    if variable.kind == "parameter" and syntax.method_name(script, variable.scope) == "setup":
        is_first = syntax.parameters(variable.scope)[0] == variable.holder
        if is_first and holder_of(script, variable.scope) == options_object(script):
            props = props_of(frame.at(variable.node))
            return destructure(frame, variable.holder, variable.node, props)
    return bound_in_markup(frame, variable, declared, _BINDS, _HANDLES)


def _to_refs(call: Call) -> Term:
    def refs(term: Term) -> Term:
        if not isinstance(term, Obj):
            return unknown_from(term)
        boxes = {key: Entry.of(_box(entry.lazy), entry.span) for key, entry in term.entries.items()}
        return Obj(boxes, call.span, term.rest)

    return mapped(call.contents(0), refs)


def _to_ref(call: Call) -> Term:
    key = string_of(call.argument(1))
    read = partial(call.at.member, call.first, key) if key else partial(_to_value, call)
    return _box(Lazy(read, call.span))


class _Instance(Host):
    """`this` in the options of a component."""

    def __init__(self, frame: Frame, options: Node) -> None:
        super().__init__("vue", frame.span(options))
        self.options = frame.at(options)

    def identity(self) -> Hashable:
        return self.options

    def member(self, at: Point, name: str) -> Term:
        return self.own(at, name) or Outside("", (name,), at.span)

    def own(self, at: Point, name: str) -> Term | None:
        frame, node = self.options
        if prop := _prop_named(self.options, name):
            return prop
        whole = frame.value(node)
        for key in ("methods", "computed", "setup", "data"):
            table = whole.get(key) if isinstance(whole, Obj) else whole
            if isinstance(table, Func):
                table = at.machine.call(self.options, table, Binding(this=self))
            if isinstance(table, Obj) and name in table.entries:
                found = unboxed(at, table.get(name))
                if key == "computed":
                    return at.machine.call(at, found, Binding(this=self))
                return one_of([found, changed(found.span)], found.span) if key == "data" else found
        return None if name.startswith("$") else self.unknown()


def _prop_named(at: Point, name: str) -> Term | None:
    if name in ("$props", "$attrs"):
        return props_of(at) if name == "$props" else undeclared(at)
    table = declared_props(at.frame) if not name.startswith("$") else {}
    return at.member(props_of(at), name) if table is None or name in table else None


def _this(holder: Point) -> Term | None:
    script, node = holder.place
    options = options_object(script)
    is_ours = options and options in (node, holder_of(script, node))
    return _Instance(instance_frame(holder.frame), options) if options and is_ours else None


def _markup_name(at: Point, name: str, term: Term | None) -> Term | None:
    if not at.script.file.path.endswith(".vue"):
        return None
    if term:
        return unboxed(at, term)
    frame = instance_frame(at.frame)
    if options := options_object(frame.script):
        return (
            None if name in at.machine.models.globals else _Instance(frame, options).own(at, name)
        )
    return _prop_named(at, name)


_MOUNTS = ("onMounted", "onBeforeMount", "onActivated", "onUpdated", "watchEffect")
_UNMOUNTS = ("onUnmounted", "onBeforeUnmount", "onDeactivated", "onScopeDispose")

MODELS = [
    Model(
        packages=("vue",),
        functions={
            **dict.fromkeys(("ref", "shallowRef"), Function(_ref, under("value"))),
            "computed": Function(_computed, under("value")),
            "defineProps": Function(lambda call: props_of(call.at)),
            # `props_of` has put the defaults in.
            "withDefaults": Function(first_argument),
            "useAttrs": Function(lambda call: undeclared(call.at)),
            "toRefs": Function(_to_refs, _each_boxed),
            "toRef": Function(_to_ref, _one_boxed),
            "unref": Function(_unref, _out_of_box),
            "toValue": Function(_to_value, _out_of_box),
            **dict.fromkeys(
                ("reactive", "readonly", "markRaw", "toRaw", "defineComponent"), RETURNS_IT
            ),
            **dict.fromkeys(_MOUNTS, EFFECT),
            **dict.fromkeys(_UNMOUNTS, TEARDOWN),
        },
        reactivity={
            **dict.fromkeys(("ref", "shallowRef", "computed"), "cell"),
            **dict.fromkeys(("defineProps", "withDefaults"), "props"),
            "reactive": "keyed",
            "watchEffect": "tracking",
            "watch": "watching",
        },
        is_ambient=True,
        namespaces=("Vue",),
        markup_name=_markup_name,
        this=_this,
        variable=_variable,
        mount_methods=("mounted",),
        unmount_methods=("unmounted", "beforeUnmount", "beforeDestroy", "destroyed"),
    )
]
