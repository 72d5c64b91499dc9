"""Fixes as a unified diff."""

import difflib
import re
from collections.abc import Iterator

from webmcp_lint.engine.fixing import Rewrite
from webmcp_lint.engine.listing import relative
from webmcp_lint.model.spans import decode
from webmcp_lint.report.plain import printable


def render(rewrites: list[Rewrite], root: str) -> str:
    return "".join(line for rewrite in rewrites for line in _patch(rewrite, root))


def _patch(rewrite: Rewrite, root: str) -> Iterator[str]:
    name = relative(rewrite.path, root)
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", decode(data)) for data in rewrite[1:3])
    for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
        text = line.removesuffix("\n").removesuffix("\r")
        yield printable(text) + (line[len(text) :] or "\n\\ No newline at end of file\n")
