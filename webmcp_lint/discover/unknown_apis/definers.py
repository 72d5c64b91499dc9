"""What may give the browser a name that it lacks: the project's code, or code from outside."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import MCP_SDK
from webmcp_lint.evaluate import Frame, Machine, Obj, terms
from webmcp_lint.model.libraries import BEHAVIOURS, POLYFILLS
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.scopes import declared_in, lookup, references, top_level
from webmcp_lint.source.script import Script

_PROBES = ("get", "has", "hasOwn", "hasOwnProperty", "call", "log", "warn", "error")
_COPIERS = ("assign", "defineProperties", "extend", "setPrototypeOf")
_MAY_LOAD = re.compile(
    rb"""<script\b[^<>]*src|(?:import|require)\s*\(?\s*["']|["']script["']|src:""", re.I
)
_FOR_SERVERS = ("mcp-handler", "@vercel/mcp-adapter", "@nuxtjs/mcp-toolkit", "fastmcp")
_RUNS_NO_CODE = re.compile(rf"{MCP_SDK}.*|@types/.*|.*[-/]types|.*\.(?:s?css|less)|node:.*")


def is_defined(machine: Machine, name: str) -> bool:
    """Whether the project writes a key of that name on what may be one of the browser's objects."""
    project = machine.project
    scripts = project.scripts_naming(name, project.mentioning(name))
    return any(_defines(machine.frame(script), name) for script in scripts)


def _defines(frame: Frame, name: str) -> bool:
    script = frame.script
    for member in syntax.members_named(script, name):
        write = syntax.assignment_to(script, member)
        if write and write.type in syntax.ASSIGNMENTS and not _is_own_object(frame, member):
            return True
    variable = None if script.is_module else top_level([script], name)
    if variable and variable.keyword in ("var", ""):
        if not any(syntax.members_named(script, name, variable.holder)):
            return True
    return any(_names_a_new_key(script, token) for token in script.words(name))


def _is_own_object(frame: Frame, member: Node) -> bool:
    holder = syntax.member_object(member)
    if holder.type == "this":
        return bool(syntax.enclosing(frame.script, holder, syntax.CLASSES))
    found = terms.present(frame.attempt(holder))
    return bool(found) and all(isinstance(term, Obj) and not term.rest for term in found)


def _names_a_new_key(script: Script, token: Node) -> bool:
    """As a string that may be used as a key, a bare global, or a key of a copied object."""
    above = script.parent(token) or token
    if token.type == "identifier":
        write = syntax.assignment_to(script, token)
        return bool(write and write.type in syntax.ASSIGNMENTS and not lookup(script, token))
    if above.type in ("string", "template_string"):
        _, holder = syntax.in_context(script, above)
        if taken := syntax.call_taking(script, above):
            return syntax.callee_name(script, taken[0]) not in _PROBES
        if holder.type != "pair" or not syntax.is_field(above, holder, "key"):
            return holder.type in ("variable_declarator", "array")
        above = holder
    literal = script.parent(above) if above.type in ("pair", "method_definition") else above
    taken = syntax.call_taking(script, literal) if literal and literal.type == "object" else None
    return bool(taken and syntax.callee_name(script, taken[0]) in _COPIERS)


def unread_code(machine: Machine, user: Script) -> list[str]:
    """The addresses and names of what runs in the package's pages, and is not there to be read."""
    project, path = machine.project, user.file.path
    root = project.packages.root_of_file(path)

    def find() -> list[str]:
        paths = (other for other in project.paths if project.packages.root_of_file(other) == root)
        wanted = (other for other in paths if project.matches(other, _MAY_LOAD))
        documents = filter(None, map(project.document, wanted))
        return [name for document in documents for name in _loaded_by(machine, document)]

    known = machine.models.packages
    imported = (
        name
        for name in _installers(machine, user)
        if not any(f"{name}/".startswith(f"{package}/") for package in known)
    )
    loaded: list[str] = machine.once(machine.root.memo, ("unread code", root), find, [])
    return [*imported, *loaded]


def libraries_of(machine: Machine, user: Script) -> list[str]:
    names = machine.project.packages.dependencies(user.file.path)
    return [n for n in names if not _RUNS_NO_CODE.fullmatch(n) and n not in _FOR_SERVERS]


def is_known_to_lack(package: str, key: str) -> bool:
    """No polyfill in the table puts the API on `window`, and a plain hook defines nothing."""
    if key == ENTRY_POINT:
        return package in BEHAVIOURS or package in POLYFILLS
    rows = BEHAVIOURS.get(package, ())
    return bool(rows) and all(row.brings_polyfill is False for _, row in rows)


def _loaded_by(machine: Machine, document: Document) -> Iterator[str]:
    project = machine.project
    for tag in document.markup.tags if document.markup else ():
        if tag.name.lower() == "script" and (url := tag.text("src") or tag.text(":src")):
            path = project.resolver.url(url, document.file.path)
            if path not in project.paths or project.is_built(path):
                yield url
    for script in document.scripts:
        yield from _imports(machine, script)
        yield from _added_scripts(script)


def _imports(machine: Machine, script: Script) -> Iterator[str]:
    """Those that are made for their effect, or by a call."""
    for keyword in (*script.words("import"), *script.words("require")):
        statement = script.parent(keyword) or keyword
        if call := syntax.call_of(script, keyword) or syntax.call_of(script, statement):
            yield from _unread(machine, script, syntax.arguments(call)[:1])
        elif statement.type == "import_statement":
            yield from _unread(machine, script, syntax.parts(statement)[:1])


def _installers(machine: Machine, script: Script) -> Iterator[str]:
    """The packages of which the script calls something only for its effect."""
    for name in declared_in(script, script.root).values():
        uses = references(name) if name.kind == "import" else ()
        calls = filter(None, (syntax.call_of(script, syntax.member_chain(script, u)) for u in uses))
        if any(syntax.in_context(script, call)[1].type == "expression_statement" for call in calls):
            yield from _unread(machine, script, syntax.parts(name.holder))


def _unread(machine: Machine, script: Script, sources: list[Node]) -> Iterator[str]:
    project = machine.project
    for name in filter(None, (syntax.string_value(script, source) for source in sources)):
        is_read = project.resolver.module(name, script.file.path) in project.paths
        if not (is_read or _RUNS_NO_CODE.fullmatch(name)):
            yield name


def _added_scripts(script: Script) -> Iterator[str]:
    """The code around each script element in JSX, in a head's options or of `createElement`."""
    for token in (*script.words("script"), *script.words("Script")):
        above = script.parent(token) or token
        taken = syntax.call_taking(script, above) if above.type == "string" else None
        if taken and syntax.callee_name(script, taken[0]) == "createElement":
            above = syntax.function_around(script, token)
        elif above.type not in (*syntax.JSX_TAGS, "pair"):
            continue
        for source in filter(None, map(script.parent, script.words("src", above))):
            value = syntax.assignment_to(script, source) or source
            yield script.text([value, *syntax.parts(value)][-1])
