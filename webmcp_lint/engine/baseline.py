"""Known findings, which a run hides."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Session
from webmcp_lint.engine.writing import write_atomically
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import decode
from webmcp_lint.model.surface import shorten

VERSION = 1
_WORD = re.compile(rb"[\w$\x80-\xff-]{1,60}")
_PROBED_FIELDS = ("page", "rule", "tool", "at")
_SHARED = "The fix also covers findings in the baseline. To apply it, run with --no-baseline."


class Identity(NamedTuple):
    """What a finding is known by. None of it changes with line numbers, layout or wording."""

    file: str
    rule: str
    tool: str
    # The first word at its place.
    at: str


def identity(finding: Finding, root: str) -> Identity:
    file, start, _ = finding.span
    text = finding.gist.encode(errors="replace") or file.data[start : start + 500]
    word = _WORD.search(text)
    # A script's address changes with each build, and a host with each preview.
    page = finding.page if is_address(file.path) else None
    path = urlsplit(page).path if page else relative(file.path, root)
    return Identity(path, finding.rule, finding.tool or "", decode(word[0]) if word else "")


class Baseline:
    def __init__(self, path: str, may_be_new: bool) -> None:
        self.path = path
        self._root = os.path.dirname(os.path.realpath(path))
        is_new = may_be_new and not (os.path.exists(path) and os.path.getsize(path))
        stored = {} if is_new else _read(path)
        self._known = _counted(stored.get("findings", []), Identity._fields, path)
        self._files = {key.file for key in self._known}
        self._spellings = {_composed(file): file for file in self._files}
        # What `probe` has written. Neither command can tell what is stale in the other's part.
        self._probed = _counted(stored.get("probed", []), _PROBED_FIELDS, path)

    def new_among(self, findings: list[Finding], session: Session) -> list[Finding]:
        """They lose a fix that they share with a known finding, as that one is to be left."""
        left = self._known.copy()
        new, kept_back = [], set()
        for finding, key in zip(findings, self._identities(findings, session), strict=True):
            left[key] -= 1
            if left[key] < 0:
                new.append(finding)
            elif finding.fix:
                kept_back.add(finding.fix.edits)
        return [
            f._replace(fix=None, withheld=_SHARED) if f.fix and f.fix.edits in kept_back else f
            for f in new
        ]

    def stale(self, findings: list[Finding], session: Session) -> int:
        return (self._checked(session) - Counter(self._identities(findings, session))).total()

    def update(self, findings: list[Finding], session: Session) -> int:
        """Entries for files and rules outside this run stay."""
        self._known = (self._known - self._checked(session)) | Counter(
            self._identities(findings, session)
        )
        self._write()
        return self._known.total()

    def _write(self) -> None:
        data = {"version": VERSION, "findings": _entries(self._known, Identity._fields)}
        data |= {"probed": _entries(self._probed, _PROBED_FIELDS)} if self._probed else {}
        try:
            os.makedirs(os.path.dirname(os.path.abspath(self.path)), exist_ok=True)
            write_atomically(self.path, (json.dumps(data, indent=2) + "\n").encode())
        except OSError as error:
            raise LintError(f"{self.path}: cannot be written: {error.strerror}") from None

    def _identities(self, findings: list[Finding], session: Session) -> list[Identity]:
        """A place that tools share is reported for one of them, and which one may change."""
        keys = [self._as_stored(identity(finding, self._root)) for finding in findings]
        unmatched, surplus = self._known - Counter(keys), Counter(keys) - self._known
        spare: dict[Identity, list[Identity]] = {}
        for entry, count in unmatched.items():
            spare.setdefault(entry._replace(tool=""), []).extend([entry] * min(count, len(keys)))
        for index, (finding, key) in enumerate(zip(findings, keys, strict=True)):
            entries = spare.get(key._replace(tool=""), []) if surplus[key] else []
            if old := next((e for e in entries if session.is_part_of(finding.span, e.tool)), None):
                entries.remove(old)
                surplus[key] -= 1
                keys[index] = old
        return keys

    def _as_stored(self, key: Identity) -> Identity:
        if key.file.isascii() or key.file in self._files:
            return key
        return key._replace(file=self._spellings.get(_composed(key.file), key.file))

    def _checked(self, session: Session) -> Counter[Identity]:
        return Counter(
            {
                key: count
                for key, count in self._known.items()
                if session.ran(key.rule, os.path.normpath(os.path.join(self._root, key.file)))
            }
        )


def _composed(name: str) -> str:
    """macOS may split an accent from its letter, and an ASCII locale leaves UTF-8 undecoded."""
    with suppress(UnicodeError):
        name = name.encode(errors="surrogateescape").decode()
    return unicodedata.normalize("NFC", name)


def read_versioned(path: str, what: str, key: str) -> dict[str, list[dict[str, object]]]:
    """A JSON file of ours, whose `key` holds a list of objects."""
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise LintError(f"{path}: the {what} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise LintError(f"{path}: the {what} {_why_not_json(error)}") from None
    if isinstance(data, dict) and "version" in data:
        _check_version(data["version"], path, what)
    entries = data.get(key) if isinstance(data, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise LintError(f"{path}: this is not a {what} of webmcp-lint")
    if "version" not in data:
        raise LintError(f"{path}: this {what} has no `version`, and this release reads {VERSION}")
    return dict(data)


def _why_not_json(error: Exception) -> str:
    text = error.doc if isinstance(error, json.JSONDecodeError) else None
    if text is not None and not text.strip():
        return "is empty"
    if text and re.search("^<{7} ", text, re.MULTILINE):
        return "has a merge conflict that is not resolved"
    return f"is not valid JSON: {error}"


def _check_version(version: object, path: str, what: str) -> None:
    shown = shorten(json.dumps(version))
    if isinstance(version, bool) or not isinstance(version, int | float):
        raise LintError(
            f"{path}: the `version` of a {what} is a number such as {VERSION}, with no quotes, "
            f"and this has `{shown}`"
        )
    if version != VERSION:
        raise LintError(
            f"{path}: this {what} has version {shown}, and this release reads {VERSION}"
        )


def _read(path: str) -> Mapping[str, object]:
    if not os.path.exists(path):
        raise LintError(f"{path}: no such baseline; write it with --update-baseline")
    return read_versioned(path, "baseline", "findings")


def _counted(entries: object, names: Sequence[str], path: str) -> Counter[Identity]:
    known = Counter[Identity]()
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        given = entry if isinstance(entry, dict) else {}
        for name, kind in (*((name, str) for name in names), ("count", int)):
            if not isinstance(given.get(name), kind):
                wanted = "text" if kind is str else "a whole number"
                raise LintError(f"{path}: entry {number} needs {wanted} as its `{name}`")
        known[Identity(*(given[name] for name in names))] += given["count"]
    return known


def _entries(known: Counter[Identity], names: Sequence[str]) -> list[dict[str, object]]:
    return [
        dict(zip((*names, "count"), (*key, count), strict=True))
        for key, count in sorted(known.items())
    ]
