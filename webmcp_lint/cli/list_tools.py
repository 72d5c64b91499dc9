"""`webmcp-lint list`."""

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.listing import Json, listing
from webmcp_lint.engine.session import Session
from webmcp_lint.report.plain import json_text
from webmcp_lint.report.summary import tools_line


@click.command("list")
@common.paths_argument
@common.format_option("text", "json")
@common.output_option
@common.config_option
def command(
    paths: tuple[str, ...], format_name: str, output: str | None, config: str | None
) -> int:
    """List the tools as an agent would see them, and what they cost."""
    common.check_destination(output, paths)
    with common.progress_line() as progress:
        session = Session(paths or ["."], Flags(config), progress=progress)
        found = listing(session.inventory(), common.working_folder())
    chosen = json_text(found) if format_name == "json" else _table(found)
    if output:
        common.save_report(output, chosen)
    common.show(_table(found) if output else chosen)
    if format_name == "json" and not output:
        common.tell(tools_line(found["summary"]))
    return common.exit_code(session.crashes, False)


def _table(found: Json) -> str:
    from webmcp_lint.report import tool_table

    return tool_table.render(found)
