"""A linter for the tools that web pages offer to AI agents through WebMCP.

The names in `__all__` are the public API. docs/python-api.md describes them.
"""

from typing import TYPE_CHECKING, Any

from webmcp_lint.model.product import VERSION, LintError

if TYPE_CHECKING:
    from webmcp_lint.api import Finding, Result, Tool, lint, list_tools

__all__ = ["Finding", "LintError", "Result", "Tool", "__version__", "lint", "list_tools"]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command imports only what it runs.
    if name in __all__:
        from webmcp_lint import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
