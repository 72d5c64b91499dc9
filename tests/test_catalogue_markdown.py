"""The Markdown catalogue, through GitHub's own parser."""

from xml.etree import ElementTree

import cmarkgfm
import pytest
from catalogues import HOSTILE, hostile_list, page, taking, tool
from cmarkgfm.cmark import Options

OUR_TAGS = {
    *("main", "h1", "h2", "h3", "p", "blockquote", "ul", "li", "br", "code", "em", "strong"),
    *("table", "thead", "tbody", "tr", "th", "td"),
}


def rendered(project, *paths):
    text = project.run("list", *paths, "--format", "markdown").stdout
    html = cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE)
    return ElementTree.fromstring(f"<main>{html.replace('<br>', '<br>&#10;</br>')}</main>")


def text_of(element):
    return "".join(element.itertext())


def rows_of(table):
    return [[text_of(cell) for cell in row] for row in table.iterfind("tbody/tr")]


@pytest.mark.parametrize("text", ["One | two\nthree `a|b`", "a \\| b\n\n---\n| x |", "`a\\|b` \\"])
def test_pipes_and_lines_stay_in_their_cell(project, text):
    schema = taking({"a|b": {"type": ["string", "null"], "description": text, "pattern": "x|y"}})
    found = rendered(project.write({"a.js": tool("hold_book", text, inputSchema=schema)}))
    words = text.replace("`", "")
    assert text_of(found.find("blockquote")).strip() == words
    assert rows_of(found.findall("table")[1]) == [
        ["a|b", "string | null", "no", "pattern: x|y", words]
    ]


def test_hostile_text_stays_text(project):
    found = rendered(project.write({"tools.json": hostile_list()}), "tools.json")
    assert {element.tag for element in found.iter()} <= OUR_TAGS
    assert [text_of(name) for name in found.iter("h3")][: len(HOSTILE)] == HOSTILE
    for quote, text in zip(found.iter("blockquote"), HOSTILE, strict=False):
        assert {element.tag for element in quote.iter()} <= {"blockquote", "p", "code"}
        assert text_of(quote).replace("`", "").strip() == text.replace("`", "")
    # GitHub looks for mentions and references after parsing, but never inside code.
    for span in found.iter("code"):
        span.text = ""
    assert [word for word in ("@someone", "#12") if word in text_of(found)] == []


def test_a_tool_of_several_pages_is_in_each_table_and_described_once(project):
    project.write({"a.html": page("site.js", "a.js"), "b.html": page("site.js")})
    found = rendered(project.write({"site.js": tool("find_books"), "a.js": tool("hold_book")}))
    assert [text_of(title) for title in found.iter("h2")] == ["Page a.html", "Page b.html"]
    assert [[row[0] for row in rows_of(table)] for table in found.iter("table")] == [
        ["hold_book", "find_books"],
        ["find_books"],
    ]
    assert [text_of(name) for name in found.iter("h3")] == ["hold_book", "find_books"]
