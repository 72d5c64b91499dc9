"""The short cuts that keep long lines, lists and texts quick give the answers of the long way."""

import re

import pytest
from catalogues import taking, tool
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import webmcp_lint
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.model.surface import LONGEST_WORDING

PIECES = [b"a", "é".encode(), "語".encode(), "😀".encode(), b"\xe8", b"\x80", b"\xf0\x9f"]
runs = st.builds(lambda piece, count: piece * count, st.sampled_from(PIECES), st.integers(1, 700))
constants = st.sampled_from(["a", "b", "c", 1, 1.0, 2, True, None, ["a"]])
branches = st.fixed_dictionaries(
    {}, optional={"const": constants, "type": st.sampled_from(["string", "integer"])}
)


@given(st.lists(runs | st.sampled_from([b"\n", b"\r\n", b"\r"]), max_size=12), st.data())
def test_a_column_of_a_long_line_is_the_length_of_the_text_before_it(pieces, data):
    file = SourceFile("a.js", b"".join(pieces))
    offset = len(b"".join(pieces[: data.draw(st.integers(0, len(pieces)))]))
    line = file.line_span(file.line_of(offset))
    assert file.data[line.start : line.end] == re.split(rb"\r\n?|\n", file.data)[line.line - 1]
    before = file.data[line.start : offset].decode("utf-8", "replace")
    assert file.position(offset).column == len(before) + 1
    assert file.position(offset, "utf-16").column == len(before.encode("utf-16-le")) // 2 + 1


@settings(max_examples=150)
@given(
    values=st.lists(constants.filter(lambda value: value is not True), min_size=1, max_size=3),
    keyword=st.sampled_from(["anyOf", "oneOf"]),
    choices=st.lists(branches, min_size=1, max_size=3),
)
def test_an_enum_is_reported_just_where_a_value_fits_no_branch(
    tmp_path_factory, values, keyword, choices
):
    schema = {"enum": values, keyword: choices}
    path = tmp_path_factory.mktemp("schema") / "a.js"
    path.write_text(tool("hold_book", "Hold a book.", inputSchema=taking({"shelf": schema})))
    found = [finding.message for finding in webmcp_lint.lint(path).findings]
    is_sound = all(map(Draft202012Validator(schema).is_valid, values))
    assert any(message.startswith("The `enum` value") for message in found) != is_sound


@pytest.mark.parametrize(("ending", "is_reported"), [("Paper.", True), ("Audio.", False)])
def test_long_descriptions_that_differ_only_at_the_end_are_not_alike(project, ending, is_reported):
    opening = "Find the books of the shop. " * (LONGEST_WORDING // 20)
    project.write({"a.js": tool("paper", opening + "Paper.") + tool("audio", opening + ending)})
    assert ("similar-descriptions" in project.rules()) == is_reported


def test_a_slip_is_known_among_many_names(project):
    names = [f"{side}_{colour}_shelf" for side in range(40) for colour in ("red", "blue", "green")]
    schema = taking(
        {name: {} for name in (*names, "author", "title")}, required=["author", "title"]
    )
    reads = ", ".join(f"it['{name}_size']" for name in names)
    source = tool("hold_book", "Hold a book.", inputSchema=schema)
    project.write({"a.js": source.replace("use(it)", f"use(it.uathor, {reads})")})
    unused = [f.message for f in webmcp_lint.lint().findings if f.rule == "unused-input"]
    assert ["`title`" in message for message in unused] == [True]


def test_a_rendered_form_keeps_the_labels_and_fields_around_it(project):
    form = """<form id="{0}" toolname="{0}" tooldescription="Find the {0}.">
      <label for="{0}-q">Title</label><input id="{0}-q" name="q"></form>"""
    page = f"""<template><label for="books-q">First</label><input form="films" name="early">
      {form.format("books")}{form.format("films")}
      <label for="books-q">Last</label><input form="films" name="late"></template>"""
    tools = project.write({"App.vue": page}).json("list")["tools"]
    books, films = (found["inputSchema"]["properties"] for found in tools)
    assert books["q"]["description"] == "First; Title; Last"
    assert list(films) == ["early", "q", "late"]
