"""`webmcp-lint diff`."""

import os

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.changes import compare
from webmcp_lint.engine.revisions import Sides
from webmcp_lint.engine.saved_lists import read_list
from webmcp_lint.engine.tool_lists import saved_listing
from webmcp_lint.report.changes import FORMATS
from webmcp_lint.report.summary import tools_line


@click.command("diff")
@click.argument("base")
@common.paths_argument
@click.option(
    "--merge-base", is_flag=True, help="Compare the work tree with where HEAD parted from BASE."
)
@common.format_option(*FORMATS)
@common.output_option
@common.config_option
def command(
    base: str,
    paths: tuple[str, ...],
    merge_base: bool,
    format_name: str,
    output: str | None,
    config: str | None,
) -> int:
    """Show what changed for agents since BASE.

    BASE is a git revision or a list saved by `list --format json` or `probe --save`. It is compared
    with the work tree, or with a second saved list. It may also be a range, as for `git diff`:
    `main...HEAD` shows what this branch's commits changed. A breaking change, or one that makes a
    tool less safe, exits 1.
    """
    common.check_destination(output, paths)
    is_saved = os.path.isfile(base)
    if is_saved and merge_base:
        raise click.UsageError(f"--merge-base needs a git revision, and {base} is a file.")
    with common.progress_line() as progress:
        sides = Sides(paths or (".",), Flags(config), progress)
        if is_saved:
            other = saved_listing(paths[0], common.working_folder()) if len(paths) == 1 else None
            before, after = read_list(base), other or sides.work_tree()
        else:
            before, after = sides.from_git(base, merge_base)
    comparison = compare(before, after)._replace(notes=tuple(sides.notes))
    if output:
        common.save_report(output, FORMATS[format_name](comparison))
    printed = "text" if output else format_name
    common.show(FORMATS[printed](comparison))
    common.tell(tools_line(after["summary"]))
    return common.exit_code(sides.crashes, any(change.fails for change in comparison.changes))
