"""Removing an unused ignore comment leaves the code and the page as they were."""

import pytest
from fixing import findings_of, fix, offers
from helpers import register

from webmcp_lint.engine.fixing import apply_edits
from webmcp_lint.lsp.actions import ignore_comment
from webmcp_lint.source.document import parse

RULES = ("unused-suppression", "invalid-name", "generic-name")


def spelt(text):
    for short, kind in (("LINE", "line"), ("NEXT", "next-line")):
        text = text.replace(short, f"webmcp-lint-disable-{kind} invalid-name")
    return text


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.js", "if (a) {/* LINE */}\nb();", "if (a) {}\nb();"),
        ("a.js", "a = {/* LINE */}", "a = {}"),
        ("a.js", "a();\n  // NEXT\nb(); // LINE\nc();", "a();\nb();\nc();"),
        ("a.js", "() => { return/* LINE */a }", "() => { return a }"),
        ("a.js", "() => { return /* LINE\n*/ a }", "() => { return\na }"),
        ("a.js", "a +/* LINE */+b; f(/* LINE */ a /* LINE */)", "a + +b; f(a)"),
        ("a.js", "a = `${/* LINE */ b}`", "a = `${b}`"),
        (
            "a.js",
            "// eslint-disable-next-line\n// NEXT\na();",
            "// eslint-disable-next-line\n\na();",
        ),
        ("a.ts", "// @ts-expect-error\n// NEXT\na();", "// @ts-expect-error\na();"),
        ("a.js", "a(); // see the wiki // LINE\n", "a(); // see the wiki\n"),
        ("a.js", "// NEXT -- an old page\na();", "// an old page\na();"),
        ("a.js", "/** NEXT --\n * Licence. */\na();", "/** \n * Licence. */\na();"),
        ("a.js", "/// NEXT, generic-name\na();", "a();"),
        ("a.js", "// NEXT, name-style\na();", "// webmcp-lint-disable-next-line name-style\na();"),
        ("a.jsx", "<p>\n  {/* NEXT */}\n  <b />\n</p>", "<p>\n  <b />\n</p>"),
        ("a.jsx", "<p>\n  a\n  {/* NEXT */}\n  b\n</p>", "<p>\n  a\n  {}\n  b\n</p>"),
        ("a.jsx", "<p>a {/* LINE */}b</p>", "<p>a b</p>"),
        ("a.jsx", "<p>a {/* LINE */}\n<b /></p>", "<p>a {}\n<b /></p>"),
        ("a.jsx", "<p>{/* LINE */ a}</p>", "<p>{a}</p>"),
        ("a.jsx", "<p a /* LINE */ b={{/* LINE */}} />", "<p a b={{}} />"),
        ("a.html", "<p>\n  <!-- NEXT -->\n  a<!-- LINE -->b <!-- LINE -->\n", "<p>\n  ab\n"),
        ("a.html", "<pre>a\n <!-- LINE -->\nb</pre>", "<pre>a\n \nb</pre>"),
        ("a.html", "<script>a() // LINE </script><p>b", "<script>a()</script><p>b"),
        (
            "a.vue",
            "<template><a /> <!-- LINE --> <b /></template>",
            "<template><a /><b /></template>",
        ),
        ("a.svelte", "<!-- NEXT -->\n{a}", "{a}"),
        ("a.astro", "---\n// NEXT\n---\n{/* NEXT */}\n<p />", "---\n---\n<p />"),
        ("a.blade.php", "{{-- NEXT --}}\n<p {{-- LINE --}} a>", "<p a>"),
        ("a.twig", "{# NEXT #}\n<p>", "<p>"),
        ("a.html", "{% load a %}\n{# NEXT #}\n<p>", "{% load a %}\n<p>"),
        ("a.erb", "<%# NEXT %>\n<p>", "<p>"),
    ],
)
def test_only_the_comment_goes(project, name, before, after, newline):
    project.write({name: spelt(before).replace("\n", newline)})
    fix(*RULES)
    assert project.read(name) == after.replace("\n", newline)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<pre>\n&lt;b&gt; // NEXT\n</pre>"),
        ("a.html", "<textarea><!-- NEXT --></textarea><TITLE><!-- LINE --></TITLE>"),
        ("a.html", '<p title="<!-- LINE -->" lang="{# LINE #}">/* LINE */</p>'),
        ("a.html", '<script>const s = "<!-- LINE -->", t = `\n// NEXT\n`;</script>'),
        ("a.html", '<script type="text/plain"><!-- LINE --> // LINE\n</script>'),
        ("a.html", '<p onclick="document.modelContext /* LINE */">'),
        ("a.html", "<code>{# LINE #} {{-- LINE --}} <%# LINE %></code>"),
        ("a.js", "/* Write this:\n// NEXT\n*/"),
        (
            "a.js",
            "new Response(`<script>\n// NEXT\ndocument.modelContext.registerTool(t)</script>`)",
        ),
        ("a.jsx", "<p>\n// NEXT\n/* LINE */</p>"),
        ("a.vue", "<template>{{ '<!-- LINE -->' }}<textarea><!-- LINE --></textarea></template>"),
        ("a.svelte", "{'<!-- LINE -->'}<p>// LINE\n</p>"),
        ("a.astro", "<p>{'/* LINE */'}</p>"),
        ("a.blade.php", "@verbatim {{-- LINE --}} @endverbatim <?php echo '<!-- LINE -->'; ?>"),
        ("a.twig", "{% raw %}{# LINE #}{% endraw %}<pre>{# LINE #}</pre>"),
    ],
)
def test_text_that_looks_like_a_comment_is_not_reported(project, name, text):
    project.write({name: spelt(text)})
    assert findings_of(*RULES) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", "// @ts-ignore\n/* NEXT */\na();"),
        ("a.js", "// NEXT -- eslint-disable-next-line\na();"),
        ("a.html", "<pre><!-- LINE -->\na</pre>"),
        ("a.html", "<script>// LINE\n</script>"),
        ("a.html", "<p>&am<!-- LINE -->p;</p>"),
    ],
)
def test_a_removal_that_would_change_something_is_withheld(project, name, text):
    project.write({name: spelt(text)})
    assert offers(*RULES) == ["none"]


