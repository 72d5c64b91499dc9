"""Small packages that wrap a function or tidy a text."""

import textwrap

from webmcp_lint.evaluate.core.hooks import EFFECT, RETURNS_IT, Call, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Prim, Term, string_of, unknown_from


def _dedent(call: Call) -> Term:
    given = call.first
    term = given.inner if isinstance(given, Host) and given.inner else given
    text = string_of(term)
    return unknown_from(term) if text is None else Prim(textwrap.dedent(text).strip(), term.span)


_DEDENTS = dict.fromkeys(("default", "dedent", "outdent", "stripIndent"), Function(_dedent))

MODELS = [
    Model(("dedent", "ts-dedent", "outdent", "common-tags"), _DEDENTS),
    Model(("mobx-react", "mobx-react-lite"), {"observer": RETURNS_IT}),
    Model(("usehooks-ts", "react-use", "ahooks"), {"useIsomorphicLayoutEffect": EFFECT}),
]
