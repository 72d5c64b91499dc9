"""`webmcp-lint list`."""

from importlib import import_module

import click

from webmcp_lint.cli import common
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.globs import expanded
from webmcp_lint.engine.listing import Json
from webmcp_lint.engine.tool_lists import gather, only_named, without_findings
from webmcp_lint.report.catalogue.groups import found_line
from webmcp_lint.report.plain import json_text


@click.command("list")
@common.paths_argument
@click.option(
    "--tool",
    "names",
    metavar="NAME",
    multiple=True,
    help="Show only the tools of this name, in full and with their findings. Repeatable.",
)
@common.format_option("text", "json", "html", "markdown")
@common.output_option
@common.config_option
def command(
    paths: tuple[str, ...],
    names: tuple[str, ...],
    format_name: str,
    output: str | None,
    config: str | None,
) -> int:
    """List the tools as an agent would see them, and what they cost.

    `html` and `markdown` give a catalogue, with each tool's parameters and findings. A path may
    also be a list saved by `list --format json` or `probe --save`.
    """
    common.check_destination(output, paths)
    printed = "text" if output else format_name
    runs_rules = format_name in ("html", "markdown") or (bool(names) and printed == "text")
    with common.progress_line() as progress:
        root = common.working_folder()
        flags = Flags(config)
        found, crashes = gather(expanded(paths or ["."], flags), flags, root, progress, runs_rules)
    if names:
        found = only_named(found, names)
    if output:
        common.save_report(output, _render(found, format_name, bool(names)))
    common.show(_render(found, printed, bool(names)))
    if printed != "text":
        common.tell(found_line(found["summary"]))
    return common.exit_code(crashes, False)


def _render(found: Json, format_name: str, in_full: bool) -> str:
    if format_name == "json":
        return json_text(without_findings(found))
    is_table = format_name == "text" and not in_full
    module = "tool_table" if is_table else f"catalogue.{format_name}"
    report: str = import_module(f"webmcp_lint.report.{module}").render(found)
    return report
