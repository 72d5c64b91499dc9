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


class TabReader:
    def __init__(
        self, connection: Connection, recording: Recording, visit: Visit, with_maps: bool
    ) -> None:
        self._connection = connection
        self._recording = recording
        self._visit = visit
        self._deadline = time.monotonic() + limits.READING_SECONDS
        self._stacks = Stacks(connection, recording, self._deadline, with_maps)

    def visit(self) -> Visit:
        top = self._recording.top
        # A frame of another site may hang, and the page's own come before it.
        for frame in sorted(
            self._recording.frames.values(), key=lambda f: f.session != top.session
        ):
            self._read(frame, frame is top)
        documents = dict.fromkeys(self._recording.traffic.documents)
        return self._visit._replace(documents=tuple(documents))

    def _read(self, frame: Frame, is_top: bool) -> None:
        address = self._visit.address if is_top else self._address_of(frame)
        # The markup of a page that has failed may be half there.
        obstacle = None if self._visit.failure else self._ask(frame, address, is_top)
        stack_of = partial(self._stacks.read, frame)
        # Without the API, the watcher can only have seen a polyfill.
        has_api = not obstacle or obstacle.is_policy
        rejections = rejections_in(frame, address, stack_of) if has_api else ()
        self._visit = self._visit._replace(
            offers=(*self._visit.offers, *offers_in(frame, address, stack_of)),
            rejections=(*self._visit.rejections, *rejections),
        )

    def _ask(self, frame: Frame, address: str, is_top: bool) -> Obstacle | None:
        try:
            reader = FrameReader(self._connection, frame, address, self._deadline)
            obstacle = reader.obstacle()
            markup, issues = reader.forms(is_open=not obstacle)
        except (CommandError, TimeoutError) as error:
            why = str(error) or f"it gave no answer in {limits.READING_SECONDS} s"
            if is_top:
                self._visit = self._visit._replace(failure=f"could not be read: {why}")
            elif frame is self._recording.frames.get(frame.id):
                gap = f"has a frame that could not be read, {shown(address)}: {why}"
                self._visit = self._visit._replace(gaps=(*self._visit.gaps, gap))
            return None
        # A frame may have its page's address, and then says nothing of the page.
        noted = (
            {address: obstacle} if obstacle and (is_top or address != self._visit.address) else {}
        )
        self._visit = self._visit._replace(
            obstacles={**self._visit.obstacles, **noted},
            markup=(*self._visit.markup, *markup),
            form_issues=(*self._visit.form_issues, *issues),
        )
        return obstacle

    def _address_of(self, frame: Frame) -> str:
        """A blank frame, or one with a `srcdoc`, goes by the document around it."""
        if is_address(frame.address):
            return without_password(frame.address)
        parent = self._recording.frames.get(frame.parent)
        around = self._address_of(parent) if parent else self._visit.address
        return f"{around.partition('#')[0]}#inline-frame"
