"""The HTML catalogue in Chromium."""

import json

import pytest
from catalogues import HOSTILE, UNSEEN, hostile_list, page, taking, tool
from helpers import ROOT

PHONE = {"width": 360, "height": 740}
ALL = ["hold_book", "pay fine", "find_books", "list_loans"]
SHELF = {"type": "string", "description": "A shelf of the café."}
LIBRARY = {
    "desk.html": page("site.js", "desk.js"),
    "hall.html": page("site.js"),
    "desk.js": tool("hold_book", "TODO")
    + tool(
        "pay fine", "Pay what is owed for a late book.", annotations={"consequentialHint": True}
    ),
    "site.js": tool(
        "find_books",
        "Find books by title.\nOnly those on the shelves.",
        annotations={"readOnlyHint": True},
        inputSchema=taking({"shelf": SHELF}),
    )
    + tool("list_loans", "List what the reader has borrowed.", annotations={"readOnlyHint": True}),
}


@pytest.fixture
def catalogue(project, open_tab):
    """Open the catalogue of the project, or of the library if the test has written none."""
    tabs = []

    def open_it(*paths, **options):
        if not any(project.path.iterdir()):
            project.write(LIBRARY)
        done = project.run("list", *paths, "--format", "html", "-o", "dist/tools.html")
        assert done.returncode == 0, done.stderr
        tabs.append(open_tab("dist/tools.html", native=False, **options))
        return tabs[-1].page

    yield open_it
    for tab in tabs:
        assert (tab.errors, set(tab.requests)) == ([], {tab.page.url.partition("#")[0]})


def names(tab):
    return [*dict.fromkeys(tab.locator(".tool:visible h3").all_text_contents())]


def status(tab):
    return tab.get_by_role("status").text_content()


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_search(catalogue):
    tab = catalogue()
    assert status(tab).startswith("4 tools, ")
    for words, expected in {
        "BORROWED": ["list_loans"],
        "cafe shelf": ["find_books"],
        "vague-description": ["hold_book"],
        "desk.js": ["hold_book", "pay fine"],
        "hall.html": ["find_books", "list_loans"],
        "required": [],
        "": ALL,
    }.items():
        tab.get_by_label("Search").fill(words)
        assert names(tab) == expected
        assert tab.locator("#empty").is_visible() == (not expected)
        assert status(tab).startswith(f"{len(expected)} of 4 tools" if words else "4 tools")


def test_filters_widen_within_a_kind_and_narrow_across_kinds(catalogue):
    tab = catalogue()
    for label, expected in [
        ("error", ["pay fine"]),
        ("warning", ["hold_book", "pay fine"]),
        ("no hints", ["hold_book"]),
        ("readOnly", ["hold_book"]),
        ("no findings", ["hold_book", "find_books", "list_loans"]),
    ]:
        tab.get_by_role("checkbox", name=label).check()
        assert names(tab) == expected
        assert sorted(tab.locator("#costliest a:visible").all_text_contents()) == sorted(expected)
    tab.get_by_role("button", name="Clear filters").click()
    assert names(tab) == ALL


def test_unknown_hints_are_not_taken_for_none(project, catalogue):
    project.write({"a.js": tool("hold_book") + tool("pay_fine", annotations="await fetch(url)")})
    tab = catalogue()
    tab.get_by_role("checkbox", name="no hints").check()
    assert names(tab) == ["hold_book"]


def test_the_bars_are_in_proportion_to_the_cost(project, catalogue):
    tab = catalogue()
    costs = sorted((it["size"]["tokens"] for it in project.json("list")["tools"]), reverse=True)
    widths = [bar.bounding_box()["width"] for bar in tab.locator("#costliest rect").all()]
    assert [width / widths[0] * costs[0] for width in widths] == pytest.approx(costs, abs=0.5)
    assert status(tab) == f"4 tools, {sum(costs)} tokens"


def test_the_keyboard_reaches_everything(catalogue):
    tab = catalogue()
    press, focused = tab.keyboard.press, tab.locator(":focus")
    press("/")
    tab.keyboard.type("loans")
    press("Enter")
    assert names(tab) == ["list_loans"]
    press("Escape")
    press("Tab")
    press("Space")
    assert names(tab) == ["pay fine"]
    while focused.text_content() != "Collapse all":
        press("Tab")
        assert focused.evaluate("(it) => getComputedStyle(it).outlineStyle") == "solid"
    press("Enter")
    assert (focused.text_content(), tab.locator(".tool details[open]").count()) == ("Expand all", 0)
    for key in ("Tab", "Tab", "Enter"):
        press(key)
    assert focused.get_by_text("invalid-name").is_visible()
    for key in ("Tab", "Space"):
        press(key)
    assert tab.get_by_text("invalid-name").is_hidden()


def test_a_tool_of_a_second_page_links_to_its_details(catalogue):
    tab = catalogue()
    tab.get_by_role("button", name="Collapse all").click()
    tab.locator(".again").get_by_role("link", name="find_books").click()
    assert tab.locator(":target").get_by_text("A shelf of the café.").is_visible()