@pytest.mark.parametrize(
    "text", ["<p>// NEXT\n", '<p title="<!-- NEXT -->">\n', "<!-- /* NEXT */ -->\n"]
)
def test_text_that_looks_like_a_comment_still_hides_a_finding(project, text):
    script = f"<script type=module>{register('a b')}</script>"
    assert project.write({"a.html": script}).rules(select=RULES) == ["invalid-name"]
    assert project.write({"a.html": spelt(text) + script}).rules(select=RULES) == []


def test_a_new_ignore_comment_leaves_another_tools_comment_its_line(project):
    above = "// eslint-disable-next-line no-undef\n"
    project.write({"a.js": above + register("a b")})
    (finding,) = findings_of(*RULES)
    file = finding.span.file
    project.write({"a.js": apply_edits(file, [ignore_comment(parse(file), finding)])})
    assert project.read("a.js") == above + spelt("/* LINE */ ") + register("a b")
    assert findings_of(*RULES) == []


def test_chromium_shows_the_same_page(project, open_tab):
    page = """<!doctype html>
    <!-- NEXT -->
    <p>a<!-- LINE -->b <!-- LINE --> c<b>d</b> <!-- LINE --><b>e</b> <!-- LINE -->
    <!-- LINE -->f &am<!-- LINE -->p;</p>
    <pre><!-- LINE -->\ng\n  <!-- LINE -->\n h <!-- LINE -->\n</pre>
    <title><!-- LINE --></title><textarea><!-- LINE --></textarea><xmp><!-- LINE --></xmp>"""

    def shown():
        texts = (
            "[document.title, document.body.innerText, document.querySelector('textarea').value]"
        )
        return open_tab().page.evaluate(texts)

    project.write({"index.html": spelt(page)})
    before = shown()
    fix(*RULES)
    assert (shown(), project.read("index.html").count("webmcp-lint")) == (before, 5)


def test_typescripts_own_comments_cover_what_they_did(project, need):
    code = """// @ts-expect-error
    // NEXT
    const a: number = "";
    // @ts-ignore
    /* NEXT */
    const b: number = "";"""
    options = '{"compilerOptions": {"noEmit": true, "types": [], "lib": ["es5"]}}'
    project.write({"a.ts": spelt(code), "tsconfig.json": options})
    fix(*RULES)
    (error,) = project.run(command=need("tsc")).stdout.splitlines()
    assert error.startswith("a.ts(5,")
