"""Options and output that the commands share."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Crash
from webmcp_lint.engine.writing import write_atomically
from webmcp_lint.model.product import LintError
from webmcp_lint.report.plain import printable
from webmcp_lint.source.listing import Progress
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import is_inside, work_tree

Command = TypeVar("Command", bound=Callable[..., Any])
_CLEAR = "\r\x1b[K"

paths_argument = click.argument("paths", nargs=-1, type=click.Path(readable=False))
config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False),
    help="Use this config file for every path, in place of the nearest .webmcp-lint.yaml.",
)
output_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False),
    help="Write the chosen format to this file, and still print the text report.",
)


def format_option(*names: str) -> Callable[[Command], Command]:
    choice = click.Choice(names)
    return click.option("--format", "format_name", type=choice, default=names[0], show_default=True)


def taken(record: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Remove from a command's options those that are fields of a NamedTuple, and give them."""
    return {name: given.pop(name) for name in record._fields if name in given}


def working_folder() -> str:
    return os.path.realpath(os.getcwd())


def show(text: str) -> None:
    """Print a report. click keeps its colours only on a terminal."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(text, nl=False, color=False if is_plain else None)


def tell(text: str) -> None:
    click.echo(printable(text), err=True)


def check_destination(
    path: str | None, linted: Sequence[str], is_from_config: bool = False
) -> None:
    """A link or a config among the linted files may be anyone's, so neither leads a write out."""
    if path is None:
        return
    homes = [work_tree(real) or real for real in map(os.path.realpath, (".", *linted))]

    def is_ours(place: Path) -> bool:
        return any(is_inside(os.path.realpath(place), home) for home in homes)

    def is_in_package(place: Path) -> bool:
        return is_inside(os.path.realpath(place), Packages(Store(), []).root_of(working_folder()))

    written = Path(working_folder(), path)
    if is_from_config and not (is_ours(written) or is_in_package(written)):
        raise LintError(
            f"{path}: not written, as it is outside the project. To write there, name it with "
            "--baseline"
        )
    steps = (written, *written.parents)
    if not is_ours(written) and any(os.path.islink(s) and is_ours(s.parent) for s in steps):
        raise LintError(
            f"{path}: not written, as a link leads it out of the project. "
            f"To write there, name {os.path.realpath(path)}"
        )


def save_report(path: str, text: str) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        write_atomically(path, click.unstyle(text).encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise LintError(f"{path}: cannot be written: {error.strerror}") from None


def exit_code(crashes: list[Crash], failed: bool) -> int:
    for crash in crashes:
        tell(f"error: {relative(crash.path, working_folder())}: {crash.message}")
    if crashes:
        tell("This is a bug in webmcp-lint. Set WEBMCP_LINT_TRACEBACK=1 to see where it is.")
    return 2 if crashes else int(failed)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """On a terminal, a run that lasts over a second says how far it is."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    doing, is_over = "Starting", threading.Event()

    def report(text: str) -> None:
        nonlocal doing
        doing = text

    # A thread of its own keeps the line moving while one file takes all the time.
    def draw(start: float) -> None:
        if is_over.wait(1):
            return
        while not is_over.is_set():
            click.echo(f"{_CLEAR}{doing} ({time.monotonic() - start:.0f} s)", nl=False, err=True)
            is_over.wait(0.1)
        click.echo(_CLEAR, nl=False, err=True)

    drawer = threading.Thread(target=draw, args=[time.monotonic()], daemon=True)
    drawer.start()
    try:
        yield report
    finally:
        is_over.set()
        drawer.join()
