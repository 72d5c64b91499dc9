"""Svelte's runes, hooks and props."""

import re

from webmcp_lint.evaluate.core.frames import Frame
from webmcp_lint.evaluate.core.hooks import EFFECT, RETURNS_IT, RUNS_IT, TEARDOWN, Model
from webmcp_lint.evaluate.core.terms import Lazy, Term, is_undefined, one_of
from webmcp_lint.evaluate.models.templates import bound_in_markup
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.syntax import statement_around

_BINDS, _HANDLES = re.compile(r"bind:"), re.compile(r"on")


def _variable(frame: Frame, variable: Variable, declared: Lazy) -> Term | None:
    script = variable.script
    if not script.file.path.endswith(".svelte"):
        return None
    is_exported = statement_around(script, variable.node).type == "export_statement"
    if not is_exported or variable.keyword not in ("let", "var"):
        return bound_in_markup(frame, variable, declared, _BINDS, _HANDLES)
    given, default = Unknown("it is a prop of the component", declared.span), declared.get()
    if is_undefined(default):
        return given
    return one_of([default, given._replace(kind="replaced")], declared.span)


MODELS = [
    Model(
        packages=("svelte",),
        functions={
            **dict.fromkeys(("$state", "$state.raw", "$derived"), RETURNS_IT),
            "$derived.by": RUNS_IT,
            **dict.fromkeys(("onMount", "$effect", "$effect.pre"), EFFECT),
            "onDestroy": TEARDOWN,
        },
        is_ambient=True,
        variable=_variable,
    )
]
