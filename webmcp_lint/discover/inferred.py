"""Objects shaped like tools, for a package in which a registration could not be followed."""

import re
from collections.abc import Iterator

from webmcp_lint.discover.tools import build_tools
from webmcp_lint.evaluate.flow import is_server_code
from webmcp_lint.evaluate.machine import Machine
from webmcp_lint.evaluate.terms import Obj
from webmcp_lint.model.standard import EXECUTE_ALIASES, SCHEMA_ALIASES
from webmcp_lint.model.surface import Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_ABOUT_WEBMCP = re.compile(rb"(?i:web-?_?mcp)|odelContext(?!Protocol)")
_ON_A_SERVER = re.compile(
    r"[\\/](?:server|api|functions|backend|worker|scripts|[\w-]*mcp-server)[\\/]"
)
_OTHER_AGENTS = re.compile(
    rb"""from\s+["'](?:ai|openai|node:\w+|@(?:anthropic-ai|langchain|mastra)/[^"']*)["']"""
)


def inferred_tools(
    machine: Machine, root: str, broken: set[str], known: list[Tool]
) -> Iterator[Tool]:
    """`broken` holds the files in which a trail ended."""
    project = machine.project
    linked = {*broken}
    for path in broken:
        linked.update(project.importers(path), project.imports(path))
    linked.update([other for path in linked for other in project.imports(path)])
    taken = {span for tool in known for span in (tool.span, tool.span_of("description"))}
    names = {tool.name for tool in known}
    for path in project.mentioning("description"):
        data, relative = project.data(path), path.removeprefix(root)
        if project.packages.root_of_file(path) != root or not re.search(
            rb"execute|handler|nputSchema", data
        ):
            continue
        is_about = _ABOUT_WEBMCP.search(data) or _ABOUT_WEBMCP.search(
            relative.encode("utf-8", "replace")
        )
        if (
            not (is_about or path in linked)
            or _ON_A_SERVER.search(relative)
            or _OTHER_AGENTS.search(data)
        ):
            continue
        document = project.document(path)
        for script in document.scripts if document else []:
            for tool in _shaped_like_tools(machine, script) if not is_server_code(script) else ():
                if (
                    tool.name
                    and tool.name not in names
                    and not taken & {tool.span, tool.span_of("description")}
                ):
                    yield tool


def _shaped_like_tools(machine: Machine, script: Script) -> Iterator[Tool]:
    frame = machine.at(script)
    for token in script.words("description"):
        pair = script.parent(token)
        literal = pair and pair.type == "pair" and script.parent(pair)
        if not literal:
            continue
        keys = {syntax.key_name(script, syntax.key_of(part)) for part in syntax.parts(literal)}
        has_schema = keys & {"inputSchema", *SCHEMA_ALIASES}
        if "name" in keys and ("execute" in keys or (has_schema and keys & {*EXECUTE_ALIASES})):
            term = frame.attempt(literal)
            if isinstance(term, Obj):
                yield from build_tools(frame, term, "inferred", None)[0]
