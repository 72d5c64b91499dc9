"""The schemas that the linter reads from each library's code, against the real package's."""

import pytest
from evaluation import is_exact
from schema_oracle import (
    SETUPS,
    THROWS,
    Setup,
    by_linter,
    by_package,
    difference,
    random_schemas,
    rows,
)

from webmcp_lint.model.values import Unknown, gaps_in, to_json


@pytest.fixture
def both(need):
    """Each expression with the linter's value and the package's."""
    need("tsc")  # installed together with the libraries

    def run(name, expressions):
        assert expressions
        real = by_package(need("node"), SETUPS[name], expressions)
        return list(zip(expressions, by_linter(SETUPS[name], expressions), real, strict=True))

    return run


def differences(results):
    found = ((code, difference(value, real)) for code, value, real in results)
    return [f"{code}\n{what}" for code, what in found if what]


@pytest.mark.parametrize("name", SETUPS)
def test_what_is_read_whole(both, name):
    results = both(name, rows(name, "whole"))
    assert [(code, gap) for code, value, _ in results for gap in gaps_in(value, "")] == []
    assert differences(results) == []


@pytest.mark.parametrize("name", SETUPS)
def test_an_unknown_part_leaves_the_rest_known(both, name):
    results = both(name, rows(name, "partial"))
    for code, value, real in results:
        assert real != THROWS, code
        assert " ".join(dict(gaps_in(value, ""))) == code.split("/* ")[1].split(" */")[0], code
    assert differences(results) == []


@pytest.mark.parametrize("name", [name for name in SETUPS if "typebox" not in name])
def test_a_converter_that_fails_gives_no_schema(both, name):
    for code, value, real in both(name, rows(name, "fails")):
        assert real == THROWS or "properties" not in real, code
        assert isinstance(value, Unknown), code
        (fault,) = value.faults
        assert not fault.is_possible, code
        assert not fault.guards, code
        assert ("no properties" if real == THROWS else "throws") not in fault.problem, code


@pytest.mark.parametrize("name", SETUPS)
def test_random_schemas(both, name):
    results = both(name, random_schemas(name, 120))
    assert differences(results) == []
    assert sum(is_exact(value) for _, value, _ in results) > 50


def test_validators_leave_a_schema_as_it_is(need):
    need("tsc")
    imports = """import Ajv from "ajv"; import { Type } from "@sinclair/typebox";
    import { Value } from "@sinclair/typebox/value";
    import { TypeCompiler } from "@sinclair/typebox/compiler";"""
    uses = [
        "new Ajv({ useDefaults: true }).compile(schema)({})",
        "new Ajv().validate(schema, {})",
        "Value.Check(schema, Value.Default(schema, Value.Create(schema)))",
        "TypeCompiler.Compile(schema)",
    ]
    made = "Type.Object({ page: Type.Optional(Type.Integer({ default: 1 })) })"
    programs = [f"((schema) => {{ {use}; return schema; }})({made})" for use in uses]
    setup = Setup(imports, {})
    values = by_linter(setup, programs)
    assert all(map(is_exact, values))
    assert list(map(to_json, values)) == by_package(need("node"), setup, programs)
