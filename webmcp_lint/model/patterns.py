"""ECMAScript regular expressions, as schemas and forms use them."""

import json
import re
import sys
from functools import lru_cache

from webmcp_lint.model import limits

_QUANTIFIER = re.compile(r"[*+?]|\{\d*,")
_MATCH = """
import json, sys, regress
pattern, flags, text = json.load(sys.stdin)
print(int(bool(regress.Regex(pattern, flags).find(text))))
"""
# What the interpreter is given, to match in a process of its own.
MATCH_ARGUMENTS = ["-P", "-c", _MATCH]


class SlowPatternError(Exception):
    """Matching did not end in time."""


def is_valid_pattern(pattern: str, flags: str) -> bool:
    import regress

    try:
        regress.Regex(pattern, flags)
    except (regress.RegressError, UnicodeEncodeError):
        return False
    return True


def is_quick(pattern: str, text: str) -> bool:
    """Whether a match is sure to end soon, however it backtracks."""
    choices = len(_QUANTIFIER.findall(pattern)) + pattern.count("|")
    return not re.search(r"\)[*+{]", pattern) and (len(text) + 2) ** min(choices + 1, 30) < 10**8


@lru_cache(maxsize=256)
def matches(pattern: str, text: str) -> bool:
    """A match cannot be interrupted, so one that could backtrack runs in a process of its own."""
    import regress

    flags = "u" if is_valid_pattern(pattern, "u") else ""
    if not is_valid_pattern(pattern, flags):
        return True
    if is_quick(pattern, text):
        return bool(regress.Regex(pattern, flags).find(text))

    import subprocess

    try:
        done = subprocess.run(
            [sys.executable, *MATCH_ARGUMENTS],
            input=json.dumps([pattern, flags, text]).encode(),
            capture_output=True,
            timeout=limits.PATTERN_SECONDS,
            check=True,
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        raise SlowPatternError(pattern) from None
    return done.stdout.strip() == b"1"
