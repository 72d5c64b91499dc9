"""The uses of the old API in a package, in groups of files that may share a page."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall, api_calls
from webmcp_lint.discover.legacy.entry_points import EntryPoint, entry_points
from webmcp_lint.discover.legacy.old_methods import OldCall, old_calls
from webmcp_lint.discover.lifecycle.calls import is_fallback
from webmcp_lint.evaluate import Machine, Place
from webmcp_lint.fixes.migration.results import keys_used
from webmcp_lint.fixes.unread_text import mentions, unlinted_sources, whole
from webmcp_lint.fixes.workshop import Workshop
from webmcp_lint.model import standard
from webmcp_lint.model.legacy import LegacyRead, MethodUse
from webmcp_lint.model.surface import Package
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import HTML, is_minified
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

# MCP's servers and clients have the others too, and it costs much to tell theirs from the API's.
_OWN_WORDS = (
    *(standard.ENTRY_POINT, standard.TESTING_ENTRY_POINT),
    *(standard.PROVIDE, *standard.TEARDOWN_METHODS),
)
_WORDS = (*_OWN_WORDS, standard.REGISTER, "listTools", "unregister")


class Group(NamedTuple):
    paths: set[str]
    scripts: list[Script]
    reads: dict[LegacyRead, list[EntryPoint]]
    # The old calls that the code relies on, and those that are only a fallback.
    calls: dict[MethodUse, list[OldCall]]
    fallbacks: list[OldCall]
    # The keys that code uses on the result of each registration, where a promise lacks them.
    results: dict[Place, set[str]]

    def registrations(self, machine: Machine) -> Iterator[ApiCall]:
        """Less the retries in another form, and the positional calls that only a shim takes."""
        for script in self.scripts:
            found = api_calls(machine, script, standard.REGISTER)
            places = [call.place for call in found]
            for call in found:
                is_positional = len(syntax.arguments(call.place.node)) > 2
                is_retry = is_fallback(machine.at(call.place), places)
                if not is_positional and (not is_retry or _follows_a_removal(*call.place)):
                    yield call


def _follows_a_removal(script: Script, call: Node) -> bool:
    """It is in a `catch` that first removes the tool which had the name."""
    handler = syntax.enclosing(script, call, ("catch_clause",))
    return bool(handler) and any(any(script.words(m, handler)) for m in standard.TEARDOWN_METHODS)


def groups_in(machine: Machine, package: Package) -> list[Group]:
    project = machine.project
    facts = [fact for fact in package.facts if isinstance(fact, LegacyRead | MethodUse)]
    named = {path for word in _OWN_WORDS for path in project.mentioning(word)}
    found = {fact.span.file.path for fact in package.facts}
    found |= {made.span.file.path for tool in package.tools for made in tool.registrations}
    named |= found.intersection(project.mentioning(standard.REGISTER))
    paths = {path for path in named if project.packages.root_of_file(path) == package.root}
    paths |= {fact.span.file.path for fact in facts}
    return [_group(machine, own, facts) for own in _by_page(project, paths)]


def _by_page(project: Project, paths: set[str]) -> list[set[str]]:
    """A file that no page is seen to load may be on any that is built or filled in."""
    pages = {path: project.pages.loading(path) or frozenset([""]) for path in sorted(paths)}
    if any("" in own for own in pages.values()):
        for path, own in pages.items():
            pages[path] = own if all(_is_static(project, page) for page in own) else own | {""}
    for path, own in pages.items():
        pages[path] = own if all(page.endswith(HTML) for page in own) else own | {""}
    found: list[set[str]] = []
    for path, own in pages.items():
        joined = [group for group in found if any(own & pages[other] for other in group)]
        found = [*(group for group in found if group not in joined), {path}.union(*joined)]
    return found


def _is_static(project: Project, page: str) -> bool:
    """A whole page whose every script is there as the browser gets it."""
    loaded = project.pages.loaded_by(page) if page.endswith(HTML) else []
    document = project.document(page) if loaded else None
    tags = document.markup.tags if document and document.markup else []
    return (
        any(tag.name.lower() == "html" for tag in tags)
        and not project.pages.has_bundle(page)
        and all(path.endswith((*HTML, ".js", ".mjs")) for path in loaded)
        and all(
            name.startswith((".", "/", "http")) for p in loaded for name in project.specifiers(p)
        )
    )


def _group(machine: Machine, paths: set[str], facts: list[LegacyRead | MethodUse]) -> Group:
    scripts = [script for path in sorted(paths) for script in machine.scripts_in(path)]
    scripts = [s for s in scripts if any(s.mentions(w.encode()) for w in _WORDS)]
    group = Group(paths, scripts, {}, {}, [], {})
    reads = {span: f for f in facts if isinstance(f, LegacyRead) for span in (f.span, *f.others)}
    uses = {fact.span: fact for fact in facts if isinstance(fact, MethodUse)}
    for script in scripts:
        frame = machine.frame(script)
        for point in entry_points(frame):
            if read := reads.get(script.span(point.node).first_line()):
                group.reads.setdefault(read, []).append(point)
        for old in old_calls(frame):
            if use := uses.get(old.span):
                group.calls.setdefault(use, []).append(old)
            else:
                group.fallbacks.append(old)
    for call in group.registrations(machine) if group.reads or group.calls else ():
        is_old = len(syntax.arguments(call.place.node)) == 1 and call.how == "call"
        if is_old and (keys := keys_used(machine, call.place)):
            group.results[call.place] = keys
    return group


def unlinted_readers(shop: Workshop) -> list[str] | None:
    """Tests and excluded files that may use `navigator.modelContext`. None if too many to read."""
    files = unlinted_sources(shop)
    if files is None:
        return None
    return [
        file.path
        for file in files
        if all(any(mentions(whole(file), word)) for word in (standard.ENTRY_POINT, "navigator"))
        and not is_minified(file.data)
    ]
