"""Where `probe` takes its addresses from, and what takes the list that it saves."""

import gzip
import json

import pytest
from helpers import register
from hypothesis import given
from hypothesis import strategies as st
from probing import form, found, names, page, serving

from webmcp_lint.model.product import LintError
from webmcp_lint.probe.itinerary import web_address
from webmcp_lint.probe.source_maps import original_place


def sitemap(*addresses, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>\n {address} </loc></{kind}>" for address in addresses)
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'\n<?xml version="1.0"?><{root} xmlns="{space}">{entries}</{root}>'


@pytest.mark.parametrize(
    ("text", "base", "address"),
    [
        ("localhost:5173", None, "http://localhost:5173/"),
        (" 127.0.0.1:80/a b ", None, "http://127.0.0.1/a%20b"),
        ("5173", None, "http://localhost:5173/"),
        ("web:3000/?next=http://a", None, "http://web:3000/?next=http://a"),
        ("cart.html", "https://shop.example/app/", "https://shop.example/app/cart.html"),
        ("Shop.example/cart", None, "https://shop.example/cart"),
        ("/cart", "https://shop.example/", "https://shop.example/cart"),
        ("/cart", "https://shop.example/app?key=1", "https://shop.example/app/cart?key=1"),
        ("/cart?a#b", "https://shop.example/?key=1", "https://shop.example/cart?a&key=1#b"),
        ("/#/cart", "https://shop.example/app/", "https://shop.example/app/#/cart"),
    ],
)
def test_addresses_as_people_type_them(text, base, address):
    assert web_address(text, base) == address


@given(st.text(), st.sampled_from([None, "http://localhost/"]))
def test_any_text_is_an_address_or_a_clear_error(text, base):
    try:
        address = web_address(text, base)
    except LintError:
        return
    assert address.startswith(("http://", "https://"))


@given(st.text("ACDgh+/,;!", max_size=20), st.integers(0, 3), st.integers(0, 20))
def test_a_damaged_source_map_gives_a_place_or_none(mappings, line, column):
    place = original_place(json.dumps({"sources": ["a.js"], "mappings": mappings}), line, column)
    assert place is None or place.name == "a.js"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no address to probe"),
        (["."], "is a path, and no address"),
        (["index.html"], "is a path, and no address"),
        (["file:///etc/hostname"], "only http: and https:"),
        (["http://ada:hunter2@localhost:99999"], "error: http://localhost:99999: this is no valid"),
        (["localhost", "--connect", "1", "--as-visitor"], "leave out"),
        (["localhost", "--source", "nowhere"], "no such file"),
        (["localhost", "--timeout", "nan"], "--timeout"),
        (["localhost", "--select", "blocked-pgae"], "did you mean `blocked-page`"),
    ],
)
def test_bad_usage_is_told_before_a_browser_starts(project, arguments, cause):
    done = project.write({"index.html": ""}).run("probe", *arguments, "--browser", "false")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_the_config_gives_the_addresses_unless_some_are_named(project, site):
    config = f"probe:\n  base-url: {site.at()}\n  addresses: [/a.html]\n  sitemap: /map.xml"
    project.write({".webmcp-lint.yaml": config, "map.xml": sitemap(site.at("/b.html"))})
    project.write({"a.html": page(register("hold_a")), "b.html": page(register("hold_b"))})
    assert names(site.json()) == [["hold_a"], ["hold_b"]]
    assert names(site.json("/b.html")) == [["hold_b"]]
    moved = site.json("--base-url", site.at("/", "localhost"))["pages"]
    assert [seen["address"] for seen in moved] == [
        site.at(path, "localhost") for path in ("/a.html", "/b.html")
    ]


def test_a_sitemap_is_read_to_its_limit_on_its_own_host(project, site):
    pages = [f"https://shop.example/?{number}" for number in (1, 1, 2, 3)]
    index = sitemap("https://shop.example/pages.xml.gz", site.at("/index.xml"), kind="sitemap")
    project.write({"index.xml": index, "index.html": page(register())})
    project.write({"pages.xml.gz": gzip.compress(sitemap("file:///a", *pages).encode())})
    done = site.run("--sitemap", "/index.xml", "--max-pages", "2", "--format", "json")
    addresses = [seen["address"] for seen in json.loads(done.stdout)["pages"]]
    assert addresses == [site.at("/?1"), site.at("/?2")]
    assert "lists 3 pages, and only the first 2" in done.stderr
    assert "names https://shop.example" in done.stderr
    project.write({"empty.xml": sitemap()})
    for path, cause in {"/": "no XML sitemap", "/no": "404", "/empty.xml": "no pages"}.items():
        done = site.run("--sitemap", path)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert names(site.json("/", "--sitemap", "/no", codes=[2])) == [[], ["hold_book"]]


