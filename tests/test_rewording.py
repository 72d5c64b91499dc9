"""Comments and the names of local variables change no finding."""

import tomllib
from random import Random

import pytest
import tree_sitter_typescript
from helpers import ROOT, write
from tree_sitter import Language, Parser

import webmcp_lint

PARSER = Parser(Language(tree_sitter_typescript.language_tsx()))
# Words that a search of the text might take for a fact.
COMMENTS = (
    "document.modelContext navigator.modelContext.provideContext( polyfill",
    "controller.abort() signal unregisterTool( return await try catch",
    "typeof window === 'undefined' if (!done) retry once isSupported",
    "event.preventDefault() respondWith( agentInvoked confirm( fetch( POST",
)
NAMES = (
    *("polyfill", "cleanup", "isSupported", "registered", "retry", "legacy", "cache", "abort"),
    *("server", "mc", "handler", "schema", "stop", "sample", "fields", "version", "q7", "zz"),
)
PROJECTS = {
    path.name: {path.name: path.read_text(encoding="utf-8", errors="replace")}
    for path in sorted((ROOT / "tests/fixtures").glob("*.[jt]s*"))
} | {
    f"{path.stem}-{case['id']}": case["files"]
    for path in sorted((ROOT / "tests/cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    if "seconds" not in case
}


def nodes_of(node):
    yield node
    for child in node.children:
        yield from nodes_of(child)


def edited(data, edits):
    for start, end, text in sorted(edits, reverse=True):
        data = data[:start] + text.encode() + data[end:]
    return data


def with_comments(data, random):
    places = (
        node.end_byte
        for node in nodes_of(PARSER.parse(data).root_node)
        if node.type in ("{", "(", ",", ";")
    )
    chosen = (place for place in places if random.random() < 0.3)
    return edited(data, [(at, at, f"/* {random.choice(COMMENTS)} */") for at in chosen])


def is_local(name):
    """It declares a variable or a parameter inside a function, or a constant that stays here."""
    above = name.parent
    if above.type == "variable_declarator" and above.child_by_field_name("name") == name:
        holder = above.parent.parent
        is_module = any(n.type in ("import_statement", "export_statement") for n in holder.children)
        return holder.type != "export_statement" and (holder.type != "program" or is_module)
    return above.type == "required_parameter" and above.children[0] == name


def with_other_names(data, random):
    nodes = list(nodes_of(PARSER.parse(data).root_node))
    names = [node for node in nodes if node.type == "identifier"]
    # A name that is also a key, a tag, an import, an export or a global has to stay.
    fixed = {
        node.text
        for node in nodes
        if node.type.startswith("shorthand_")
        or (node.type == "identifier" and node.parent.type.endswith("_specifier"))
    } | {b"document", b"window", b"navigator"}
    local = {node.text for node in names if is_local(node) and node.text[:1].islower()} - fixed
    free = [name for name in NAMES if name.encode() not in {node.text for node in nodes}]
    new = dict(zip(sorted(local), random.sample(free, len(free)), strict=False))
    return edited(data, [(n.start_byte, n.end_byte, new[n.text]) for n in names if n.text in new])


def outcome(folder, files):
    write(folder, files)
    found = webmcp_lint.lint(folder).findings
    return sorted((finding.rule, finding.severity, finding.line) for finding in found)


@pytest.mark.parametrize("change", [with_comments, with_other_names])
@pytest.mark.parametrize("name", PROJECTS)
def test_findings_stay(tmp_path, name, change):
    files = {path: text.encode() for path, text in PROJECTS[name].items()}
    scripts = {
        path: data
        for path, data in files.items()
        if path.endswith(("js", "jsx", "ts", "tsx")) and not PARSER.parse(data).root_node.has_error
    }
    before = outcome(tmp_path, files)
    for seed in range(3):
        changed = {path: change(data, Random(seed)) for path, data in scripts.items()}
        assert outcome(tmp_path, changed) == before, b"\n".join(changed.values()).decode()
