"""What a tab's requests have come to."""

from webmcp_lint.browser.devtools import Json
from webmcp_lint.browser.settling import Settling
from webmcp_lint.model.addresses import without_password

# What a page may wait for before it registers.
_AWAITED = ("Document", "Script", "Fetch", "XHR")


class Traffic:
    def __init__(self) -> None:
        # By navigation. One that gives a download, or no content, leaves the page as it is.
        self.responses: dict[str, Json] = {}
        self.errors: dict[str, str] = {}
        # The addresses of the JSON that came.
        self.documents: list[str] = []

    def hear(self, name: str, event: Json, settling: Settling) -> str | None:
        """Gives the words for a script or for data that did not come."""
        key, kind = event.get("requestId", ""), event.get("type")
        match name:
            case "requestWillBeSent" if kind in _AWAITED:
                # A worker's own script has no loader, and its end may be told before we listen.
                if event["loaderId"] or kind != "Script":
                    settling.request_sent(key, event["request"]["url"], event.get("frameId", ""))
            case "responseReceived" if kind in _AWAITED:
                if not _surely_ends(kind, event["response"]):
                    settling.request_answered(key)
                return self._answered(event, event["response"])
            case "loadingFailed" if not event.get("canceled"):
                self.errors[key] = event["errorText"]
                if (address := settling.request_ended(key)) and kind != "Document":
                    return f"got {event['errorText']} for {without_password(address)}"
            case "loadingFinished" | "loadingFailed":
                settling.request_ended(key)
        return None

    def has_failed(self, navigation: str) -> bool:
        return bool(self.responses.get(navigation, {}).get("status", 0) >= 400)

    def _answered(self, event: Json, response: Json) -> str | None:
        if event["type"] == "Document":
            self.responses[event["loaderId"]] = response
        elif response["status"] >= 400:
            return f"got the status {response['status']} for {without_password(response['url'])}"
        elif response["mimeType"].endswith("json"):
            self.documents.append(response["url"])
        return None


def _surely_ends(kind: str | None, response: Json) -> bool:
    """The browser reads no `no-store` body unless the page does."""
    caching = (
        value for key, value in response["headers"].items() if key.lower() == "cache-control"
    )
    is_data = response["mimeType"] == "application/json" and "no-store" not in "".join(caching)
    return kind == "Script" or is_data
