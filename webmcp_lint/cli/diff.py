"""`webmcp-lint diff`."""

import os

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.baseline import read_versioned
from webmcp_lint.engine.changes import compare
from webmcp_lint.engine.listing import Json, listing
from webmcp_lint.engine.revisions import listing_at
from webmcp_lint.engine.session import Session
from webmcp_lint.model.product import LintError
from webmcp_lint.report.changes import FORMATS
from webmcp_lint.report.summary import tools_line


@click.command("diff")
@click.argument("base")
@common.paths_argument
@common.format_option(*FORMATS)
@common.output_option
@common.config_option
def command(
    base: str, paths: tuple[str, ...], format_name: str, output: str | None, config: str | None
) -> int:
    """Show what changed for agents since BASE.

    BASE is a git revision, or a file saved from `list --format json`. A breaking change, or one
    that makes a tool less safe, exits 1.
    """
    paths, flags = paths or (".",), Flags(config)
    common.check_destination(output, paths)
    with common.progress_line() as progress:
        session = Session(paths, flags, progress=progress)
        after = listing(session.inventory(), common.working_folder())
        before = _saved(base) if os.path.isfile(base) else listing_at(base, paths, flags)
    changes = compare(before, after)
    if output:
        common.save_report(output, FORMATS[format_name](changes))
    common.show(FORMATS["text" if output else format_name](changes))
    common.tell(tools_line(after["summary"]))
    return common.exit_code(session, any(change.fails for change in changes))


def _saved(path: str) -> Json:
    saved = read_versioned(path, "saved list", "tools")
    if not all({"name", "file", "line"} <= tool.keys() for tool in saved["tools"]):
        raise LintError(f"{path}: this was not saved from `webmcp-lint list --format json`")
    return saved
