"""Solid's effects."""

from webmcp_lint.evaluate.core.hooks import EFFECT, TEARDOWN, Model

MODELS = [Model(("solid-js",), {"onMount": EFFECT, "createEffect": EFFECT, "onCleanup": TEARDOWN})]