def test_a_previews_query_and_password_go_with_every_request(project, site):
    project.write({"map.xml": sitemap("https://shop.example/a.html?b"), "a.html": page(register())})
    base = site.at("/?key=1").replace("//", "//ada:hunter2@")
    assert names(site.json("--base-url", base, "--sitemap", "./map.xml")) == [["hold_book"]]
    assert site.requests[:2] == ["/map.xml?key=1", "/a.html?b&key=1"]
    assert site.received[0]["Authorization"] == "Basic YWRhOmh1bnRlcjI="


def test_a_password_in_an_address_is_given_to_its_server_and_not_shown(project, site):
    code = "await fetch('a.js'); await import('./a.js');"
    project.write({"index.html": page(code), "a.js": register() + register("a b")})
    site.login = "Basic YWRhOmh1bnRlcjI="
    wrong = site.run(site.at().replace("//", "//ada:other@"))
    assert (wrong.returncode, "status 401" in wrong.stderr) == (2, True)
    done = site.run(
        site.at().replace("//", "//ada:hunter2@"), "--save", "t.json", "--format", "json"
    )
    assert found(json.loads(done.stdout)) == ["refused-registration"]
    assert "hunter2" not in done.stdout + done.stderr + project.read("t.json")


def test_pages_differ_by_their_query_but_for_that_of_the_base(project, site):
    code = f"if (location.search.includes('cart')) {{ {register('do')} }} {register('go')}"
    project.write({"index.html": page(code)})
    flags = ("--baseline", "known.json", "--update-baseline")
    site.run("--base-url", "/?key=1", "./", "./?cart", "--save", "old.json", *flags)
    known = project.read("known.json")
    site.run("--base-url", "/?key=2", "./", "--save", "new.json", *flags)
    assert project.read("known.json") == known and "cart" not in known and '"do"' in known
    changes = project.json("diff", "old.json", "new.json")["changes"]
    assert [(change["kind"], change["tool"]) for change in changes] == [("unknown", "do")]


def test_staging_is_compared_with_production(project, site):
    shelf = "inputSchema: { type: 'object', properties: { shelf: { type: 'string' } } %s },"
    shared = register("find_books", shelf % "")
    project.write({"index.html": page(shared + register("hold_film")), "cart.html": page(shared)})
    project.write(
        {
            "help.html": page(register("ask_us")),
            "old.html": page(
                register("hold_map")
                + register("find_books", "inputSchema: { properties: { row: {} } },")
            ),
        }
    )
    project.write({"late.html": page(register("hold_game") + register("hold_toy"))})
    pages = ("/", "/cart.html", "/help.html", "/late.html")
    site.run(*pages, "/old.html", "--save", "production.json")
    assert "Nothing changed" in project.run("diff", "production.json", "production.json").stdout

    project.write({"index.html": page(register("find_books", shelf % ", required: ['shelf']"))})
    project.write({"cart.html": page(register("pay_fine"))})
    project.write({"late.html": page(register("hold_game") + "await fetch('silent');")})
    with serving(project, site.browser) as staging:
        staging.statuses["/help.html"] = 500
        staging.delays["/silent"] = 600
        staging.run(*pages, "--save", "staging.json")
    done = project.run("diff", "production.json", "staging.json", "--format", "json")
    changes = json.loads(done.stdout)["changes"]
    assert [(change["kind"], change["tool"]) for change in changes] == [
        ("breaking", "find_books"),
        ("breaking", "find_books"),
        ("breaking", "hold_film"),
        ("unknown", "ask_us"),
        ("unknown", "find_books"),
        ("unknown", "hold_map"),
        ("unknown", "hold_toy"),
        ("added", "pay_fine"),
    ]
    assert "no longer offered on `/cart.html`" in changes[0]["message"]
    assert done.returncode == 1


def test_check_and_the_catalogue_take_a_saved_list(project, site):
    other = register().replace("at the desk", "for a week, until the reader comes")
    project.write({"a.html": page(register(), form()), "b.html": page(other, form())})
    project.write({"c.html": page(register("do"), form("find_maps", "<input name=title>"))})
    report = site.json("/a.html", "/b.html", "/c.html", "--save", "tools.json")
    assert found(project.json("tools.json"), "rule", "tool", "help") == found(
        report, "rule", "tool", "help"
    )
    assert found(report)
    listed = project.json("list", "tools.json")["tools"]
    assert [tool["pages"] for tool in listed if tool["name"] == "find_films"] == [
        [site.at("/a.html"), site.at("/b.html")]
    ]
    for name in ("text", "markdown", "html"):
        done = project.run("list", "tools.json", "--format", name)
        assert site.at("/c.html") in done.stdout and "find_maps" in done.stdout
