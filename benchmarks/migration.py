"""Migrate a copy of each repository: `python benchmarks/migration.py CHECKOUTS`."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import LINT

OLD_API = ("legacy-entry-point", "removed-method")
MUST_NOT_GROW = ("missing-teardown", "stale-state")


def counts(folder: Path, *flags: str) -> tuple[int, Counter[str]]:
    """The findings about the old API, and the others that a fix must not add."""
    command = [*LINT, "--format", "json", *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    findings = json.loads(done.stdout)["findings"]
    others = [f for f in findings if f["rule"] not in OLD_API]
    grave = (f["rule"] for f in others if f["severity"] == "error" or f["rule"] in MUST_NOT_GROW)
    return len(findings) - len(others), Counter(grave)


def main() -> int:
    found = left = 0
    added = Counter[str]()
    for checkout in sorted(Path(sys.argv[1]).iterdir()):
        old, before = counts(checkout)
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(checkout, Path(scratch, "copy"), symlinks=True)
            still, after = counts(copy, "--fix", "--unsafe-fixes")
        found, left, added = found + old, left + still, added + (after - before)
        if still or after - before:
            print(f"{checkout.name}: {still} of {old} left, new: {dict(after - before)}")
    print(f"Cleared {found - left} of {found}; {added.total()} new errors or faults of lifetime.")
    return int(left > found / 5 or added.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
