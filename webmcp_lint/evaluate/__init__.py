"""What the code's values are, without running it. Other layers import from here alone.

Each answer is a `Term`: exact, `Possible` or `Unknown`. docs/development.md follows one
registration through it.
"""

from webmcp_lint.evaluate.builtins.objects import from_json
from webmcp_lint.evaluate.changes.key_readers import KeyReaders, Sight, spelt_key
from webmcp_lint.evaluate.core import terms
from webmcp_lint.evaluate.core.file_budget import FileLimitError
from webmcp_lint.evaluate.core.frames import Binding, Frame, Place, Point
from webmcp_lint.evaluate.core.machine import LimitError, Machine
from webmcp_lint.evaluate.core.terms import Arr, Entry, Func, Lazy, Obj, Outside, Prim, Term
from webmcp_lint.evaluate.evaluator import Evaluator
from webmcp_lint.evaluate.freeze import Freezer
from webmcp_lint.evaluate.language.call_walk import called_from_outside, calls_from, entered_by
from webmcp_lint.evaluate.language.calls import activation, call_chain, enter, targets
from webmcp_lint.evaluate.language.components import Template, pascal_case
from webmcp_lint.evaluate.language.control import conditions
from webmcp_lint.evaluate.language.jsx import Content, Jsx, outermost
from webmcp_lint.evaluate.language.literals import given_by, spread
from webmcp_lint.evaluate.language.loops import loops_around
from webmcp_lint.evaluate.language.mounts import ID_MARK, Mount
from webmcp_lint.evaluate.language.served import text_from
from webmcp_lint.evaluate.language.slots import Snippet, snippet_named
from webmcp_lint.evaluate.language.text import concatenate, numeric, placeholder
from webmcp_lint.evaluate.models.browser import Controller
from webmcp_lint.evaluate.models.form_libraries import CancelsSubmit
from webmcp_lint.evaluate.models.react import Context
from webmcp_lint.evaluate.models.schemas import Schema, as_schema, guards_over
from webmcp_lint.evaluate.models.validation import validated_under
from webmcp_lint.evaluate.models.vue_props import falls_through
from webmcp_lint.evaluate.models.webmcp import Method, owner_of
from webmcp_lint.evaluate.modules.imports import json_value
from webmcp_lint.evaluate.modules.uses import BUILT_IN_METHODS, Trail, Use, uses_of
from webmcp_lint.evaluate.questions import (
    Likelihood,
    likelihood,
    reactivity_of,
    role_of,
    runs_of,
    takes_cleanup,
)

__all__ = [  # noqa: RUF022
    # Where to ask.
    "Evaluator", "Machine", "Frame", "Place", "Point", "LimitError", "FileLimitError",
    # The value of a place.
    "terms", "Term", "Prim", "Obj", "Arr", "Func", "Outside", "Entry", "Lazy", "Freezer",
    "Controller", "Method", "owner_of", "json_value", "from_json",
    "concatenate", "numeric", "placeholder", "text_from",
    # Schema libraries.
    "Schema", "as_schema", "guards_over",
    # Each run of a place.
    "runs_of", "Binding", "Likelihood", "likelihood", "conditions", "loops_around",
    # Rendering.
    "Jsx", "Content", "Context", "Mount", "ID_MARK", "outermost", "spread", "enter",
    "Template", "Snippet", "snippet_named", "falls_through", "pascal_case", "CancelsSubmit",
    # Callers.
    "uses_of", "Use", "Trail", "activation", "call_chain",
    # Who reads a key.
    "KeyReaders", "Sight", "spelt_key",
    # Calls.
    "targets", "given_by", "role_of", "calls_from", "entered_by", "called_from_outside",
    "validated_under", "reactivity_of", "takes_cleanup", "BUILT_IN_METHODS",
]  # fmt: skip
