"""Whether a hint that the browser drops today can be made to count."""

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Member, is_true, members_of
from webmcp_lint.rules.base import Context
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.wording.consequences import irreversible


def is_harmless(hint: str, member: Member, context: Context) -> bool:
    """Agents do not ask before they call a read-only tool, so none that shares it may write."""
    if hint != "readOnlyHint" or not is_true(member.value):
        return True
    if "keys of writers" not in context.memo:
        context.memo["keys of writers"] = {
            each.key_span
            for tool in filter(_may_write, context.package.tools)
            for each in _members(tool).values()
        }
    keys: set[Span] = context.memo["keys of writers"]
    return member.key_span not in keys


def _members(tool: Tool) -> dict[str, Member]:
    return {**tool.definition.members, **members_of(tool.annotations)}


def _may_write(tool: Tool) -> bool:
    hints = (_members(tool).get(key) for key in ("destructiveHint", "consequentialHint"))
    return any(hint and is_true(hint.value) for hint in hints) or bool(
        tool.conduct.writes or intent.said_to_write(tool) or irreversible(tool)
    )
