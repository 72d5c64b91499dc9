"""The state of one tab, kept up from the browser's events."""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from webmcp_lint.browser.devtools import Connection, Json
from webmcp_lint.browser.page_scripts import MARK, WATCH
from webmcp_lint.browser.settling import Settling
from webmcp_lint.browser.traffic import Traffic


@dataclass
class Call:
    """One call of `registerTool`, as watch.js tells of it."""

    news: Json
    stack: list[Json]
    failure: Json | None = None

    @property
    def is_to_polyfill(self) -> bool:
        return self.news.get("isPolyfill") is True

    @cached_property
    def fields(self) -> Json:
        return {key: decoded(text) for key, text in self.news["fields"].items()}


@dataclass
class Frame:
    """One document in a frame."""

    id: str
    session: str
    address: str = ""
    parent: str = ""
    is_secure: bool = True
    tools: dict[str, Json] = field(default_factory=dict)
    # When each tool was removed, with the tool, and how often each name was added.
    removed: dict[str, tuple[float, Json]] = field(default_factory=dict)
    additions: Counter[str] = field(default_factory=Counter)
    calls: dict[int, Call] = field(default_factory=dict)
    issues: list[Json] = field(default_factory=list)
    # How many tools have come or gone.
    changes: int = 0


def decoded(text: str | None) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text or "")
    return None


