"""Valid code that the grammars lack gets no `parse-error`, and keeps its tool."""

import json

import pytest
from helpers import ROOT, definition

import webmcp_lint
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source import syntax
from webmcp_lint.source.document import parse

VALID = [
    ("tsx", 'const a = <a href="/x?a=1&b=2">Q&A && B & C &nbsp; &#x; &foo {b && c & 1}</a>;'),
    ("jsx", 'const a = <a href="/x?a=1&b=2&c">Q&A && B & C &foo</a>;'),
    ("ts", 'export type * from "a"; export type * as b from "b";'),
    ("js", 'import defer * as a from "a"; export * from "a" with { type: "json" };'),
    ("ts", "for (using e of f) {} const using = 1; using.x; if (a < unique.length) {}"),
    ("ts", "interface A<in T, out U, in out V> {} type B = [any: 1, symbol?: 2, string: 3];"),
    ("ts", "class A { static accessor a = 1; override accessor c; }"),
    ("ts", 'const a = f<typeof import("a")>(); let b: import("a").B<string>[];'),
    ("ts", "const a = b ? c : this.sql<{ a: 1 }>`x`[0];"),
    ("js", r"String.raw`\xyz C:\users`;"),
]


def test_typescript_takes_them_as_valid(project, need):
    need("tsc")
    script = f"""const ts = require("typescript");
        for (const [kind, code] of {json.dumps(VALID)})
          for (const error of ts.createSourceFile(`a.${{kind}}`, code, 99).parseDiagnostics)
            console.log(code, error.messageText);"""
    done = project.run(command=need("node"), input=script, cwd=ROOT / "tests/node")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


@pytest.mark.parametrize(("ending", "code"), VALID)
def test_the_tree_has_no_error(ending, code):
    assert not parse(SourceFile(f"a.{ending}", code.encode())).scripts[0].root.has_error


def test_a_repair_changes_no_value(project):
    tool = definition("find_books").replace('"Keep', 'true && "Q&A, using: <in T>, keep')
    code = f"const a = <p>Q&A</p>; using.x; document.modelContext.registerTool({tool});"
    [found] = project.write({"a.tsx": code}) and webmcp_lint.list_tools()
    assert found.description == "Q&A, using: <in T>, keep find_books at the desk."


def test_a_real_error_beside_one_is_still_reported(project):
    tool = definition().replace("name:", "name: :")
    project.write({"a.tsx": f"const a = <p>Q&A</p>; document.modelContext.registerTool({tool});"})
    assert "parse-error" in project.rules()


@pytest.mark.parametrize(
    ("ending", "code"), [("js", "await (await load()).json()"), ("ts", "await load<Books>()")]
)
def test_an_await_that_a_grammar_misplaces(ending, code):
    (script,) = parse(SourceFile(f"/a.{ending}", code.encode())).scripts
    calls = [node for node in syntax.descendants(script.root) if node.type == "call_expression"]
    assert all(syntax.is_awaited(script, call) for call in calls)
    assert len(calls) == code.count("()")
