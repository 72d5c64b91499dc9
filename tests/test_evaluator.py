"""The evaluator by itself: on a table of programs, and beside Node on random ones."""

import tomllib
from random import Random

import pytest
from evaluation import THROWS, by_node, contradicts, evaluated, is_exact
from helpers import ROOT
from programs import Program

from webmcp_lint.evaluate import Prim, terms

TABLE = tomllib.loads((ROOT / "tests/expressions.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("program", "expected"), TABLE["exact"].items())
def test_exact(program, expected):
    _, value = evaluated(program)
    assert is_exact(value)
    assert not contradicts(value, expected)


@pytest.mark.parametrize(("program", "expected"), TABLE["possible"].items())
def test_possible(program, expected):
    term, _ = evaluated(program)
    assert isinstance(term, terms.Possible)
    assert sorted(option.value for option in term.options if isinstance(option, Prim)) == expected


@pytest.mark.parametrize("program", TABLE["inexact"])
def test_inexact(program):
    assert not is_exact(evaluated(program)[1])


def test_node_bears_the_table_out(need):
    node = need("node")
    assert by_node(node, list(TABLE["exact"])) == list(TABLE["exact"].values())
    assert THROWS not in by_node(node, [*TABLE["possible"], *TABLE["inexact"]])


@pytest.mark.parametrize("seed", range(4))
def test_a_value_is_nodes_or_is_not_exact(need, seed):
    random = Random(seed)
    programs = [Program(random).text() for _ in range(100)]
    results = zip(programs, by_node(need("node"), programs), strict=True)
    values = [(text, evaluated(text)[1], real) for text, real in results if real != THROWS]
    assert [text for text, value, real in values if contradicts(value, real)] == []
    # An evaluator that knew nothing would agree too.
    assert sum(is_exact(value) for _, value, _ in values) >= 20
