"""After the safe fixes, Node sees a seeded random program behave as before, but for its fault."""

import json
from functools import partial
from random import Random

import faulty_programs
import pytest
from fixing import fix
from helpers import ROOT

from webmcp_lint.evaluate import KeyReaders
from webmcp_lint.fixes import comments
from webmcp_lint.model.findings import Edit

RULES = (
    *("unknown-keyword", "missing-field", "ignored-field", "invalid-annotation", "invalid-name"),
    *("missing-consequential-hint", "unused-suppression", "legacy-entry-point"),
)


@pytest.fixture
def compare(project, need):
    """Gives the programs that a fix has changed, and those of them that it has broken."""

    def fixed_and_broken(make, count, places=("browser",), rules=RULES):
        before = [make(Random(seed)) for seed in range(count)]
        project.write({f"{n}/package.json": "{}" for n in range(count)})
        project.write({f"{n}/a.js": text for n, text in enumerate(before)})
        fix(*rules)
        after = [project.read(f"{n}/a.js") for n in range(count)]
        pairs = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        given = json.dumps(
            {"programs": [text for pair in pairs for text in pair], "places": places}
        )
        done = project.run(
            str(ROOT / "tests/node/behaviour.mjs"), command=need("node"), input=given
        )
        seen = json.loads(done.stdout)
        assert sum("SyntaxError" in each[0] for each in seen[::2]) <= count // 20
        return pairs, [
            (old, new)
            for n, (old, new) in enumerate(pairs)
            if seen[2 * n] != seen[2 * n + 1] or old.count("kept") != new.count("kept")
        ]

    return fixed_and_broken


KEY_RULES = tuple(rule for rule in RULES if rule != "unused-suppression")


def test_a_changed_key_breaks_nothing(compare):
    fixed, broken = compare(faulty_programs.with_a_faulty_key, 600, rules=KEY_RULES)
    assert broken == []
    assert len(fixed) > 150


def test_a_removed_comment_breaks_nothing(compare):
    fixed, broken = compare(faulty_programs.with_unused_comments, 300)
    assert broken == []
    assert len(fixed) > 250


def test_jsx_renders_the_same_text_without_its_comments(project, need):
    def rendered():
        flags = ("--jsx-factory=h", "--format=iife", "--bundle")
        code = project.run("a.jsx", *flags, command=need("esbuild")).stdout
        start = "const h = (tag, _, ...all) => `<${tag}>${all.join('')}`; "
        start += "const log = (text) => console.log(JSON.stringify(text));"
        return project.run(command=need("node"), input=start + code).stdout.splitlines()

    source = "".join(faulty_programs.with_comments_in_jsx(Random(seed)) for seed in range(200))
    project.write({"a.jsx": source})
    before = rendered()
    fix(*RULES)
    assert (len(before), rendered()) == (200, before)
    assert "webmcp-lint" not in project.read("a.jsx")


EVERYWHERE = ("browser", "server", "old server")


@pytest.mark.parametrize(
    ("forms", "places"),
    [
        (faulty_programs.FOR_BROWSERS, ("browser",)),
        (faulty_programs.GUARDED, EVERYWHERE),
        (faulty_programs.THROUGH_AN_ALIAS, EVERYWHERE),
    ],
    ids=["in a browser", "guarded", "through an alias"],
)
def test_the_move_to_document_breaks_nothing(compare, forms, places):
    fixed, broken = compare(partial(faulty_programs.with_the_old_entry_point, forms), 60, places)
    assert broken == []
    assert len(fixed) > 20


def test_a_fix_that_overlooks_readers_is_caught(compare, monkeypatch):
    found = KeyReaders.of
    monkeypatch.setattr(
        KeyReaders, "of", lambda *given: [s for s in found(*given) if s.kind == "end"]
    )
    assert compare(faulty_programs.with_a_faulty_key, 100, rules=KEY_RULES)[1]


def test_a_fix_that_puts_a_blank_for_each_comment_is_caught(compare, monkeypatch):
    monkeypatch.setattr(comments, "_out_of_script", lambda _, span: Edit(span, " "))
    assert compare(faulty_programs.with_unused_comments, 300)[1]
