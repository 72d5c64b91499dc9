"""What a page or its server can send to `probe`. A recording stands in for the browser."""

import base64
import gzip
import io
import json
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

from ada_url import URL

from fuzzing import seeds
from fuzzing.commands import command
from fuzzing.mutations import TEXTS, mutated, mutated_value, odd_value
from webmcp_lint.browser.failures import asides, gaps
from webmcp_lint.browser.page_scripts import MARK
from webmcp_lint.browser.reading import TabReader
from webmcp_lint.browser.recording import Recording
from webmcp_lint.model.addresses import origin_of
from webmcp_lint.model.visits import Visit

# Nothing is sent there: `check` replaces the browser, and the request for a sitemap.
_SITE = "http://localhost:5173"
_SITEMAPS = [
    f'<?xml version="1.0" encoding="UTF-8"?>\n'
    f'<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    f"<{inner}><loc>https://shop.example/a?b=1&amp;c#d</loc></{inner}>\n"
    f"<{inner}><loc>{_SITE}/PATH</loc></{inner}>\n</{outer}>"
    for outer, inner in (("urlset", "url"), ("sitemapindex", "sitemap"))
]
_MAPPINGS = ["AAAA", "AAAA;AACA", "AAAA,SAAS;;AACA", "A", "AA", "AAAD", "ADDD", "g" * 50_000 + "B"]
_FORMATS = ("text", "text", "json", "sarif", "github", "gitlab", "concise")


def make(random):
    case, other = random.choices(seeds.BROWSER_CASES, k=2)
    name = "app.js" if case["kind"] == "js" else "index.html"
    source = seeds.as_bytes({name: case["source"]})
    donor = seeds.as_bytes({name: other["source"]})

    def perhaps(value, change):
        while random.random() < 0.4:
            value = change(value)
        return value

    def odd_text(text):
        return perhaps(text, lambda old: random.choice([old, ""]) + random.choice(TEXTS))

    def odd_data(value):
        return perhaps(value, lambda old: mutated_value(old, random))

    def odd_code():
        files = perhaps(source, lambda old: mutated(old, random, donor))
        return files[name].decode(errors="replace")

    def address(path):
        return URL(f"{_SITE}/{odd_text(path).encode(errors='replace').decode()}").href

    def tool(held):
        schema = odd_data(odd_data(held["inputSchema"] or {}))
        found = {"name": held["name"], "description": odd_text(held["description"]) or " "}
        found |= {"inputSchema": schema} if isinstance(schema, dict | list) else {}
        return found | ({"backendNodeId": 1} if case["kind"] == "html" else {})

    tools = [*map(tool, case["tools"] + other["tools"] * random.randrange(2))]
    given = (case["tools"] or [{"name": "find_books", "description": "Find books."}])[0]
    fields = {key: json.dumps(odd_data(value)) for key, value in given.items()}
    call = {"call": 1, "fields": fields, "exposedTo": json.dumps([odd_text("https://a.example")])}
    failure = {key: json.dumps(odd_data(case[key])) for key in ("error", "message")}
    failure = {"failed": 1, "error": failure["error"], "reason": failure["message"]}
    source_map = {
        "sources": [odd_text(f"webpack://app/./{name}")],
        "sourcesContent": [case["source"]],
        "mappings": "".join(random.choices(_MAPPINGS, k=random.randint(1, 2))),
    }
    sections = {"sections": [{"offset": {"line": 0, "column": 0}, "map": source_map}]}
    map_text = json.dumps(odd_data(random.choice([source_map, sections])))
    links = [
        f"data:,{quote(map_text)}",
        f"data:;base64,{base64.b64encode(map_text.encode()).decode()}",
    ]
    page = {
        "address": address(random.choice(["", "index.html", "a?b=1#c"])),
        "tools": tools,
        "news": [call | {"isPolyfill": random.random() < 0.2}, *[failure] * (not case["accepted"])],
        # A `sourceURL` comment gives a script any address.
        "script": {"url": odd_text(f"{_SITE}/{name}"), "text": odd_code()},
        "step": {"lineNumber": random.choice([0, 0, 1, 9]), "columnNumber": random.randrange(40)},
        "map": {"link": odd_text(random.choice(["", "app.js.map", *links])), "text": map_text},
        "forms": [odd_code()] * (case["kind"] == "html"),
        "issues": [[kind, f"<input name={odd_text('a')}>"] for kind in case["issues"]],
        "documents": [address("tools.json")],
        "dialog": odd_text("Hello"),
        "is_allowed": random.random() < 0.9,
        "format": random.choice(_FORMATS),
    }
    entries = [odd_data(held) for held in tools] + [odd_value(random)]
    files = {"page.json": json.dumps(page), "site/tools.json": json.dumps(entries)}
    if random.random() < 0.1:
        entry = {
            "page": "/",
            "rule": "unknown-keyword",
            "tool": given["name"],
            "at": "",
            "count": random.choice([1, 0, -1, 10**30]),
        }
        files["known.json"] = json.dumps({"version": 1, "findings": [], "probed": [entry]})
    files |= {f"site/{name}": odd_code()} if random.random() < 0.7 else {}
    return seeds.as_bytes(files) | (_sitemap(random) if random.random() < 0.15 else {})


