"""Packages that take tools: the rows of the table of libraries, and MCP's own SDK."""

from webmcp_lint.evaluate.core.hooks import READS, RETURNS_IT, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Outside
from webmcp_lint.model.libraries import Library

_SERVER = Function(lambda call: Host("server", call.span))

MODELS = [
    Model(("@modelcontextprotocol",), other=lambda name: _SERVER if name.endswith(".new") else None)
]


def model_of(row: Library) -> Model:
    functions = {row.export: RETURNS_IT if row.shape == "define" else READS}
    if row.shape == "sdk":
        functions[f"{row.export}.new"] = Function(
            lambda call: Host(
                "sdk", call.span, inner=Outside(row.package, (row.export,), call.span)
            )
        )
    return Model((row.package,), functions, is_ambient=bool(row.auto_import or row.shape == "sdk"))
