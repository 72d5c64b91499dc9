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
_GIVES_TOOLS = re.compile(rb"Tools?(?:\?\.)?\(")
_ADDS_TO_TOOLS = re.compile(rb"\.tools\??\.(?:register|add)\b")
_MEMBER = re.compile(rb"\.(?:(?:web_?)?mcp|agent\b|ai\b)")
_OWNER = rb"(?:navigator|document|window|globalthis)"
_ENDS_WITH_OWNER = re.compile(_OWNER + rb"(?: as [^)]+)?\)?[!?]?\Z")
_ALIAS = re.compile(rb"= \(?(?:window\.)?" + _OWNER + rb"(?: as|;|\r?\n)")
_LONGEST_CAST = 300
LISTS_TOOLS = b".getTools"
TRIAL_NAME = b"origin-trial"
# Every marker but a library's has one of these, in any case.
_STEMS = (b"tool", b"mcp", b"odelcontext", b"providecontext", TRIAL_NAME)


class Markers:
    def __init__(self, libraries: Sequence[Library]) -> None:
        self.exports = sorted({marker_of(row) for row in libraries})
        self._common = [word for word in self.exports if b"mcp" not in word.lower()]
        rare = (word.lower() for word in self._common if b"tool" not in word.lower())
        self._stems = [*_STEMS, *rare]

    def in_file(self, path: str, data: bytes) -> bool:
        lowered = data.lower()
        if not any(map(lowered.__contains__, self._stems)) and not is_json(path):
            return False
        return self.of_the_api(path, data, lowered) or (
            not is_declaration(path)
            and (TRIAL_NAME in lowered or LISTS_TOOLS in data or may_invent_an_api(data, lowered))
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


def may_invent_an_api(data: bytes, lowered: bytes) -> bool:
    gives_tools = bool(_GIVES_TOOLS.search(data) or _ADDS_TO_TOOLS.search(data))
    if gives_tools and b"navigator" in data:
        return True
    if not gives_tools and b"mcp" not in lowered:
        return False
    starts = [found.start() for found in _MEMBER.finditer(lowered)]
    if (starts or b"navigator" in data) and _ALIAS.search(lowered):
        return True
    return any(_ENDS_WITH_OWNER.search(lowered, max(at - _LONGEST_CAST, 0), at) for at in starts)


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