def _sitemap(random):
    path = random.choice(TEXTS).encode(errors="replace")
    files = {"sitemap.xml": random.choice(_SITEMAPS).encode().replace(b"PATH", path)}
    files = mutated(files, random, files) if random.random() < 0.7 else files
    if random.random() < 0.2:
        packed = gzip.compress(files["sitemap.xml"], mtime=0)
        files["sitemap.xml"] = packed[: random.choice([None, random.randrange(len(packed))])]
    return files


class _Browser:
    """Answers for one page, as the DevTools protocol does."""

    def __init__(self, page):
        names = [tool["name"] for tool in page["tools"]] or [None]
        markup = [{"html": html, "isForm": True, "tool": names[0]} for html in page["forms"]]
        issues = [element for _, element in dict(page["issues"]).items()]
        policy = {"feature": "tools", "allowed": page["is_allowed"]}
        self._answers = {
            "Page.createIsolatedWorld": {"executionContextId": 2},
            "Runtime.evaluate": {"result": {"value": True}},
            "Page.getPermissionsPolicyState": {"states": [policy]},
            "DOM.resolveNode": {"object": {"objectId": "1"}},
            "Runtime.callFunctionOn": {"result": {"value": {"markup": markup, "issues": issues}}},
            "Debugger.setSkipAllPauses": {},
            "Debugger.getScriptSource": {"scriptSource": page["script"]["text"]},
            "Network.loadNetworkResource": {"resource": {"stream": "1"}},
            "IO.read": {"eof": True, "data": page["map"]["text"]},
        }

    def call(self, deadline, method, session, **parameters):
        return self._answers[method]

    def send(self, method, session, **parameters):
        """Nothing waits for an answer to these."""

    def listen(self, until):
        """The page has nothing more to say."""


def _events(page):
    stack = {"callFrames": [{"url": page["script"]["url"], "scriptId": "1", **page["step"]}]}
    yield "Page.frameNavigated", {"frame": {"id": "top", "url": page["address"], "loaderId": "1"}}
    yield "Runtime.executionContextCreated", {"context": {"id": 1, "auxData": {"frameId": "top"}}}
    yield "Debugger.scriptParsed", {"scriptId": "1", "sourceMapURL": page["map"]["link"]}
    yield "Page.javascriptDialogOpening", {"type": "alert", "message": page["dialog"]}
    yield "Runtime.exceptionThrown", {"exceptionDetails": {"text": page["dialog"]}}
    for address in page["documents"]:
        response = {"url": address, "status": 200, "mimeType": "application/json", "headers": {}}
        yield "Network.responseReceived", {"type": "Fetch", "response": response}
    for news in page["news"]:
        told = {"args": [{"value": MARK}, {"value": json.dumps(news)}], "stackTrace": stack}
        yield "Runtime.consoleAPICalled", told | {"executionContextId": 1}
    for kind, _ in page["issues"]:
        details = {"genericIssueDetails": {"errorType": kind}}
        yield "Audits.issueAdded", {"issue": {"details": details}}
    tools = [tool | {"frameId": "top", "stackTrace": stack} for tool in page["tools"]]
    yield "WebMCP.toolsAdded", {"tools": tools}
    yield "Page.loadEventFired", {}


def check():
    page = json.loads(Path("page.json").read_bytes())

    def tour(endpoint, addresses, options, progress):
        assert set(map(origin_of, addresses)) == {_SITE}, "a sitemap leads to another host"
        browser = _Browser(page)
        recording = Recording(browser, "top", "session", options.quiet)
        for method, event in _events(page):
            recording.hear(method, event, "session")
        visit = Visit(addresses[0], page["address"], gaps=tuple(gaps(recording)))
        visit = TabReader(browser, recording, visit, options.with_source_maps).visit()
        return [visit._replace(asides=tuple(asides(recording, visit)))]

    def answer(request, timeout):
        assert origin_of(request.full_url) == _SITE, "a sitemap leads to another host"
        return io.BytesIO(Path("sitemap.xml").read_bytes())

    arguments = [_SITE, "--source", "site", "--preset", "strict", "--save", "saved.json"]
    arguments += ["--sitemap", f"{_SITE}/sitemap.xml"] * Path("sitemap.xml").exists()
    arguments += ["--format", page["format"]] * (page["format"] != "text")
    if Path("known.json").exists():
        arguments += ["--baseline", "known.json"]
    elif page["format"] == "concise":
        arguments += ["--baseline", "known.json", "--update-baseline"]
    with (
        patch("webmcp_lint.browser.running.endpoint_of"),
        patch("webmcp_lint.browser.tour.tour", tour),
        patch("webmcp_lint.probe.sitemaps.urlopen", answer),
    ):
        code, _ = command("probe", *arguments, "--connect", "recording")
    assert code < 2 or Path("sitemap.xml").exists(), "a page that was loaded is not checked"
    assert command("diff", "saved.json", "saved.json")[0] == 0, "the saved list does not open"
