"""Applying fixes: in memory until nothing more changes, and then to disk."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from webmcp_lint.engine.writing import write_atomically
from webmcp_lint.model.findings import Edit, Finding, Fix
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source.document import parse
from webmcp_lint.source.store import Store

_MOST_PASSES = 10


class Rewrite(NamedTuple):
    path: str
    before: bytes
    after: bytes
    fixes: int


class Refusal(NamedTuple):
    path: str
    reason: str


def apply_fixes(file: SourceFile, fixes: Iterable[Fix]) -> tuple[bytes, int]:
    """A fix that touches another is left for the next pass. Gives the text and the count."""
    taken: list[Edit] = []
    count = 0
    for fix in fixes:
        new = [edit for edit in fix.edits if edit not in taken]
        # Text copied from bytes that are not UTF-8 could not be written back as it was.
        if new and not any("\ufffd" in edit.text or _touches(edit, taken) for edit in new):
            taken += new
            count += 1
    pieces, position = [], 0
    for edit in sorted(taken, key=lambda edit: edit.span.order):
        pieces += [file.data[position : edit.span.start], edit.text.encode()]
        position = edit.span.end
    return b"".join([*pieces, file.data[position:]]), count


def _touches(edit: Edit, others: list[Edit]) -> bool:
    return any(edit.span.start <= o.span.end and o.span.start <= edit.span.end for o in others)


def still_parses(file: SourceFile, data: bytes) -> bool:
    before, after = (
        [len([*s.errors()]) for s in parse(f).scripts] for f in (file, SourceFile(file.path, data))
    )
    return len(before) == len(after) and sum(after) <= sum(before)


def fix_in_memory(
    store: Store, lint: Callable[[], list[Finding]], unsafe: bool
) -> tuple[list[Rewrite], list[Refusal]]:
    """Leaves the fixed text in the store's buffers."""
    rewrites: dict[str, Rewrite] = {}
    refusals: dict[str, Refusal] = {}
    for _ in range(_MOST_PASSES):
        by_file: dict[SourceFile, list[Fix]] = {}
        for fix in (finding.fix for finding in lint()):
            if fix and (fix.safe or unsafe) and fix.edits[0].span.file.path not in refusals:
                by_file.setdefault(fix.edits[0].span.file, []).append(fix)
        changed = False
        for file, fixes in by_file.items():
            data, count = apply_fixes(file, fixes)
            if not still_parses(file, data):
                refusals[file.path] = Refusal(file.path, "it would no longer parse")
            elif data != file.data:
                so_far = rewrites.get(file.path, Rewrite(file.path, file.data, data, 0))
                rewrites[file.path] = so_far._replace(after=data, fixes=so_far.fixes + count)
                store.set_buffer(file.path, data)
                changed = True
        if not changed:
            break
    return sorted(rewrites.values()), list(refusals.values())


def save(rewrite: Rewrite) -> Refusal | None:
    try:
        if Path(rewrite.path).read_bytes() != rewrite.before:
            return Refusal(rewrite.path, "it changed since it was read")
        if not os.access(rewrite.path, os.W_OK):
            return Refusal(rewrite.path, "it is read-only")
        write_atomically(rewrite.path, rewrite.after)
    except OSError as error:
        return Refusal(rewrite.path, f"it cannot be written: {error.strerror}")
    return None
