"""The `webmcp-lint` command, and how it ends."""

import gc
import io
import os
import signal
import sys
from importlib import import_module

import click

from webmcp_lint.model.product import NAME, VERSION, LintError
from webmcp_lint.report.plain import printable

# Each is imported only when it is run.
_COMMANDS = {
    "check": "check",
    "init": "init",
    "probe": "probe",
    "list": "list_tools",
    "explain": "explain",
    "diff": "diff",
    "server": "server",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command = import_module(f"{__package__}.{_COMMANDS[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*_COMMANDS, "--help", "-h", "--version"):
            args = ["check", *args]
        return super().parse_args(ctx, args)


@click.group(NAME, cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name=NAME, message="%(prog)s %(version)s")
def cli() -> None:
    """Lint the tools that a web page offers to AI agents through WebMCP.

    With no command, `check` is run. Exit codes: 0 passed, 1 findings, 2 bad usage or a crash.
    """


def run(arguments: list[str]) -> int:
    try:
        with cli.make_context(NAME, arguments) as context:
            code = cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("WEBMCP_LINT_TRACEBACK") and not isinstance(error, LintError):
            raise
        kind = (
            ""
            if isinstance(error, LintError | OSError)
            else f"internal error: {type(error).__name__}: "
        )
        click.echo(f"error: {printable(f'{kind}{error}')}", err=True)
        return 2
    return int(code or 0)


def _interrupt_once(*_: object) -> None:
    """Under npm, Ctrl-C comes twice: from the terminal, and passed on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A run makes many objects and frees few, so frequent collections only cost time.
    gc.set_threshold(1_000_000, 10, 10)
    code = run(sys.argv[1:])
    # There is nothing left to stop, and Python would print a traceback as it exits.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    sys.exit(code)
