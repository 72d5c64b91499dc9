"""The part of a baseline that `probe` writes. What `check` wrote hides its findings too."""

from collections import Counter
from collections.abc import Callable, Iterator

from webmcp_lint.engine.baseline import Baseline, Identity, identity
from webmcp_lint.engine.session import Session
from webmcp_lint.model.addresses import route_of
from webmcp_lint.model.findings import Finding
from webmcp_lint.probe.judging import foretelling

# Whether the run would have seen the finding of an entry.
Covers = Callable[[Identity], bool]


class ProbeBaseline(Baseline):
    """In its entries, a page's path stands for the file. It is empty for a tool on no page."""

    def __init__(self, path: str, may_be_new: bool, covers: Covers = lambda _: False) -> None:
        super().__init__(path, may_be_new)
        self.covers = covers

    def new_among(self, findings: list[Finding], session: Session) -> list[Finding]:
        left = Counter(map(_anywhere, self._probed.elements()))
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
        checked = Counter(map(_anywhere, filter(self.covers, self._probed.elements())))
        return (checked - Counter(_anywhere(self._key(f)) for f in findings)).total()

    def update(self, findings: list[Finding], session: Session) -> int:
        """Entries for pages and rules outside this run stay."""
        kept = (key for key in self._probed.elements() if not self.covers(key))
        self._probed = Counter(map(self._key, findings)) | Counter(kept)
        self._write()
        return self._probed.total()

    def _key(self, finding: Finding) -> Identity:
        page = route_of(finding.page) if finding.page else ""
        return identity(finding, self._root)._replace(file=page)


def _anywhere(key: Identity) -> Identity:
    """A tool's finding is the same on whichever page the tool is seen first."""
    return key._replace(file="") if key.tool else key
