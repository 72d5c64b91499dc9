"""The writer of each kind of intent."""

from collections.abc import Callable
from typing import Any

from webmcp_lint.fixes import comments, keys, keywords, moves, tool_names
from webmcp_lint.fixes.pins import with_new_hashes
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model import intents
from webmcp_lint.model.findings import Fix
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.legacy import Migrate


def _migrate(intent: Migrate, shop: Workshop) -> Fix:
    # Imported here, as code on today's API never needs it.
    from webmcp_lint.fixes.migration.plan import migrate

    return migrate(intent, shop)


def _by_hand(intent: intents.ByHand, shop: Workshop) -> Fix:
    raise Withheld(intent.reason)


_WRITERS: dict[type[Intent], Callable[[Any, Workshop], Fix]] = {
    intents.ByHand: _by_hand,
    intents.CopyKey: keys.copy,
    intents.GiveEmptyText: keys.give_empty_text,
    intents.MoveHint: moves.move_hint,
    intents.MoveOption: moves.move_option,
    intents.RemoveSuppression: comments.remove,
    intents.RenameCallback: keys.rename,
    intents.RenameKey: keys.rename,
    intents.RenameKeyword: keys.rename,
    intents.RenameTool: tool_names.rename,
    intents.SetKeywords: keywords.set_keywords,
    intents.Unquote: keys.unquote,
    intents.WrapSignal: moves.wrap_signal,
    Migrate: _migrate,
}


def write(intent: Intent, shop: Workshop) -> Fix:
    """Raises `Withheld`."""
    fix = with_new_hashes(_WRITERS[type(intent)](intent, shop), shop.project)
    if not all(map(shop.project.is_shown, fix.paths)):
        raise Withheld("The fix also changes files outside the named paths.")
    return fix._replace(edits=tuple(sorted(set(fix.edits), key=lambda edit: edit.span.order)))
