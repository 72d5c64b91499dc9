"""Answering a server's call for the password that an address holds.

The browser is not given such an address, as a page that is loaded from one cannot `fetch`.
"""

from urllib.parse import unquote, urlsplit

from webmcp_lint.browser.devtools import Connection, Json
from webmcp_lint.model.addresses import origin_of


class Login:
    def __init__(self, connection: Connection, session: str, address: str) -> None:
        self._connection = connection
        self._session = session
        self._address = urlsplit(address)
        self._origin = origin_of(address)
        self._answered: set[str] = set()
        if self._address.username is not None:
            connection.send("Fetch.enable", session, handleAuthRequests=True)

    def hear(self, method: str, event: Json, session: str) -> None:
        if session != self._session:
            return
        if method == "Fetch.requestPaused":
            self._connection.send("Fetch.continueRequest", session, requestId=event["requestId"])
        elif method == "Fetch.authRequired":
            self._connection.send(
                "Fetch.continueWithAuth",
                session,
                requestId=event["requestId"],
                authChallengeResponse=self._answer(event["requestId"], event["authChallenge"]),
            )

    def _answer(self, request: str, challenge: Json) -> Json:
        """A second call for one request means that the password is wrong."""
        is_new = request not in self._answered
        self._answered.add(request)
        if not is_new or challenge["origin"] != self._origin:
            return {"response": "CancelAuth"}
        return {
            "response": "ProvideCredentials",
            "username": unquote(self._address.username or ""),
            "password": unquote(self._address.password or ""),
        }
