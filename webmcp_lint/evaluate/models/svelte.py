"""Svelte's runes, hooks and props."""

import re
from functools import partial

from webmcp_lint.evaluate.core.frames import Frame, Point
from webmcp_lint.evaluate.core.hooks import (
    EFFECT,
    EFFECT_WITH_CLEANUP,
    RETURNS_IT,
    RUNS_IT,
    TEARDOWN,
    Function,
    Model,
)
from webmcp_lint.evaluate.core.terms import Lazy, Obj, Term, is_undefined, mapped, one_of, present
from webmcp_lint.evaluate.language.components import props_given, slots_given
from webmcp_lint.evaluate.language.mounts import made_up_id
from webmcp_lint.evaluate.models.templates import bound_in_markup
from webmcp_lint.evaluate.modules.imports import exports_of
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.syntax import statement_around

_BINDS, _HANDLES = re.compile(r"bind:"), re.compile(r"on")


def _variable(frame: Frame, variable: Variable, declared: Lazy) -> Term | None:
    script = variable.script
    if not script.file.path.endswith(".svelte"):
        return None
    is_exported = statement_around(script, variable.node).type == "export_statement"
    if not (is_exported and script.is_instance) or variable.keyword not in ("let", "var"):
        return bound_in_markup(frame, variable, declared, _BINDS, _HANDLES)
    prop = declared._replace(
        get=partial(_exported_prop, frame.at(variable.node), variable.name, declared)
    )
    return bound_in_markup(frame, variable, prop, _BINDS, _HANDLES) or prop.get()


def _exported_prop(at: Point, name: str, default: Lazy) -> Term:
    def or_default(term: Term) -> Term:
        if isinstance(term, Unknown) and term.kind == "uncalled" and present(default.get()):
            return one_of([default.get(), term._replace(kind="replaced")], default.span)
        return default.get() if is_undefined(term) else term

    return mapped(at.member(props_given(at.frame), name), or_default)


def _markup_name(at: Point, name: str, term: Term | None) -> Term | None:
    if name == "$$slots":
        return slots_given(at)
    if term or name not in ("$$props", "$$restProps"):
        return None
    script = at.script.within[0]
    taken = exports_of(at.machine, script.file.path).names if name == "$$restProps" else {}

    def rest(given: Term) -> Term:
        if not isinstance(given, Obj):
            return given
        return Obj({k: e for k, e in given.entries.items() if k not in taken}, at.span, given.rest)

    return mapped(props_given(at.frame), rest)


MODELS = [
    Model(
        packages=("svelte",),
        functions={
            **dict.fromkeys(("$state", "$state.raw", "$derived", "$bindable"), RETURNS_IT),
            "$props": Function(lambda call: props_given(call.at.frame)),
            "$props.id": Function(made_up_id),
            "$derived.by": RUNS_IT,
            **dict.fromkeys(("onMount", "$effect", "$effect.pre"), EFFECT_WITH_CLEANUP),
            "onDestroy": TEARDOWN,
        },
        reactivity={
            **dict.fromkeys(("$state", "$state.raw", "$derived", "$derived.by"), "live"),
            **dict.fromkeys(("$effect", "$effect.pre"), "tracking"),
            "$props": "props",
        },
        is_ambient=True,
        variable=_variable,
        markup_name=_markup_name,
    ),
    Model(("$app/navigation",), {"afterNavigate": EFFECT}),
]
