"""Every kind of file that a run reads: it gives findings or a message, and never a crash."""

import base64
import json
import os
import tempfile
from contextlib import chdir
from functools import cache

from helpers import write

from fuzzing import seeds
from fuzzing.commands import command
from fuzzing.mutations import mutated, mutated_value
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.listing import listing
from webmcp_lint.engine.session import Session
from webmcp_lint.report import json_report, sarif, text

# The files that only a command reads, and those commands.
_STORED = {
    "export.json": [["export.json", "--preset", "strict"], ["list", "export.json"]],
    "baseline.json": [
        ["--baseline", "baseline.json"],
        ["--baseline", "baseline.json", "--update-baseline"],
    ],
    "saved.json": [
        ["diff", "saved.json"],
        ["diff", "before.json", "saved.json", "--format", "markdown"],
        ["saved.json", "--preset", "strict"],
        *(["list", "saved.json", "--format", name] for name in ("text", "html", "markdown")),
    ],
}


@cache
def _stored():
    exports = [case["tools"] for case in seeds.BROWSER_CASES if case["tools"]]
    found = {
        "export.json": [{"export.json": json.dumps({"tools": tools})} for tools in exports],
        "baseline.json": [],
        "saved.json": [],
    }
    for files in seeds.samples():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write(folder, files)
            _, saved = command("list", "--format", "json")
            command("--baseline", "baseline.json", "--update-baseline")
            with open("baseline.json") as baseline:
                found["baseline.json"].append(files | {"baseline.json": baseline.read()})
            found["saved.json"].append(files | {"saved.json": saved, "before.json": saved})
    return {
        name: [(seeds.as_bytes(files), [name]) for files in projects]
        for name, projects in found.items()
    }


def make(random):
    groups = seeds.by_reader() | _stored()
    (files, names), (donor, _) = random.choices(groups[random.choice(sorted(groups))], k=2)
    files, token = mutated(files, random, donor, random.choice(names)), _token(random)
    return {name: data.replace(seeds.TOKEN_PLACE.encode(), token) for name, data in files.items()}


def _token(random):
    claims = {"origin": "https://seeds.example:443", "feature": "WebMCP", "expiry": 1_700_000_000}
    payload = json.dumps(random.choice([claims, mutated_value(claims, random)])).encode()
    return base64.b64encode(b"\3" + bytes(64) + len(payload).to_bytes(4) + payload)


def check():
    if stored := [*filter(os.path.exists, _STORED)]:
        for arguments in _STORED[stored[0]]:
            command(*arguments)
        return
    session, folder = Session(["."], Flags(preset="strict")), os.getcwd()
    outcome = session.check()
    assert session.crashes == []
    for span in (span for finding in outcome.findings for span in finding.spans):
        assert 0 <= span.start <= span.end <= len(span.file.data)
    outcome = outcome._replace(rules={f.rule: outcome.rules[f.rule] for f in outcome.findings})
    for report in (text, sarif, json_report):
        report.render(outcome, folder).encode()
    listing(outcome.inventory, folder)
