"""The writer of each kind of intent."""

from collections.abc import Callable
from typing import Any

from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model.findings import Fix
from webmcp_lint.model.intents import Intent

_WRITERS: dict[type[Intent], Callable[[Any, Workshop], Fix]] = {}


def write(intent: Intent, shop: Workshop) -> Fix:
    """Raises `Withheld`."""
    fix = _WRITERS[type(intent)](intent, shop)
    if not all(map(shop.project.is_shown, fix.paths)):
        raise Withheld("The fix also changes files outside the named paths.")
    return fix._replace(edits=tuple(sorted(set(fix.edits), key=lambda edit: edit.span.order)))
