"""The words for which a file is worth parsing. They decide nothing else."""

import re
from collections.abc import Sequence

from webmcp_lint.discover.api_calls import MCP_SDK
from webmcp_lint.discover.registrations.libraries import marker_of
from webmcp_lint.model.libraries import Library
from webmcp_lint.source.kinds import is_declaration, is_json

_OTHER_WORDS = (b"unregistertool", b".executetool(", b"toolactivated", b"toolcancel")
_ATTRIBUTE = re.compile(
    rb"""(?<=[\s:.])tool(?!tip|bar|s\b)[\w-]{3,20}(?:\]?\s*=\s*["'{\w<]|\s*/?>|\s+\w+=)""",
    re.IGNORECASE,
)
_ALLOWS_TOOLS = re.compile(rb"""allow=.[^"']*\btools\b""")
_OUTSIDE_FORMS = re.compile(rb"tool-?(?:name|description|autosubmit)=|toolDescription=")
FORM_WITH_SPREAD = re.compile(rb"<form[^>]{0,300}\{\.\.\.")
_GIVES_TOOLS = re.compile(rb"Tools?(?:\?\.)?\(|\.tools\??\.(?:register|add)\b")
_MCP_MEMBER = re.compile(rb"\.(?:web_?)?mcp|\.model_?context")
TRIAL_NAME = b"origin-trial"


class Markers:
    def __init__(self, libraries: Sequence[Library]) -> None:
        self.exports = sorted({marker_of(row) for row in libraries})
        self._common = [word for word in self.exports if b"mcp" not in word.lower()]

    def in_file(self, path: str, data: bytes) -> bool:
        lowered = data.lower()
        return self.of_the_api(path, data, lowered) or (
            not is_declaration(path) and _has_other_way_in(data, lowered)
        )

    def of_the_api(self, path: str, data: bytes, lowered: bytes) -> bool:
        if is_json(path) or b"odelContext" in data or b"provideContext" in data:
            return not is_declaration(path)
        exports = self.exports if b"mcp" in lowered else self._common
        if any(map(data.__contains__, exports)):
            return not is_declaration(path)
        if b"tool" not in lowered:
            return False
        if b"registerTool" in data and MCP_SDK.encode() not in data:
            return not is_declaration(path)
        return has_tool_markup(data, lowered) or any(word in lowered for word in _OTHER_WORDS)


def _has_other_way_in(data: bytes, lowered: bytes) -> bool:
    """A trial's token, a list of tools, or an API that no browser has."""
    if TRIAL_NAME in lowered:
        return True
    if b"ool" in data and _GIVES_TOOLS.search(data):
        if any(word in data for word in (b".getTools", b"navigator", b".agent", b"window.ai")):
            return True
    return (
        (b"mcp" in lowered or b"modelcontext" in lowered)
        and any(owner in data for owner in (b"navigator", b"document", b"window", b"globalThis"))
        and bool(_MCP_MEMBER.search(lowered) or (b"} =" in data and b"navigator" in data))
    )


def has_tool_markup(data: bytes, lowered: bytes) -> bool:
    if b"toolname" in data:
        return True
    if b"<form" in lowered or b"<iframe" in lowered:
        may_spread = FORM_WITH_SPREAD.search(data) and re.search(rb"tool(?!tip|bar)|mcp", lowered)
        return bool(may_spread or tool_attributes(data))
    return any(_OUTSIDE_FORMS.match(data, at) for at in tool_attributes(data))


def tool_attributes(data: bytes) -> list[int]:
    """Where an attribute about tools may start."""
    starts = (found.start() for found in re.finditer(b"tool", data.lower()))
    allows = (found.start() for found in _ALLOWS_TOOLS.finditer(data))
    return [*(at for at in starts if _ATTRIBUTE.match(data, at)), *allows]
