"""What every schema library's model shares."""

from collections.abc import Hashable

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.terms import Host, Obj, Term
from webmcp_lint.model.values import Special, Value


class Schema(Host):
    """A library's own form of a schema, which the browser does not understand."""

    library = ""
    # How to convert it, as the end of a sentence.
    converter = ""

    def as_json(self) -> Term:
        """The JSON Schema of its input."""
        return self.unknown()

    def identity(self) -> Hashable:
        return self

    def frozen(self) -> Value:
        return Special("schema", self.span, self.library, self.converter)


def as_schema(at: Point, term: Term) -> Schema | None:
    """The term itself, or the schema that a plain object of a library's parts stands for."""
    if isinstance(term, Obj) and isinstance(now := at.contents(term), Obj):
        shapes = (model.shape(now) for model in at.machine.models.all if model.shape)
        term = next(filter(None, shapes), term)
    return term if isinstance(term, Schema) else None
