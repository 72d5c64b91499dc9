"""The writer of each kind of intent."""

from pkgutil import resolve_name

from webmcp_lint.fixes.workshop import Withheld, Workshop, once_per_package
from webmcp_lint.model import intents
from webmcp_lint.model.findings import Fix
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.legacy import Migrate

# Each is imported when its intent is first met, as most runs need few of them or none.
_WRITERS: dict[type[Intent], str] = {
    intents.CopyKey: "keys:copy",
    intents.GiveEmptyText: "keys:give_empty_text",
    intents.MoveHint: "moves:move_hint",
    intents.MoveOption: "moves:move_option",
    intents.RemoveSuppression: "comments:remove",
    intents.RenameCallback: "keys:rename",
    intents.RenameKey: "keys:rename",
    intents.RenameKeyword: "keys:rename",
    intents.RenameTool: "tool_names:rename",
    intents.SetKeywords: "keywords:set_keywords",
    intents.Unquote: "keys:unquote",
    intents.WrapSignal: "moves:wrap_signal",
    Migrate: "migration.plan:migrate",
}


def write(intent: Intent, shop: Workshop) -> Fix:
    """Raises `Withheld`."""
    if isinstance(intent, intents.ByHand):
        raise Withheld(intent.reason)
    writer = resolve_name(f"{__package__}.{_WRITERS[type(intent)]}")
    return _completed(writer(intent, shop), shop)


@once_per_package
def _completed(written: Fix, shop: Workshop) -> Fix:
    """All the findings of a migration share one fix."""
    from webmcp_lint.fixes.pins import with_new_hashes

    fix = with_new_hashes(written, shop.project)
    if not all(map(shop.project.is_shown, fix.paths)):
        raise Withheld("The fix also changes files outside the named paths.")
    return fix._replace(edits=tuple(sorted(set(fix.edits), key=lambda edit: edit.span.order)))
