"""The scripts that a call stack goes through, with their text and their source maps."""

import base64
from contextlib import suppress
from urllib.parse import unquote_to_bytes, urljoin

from webmcp_lint.browser.devtools import CommandError, Connection, Json
from webmcp_lint.browser.recording import Frame, Recording
from webmcp_lint.model.addresses import is_address, origin_of
from webmcp_lint.model.spans import decode
from webmcp_lint.model.visits import Caller, ServedScript

_DEEPEST = 8


class Stacks:
    def __init__(
        self, connection: Connection, recording: Recording, deadline: float, with_maps: bool
    ) -> None:
        self._connection = connection
        self._recording = recording
        self._deadline = deadline
        self._with_maps = with_maps
        self._debugged: set[str] = set()
        self._scripts: dict[tuple[str, str], ServedScript] = {}

    def read(self, frame: Frame, steps: list[Json]) -> tuple[Caller, ...]:
        """The watcher's own steps have no address, and nor has code that was made from text."""
        served = [step for step in steps if step["url"] and not step["url"].startswith("data:")]
        return tuple(
            Caller(self._script(frame, step), step["lineNumber"], step["columnNumber"])
            for step in served[:_DEEPEST]
        )

    def _script(self, frame: Frame, step: Json) -> ServedScript:
        key = frame.session, step["scriptId"]
        if key not in self._scripts:
            self._scripts[key] = ServedScript(step["url"], "")
            with suppress(CommandError, TimeoutError):
                self._read_script(frame, key)
        return self._scripts[key]

    def _read_script(self, frame: Frame, key: tuple[str, str]) -> None:
        if frame.session not in self._debugged:
            self._debugged.add(frame.session)
            self._connection.send("Debugger.enable", frame.session)
            self._call(frame, "Debugger.setSkipAllPauses", skip=True)
        text = self._call(frame, "Debugger.getScriptSource", scriptId=key[1])["scriptSource"]
        parsed = self._recording.scripts.get(key, {})
        start = (parsed.get("startLine", 0), parsed.get("startColumn", 0))
        # Lines count from the script's own start where a comment gives its address.
        start = (0, 0) if parsed.get("hasSourceURL") else start
        script = self._scripts[key] = ServedScript(self._scripts[key].address, text, *start)
        if self._with_maps and (link := parsed.get("sourceMapURL")):
            with suppress(ValueError):
                self._scripts[key] = script._replace(source_map=self._map(frame, script, link))

    def _map(self, frame: Frame, script: ServedScript, link: str) -> str:
        if link.startswith("data:"):
            kind, _, data = link.partition(",")
            unquoted = unquote_to_bytes(data)
            return decode(base64.b64decode(unquoted) if kind.endswith(";base64") else unquoted)
        address = urljoin(script.address, link)
        # A comment in a script does not choose another host to be asked.
        if not is_address(address) or origin_of(address) != origin_of(frame.address):
            return ""
        options = {"disableCache": False, "includeCredentials": True}
        resource = self._call(
            frame, "Network.loadNetworkResource", frameId=frame.id, url=address, options=options
        )["resource"]
        data_read, is_over = b"", "stream" not in resource
        while not is_over:
            piece = self._call(frame, "IO.read", handle=resource["stream"])
            is_over, text = piece["eof"], piece["data"]
            data_read += base64.b64decode(text) if piece.get("base64Encoded") else text.encode()
        return decode(data_read)

    def _call(self, frame: Frame, method: str, **parameters: object) -> Json:
        return self._connection.call(self._deadline, method, frame.session, **parameters)
