"""Schema libraries: what they share, and which module of `schema_libraries/` reads each package."""

from collections.abc import Callable, Hashable, Iterator
from importlib import import_module
from types import ModuleType

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Obj, Term
from webmcp_lint.evaluate.language.calls import call_chain
from webmcp_lint.evaluate.language.control import conditions
from webmcp_lint.model.values import Guard, Special, Value
from webmcp_lint.source import syntax


class Piece(Host):
    """Something that a schema library makes. One place in the code may make many that differ."""

    def identity(self) -> Hashable:
        return self


class Schema(Piece):
    """A library's own form of a schema, which the browser does not understand."""

    library = ""
    # How to convert it, as the end of a sentence.
    converter = ""
    # A hook that takes zod's schemas has a way to convert this one too.
    suits_hooks = True
    # Its members are modelled, so a wrapper's test of what it is given can be decided.
    answers_tests = True
    # It stands for a bare shape.
    is_shape = False

    @property
    def label(self) -> str:
        return f"{self.library} schema"

    def columns(self, at: Point) -> list[str]:
        """Each kind of schema that it may be, as the table of libraries names them."""
        return [f"{self.library}_shape" if self.is_shape else self.library]

    def own_json(self, at: Point) -> Term:
        """What `~standard.jsonSchema.input` gives, where a hook is known to call that."""
        return self.as_json(at)

    def as_json(self, at: Point) -> Term:
        """The JSON Schema of its input, where the converter and its options are not seen."""
        return self.unknown()

    def object_of(self, at: Point, shape: Obj) -> "Schema | None":
        """The same library's schema of an object with these properties."""
        return None

    def frozen(self) -> Value:
        return Special("schema", self.span, self.library, self.converter)


def as_schema(at: Point, term: Term) -> Schema | None:
    """The term itself, or the schema that a bare shape such as `{q: z.string()}` stands for."""
    if isinstance(term, Obj) and isinstance(now := at.contents(term), Obj):
        values = (entry.lazy.get() for entry in now.entries.values())
        part = next((value for value in values if isinstance(value, Schema)), None)
        if whole := part and part.object_of(at, now):
            whole.is_shape = True
        return whole
    return term if isinstance(term, Schema) else None


def guards_over(at: Point) -> Iterator[Guard]:
    """The tests that may keep a run from the point, and what may catch an error thrown there."""
    for link in call_chain(at):
        script, found = link.script, conditions(link)
        tests = [link.node] if found is None else [condition.node for condition in found]
        yield from (Guard(script.span(test)) for test in tests)
        for above in script.ancestors(link.node):
            if above.type in syntax.OWNERS:
                break
            if above.type == "try_statement" and above.child_by_field_name("handler"):
                yield Guard(script.span(above), catches=True)
        after = syntax.member_on(script, link.node)
        if after and syntax.member_name(script, after) in syntax.PROMISE_METHODS:
            yield Guard(link.span, catches=True)


def _reader(module: str) -> ModuleType:
    """Most runs meet no schema library, so each is imported on first use."""
    return import_module(f"{__package__}.schema_libraries.{module}")


def _exports(module: str, *edition: object) -> Callable[[str], Function | None]:
    return lambda name: _reader(module).export(name, *edition)


def _zod_to_json_schema(call: Call) -> Term:
    found: Term = _reader("zod3_json").zod_to_json_schema(call)
    return found


_CLASSIC = Function(_zod_to_json_schema)
_VALIDATOR = Function(lambda call: Piece("validator", call.span))

MODELS = [
    Model(("zod/v3",), other=_exports("zod", 3)),
    Model(("zod/mini", "zod/v4-mini", "zod/v4/mini", "@zod/mini"), other=_exports("zod", 4, True)),
    Model(("zod/v4",), other=_exports("zod", 4)),
    Model(("zod",), other=_exports("zod")),
    # The `z` of another package, or a global, need not be the zod that the project installs.
    Model(("zod",), other=_exports("zod", None, False, False), namespaces=("z", "Zod")),
    Model(
        ("zod-to-json-schema",), {"default": _CLASSIC, "zodToJsonSchema": _CLASSIC}, is_ambient=True
    ),
    Model(("valibot", "@valibot/valibot"), other=_exports("valibot")),
    Model(("@valibot/to-json-schema",), other=_exports("valibot_json")),
    Model(("@sinclair/typebox",), other=_exports("typebox", True)),
    Model(("typebox",), other=_exports("typebox", False)),
    Model(("arktype",), other=_exports("arktype")),
    *(Model((name,), other=_exports("unread", name)) for name in ("yup", "superstruct")),
    Model(("effect/Schema",), other=_exports("unread", "effect"), namespaces=("Schema",)),
    Model(("joi", "@hapi/joi"), other=_exports("unread", "joi")),
    # Its methods only read the schemas that they are given.
    Model(("ajv",), {f"{name}new": _VALIDATOR for name in ("", "Ajv.", "Ajv2019.", "Ajv2020.")}),
]