def test_without_scripts_all_can_be_read(catalogue):
    tab = catalogue(java_script_enabled=False)
    assert names(tab) == ALL
    assert tab.get_by_text("A shelf of the café.").is_visible()
    assert "title.\nOnly those" in tab.locator("#tools").inner_text()
    assert tab.locator("#costliest rect:visible").count() == 4
    assert tab.get_by_label("Search").is_hidden()


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_it_is_accessible_in_light_and_dark(project, catalogue, need, scheme, is_dark):
    need("oxlint")  # and so the rest of tests/node
    project.copy_sample("allotment").write(LIBRARY)
    project.write({"more.js": "await document.modelContext.registerTool(await fetch(url));"})
    tab = catalogue(color_scheme=scheme)
    tab.get_by_role("button", name="Expand all").click()
    ground = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
    assert (sum(map(int, ground)) < 128) == is_dark
    tab.evaluate((ROOT / "tests/node/node_modules/axe-core/axe.min.js").read_text("utf-8"))
    for size in ({"width": 1280, "height": 800}, PHONE):
        tab.set_viewport_size(size)
        found = tab.evaluate("axe.run()")
        assert [(it["id"], it["nodes"][0]["html"]) for it in found["violations"]] == []
        assert "color-contrast" in [it["id"] for it in found["passes"]]


def test_on_a_phone_the_results_follow_the_search(project, catalogue):
    project.copy_sample("allotment")
    tab = catalogue(viewport=PHONE)
    assert not scrolls_sideways(tab)
    assert tab.locator("#costliest").is_hidden()
    tab.get_by_role("heading", name="Token cost").click()
    assert tab.locator("#costliest").is_visible()


def test_hostile_text_stays_text(project, catalogue):
    # The name comes back in a finding.
    project.write({"tools.json": hostile_list(), "a.js": tool(HOSTILE[1])})
    tab = catalogue(".", "tools.json")
    tab.get_by_role("button", name="Expand all").click()
    expected = [*HOSTILE, *(f"before{seen}after" for seen in UNSEEN.values())]
    assert names(tab) == expected
    assert tab.locator(".tool > .prose").all_text_contents()[:-1] == expected
    assert tab.locator(".finding").get_by_text(HOSTILE[1]).first.is_visible()
    assert tab.locator("img, [onfocus], [onerror], a:not([href^='#'])").count() == 0
    assert (tab.locator("script").count(), tab.evaluate("window.broken")) == (1, None)
    assert not scrolls_sideways(tab)
    tab.set_viewport_size(PHONE)
    assert not scrolls_sideways(tab)
    tab.get_by_label("Search").fill("</script>")
    assert names(tab) == HOSTILE[:1]


def test_the_policy_forbids_requests(catalogue):
    refused = catalogue().evaluate(
        """() => new Promise((resolve) => {
          document.onsecuritypolicyviolation = (event) => resolve(event.effectiveDirective);
          fetch("/desk.js").then(() => resolve("fetched"), () => {});
        })"""
    )
    assert refused == "connect-src"


def test_other_findings_are_seen_even_with_no_tools(project, catalogue):
    project.write({"a.js": "navigator.modelContext.registerTool(await fetch(url));"})
    tab = catalogue()
    for text in ("legacy-entry-point", "cannot be checked", "There are no tools to show."):
        assert tab.get_by_text(text).is_visible()


def test_only_errors_stand_open_above_the_tools(project, catalogue):
    old = "navigator.modelContext.registerTool(await fetch(url));"
    project.write(LIBRARY | {"old.js": old})
    tab = catalogue()
    unread = tab.get_by_text("cannot be checked")
    assert tab.locator("#other-findings").get_by_text("legacy-entry-point").is_visible()
    assert not unread.is_visible()
    tab.locator("#unresolved summary").press("Enter")
    assert unread.is_visible()


def test_two_thousand_tools(project, catalogue):
    tools = [
        {
            "name": f"find_{number:04}",
            "description": "Find a book. " * (1 + number % 7),
            "inputSchema": taking({"shelf": SHELF}),
            "annotations": {"readOnlyHint": number % 4 == 0},
            "file": "app.js",
            "line": number + 1,
            "pages": [f"https://shop.example/{number % 50}"],
        }
        for number in range(2000)
    ]
    project.write({"saved.json": json.dumps({"version": 1, "tools": tools})})
    tab = catalogue("saved.json")
    assert status(tab).startswith("2,000 tools, ")
    assert tab.locator("#costliest li:visible").count() == 10
    tab.get_by_role("checkbox", name="readOnly").check()
    assert status(tab).startswith("500 of 2,000 tools, ")
    tab.get_by_label("Search").fill("find_1996")
    assert names(tab) == ["find_1996"]
    tab.locator("aside").get_by_role(
        "link", name="https://shop.example/", exact=False
    ).first.click()
    assert status(tab).startswith("2,000 tools, ")
