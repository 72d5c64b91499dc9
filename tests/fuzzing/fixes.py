"""The fixes settle, leave a file that parses no worse, and keep every byte outside their edits."""

import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import faulty_programs
import test_key_fixes
import test_migrated_apps
import test_migrated_programs
import test_migration
import test_parameter_fixes
import test_tool_renames

from fuzzing import seeds
from fuzzing.mutations import mutated
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.fixing import compatible, fix_in_memory
from webmcp_lint.engine.session import Session
from webmcp_lint.source.document import parse
from webmcp_lint.source.store import Store

_OLD_FORMS = [
    *faulty_programs.FOR_BROWSERS,
    *faulty_programs.GUARDED,
    *faulty_programs.THROUGH_AN_ALIAS,
]
_PROGRAMS = [
    faulty_programs.with_a_faulty_key,
    faulty_programs.with_unused_comments,
    faulty_programs.with_comments_in_jsx,
    lambda random: faulty_programs.with_the_old_entry_point(_OLD_FORMS, random),
    lambda random: test_migrated_programs.program(random.random()),
]
_HOMES = {
    **dict.fromkeys(["a.js", "a.jsx", "a.tsx"], "@"),
    **dict.fromkeys(["a.html", "A.vue", "A.svelte"], "<script>\n@</script>\n"),
}
# While this file is there, only the safe fixes are made.
_ONLY_SAFE = "only-safe"
_LONE_NEWLINE = re.compile(rb"(?<!\r)\n")


def _migrations():
    table = test_migrated_apps.TABLE
    for kind, case in (case.values for case in test_migrated_apps.CASES):
        package, _, version = case.get("polyfill", "zod@4.6.7").rpartition("@")
        manifest = json.dumps({"dependencies": {kind: "*", package: version}})
        yield {"package.json": manifest, **table["shared"], **case["files"]}


def _old_code():
    yield from (files for files, _ in test_migration.WITHHELD.values())
    for case in test_migration.TYPED.values():
        yield case if isinstance(case, dict) else {"a.ts": case}
    yield from ({"a.js": code} for code in test_migration.SERVER_MODULES)
    yield from seeds.cases("works_entry")


def _keys():
    for case in (case for cases in test_key_fixes.CASES.values() for case in cases):
        yield case if isinstance(case, dict) else {"a.js": case}
    for schema in (test_parameter_fixes.LIMIT, test_parameter_fixes.SINCE):
        yield {"a.ts": test_parameter_fixes.offering(f"limit: {schema}")}
    uses = f"{test_tool_renames.MC}.getTools().find((tool) => tool.name === 'findBooks');"
    yield {"a.js": test_tool_renames.TOOL, "b.js": uses} | test_tool_renames.CONFIG


@cache
def _tables():
    sources = (_migrations, _migrations, _old_code, _keys, seeds.fixtures, seeds.cases)
    return [[*source()] for source in sources]


def _project(random, source):
    if isinstance(source, list):
        return seeds.as_bytes({"package.json": "{}"} | random.choice(source))
    name, home = random.choice([*_HOMES.items()])
    return seeds.as_bytes({"package.json": "{}", name: home.replace("@", source(random))})


def make(random):
    source = random.choice([*_tables(), *_PROGRAMS])
    files, donor = _project(random, source), _project(random, source)
    name = random.choice([name for name in files if name[0] != "." and name != "package.json"])
    return mutated(files, random, donor, name) | random.choice([{}, {}, {_ONLY_SAFE: b""}])


def check():
    store, unsafe, passes = Store(), not Path(_ONLY_SAFE).exists(), []

    def lint():
        session = Session(["."], Flags(preset="strict"), store)
        findings = session.check().findings
        assert session.crashes == []
        passes.append([*{f.fix: 0 for f in findings if f.fix and (f.fix.safe or unsafe)}])
        return findings

    rewrites, refusals = fix_in_memory(store, lint, unsafe)
    refused = {refusal.path for refusal in refusals}
    for fix in (fix for fixes in passes for fix in fixes):
        _check_edits(fix)
    for path in refused:
        assert _errors(store.file(path)), "a fix would break a sound file"
    left = compatible(fix for fix in passes[-1] if refused.isdisjoint(fix.paths))
    assert not left, f"the fixes do not settle: {left[0].title}"
    for rewrite in rewrites:
        spans = [e.span for fixes in passes for fix in fixes for e in fix.edits]
        versions = [*{span.file: 0 for span in spans if span.file.path == rewrite.path}]
        for old, new in pairwise([*versions, store.buffers[rewrite.path]]):
            _check_kept(old, [span for span in spans if span.file is old], new.data)
            assert _errors(new) <= _errors(old)
        if b"\r\n" in rewrite.before and not _LONE_NEWLINE.search(rewrite.before):
            assert not _LONE_NEWLINE.search(rewrite.after), "a fix writes another line end"


def _errors(file):
    return sum(1 for script in parse(file).scripts for _ in script.errors())


def _check_edits(fix):
    spans = sorted((edit.span for edit in fix.edits), key=lambda span: span.order)
    assert spans, "a fix has no edits"
    for span in spans:
        assert 0 <= span.start <= span.end <= len(span.file.data)
    for first, second in pairwise(spans):
        assert first.file is not second.file or first.end <= second.start, "edits overlap"


def _check_kept(old, spans, data):
    """What no edit covers is still there, in its order."""
    start = at = 0
    for first, last in [*sorted(span[1:] for span in spans), (len(old.data),) * 2]:
        kept = old.data[start:first]
        at = data.index(kept, at) + len(kept)
        start = max(start, last)
