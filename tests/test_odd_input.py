"""Files as people save them, and input that is past a limit."""

import json
import os
import resource

import pytest
from helpers import SAMPLES, register

import webmcp_lint

SOURCE = (SAMPLES / "hotel/rooms.js").read_text()


def places():
    return [(f.rule, f.line, f.column) for f in webmcp_lint.lint().findings]


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode("utf-8-sig"),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.replace("\n\n", "\n// café\n").encode("latin-1"),
    ],
    ids=["bom", "crlf", "cr", "latin-1"],
)
def test_the_same_findings_at_the_same_places(project, data):
    clean = project.write({"Café/A.JS": SOURCE}) and places()
    assert len(clean) == 3
    assert (project.write({"Café/A.JS": data}) and places()) == clean


def test_utf16_is_named_and_other_binary_files_are_passed_over(project):
    project.write({"a.js": SOURCE.encode("utf-16"), "video.ts": bytes(range(256))})
    (finding,) = webmcp_lint.lint().findings
    assert (finding.file, finding.rule, "UTF-16" in finding.message) == (
        "a.js",
        "unreadable-file",
        True,
    )


def test_a_pipe_and_link_loops(project):
    project.write({"a.js": register("a b")})
    os.mkfifo("pipe.js")
    os.symlink("loop.js", "loop.js")
    os.symlink(".", "again")
    found = [(f["file"], f["rule"]) for f in project.json()["findings"]]
    assert found == [
        ("a.js", "invalid-name"),
        ("loop.js", "unreadable-file"),
        ("pipe.js", "unreadable-file"),
    ]


def described(value):
    return register().replace('"Keep hold_book at the desk."', value)


DOUBLING = "const s0 = 'ab';" + "".join(f"const s{n + 1} = s{n} + s{n};" for n in range(60))
WIDENING = "const o0 = {};" + "".join(
    f"const o{n + 1} = {{ a: o{n}, b: o{n} }};" for n in range(60)
)
LISTS = "const l0 = [1];" + "".join(f"const l{n + 1} = [...l{n}, ...l{n}];" for n in range(60))
SLOW = (
    "{ properties: { q: { type: 'string', description: 'Q.', pattern: '^(a+)+$', default: "
    "'a'.repeat(60) + '!' } } }"
)
PAST_A_LIMIT = {
    "nested value": (
        register(more=f"inputSchema: {{ default: {'[' * 50_000}{']' * 50_000} }},"),
        "nested",
    ),
    "nested call": ("[" * 50_000 + register()[:-2] + "]" * 50_000, "levels deep"),
    "long sum": (described(" + ".join(["'ab'.repeat(30)"] * 20_000)), "past a limit"),
    "doubling": (DOUBLING + described("s60"), "characters"),
    "widening": (WIDENING + register(more="inputSchema: { default: o60 },"), "steps"),
    "long list": (LISTS + register(more="inputSchema: { default: l60 },"), "items"),
    "recursion": ("const f = (n) => f(n + 1) + f(n + 2);" + described("f(0)"), "recurses"),
    "large file": (register() + "// filler\n" * 5_000_000, "over the limit"),
    "slow pattern": (register(more=f"inputSchema: {SLOW},"), "takes over"),
    "import cycle": (
        'import { t } from "./odd.js"; export { t }; document.modelContext.registerTool(t);',
        "cannot be checked",
    ),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit_there_is_a_finding_and_the_rest_is_linted(project, name):
    source, cause = PAST_A_LIMIT[name]
    project.write({"odd.js": source, "plain.js": register("a b")})
    findings = project.json(preexec_fn=cap_memory)["findings"]
    assert [(f["file"], cause in f["message"]) for f in findings] == [
        ("odd.js", True),
        ("plain.js", False),
    ], json.dumps(findings)[:999]


def test_a_long_concatenation_and_a_ref_cycle_are_simply_read(project):
    schema = "inputSchema: { properties: { next: { $ref: '#' } }, default: {} },"
    project.write(
        {"a.js": register("walk_tree", schema) + described(" + ".join(["'a '"] * 20_000))}
    ).commit()
    assert [len(tool["description"]) for tool in project.json("list")["tools"]] == [27, 40_000]
    assert project.json("diff", "HEAD")["changes"] == []


def test_a_jsx_form_that_is_never_closed(project):
    project.write({"a.tsx": 'const A = () => <form toolname="a b" tooldescription="Look it up.">'})
    assert project.json()["findings"]


def test_a_half_typed_index(project):
    project.write({"a.tsx": "document.modelContext.registerTool(tools[]);"})
    assert "parse-error" in [finding["rule"] for finding in project.json()["findings"]]


def test_endless_recursion_through_writes(project):
    source = """function convert(shape) {
      const properties = {};
      { properties[key] = convert(value); }
      return { type: "object", properties };
    }"""
    project.write({"a.js": source + register(more="inputSchema: convert(given),")})
    (tool,) = project.json("list")["tools"]
    assert tool["unknown"] == ["/inputSchema/properties"]


def test_an_install_that_has_lost_its_rules_refuses_to_run(project, checkout):
    for module in checkout.glob("webmcp_lint/rules/registration/[a-z]*.py"):
        module.unlink()
    project.copy_sample("hotel")
    done = project.run("-m", "webmcp_lint", command="python", env={"PYTHONPATH": str(checkout)})
    assert (done.returncode, done.stdout) == (2, "")
    assert "it has no `registration` rules" in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "await document.modelContext.registerTool(\n"
        'export const stop = () => document.modelContext.unregisterTool("hold_book");\n',
        'import { code } from "./a.js";\n'
        "export const code = `document.modelContext.registerTool({})`;\n",
    ],
)
def test_half_typed_code_is_no_crash(project, text):
    done = project.write({"a.js": text, "b.js": 'import { code } from "./a.js";'}).run()
    assert (done.returncode in (0, 1), done.stderr) == (True, "")
