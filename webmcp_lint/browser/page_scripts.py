"""The two functions of ours that run inside a page."""

import json
import secrets
from pathlib import Path

from webmcp_lint.model import limits, standard

# A page cannot know it, and so cannot speak in the watcher's name.
MARK = secrets.token_hex(16)
_KEYS = [
    *(key for key in standard.TOOL_FIELDS if key != "execute"),
    *(*standard.SCHEMA_ALIASES, *standard.HINTS, *standard.OPTIONS),
]


def _function_in(name: str) -> str:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return text.partition("export default ")[2]


WATCH = f"({_function_in('watch.js')})(...{json.dumps([MARK, _KEYS, limits.TIMER_SECONDS * 1000])})"
READ_MARKUP = _function_in("markup.js")
