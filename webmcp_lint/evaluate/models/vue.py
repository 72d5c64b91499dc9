"""Vue's refs and hooks, and what Nuxt imports by itself."""

import os
import re

from webmcp_lint.evaluate.core.frames import Frame
from webmcp_lint.evaluate.core.hooks import (
    EFFECT,
    RESULT,
    RETURNS_IT,
    TEARDOWN,
    Call,
    Function,
    Model,
    Path,
    under,
)
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import Entry, Func, Lazy, Obj, Term, mapped
from webmcp_lint.evaluate.models.templates import bound_in_markup
from webmcp_lint.evaluate.modules.imports import exports_of
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.script import Script

_AUTO_IMPORTED = re.compile(r"[\\/](?:composables|utils|stores)[\\/]")
_BINDS, _HANDLES = re.compile(r"v-model|ref$"), re.compile(r"@|v-on:")


def _is_ref(term: Term) -> bool:
    return isinstance(term, Obj) and term.kind == "ref"


def _box(lazy: Lazy) -> Term:
    return Obj({"value": Entry(lazy.span, lazy, lazy.span)}, lazy.span, kind="ref")


def _ref(call: Call) -> Term:
    return _box(Lazy(lambda: _unref(call), call.span))


def _computed(call: Call) -> Term:
    return _box(Lazy(lambda: call.run(call.first, timing="later"), call.span))


def _unref(call: Call) -> Term:
    return mapped(call.first, lambda term: call.at.member(term, "value") if _is_ref(term) else term)


def _to_value(call: Call) -> Term:
    return mapped(_unref(call), lambda term: call.run(term) if isinstance(term, Func) else term)


def _unboxed(path: Path) -> list[Path]:
    return [path, path[1:]] if path[:1] in (("value",), (RESULT,)) else [path]


def _variable(frame: Frame, variable: Variable, declared: Lazy) -> Term | None:
    is_ours = variable.script.file.path.endswith(".vue")
    return bound_in_markup(frame, variable, declared, _BINDS, _HANDLES) if is_ours else None


def _auto_import(machine: Machine, script: Script, name: str) -> tuple[str, str] | None:
    project, path = machine.project, script.file.path
    if "nuxt" not in project.packages.dependencies(path):
        return None
    root = project.packages.root_of_file(path)
    by_file = (other for other in project.paths if os.path.basename(other).startswith(f"{name}."))
    for other in (*project.mentioning(name), *by_file):
        inside = other.removeprefix(root)
        if not _AUTO_IMPORTED.search(inside) or f"{os.sep}server{os.sep}" in inside:
            continue
        if project.packages.root_of_file(other) == root:
            names = exports_of(machine, other).names
            if os.path.basename(other).partition(".")[0] == name and "default" in names:
                return other, "default"
            if name in names:
                return other, name
    return None


_MOUNTS = ("onMounted", "onBeforeMount", "onActivated", "watchEffect")
_UNMOUNTS = ("onUnmounted", "onBeforeUnmount", "onDeactivated", "onScopeDispose")

MODELS = [
    Model(
        packages=("vue",),
        functions={
            **dict.fromkeys(("ref", "shallowRef"), Function(_ref, under("value"))),
            "computed": Function(_computed, under("value")),
            "unref": Function(_unref, _unboxed),
            "toValue": Function(_to_value, _unboxed),
            **dict.fromkeys(("reactive", "readonly", "markRaw", "toRaw"), RETURNS_IT),
            **dict.fromkeys(_MOUNTS, EFFECT),
            **dict.fromkeys(_UNMOUNTS, TEARDOWN),
        },
        is_ambient=True,
        namespaces=("Vue",),
        global_modules=("#imports", "#app"),
        auto_import=_auto_import,
        variable=_variable,
        mount_methods=("mounted",),
        unmount_methods=("unmounted", "beforeUnmount", "beforeDestroy", "destroyed"),
    )
]
