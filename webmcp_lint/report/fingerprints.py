"""Hashes by which a CI system knows a finding again in a later run."""

import hashlib
from collections import Counter

from webmcp_lint.engine.baseline import Identity, identity
from webmcp_lint.model.findings import Finding


def fingerprints(findings: list[Finding], root: str) -> list[str]:
    """Repeats are numbered, as equal hashes would collapse into one entry."""
    seen = Counter[Identity]()
    hashes = []
    for finding in findings:
        key = identity(finding, root)
        seen[key] += 1
        hashes.append(hashlib.sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32])
    return hashes
