"""The product's name and version, and the error that it shows without a traceback."""

NAME = "webmcp-lint"
VERSION = "0.1.0"


class LintError(Exception):
    """A path, config file, baseline or revision cannot be used. The message says why."""
