"""Names and options of any type, and odd origins: the linter refuses what Chromium does."""

import json

import pytest

import webmcp_lint

PLAIN_ORIGINS = """
https://a.example:99999 https://a.example:65535 https://a.example:0 https://a.example:x
https://a.example:* https://a.example: https:// https: https:a.example https:/a.example
HTTPS://A.example https://a.example,https://b.example https://* https://*.a.example
https://a_b.example https://a|b https://a^b https://a<b https://a%b https://a%41 https://a%20b
https://{a} https://${a}.example https://a"b https://[::1] https://[::g] https://1.2.3.999
https://a.1 https://xn--a.example https://a..b https://. https://u:p@a.example https://u@ https://?x
//a.example a.example localhost:3000 http://localhost:99999 http://LOCALHOST. http://a.localhost
http://.localhost http://localhost.. http://localhost.localdomain http://localhost6 http://127.1
http://0x7f.1 http://2130706433 http://0177.0.0.1 http://127.0.0.256 http://127.example
http://0.0.0.0 http://[::1] http://[0:0:0:0:0:0:0:1] http://[::ffff:127.0.0.1]
http://localhost@a.example http:localhost http://local%68ost ws://localhost ws://a.example
wss://a.example ftp://localhost ftp://a.example file: file:///a chrome-extension://abc
chrome-extension:// chrome-extension:abc chrome-extension://abc:99999 chrome-extension://*
chrome://settings chrome-untrusted://a devtools://devtools isolated-app://abc chrome-search://a
chrome-error://a moz-extension://abc app://localhost tauri://localhost capacitor://localhost
blob:https://a.example/x blob:http://a.example/x blob:null/x blob:file:///x blob:wss://a.example/
blob:blob:https://a.example/ filesystem:https://a.example/temporary/x filesystem:https://a.example/x
about:blank data:, null
"""
ODD_ORIGINS = [
    "https:\\\\a.example", " https://a.example\n", "ht\ttps://a.example", "https://a b.example",
    "https://a.example b", "https://a.example, https://b.example", "https://b\u00fccher.example",
    "http://a.example\\@localhost", "file://a b/", "", "\u00a0https://a.example",
    "https://a.example\u00a0", "https://a.example/\ud800", "https://a\ud800.example",
    "https://a.example\u0000", "https://a\u0000b.example",
]  # fmt: skip
NAMES = """
[] ; ["a"] ; [["b"]] ; [null] ; ["a", "b"] ; ["a b"] ; Symbol("a") ; [Symbol()] ; 1n ; /a/ ; String
() => 1 ; {} ; { toString: () => "c" } ; { toString() { return "d"; } } ; { valueOf: () => "c" }
{ [Symbol.toPrimitive]: () => "e" } ; 1e21 ; -1.5 ; true ; null ; new Map() ; [() => 1, 2]
"""
OPTIONS = """
Symbol() ; 1n ; [] ; () => 1 ; "a" ; null ; { signal: [] } ; { signal: () => 1 }
{ signal: Symbol() } ; { signal: new Set() } ; { signal: new AbortController().signal }
{ signal: AbortSignal.any([]) } ; { signal: undefined, exposedTo: undefined }
{ exposedTo: Symbol() } ; { exposedTo: 1n } ; { exposedTo: () => 1 } ; { exposedTo: /a/ }
{ exposedTo: new Set(["https://a.example"]) } ; { exposedTo: [] } ; { exposedTo: [[]] }
{ exposedTo: [["https://a.example"]] } ; { exposedTo: [Symbol()] } ; { exposedTo: [undefined] }
{ exposedTo: [null] } ; { exposedTo: [{}] } ; { exposedTo: [/a/] } ; { exposedTo: [() => 1] }
{ exposedTo: [1n] } ; { exposedTo: [new URL("https://a.example")] }
{ exposedTo: { *[Symbol.iterator]() { yield "https://a.example"; } } }
"""


def each(table):
    return table.strip().replace("\n", " ; ").split(" ; ")


CALLS = {
    "origins": [
        (None, json.dumps({"exposedTo": [origin]}))
        for origin in PLAIN_ORIGINS.split() + ODD_ORIGINS
    ],
    "names": [(name, "{}") for name in each(NAMES)],
    "options": [(None, options) for options in each(OPTIONS)],
}


@pytest.mark.parametrize("kind", CALLS)
def test_an_error_is_what_chromium_refuses(project, open_tab, kind):
    lines = [
        f"document.modelContext.registerTool({{ name: {name or repr(f'tool_{number}')}, "
        f'description: "Hold a book.", execute: () => 1 }}, {options});'
        for number, (name, options) in enumerate(CALLS[kind])
    ]
    project.write({"index.html": "<!doctype html>", "a.js": "\n".join(lines)})
    refusal = "(line) => eval(line).then(() => null, () => line)"
    refused = open_tab().page.evaluate(f"(lines) => Promise.all(lines.map({refusal}))", lines)
    found = webmcp_lint.lint(select=["invalid-name", "invalid-options"]).findings
    assert [lines[f.line - 1] for f in found if f.severity == "error"] == [*filter(None, refused)]
