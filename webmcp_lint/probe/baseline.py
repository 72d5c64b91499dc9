"""The part of a baseline that `probe` writes. What `check` wrote hides its findings too."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from webmcp_lint.engine.baseline import Baseline, Identity, identity
from webmcp_lint.engine.session import Session
from webmcp_lint.model.addresses import route_of
from webmcp_lint.model.findings import Finding
from webmcp_lint.probe.judging import foretelling


class Reach(NamedTuple):
    """What a run has looked at."""

    pages: Sequence[str] = ()
    # None if every rule has run.
    rules: Container[str] | None = None
    has_seen_what_is_not_offered: bool = False


class ProbeBaseline(Baseline):
    """In its entries, a page's path stands for the file. It is empty for a tool on no page."""

    def __init__(self, path: str, may_be_new: bool, shared_query: Sequence[str]) -> None:
        """It is read before the run, so that a fault in it shows at once. Set `reach` after."""
        super().__init__(path, may_be_new)
        self.reach = Reach()
        self._shared_query = shared_query

    def new_among(self, findings: list[Finding], session: Session) -> list[Finding]:
        left = _on_any_page(self._probed)
        new = []
        for finding in self._unknown_to_check(findings, session):
            key = _anywhere(self._key(finding))
            left[key] -= 1
            new += [finding] * (left[key] < 0)
        return new

    def _unknown_to_check(self, findings: list[Finding], session: Session) -> Iterator[Finding]:
        """`check` may not know a tool's name, and has its own rules for a refusal."""
        spare = self._known - Counter(self._identities(findings, session))
        of_tools = {(key.file, key.rule, key.tool) for key in self._known}
        for finding in super().new_among(findings, session):
            key = identity(finding, self._root)
            if spare[key._replace(tool="")] > 0:
                spare[key._replace(tool="")] -= 1
            elif not any((key.file, rule, key.tool) in of_tools for rule in foretelling(finding)):
                yield finding

    def stale(self, findings: list[Finding], session: Session) -> int:
        found = Counter(map(self._key, findings))
        return (_on_any_page(self._in_reach()) - _on_any_page(found)).total()

    def update(self, findings: list[Finding], session: Session) -> int:
        """Entries for pages and rules outside this run stay."""
        self._probed = Counter(map(self._key, findings)) | (self._probed - self._in_reach())
        self._write()
        return self._probed.total()

    def _in_reach(self) -> Counter[Identity]:
        pages, rules = set(map(self._page, self.reach.pages)), self.reach.rules
        pages |= {""} if self.reach.has_seen_what_is_not_offered else set()
        return Counter(
            {
                key: count
                for key, count in self._probed.items()
                if key.file in pages and (rules is None or key.rule in rules)
            }
        )

    def _key(self, finding: Finding) -> Identity:
        page = self._page(finding.page) if finding.page else ""
        return identity(finding, self._root)._replace(file=page)

    def _page(self, address: str) -> str:
        """A query may hold a secret, and a baseline is committed."""
        route = route_of(address, self._shared_query)
        return re.sub(
            r"(?<=\?)[^#]+", lambda q: hashlib.sha256(q[0].encode()).hexdigest()[:8], route
        )


def _on_any_page(counts: Counter[Identity]) -> Counter[Identity]:
    merged = Counter[Identity]()
    for key, count in counts.items():
        merged[_anywhere(key)] += max(count, 0)
    return merged


def _anywhere(key: Identity) -> Identity:
    """A tool's finding is the same on whichever page the tool is seen first."""
    return key._replace(file="") if key.tool else key
