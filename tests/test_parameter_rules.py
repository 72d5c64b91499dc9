"""The rules about parameters, on each row of descriptions.toml."""

import json
import re
import time
import tomllib
from typing import NamedTuple

import pytest
from fixing import findings_of, fix
from helpers import ROOT

import webmcp_lint

TABLE = tomllib.loads((ROOT / "tests/descriptions.toml").read_text(encoding="utf-8"))
ROW = re.compile(r"(\w+)(!?): (\w+|\[.*?\]) (\{.*?\} )?\|(.*?)(?:\|\| (.*?))?(?: => (.*))?")


class Row(NamedTuple):
    name: str
    schema: dict
    is_required: bool
    about: str
    outcome: str | None


def parsed(line):
    name, mark, kind, more, text, about, outcome = ROW.fullmatch(line).groups()
    schema = {"type": json.loads(kind) if kind[0] == "[" else kind} | json.loads(more or "{}")
    schema |= {"description": text.strip().replace("\\n", "\n")} if text.strip() else {}
    about = (about or "Tend the garden.").replace("\\n", "\n")
    return Row(name, schema, bool(mark), about, outcome)


def lay(project, rows):
    """One tool on each line."""
    lines = []
    for number, row in enumerate(rows):
        schema = {"type": "object", "properties": {row.name: row.schema}}
        schema |= {"required": [row.name]} if row.is_required else {}
        tool = {"name": f"tend_{number}", "description": row.about, "inputSchema": schema}
        text = json.dumps(tool, ensure_ascii=False)
        lines.append(f"document.modelContext.registerTool({text[:-1]}, execute: run }});\n")
    project.write({"a.js": "".join(lines)})


@pytest.mark.parametrize(
    ("rule", "kind"), [(rule, kind) for rule, kinds in TABLE.items() for kind in kinds]
)
def test_each_row_gets_one_finding_or_none(project, rule, kind):
    lines = TABLE[rule][kind].splitlines()
    lay(project, map(parsed, lines))
    found = findings_of(rule)
    numbers = [finding.span.line for finding in found]
    wanted = int(kind != "silent")
    assert [line for n, line in enumerate(lines, 1) if numbers.count(n) != wanted] == []
    if rule == "missing-property-description":
        assert {f.severity.label for f in found} <= {"info" if kind == "info" else "warning"}


@pytest.mark.parametrize("rule", TABLE)
def test_no_other_rule_reports_the_same_fault(project, rule):
    lines = TABLE[rule]["fires"].splitlines()
    lay(project, map(parsed, lines))
    # These are other faults than the one that the row is for.
    beside = {
        "fractional-count": {"missing-property-description"},
        "contradicting-description": {"constraint-in-prose"},
    }
    others = {*TABLE, "schema-contradiction", "unknown-keyword", "unknown-tool-reference"}
    found = findings_of(*sorted(others - {rule} - beside.get(rule, set())))
    assert [(finding.rule, lines[finding.span.line - 1]) for finding in found] == []


def test_the_fix_adds_what_the_prose_says_and_no_fault(project):
    lines = TABLE["constraint-in-prose"]["fires"].splitlines()
    rows = [*map(parsed, lines)]
    lay(project, rows)
    fix("constraint-in-prose", unsafe=True)
    got = [tool.input_schema["properties"] for tool in webmcp_lint.list_tools()]
    added = [{} if row.outcome == "by hand" else json.loads(row.outcome) for row in rows]
    assert [
        (line, properties)
        for line, row, properties, more in zip(lines, rows, got, added, strict=True)
        if properties != {row.name: row.schema | more}
    ] == []
    left = findings_of(*TABLE, "schema-contradiction", "invalid-schema", "unknown-keyword")
    assert [lines[finding.span.line - 1] for finding in left] == [
        line for line in lines if line.endswith("by hand")
    ]


@pytest.mark.parametrize(
    "piece",
    [
        "'a', ",
        "a, ",
        "(",
        "1-",
        "1 ",
        ": ",
        "bed ",
        "max 1, ",
        "default 1 ",
        "'a' = ",
        "あ、",
        "`aB` ",
    ],
)
def test_long_and_repetitive_text_is_read_quickly(project, piece):
    rows = [
        Row("bed", {"type": kind, "description": text}, True, text, None)
        for kind in ("string", "number")
        for text in (piece * (3_900 // len(piece)), piece * 50_000)
    ]
    lay(project, rows)
    start = time.process_time()
    findings_of(*TABLE)
    assert time.process_time() - start < 3
