"""Objects shaped like tools, for a package in which a registration could not be followed."""

import re
from collections.abc import Iterator

from webmcp_lint.discover.api_calls import MCP_SDK, is_about_webmcp
from webmcp_lint.discover.registrations.tools import build_tools
from webmcp_lint.evaluate import Machine, Obj
from webmcp_lint.model import guesses
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import EXECUTE_ALIASES, SCHEMA_ALIASES
from webmcp_lint.model.surface import Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

_HAS_A_FIELD = re.compile(rb"execute|handler|nputSchema")
_OTHER_AGENTS = re.compile(r"ai|openai|node:\w+|@(?:anthropic-ai|langchain|mastra)/.*")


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
    for script in _candidates(project, root, linked):
        for tool in _shaped_like_tools(machine, script, taken):
            is_new = not taken & {tool.span, tool.span_of("description")}
            if tool.name and tool.name not in names and is_new:
                yield tool


def _candidates(project: Project, root: str, linked: set[str]) -> Iterator[Script]:
    for path in project.mentioning("description"):
        data, relative = project.data(path), path.removeprefix(root)
        if project.packages.root_of_file(path) != root or guesses.SERVER_FOLDER.search(relative):
            continue
        may_be_about = guesses.ABOUT_WEBMCP.search(relative.encode("utf-8", "replace") + data)
        if _HAS_A_FIELD.search(data) and (may_be_about or path in linked):
            for script in project.scripts_naming("description", [path]):
                is_wanted = path in linked or is_about_webmcp(script, relative)
                yield from [script] if is_wanted and not _serves_another_agent(script) else ()


def _serves_another_agent(script: Script) -> bool:
    sources = (statement.child_by_field_name("source") for statement in script.root.named_children)
    names = (syntax.string_value(script, source) or "" for source in sources if source)
    return any(map(_OTHER_AGENTS.fullmatch, names)) or syntax.imports_from_package(script, MCP_SDK)


def _shaped_like_tools(machine: Machine, script: Script, taken: set[Span]) -> Iterator[Tool]:
    frame = machine.frame(script)
    for token in script.words("description"):
        pair = script.parent(token)
        literal = pair and pair.type == "pair" and script.parent(pair)
        if not literal:
            continue
        key_nodes = [syntax.key_of(part) for part in syntax.parts(literal)]
        # Building a tool is costly, so one that is known by a key here is not built again.
        if taken.intersection(map(script.span, key_nodes)):
            continue
        keys = {syntax.key_name(script, key) for key in key_nodes}
        has_schema = keys & {"inputSchema", *SCHEMA_ALIASES}
        if "name" in keys and ("execute" in keys or (has_schema and keys & {*EXECUTE_ALIASES})):
            term = frame.attempt(literal)
            if isinstance(term, Obj):
                yield from build_tools(frame.at(literal), term, "inferred", None).tools
