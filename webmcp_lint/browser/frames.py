"""Asking a frame that has settled for its forms, and for what keeps it from offering tools."""

import time
from contextlib import suppress

from webmcp_lint.browser.devtools import CommandError, Connection, Json
from webmcp_lint.browser.offers import held_by
from webmcp_lint.browser.page_scripts import READ_MARKUP
from webmcp_lint.browser.recording import Frame
from webmcp_lint.model import standard
from webmcp_lint.model.visits import FormIssue, Markup, Obstacle

_LOOKS, _REGISTERING_SECONDS = 3, 0.2


class FrameReader:
    """It works in a world of its own, where a page's polyfill or a changed built-in is not seen."""

    def __init__(self, connection: Connection, frame: Frame, address: str, deadline: float) -> None:
        self._connection = connection
        self._frame = frame
        self._address = address
        self._deadline = deadline
        self._world = self._ask("Page.createIsolatedWorld", frameId=frame.id)["executionContextId"]

    def obstacle(self) -> Obstacle | None:
        if not self._frame.is_secure:
            return Obstacle("insecure")
        test = f"'{standard.ENTRY_POINT}' in Document.prototype"
        found = self._ask("Runtime.evaluate", expression=test, contextId=self._world)
        if not (self._frame.additions or found["result"].get("value")):
            trials = self._ask("Page.getOriginTrials", frameId=self._frame.id)["originTrials"]
            ours = (t for t in trials if t["trialName"] in (standard.TRIAL, "UNKNOWN"))
            tokens = (token["status"] for trial in ours for token in trial["tokensWithStatus"])
            return Obstacle("no-api", tuple(dict.fromkeys(tokens)))
        for state in self._ask("Page.getPermissionsPolicyState", frameId=self._frame.id)["states"]:
            if state["feature"] == standard.POLICY and not state["allowed"]:
                is_header = state.get("locator", {}).get("blockReason") == "Header"
                return Obstacle("header" if is_header else "allow")
        return None

    def forms(self, is_open: bool) -> tuple[list[Markup], list[FormIssue]]:
        """The browser takes a new form in a later task, so it is not yet refused at first sight."""
        for _ in range(_LOOKS):
            before = self._frame.changes
            markup, issues = self._forms_now()
            registered = [one for one in markup if one.tool or not one.is_form]
            if len(registered) == len(markup) or not is_open:
                return markup, issues
            self._connection.listen(time.monotonic() + _REGISTERING_SECONDS)
            if self._frame.changes == before:
                return markup, issues
        return registered, issues

    def _forms_now(self) -> tuple[list[Markup], list[FormIssue]]:
        tools = held_by(self._frame).values()
        forms = [tool["backendNodeId"] for tool in tools if "backendNodeId" in tool]
        # Chromium raises an issue again each time that it looks at the form.
        raised = [*{(i["errorType"], i.get("violatingNodeId", 0)): 0 for i in self._frame.issues}]
        nodes = [self._argument(node) for node in (*forms, *(node for _, node in raised))]
        answer = self._ask(
            "Runtime.callFunctionOn",
            functionDeclaration=READ_MARKUP,
            executionContextId=self._world,
            arguments=[{"value": len(forms)}, *nodes],
            returnByValue=True,
        )
        if "exceptionDetails" in answer:
            raise CommandError(answer["result"].get("description", "").partition("\n")[0])
        found = answer["result"]["value"]
        pairs = zip(raised, found["issues"], strict=True)
        return (
            [
                Markup(it["html"], self._address, it["isForm"], it.get("tool"))
                for it in found["markup"]
                if it["html"]
            ],
            [FormIssue(kind, element, self._address) for (kind, _), element in pairs if element],
        )

    def _argument(self, node: int) -> Json:
        with suppress(CommandError):  # the page has dropped it
            found = self._ask("DOM.resolveNode", backendNodeId=node, executionContextId=self._world)
            return {"objectId": found["object"]["objectId"]}
        return {"value": None}

    def _ask(self, method: str, **parameters: object) -> Json:
        return self._connection.call(self._deadline, method, self._frame.session, **parameters)
