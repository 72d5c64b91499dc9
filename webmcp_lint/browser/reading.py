"""Filling in a visit from each frame of a tab that has settled."""

import time
from functools import partial

from webmcp_lint.browser.devtools import CommandError, Connection
from webmcp_lint.browser.failures import shown
from webmcp_lint.browser.frames import FrameReader
from webmcp_lint.browser.offers import offers_in, rejections_in
from webmcp_lint.browser.recording import Frame, Recording
from webmcp_lint.browser.stacks import Stacks
from webmcp_lint.model import limits
from webmcp_lint.model.addresses import is_address, without_password
from webmcp_lint.model.visits import Obstacle, Visit


class Reading:
    def __init__(
        self, connection: Connection, recording: Recording, visit: Visit, with_maps: bool
    ) -> None:
        self._connection = connection
        self._recording = recording
        self._visit = visit
        # A page that has failed is asked nothing, and gives only what its events have told.
        self._deadline = time.monotonic() + limits.READING_SECONDS * (not visit.failure)
        self._stacks = Stacks(connection, recording, self._deadline, with_maps)

    def of_every_frame(self) -> Visit:
        top = self._recording.top
        # A frame of another site may hang, and the page's own come before it.
        for frame in sorted(
            self._recording.frames.values(), key=lambda f: f.session != top.session
        ):
            self._read(frame, frame is top)
        return self._visit._replace(documents=tuple(dict.fromkeys(self._recording.documents)))

    def _read(self, frame: Frame, is_top: bool) -> None:
        address = self._visit.address if is_top else self._address_of(frame)
        obstacle = None
        try:
            reader = FrameReader(self._connection, frame, address, self._deadline)
            obstacle = reader.obstacle()
            self._note(obstacle, address, is_top)
            markup, issues = reader.forms(is_open=not obstacle)
            self._visit = self._visit._replace(
                markup=(*self._visit.markup, *markup),
                form_issues=(*self._visit.form_issues, *issues),
            )
        except (CommandError, TimeoutError) as error:
            why = str(error) or f"it gave no answer in {limits.READING_SECONDS} s"
            if is_top:
                failure = self._visit.failure or f"could not be read: {why}"
                self._visit = self._visit._replace(failure=failure)
            elif not self._visit.failure and frame is self._recording.frames.get(frame.id):
                gap = f"has a frame that could not be read, {shown(address)}: {why}"
                self._visit = self._visit._replace(gaps=(*self._visit.gaps, gap))
        stack_of = partial(self._stacks.read, frame)
        # Without the API, the watcher can only have seen a polyfill.
        has_api = not obstacle or obstacle.is_policy
        rejections = rejections_in(frame, address, stack_of) if has_api else ()
        self._visit = self._visit._replace(
            offers=(*self._visit.offers, *offers_in(frame, address, stack_of)),
            rejections=(*self._visit.rejections, *rejections),
        )

    def _note(self, obstacle: Obstacle | None, address: str, is_top: bool) -> None:
        # A frame may have its page's address, and then says nothing of the page.
        if obstacle and (is_top or address != self._visit.address):
            self._visit = self._visit._replace(
                obstacles={**self._visit.obstacles, address: obstacle}
            )

    def _address_of(self, frame: Frame) -> str:
        """A blank frame, or one with a `srcdoc`, goes by the document around it."""
        if is_address(frame.address):
            return without_password(frame.address)
        parent = self._recording.frames.get(frame.parent)
        around = self._address_of(parent) if parent else self._visit.address
        return f"{around.partition('#')[0]}#inline-frame"
