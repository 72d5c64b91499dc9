"""Applying fixes in memory, until nothing more changes."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from webmcp_lint.engine.listing import relative
from webmcp_lint.model.findings import Edit, Finding, Fix, edited
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.document import parse
from webmcp_lint.source.store import Store

_MOST_PASSES = 10


class Rewrite(NamedTuple):
    path: str
    before: bytes
    after: bytes
    fixes: int
    # The other files that its fixes change. Without them it would be half fixed.
    together: frozenset[str] = frozenset()


class Refusal(NamedTuple):
    path: str
    reason: str

    def spread_to(self, paths: Iterable[str]) -> list["Refusal"]:
        """Itself, and one for each other file that cannot change without this one."""
        reason = f"it must change together with {relative(self.path, os.getcwd())}"
        return [self, *(Refusal(path, reason) for path in sorted({*paths} - {self.path}))]


def groups(sets: Iterable[Iterable[str]]) -> list[set[str]]:
    """The sets, with those joined that share a path, directly or through others."""
    joined: list[set[str]] = []
    for paths in map(set, sets):
        met = [group for group in joined if group & paths]
        joined = [*(group for group in joined if not group & paths), paths.union(*met)]
    return joined


def apply_edits(file: SourceFile, edits: Iterable[Edit]) -> bytes:
    own = (edit for edit in edits if edit.span.file.path == file.path)
    return edited(Span(file, 0, len(file.data)), own)


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """A fix that touches another is left for the next pass. Findings may share one fix."""
    taken: dict[Edit, None] = {}
    chosen: list[Fix] = []
    for fix in fixes:
        new = [edit for edit in fix.edits if edit not in taken]
        # Text copied from bytes that are not UTF-8 could not be written back as it was.
        if not any("\ufffd" in edit.text or _touches(edit, taken) for edit in new):
            taken.update(dict.fromkeys(new))
            chosen.append(fix)
    return chosen


def _touches(edit: Edit, others: Iterable[Edit]) -> bool:
    file, start, end = edit.span
    return any(
        o.span.file.path == file.path and start <= o.span.end and o.span.start <= end
        for o in others
    )


def still_parses(file: SourceFile, data: bytes) -> bool:
    before, after = (
        [len([*s.errors()]) for s in parse(f).scripts] for f in (file, SourceFile(file.path, data))
    )
    return len(before) == len(after) and sum(after) <= sum(before)


def fix_in_memory(
    store: Store,
    lint: Callable[[], list[Finding]],
    unsafe: bool,
    obstacle: Callable[[str], str | None] = lambda _: None,
) -> tuple[list[Rewrite], list[Refusal]]:
    """Leaves the fixed text in the store's buffers. `obstacle` says why a file may not change."""
    rewrites: dict[str, Rewrite] = {}
    refusals: dict[str, Refusal] = {}
    for _ in range(_MOST_PASSES):
        offered = [f.fix for f in lint() if f.fix and (f.fix.safe or unsafe)]
        for group in groups({tuple(fix.paths): None for fix in offered}):
            barred = [Refusal(path, why) for path in sorted(group) if (why := obstacle(path))]
            if barred:
                refusals |= {r.path: r for r in (*barred[0].spread_to(group), *barred)}
        fixes, texts = _that_parse(offered, refusals)
        for file, data in texts.items():
            so_far = rewrites.get(file.path, Rewrite(file.path, file.data, data, 0))
            own = [fix.paths for fix in fixes if file.path in fix.paths]
            rewrites[file.path] = so_far._replace(
                after=data,
                fixes=so_far.fixes + sum(paths[0] == file.path for paths in own),
                together=so_far.together.union(*own) - {file.path},
            )
            store.set_buffer(file.path, data)
        if not texts:
            break
    return sorted(rewrites.values()), list(refusals.values())


def _that_parse(
    offered: list[Fix], refusals: dict[str, Refusal]
) -> tuple[list[Fix], dict[SourceFile, bytes]]:
    """The fixes for one pass and the texts that they change. Adds to `refusals`."""
    while True:
        fixes = compatible(fix for fix in offered if refusals.keys().isdisjoint(fix.paths))
        edits = dict.fromkeys(edit for fix in fixes for edit in fix.edits)
        texts = {file: apply_edits(file, edits) for file in {edit.span.file for edit in edits}}
        broken = [file.path for file, data in texts.items() if not still_parses(file, data)]
        if not broken:
            return fixes, {file: data for file, data in texts.items() if data != file.data}
        refusals.update({path: Refusal(path, "it would no longer parse") for path in broken})
