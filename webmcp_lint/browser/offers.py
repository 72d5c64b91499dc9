"""The tools and the refusals of one frame, from the browser's word and the watcher's."""

import time
from collections.abc import Callable

from webmcp_lint.browser.devtools import Json
from webmcp_lint.browser.recording import Call, Frame, decoded
from webmcp_lint.model import limits
from webmcp_lint.model.values import js_string
from webmcp_lint.model.visits import Caller, Offer, Rejection

StackReader = Callable[[list[Json]], tuple[Caller, ...]]
# The protocol's name for each hint.
_HINTS = {
    "readOnly": "readOnlyHint",
    "untrustedContent": "untrustedContentHint",
    "consequential": "consequentialHint",
    "debugging": "debugging",
}


def held_by(frame: Frame) -> dict[str, Json]:
    """A tool that is registered again and again counts, even if it is away at this moment."""
    recently = time.monotonic() - limits.QUIET_SECONDS
    returning = {
        name: tool
        for name, (when, tool) in frame.removed.items()
        if when > recently and frame.additions[name] > 1
    }
    return returning | frame.tools


def offers_in(frame: Frame, address: str, stack_of: StackReader) -> list[Offer]:
    calls = (call for call in frame.calls.values() if not (call.failure or call.is_to_polyfill))
    accepted = {_text(call.fields.get("name")): call for call in calls}
    offers = []
    for name, tool in held_by(frame).items():
        is_form = "backendNodeId" in tool
        call = None if is_form else accepted.get(name)
        stack = stack_of(tool.get("stackTrace", {}).get("callFrames", []))
        offer = Offer(_definition(tool, call.fields if call else {}), address, is_form, stack)
        offers.append(_with_options(offer, call) if call else offer)
    return offers


def _definition(tool: Json, given: Json) -> Json:
    """The browser's word wins. It has none on a title, or on a key that it has dropped."""
    held = {key: tool[key] for key in ("name", "description", "inputSchema") if key in tool}
    definition = {key: value for key, value in (given | held).items() if value is not None}
    if "title" in definition:
        definition["title"] = _text(definition["title"])
    hints = {key: True for short, key in _HINTS.items() if tool.get("annotations", {}).get(short)}
    written = definition.pop("annotations", None)
    if hints or isinstance(written, dict):
        definition["annotations"] = hints | (written if isinstance(written, dict) else {})
    return definition


def _with_options(offer: Offer, call: Call) -> Offer:
    has_signal = decoded(call.news.get("isAborted")) is not None
    origins = decoded(call.news.get("exposedTo"))
    return offer._replace(
        exposed_to=tuple(map(str, origins)) if isinstance(origins, list) else (),
        signal="bare" if call.news.get("isBareSignal") else "given" if has_signal else "absent",
    )


def rejections_in(frame: Frame, address: str, stack_of: StackReader) -> list[Rejection]:
    """Each once, however often it was tried. A polyfill's counts if the browser had no say."""
    found: dict[tuple[str | None, ...], Rejection] = {}
    for call in sorted(frame.calls.values(), key=lambda call: call.is_to_polyfill):
        if not call.failure:
            continue
        name, description = (_text(call.fields.get(key)) for key in ("name", "description"))
        error, reason = (_text(decoded(call.failure.get(key))) for key in ("error", "reason"))
        if decoded(call.failure.get("isAbort")):
            # The page has withdrawn it, as React's StrictMode makes it do on every mount.
            if not decoded(call.news.get("isAborted")) or name in frame.additions:
                continue
            error = "AbortError"
        key, by_polyfill = (name, description, error, reason), call.is_to_polyfill
        if key not in found and not (by_polyfill and any(key[:2] == known[:2] for known in found)):
            stack = stack_of(call.stack)
            found[key] = Rejection(
                name, description, error or "Error", reason or "", address, stack, by_polyfill
            )
    return [*found.values()]


def _text(value: object) -> str | None:
    return js_string(value) if isinstance(value, str | int | float) else None