class Recording:
    def __init__(self, connection: Connection, top: str, session: str, quiet: float) -> None:
        self.frames = {top: Frame(top, session)}
        self.settling = Settling(quiet)
        self.traffic = Traffic()
        # The navigation whose document the top frame shows, and where it ended.
        self.loader = self.arrived_at = ""
        # The page's uncaught errors and failed requests, in words.
        self.mishaps: list[str] = []
        self.failed_frames: list[str] = []
        self.is_unreachable = self.has_crashed = False
        self.dialogs: dict[str, str] = {}
        # By session and id. They are told of only once the debugger is enabled.
        self.scripts: dict[tuple[str, str], Json] = {}
        self._connection = connection
        self._top = top
        self._quiet = quiet
        self._sessions = {session}
        self._frames_by_context: dict[tuple[str, int], str] = {}

    @property
    def top(self) -> Frame:
        return self.frames[self._top]

    def watch(self, session: str) -> None:
        """Ask for the events of a tab, or of a frame that has a process of its own."""
        self._sessions.add(session)
        send = self._connection.send
        for domain in ("Page", "Runtime", "Network", "Audits", "Inspector", "WebMCP"):
            send(f"{domain}.enable", session)
        send("Page.addScriptToEvaluateOnNewDocument", session, source=WATCH)
        send(
            "Target.setAutoAttach",
            session,
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
        )

    def hear(self, method: str, event: Json, session: str) -> None:
        if session not in self._sessions:
            return
        domain, _, name = method.partition(".")
        match domain, name:
            case "Page", _:
                self._of_page(name, event, session)
            case "Network", _:
                self.mishaps += filter(None, [self.traffic.hear(name, event, self.settling)])
            case "WebMCP", "toolsAdded" | "toolsRemoved":
                for tool in event["tools"]:
                    self._of_tool(self._frame(tool["frameId"], session), tool, name == "toolsAdded")
            case "Runtime", "executionContextCreated":
                context = event["context"]
                frame = context.get("auxData", {}).get("frameId", "")
                self._frames_by_context[session, context["id"]] = frame
            case "Runtime", "consoleAPICalled":
                self._of_console(event, session)
            case "Runtime", "exceptionThrown" if session == self.top.session:
                details = event["exceptionDetails"]
                text = details.get("exception", {}).get("description") or details["text"]
                self.mishaps.append("threw " + text.partition("\n")[0])
            case "Audits", "issueAdded":
                issue = event["issue"]["details"].get("genericIssueDetails", {})
                if issue.get("errorType", "").startswith("FormModelContext"):
                    self._frame(issue.get("frameId", self._top), session).issues.append(issue)
            case "Debugger", "scriptParsed":
                self.scripts[session, event["scriptId"]] = event
            case "Target", "attachedToTarget":
                if event["targetInfo"]["type"] == "iframe":
                    self.watch(event["sessionId"])
                elif event["targetInfo"]["type"] == "worker":
                    # The page may wait for what its worker fetches.
                    self._sessions.add(event["sessionId"])
                    self._connection.send("Network.enable", event["sessionId"])
                self._connection.send("Runtime.runIfWaitingForDebugger", event["sessionId"])
            case "Inspector", "targetCrashed":
                self.has_crashed |= session == self.top.session

    def _frame(self, key: str, session: str) -> Frame:
        return self.frames.setdefault(key, Frame(key, session, parent=self._top))

    def _of_page(self, name: str, event: Json, session: str) -> None:
        is_top = session == self.top.session
        match name:
            case "frameNavigated":
                self._navigated(event["frame"], session)
            case "navigatedWithinDocument":
                self._frame(event["frameId"], session).address = event["url"]
            case "frameScheduledNavigation":  # by a `refresh`
                self.settling.timer_set(event["delay"])
            case "frameDetached" if event.get("reason") != "swap":
                self._drop(event["frameId"])
            case "domContentEventFired" | "loadEventFired" if is_top and self.top.address:
                self.settling.is_parsed = True
                self.settling.is_loaded |= name == "loadEventFired"
                self.settling.advanced()
            case "javascriptDialogOpening":
                self.dialogs.setdefault(event["type"], event["message"])
                # To accept a `confirm` could do anything.
                is_leaving = event["type"] == "beforeunload"
                self._connection.send("Page.handleJavaScriptDialog", session, accept=is_leaving)
                self.settling.stirred()

    def _navigated(self, frame: Json, session: str) -> None:
        key = frame["id"]
        for child in [other.id for other in self.frames.values() if other.parent == key]:
            self._drop(child)
        self.frames[key] = Frame(
            key,
            session,
            frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", ""),
            frame.get("parentId", ""),
            not frame.get("secureContextType", "").startswith("Insecure"),
        )
        if key == self._top:
            self.loader, self.arrived_at, self.mishaps = frame["loaderId"], self.top.address, []
            self.is_unreachable = "unreachableUrl" in frame
            self.settling = Settling(self._quiet)
            self.failed_frames = []
        elif "unreachableUrl" in frame or self.traffic.has_failed(frame["loaderId"]):
            self.failed_frames.append(self.frames[key].address)
            self._drop(key)

    def _drop(self, key: str) -> None:
        self.frames.pop(key, None)
        self.settling.frame_gone(key)
        for child in [other.id for other in self.frames.values() if other.parent == key]:
            self._drop(child)

    def _of_tool(self, frame: Frame, tool: Json, is_added: bool) -> None:
        name = tool["name"]
        self.settling.tool_changed(name)
        frame.changes += 1
        if is_added:
            frame.tools[name] = tool
            frame.additions[name] += 1
        elif name in frame.tools:
            frame.removed[name] = time.monotonic(), frame.tools.pop(name)

    def _of_console(self, event: Json, session: str) -> None:
        values = [argument.get("value") for argument in event["args"]]
        key = self._frames_by_context.get((session, event["executionContextId"]))
        if len(values) != 2 or values[0] != MARK or not key:
            return
        news, frame = decoded(values[1]), self._frame(key, session)
        match news:
            case {"timer": int() | float() as delay}:
                self.settling.timer_set(delay / 1000)
            case {"call": int(number), "fields": dict()}:
                frame.calls[number] = Call(news, event.get("stackTrace", {}).get("callFrames", []))
                self.settling.stirred()
            case {"failed": int(number)} if number in frame.calls:
                frame.calls[number].failure = news
