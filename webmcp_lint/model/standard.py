"""What each version of the WebMCP API has. A change to the standard is an edit to this file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

ENTRY_POINT = "modelContext"
TESTING_ENTRY_POINT = "modelContextTesting"
REGISTER = "registerTool"
PROVIDE = "provideContext"
CONFIRM = "requestUserInteraction"
# Its names as an origin trial, and in a permissions policy.
TRIAL = "WebMCP"
POLICY = "tools"

NAME_LENGTH = 128
NAME_PATTERN = re.compile(rf"[A-Za-z0-9_.-]{{1,{NAME_LENGTH}}}")
REQUIRED_FIELDS = ("name", "description", "execute")
TOOL_FIELDS = (*REQUIRED_FIELDS, "title", "inputSchema", "outputSchema", "annotations")
OPTIONS = ("signal", "exposedTo")

BROWSER_HINTS = ("readOnlyHint", "untrustedContentHint", "consequentialHint", "debugging")
# Bridges to MCP read these. Chromium drops them without harm.
MCP_HINTS = ("destructiveHint", "idempotentHint", "openWorldHint")
HINTS = BROWSER_HINTS + MCP_HINTS

# What other tool APIs call the same fields.
EXECUTE_ALIASES = ("handler", "run", "callback", "invoke", "call", "fn", "exec", "onExecute")
SCHEMA_ALIASES = ("parameters", "input_schema", "schema", "params", "inputschema", "paramsSchema")

FORM_ATTRIBUTES = ("toolname", "tooldescription", "tooltitle", "toolautosubmit")
FIELD_ATTRIBUTE = "toolparamdescription"

EVENTS = ("toolchange", "toolactivated", "toolcancel")
TEARDOWN_METHODS = ("unregisterTool", "clearContext")
OLD_METHODS = (PROVIDE, *TEARDOWN_METHODS, "listTools")
METHODS = (REGISTER, "getTools", "executeTool", "waitForToolsUntil", *OLD_METHODS)

# Chrome's advice. Nothing enforces it.
DESCRIPTION_BUDGET = 500
PARAMETER_DESCRIPTION_BUDGET = 150
NAME_BUDGET = 30
TOOLS_PER_PAGE = 40

_ABORT = "Pass `{ signal }` to `registerTool` and abort that signal to remove the tool."


class Target(NamedTuple):
    """One version of the API."""

    name: str
    owner: str
    # Each method that this version lacks, with what to write in its place.
    removed_methods: Mapping[str, str]
    has_promise: bool
    has_signal: bool
    has_client: bool
    takes_json_text: bool
    irreversible_hint: str
    events_on_window: tuple[str, ...]


CURRENT = Target(
    name="current",
    owner="document",
    removed_methods={
        PROVIDE: "Call `registerTool(tool)` once for each tool.",
        "clearContext": _ABORT,
        "unregisterTool": _ABORT,
        "unregister": _ABORT,
        "listTools": "Call `await getTools()`.",
    },
    has_promise=True,
    has_signal=True,
    has_client=False,
    takes_json_text=False,
    irreversible_hint="consequentialHint",
    events_on_window=(),
)
PREVIEW = Target(
    name="preview",
    owner="navigator",
    removed_methods={},
    has_promise=False,
    has_signal=False,
    has_client=True,
    takes_json_text=True,
    irreversible_hint="destructiveHint",
    events_on_window=("toolactivated", "toolcancel"),
)
TARGETS = {target.name: target for target in (CURRENT, PREVIEW)}
