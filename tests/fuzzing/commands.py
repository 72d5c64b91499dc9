"""The real command, without a process of its own."""

import io
import os
import re
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from webmcp_lint.cli.main import run

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def command(*arguments):
    """Gives its exit code and its output. A crash is raised, with its traceback."""
    shown, told = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
    with (
        patch.dict(os.environ, WEBMCP_LINT_TRACEBACK="1"),
        redirect_stdout(shown),
        redirect_stderr(told),
    ):
        code = run([*arguments])
    output, messages = (stream.detach().getvalue().decode() for stream in (shown, told))
    assert "[Errno" not in messages, messages
    for_terminal = messages if "--format" in arguments else output + messages
    assert not _CONTROLS.findall(for_terminal), "a control character reaches the terminal"
    return code, output
