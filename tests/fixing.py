"""Linting and fixing the project in the working folder, without a process of its own."""

from pathlib import Path

from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.fixing import fix_in_memory
from webmcp_lint.engine.session import Session
from webmcp_lint.source.store import Store


def findings_of(*rules, store=None):
    session = Session(["."], Flags(select=rules), store)
    found = session.check().findings
    assert session.crashes == []
    return found


def offers(*rules):
    """For each finding: `safe`, `unsafe`, or `none`."""
    fixes = (finding.fix for finding in findings_of(*rules))
    return ["none" if fix is None else "safe" if fix.safe else "unsafe" for fix in fixes]


def fix(*rules, unsafe=False):
    store = Store()
    rewrites, refusals = fix_in_memory(store, lambda: findings_of(*rules, store=store), unsafe)
    assert refusals == []
    for rewrite in rewrites:
        Path(rewrite.path).write_bytes(rewrite.after)
