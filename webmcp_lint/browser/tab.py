"""One address, in a tab of its own: load it, wait for its tools, read it and close it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from webmcp_lint.browser.devtools import BrowserError, CommandError, Connection
from webmcp_lint.browser.failures import in_words, of_response
from webmcp_lint.browser.frames import FrameReader
from webmcp_lint.browser.offers import offers_in, rejections_in
from webmcp_lint.browser.recording import Frame, Recording
from webmcp_lint.browser.stacks import Stacks
from webmcp_lint.engine.signals import uninterrupted
from webmcp_lint.model import limits
from webmcp_lint.model.addresses import is_address, without_password
from webmcp_lint.model.product import LintError
from webmcp_lint.model.surface import shorten
from webmcp_lint.model.visits import Visit

# A page that takes longer to answer was at work, and may have more to do.
_BUSY_SECONDS = 0.1


class Options(NamedTuple):
    timeout: float
    quiet: float
    # We have started the browser, and with WebMCP turned on.
    is_ours: bool
    has_flag: bool
    with_source_maps: bool


def visit(connection: Connection, address: str, options: Options) -> Visit:
    with _new_tab(connection) as (target, session):
        return _Tab(connection, target, session, options).visit(address)


@contextmanager
def _new_tab(connection: Connection) -> Iterator[tuple[str, str]]:
    def close(target: str) -> None:
        with uninterrupted(), suppress(BrowserError, CommandError, TimeoutError):
            connection.listener = lambda *_: None
            connection.call(time.monotonic() + 2, "Target.closeTarget", targetId=target)

    call = partial(connection.call, time.monotonic() + limits.BROWSER_START_SECONDS)
    with ExitStack() as stack:
        try:
            with uninterrupted():
                target = call("Target.createTarget", url="about:blank")["targetId"]
                stack.callback(close, target)
            session = call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        except (CommandError, TimeoutError) as error:
            raise BrowserError(f"the browser opens no tab: {str(error) or 'no answer'}") from None
        yield target, session


class _Tab:
    def __init__(self, connection: Connection, target: str, session: str, options: Options) -> None:
        self._connection = connection
        self._session = session
        self._options = options
        self._deadline = time.monotonic() + options.timeout
        self._recording = Recording(connection, target, session, options.quiet)

    def visit(self, address: str) -> Visit:
        recording, asked = self._recording, without_password(address)
        failure = self._load(address)
        final = without_password(recording.top.address) if recording.top.address else asked
        found = Visit(asked, final, failure, tuple(self._warnings(failure)))
        if refusal := of_response(recording):
            return found._replace(failure=refusal)
        deadline = time.monotonic() + limits.READING_SECONDS * (not failure)
        stacks = Stacks(self._connection, recording, deadline, self._options.with_source_maps)
        # A frame of another site may hang, and the page's own come before it.
        for frame in sorted(recording.frames.values(), key=lambda f: f.session != self._session):
            found = self._with_frame(found, frame, stacks, deadline)
        return found._replace(documents=tuple(dict.fromkeys(recording.documents)))

    def _load(self, address: str) -> str | None:
        """Why the page is not whole, if it is not."""
        recording, seconds = self._recording, f"{self._options.timeout:g} s"
        self._connection.listener = recording.hear
        recording.watch(self._session)
        try:
            self._require_webmcp()
            answer = self._call("Page.navigate", url=address)
            if answer.get("isDownload"):
                return "is a file to download, and no page"
            if answer.get("errorText"):
                return in_words(answer["errorText"])
        except CommandError as error:
            return f"could not be opened: {error}"
        except TimeoutError:
            return f"gave no answer in {seconds}"
        try:
            self._settle()
        except TimeoutError:
            if not recording.settling.is_parsed:
                waited = "".join(f", waiting for {a}" for a in recording.settling.awaited[:1])
                return f"did not finish loading in {seconds}{waited}"
            if not self._is_responsive(time.monotonic() + 1):
                return f"hangs: a script or a dialog still held it after {seconds}"
            if not recording.settling.awaited and recording.settling.is_loaded:
                return f"had not settled after {seconds}"
        return "crashed the browser's tab" if recording.has_crashed else None

    def _require_webmcp(self) -> None:
        try:
            self._call("WebMCP.enable")
        except CommandError:
            raise self._lacks_webmcp() from None

    def _lacks_webmcp(self) -> LintError:
        deadline = time.monotonic() + limits.READING_SECONDS
        product = self._connection.call(deadline, "Browser.getVersion")["product"]
        return LintError(
            f"this browser ({product}) has no WebMCP, or a policy turns it off. "
            "Update it, or name another with --browser PATH."
        )

    def _settle(self) -> None:
        recording = self._recording
        while not (recording.has_crashed or of_response(recording)):
            now, end = time.monotonic(), recording.settling.end
            if now >= self._deadline:
                raise TimeoutError
            if now < end:
                with suppress(TimeoutError):
                    self._connection.receive(min(end, self._deadline))
            elif not self._is_responsive(self._deadline):
                raise TimeoutError
            else:
                if time.monotonic() - now > _BUSY_SECONDS:
                    recording.settling.stirred()
                if time.monotonic() >= recording.settling.end:
                    return

    def _is_responsive(self, deadline: float) -> bool:
        try:
            with suppress(CommandError):  # it is between two documents
                self._connection.call(deadline, "Runtime.evaluate", self._session, expression="0")
        except TimeoutError:
            return False
        return True

    def _warnings(self, failure: str | None) -> Iterator[str]:
        recording = self._recording
        for kind, text in recording.dialogs.items():
            if kind != "beforeunload":
                yield f"opened a dialog, which was dismissed: {kind}({shorten(text)!r})"
        if failure or of_response(recording):
            return
        if awaited := recording.settling.awaited:
            yield (
                f"was still waiting for {shorten(without_password(awaited[0]), 200)}, so tools "
                "that need it are missing. --wait SECONDS waits longer."
            )
        elif not recording.settling.is_loaded:
            yield "never fired `load`, so tools that wait for that are missing"

    def _with_frame(self, found: Visit, frame: Frame, stacks: Stacks, deadline: float) -> Visit:
        is_top = frame is self._recording.top
        address = found.address if is_top else self._address_of(frame) or found.address
        has_api = True
        try:
            reader = FrameReader(self._connection, frame, address, deadline)
            obstacle = reader.obstacle()
            has_api = not (obstacle and obstacle.cause in ("no-api", "insecure"))
            if obstacle and is_top and obstacle.cause == "no-api" and self._options.has_flag:
                raise self._lacks_webmcp()
            # A frame may have its page's address, and then says nothing of the page.
            if obstacle and (is_top or address != found.address):
                found = found._replace(obstacles={**found.obstacles, address: obstacle})
            markup, issues = reader.forms()
            found = found._replace(
                markup=(*found.markup, *markup), form_issues=(*found.form_issues, *issues)
            )
        except (CommandError, TimeoutError) as error:
            why = str(error) or f"it gave no answer in {limits.READING_SECONDS} s"
            if is_top:
                found = found._replace(failure=found.failure or f"could not be read: {why}")
            elif not found.failure and frame is self._recording.frames.get(frame.id):
                warning = f"has a frame that could not be read, {shorten(address, 200)}: {why}"
                found = found._replace(warnings=(*found.warnings, warning))
        stack_of = partial(stacks.read, frame)
        # Without the API, the watcher can only have seen a polyfill.
        rejections = rejections_in(frame, address, stack_of) if has_api else ()
        return found._replace(
            offers=(*found.offers, *offers_in(frame, address, stack_of)),
            rejections=(*found.rejections, *rejections),
        )

    def _address_of(self, frame: Frame) -> str | None:
        """A blank frame, or one with a `srcdoc`, goes by the document around it."""
        if is_address(frame.address):
            return without_password(frame.address)
        parent = self._recording.frames.get(frame.parent)
        return self._address_of(parent) if parent else None

    def _call(self, method: str, **parameters: object) -> dict[str, str]:
        return self._connection.call(self._deadline, method, self._session, **parameters)
