"""Projects that the tests of the catalogue share."""

import json

HOSTILE = [
    "</script><script>window.broken = 1</script>",
    '<img src="/pixel" onerror="window.broken = 1">',
    '" autofocus onfocus="window.broken = 1',
    "[go](javascript:window.broken=1) ![pixel](/pixel) javascript:window.broken=1",
    "<!-- </style> {{ 7 * 7 }} &lt; **bold** _it_ ~~gone~~ $x$",
    "a | b \\| c `` ` d",
    "@someone #12 https://shop.example www.shop.example me@shop.example",
    "- item",
    "1. item",
    "# heading",
    "w" * 3000,
]
# What is written, and what a reader sees.
UNSEEN = {"\u202e": "\\u202e", "\u2066": "\\u2066", "\ud800": "\\ud800", "\x1b": "\\x1b"}


def tool(name, description="Keep a book at the desk.", **more):
    """A registration on one line. A keyword's text is code, and any other value is data."""
    fields = {key: it if isinstance(it, str) else json.dumps(it) for key, it in more.items()}
    fields = {"name": json.dumps(name), "description": json.dumps(description)} | fields
    members = "".join(f"{key}: {code}, " for key, code in fields.items())
    return f"await document.modelContext?.registerTool({{ {members}execute: (it) => use(it) }});\n"


def taking(properties, **more):
    return {"type": "object", "properties": properties, **more}


def page(*scripts):
    return "".join(f'<script type="module" src="{name}"></script>' for name in scripts)


def with_text_everywhere(text):
    """A listed tool with the text in each place that the catalogue shows."""
    parameter = {"type": text, "description": text, "enum": [text], "pattern": text, text: 1}
    return {
        "name": text,
        "title": text,
        "description": text,
        "inputSchema": taking({text: parameter}),
        "annotations": {text: True},
        "file": text,
        "line": 1,
        "exposedTo": [text],
        "unknown_reasons": [{"part": "/title", "reason": text, "file": text, "line": 1}],
        "pages": [HOSTILE[1], HOSTILE[3]],
    }


def hostile_list():
    """A saved list, as only that keeps half of a surrogate pair."""
    texts = [*HOSTILE, *(f"before{mark}after" for mark in UNSEEN)]
    return json.dumps({"version": 1, "tools": [*map(with_text_everywhere, texts)]})
