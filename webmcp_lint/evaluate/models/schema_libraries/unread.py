"""Libraries whose schemas are only recognised, so that one left unconverted is seen."""

from typing import NamedTuple

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call, Function
from webmcp_lint.evaluate.core.terms import Obj, Term
from webmcp_lint.evaluate.models.schemas import Schema
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown


class _Row(NamedTuple):
    # The functions that make a schema, and the methods that give one again.
    makers: str
    methods: str
    converter: str = "to JSON Schema, or write that by hand"


_TYPES = "object string number boolean array date"
_COMMON = "required optional default min max length integer positive email label meta strict"
_ROWS = {
    "yup": _Row(f"{_TYPES} mixed", f"{_COMMON} shape noUnknown defined nullable oneOf of matches"),
    "joi": _Row(f"{_TYPES} any", f"{_COMMON} keys unknown description valid items pattern"),
    "superstruct": _Row(f"{_TYPES} type integer optional enums", ""),
    "effect": _Row("Struct", "annotate annotations"),
}


class Unread(Schema):
    suits_hooks = False
    answers_tests = False

    def __init__(self, library: str, span: Span) -> None:
        super().__init__("schema", span)
        self.library = library
        self.converter = _ROWS[library].converter
        self.type_name = "function" if library == "effect" else "object"

    def as_json(self, at: Point) -> Term:
        return Unknown(f"the schemas of {self.library} are not followed", self.span)

    def object_of(self, at: Point, shape: Obj) -> "Unread":
        return Unread(self.library, shape.span)

    def method(self, call: Call, name: str) -> Term:
        return self if name in _ROWS[self.library].methods.split() else self.unknown()


def export(name: str, library: str) -> Function | None:
    if name not in _ROWS[library].makers.split():
        return None
    return Function(lambda call: Unread(library, call.span))
