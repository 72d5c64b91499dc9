"""The product's name, version and home, and the error that it shows without a traceback."""

NAME = "webmcp-lint"
VERSION = "0.2.0"
# Whoever releases a copy sets these two. The packages and `init` take them from here.
REPOSITORY = "https://github.com/OWNER/webmcp-lint"
NPM_SCOPE = "@OWNER"


class LintError(Exception):
    """A path, config file, baseline or revision cannot be used. The message says why."""
