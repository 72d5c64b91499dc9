"""The project's own types for the API, which must follow the code."""

from collections.abc import Callable, Iterator
from functools import cached_property

from tree_sitter import Node

from webmcp_lint.discover.legacy.entry_points import entry_points
from webmcp_lint.evaluate import Machine, Place
from webmcp_lint.fixes.migration.sites import Site
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.model.standard import ENTRY_POINT, OLD_METHODS, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_BODIES = ("interface_body", "object_type")
_NAMED = ("interface_declaration", "type_alias_declaration")
_OPTIONS = "options?: { signal?: AbortSignal }"


class Declarations:
    """`scripts` are those of the package that name the entry point."""

    def __init__(
        self, machine: Machine, scripts: list[Script], bench_of: Callable[[Script], Workbench]
    ) -> None:
        self._machine = machine
        self._scripts = [script for script in scripts if script.language != "javascript"]
        self._bench_of = bench_of

    @cached_property
    def _entry_members(self) -> list[Place]:
        """Each `modelContext: ...` in a type."""
        return [
            Place(script, member)
            for script in self._scripts
            for token in script.words(ENTRY_POINT)
            if (member := script.parent(token)) and member.type == "property_signature"
        ]

    def on(self, interface: str) -> Place | None:
        """The member that a global interface gets for the entry point."""
        for script, member in self._entry_members:
            owner = syntax.enclosing(script, member, _NAMED)
            if owner and script.text(syntax.field(owner, "name")) == interface:
                if script.parent(member) == owner.child_by_field_name("body"):
                    return Place(script, member)
        return None

    def is_read_besides(self, moved: set[tuple[Script, Node]]) -> bool:
        """Another package may lean on the declaration too."""
        project = self._machine.project
        roots = set(map(project.packages.root_of_file, project.mentioning(ENTRY_POINT)))
        return len(roots) > 1 or any(
            point.owner != "document" and (script, point.node) not in moved
            for script in self._scripts
            for point in entry_points(self._machine.frame(script))
        )

    def is_narrowed(self, script: Script) -> bool:
        """A test with `in` is what tells TypeScript of the key."""
        points = entry_points(self._machine.frame(script))
        return any(syntax.operator(point.node) == "in" for point in points)

    def copy_to_document(self, place: Place, is_still_read: bool) -> None:
        """Give `Document` the member that `Navigator` has."""
        script, member = place
        bench, owner = self._bench_of(script), syntax.enclosing(script, member, _NAMED) or member
        if not is_still_read and syntax.parts(script.parent(member)) == [member]:
            bench.draft.replace(syntax.field(owner, "name"), "Document")
            return
        statement = script.parent(owner) or owner
        prefix = "declare " * (statement.type == "ambient_declaration")
        code = "{prefix}interface Document {{\n\t{member};\n}}"
        own, kind = bench.draft.text(member), syntax.field(member, "type")
        if any(node.type in _BODIES for node in syntax.descendants(kind)):
            alias = bench.style.code(': Navigator["{key}"]', key=ENTRY_POINT)
            own = bench.draft.text_of_range(member.start_byte, kind.start_byte) + alias
        text = bench.style.code(code, prefix=prefix, member=own)
        lines = "\n" + f"\n{text}".replace("\n", f"\n{script.span(owner).indent}")
        bench.draft.insert(owner.end_byte, lines, 5)

    def declare_in(self, script: Script, is_optional: bool) -> None:
        """For a `Navigator` that is declared where the fix may not write."""
        bench = self._bench_of(script)
        text = bench.style.code(
            'interface Document {{\n\t{key}{mark}: Navigator["{key}"];\n}}',
            key=ENTRY_POINT,
            mark="?" * is_optional,
        )
        if script.is_module:
            text = f"declare global {{\n{text}".replace("\n", f"\n{bench.style.indent}") + "\n}"
        gap = "\n" if script.extent.text.endswith("\n") else "\n\n"
        bench.draft.insert(script.extent.end, f"{gap}{text}\n", 9)

    def is_cast(self, site: Site) -> bool:
        """Its context has a type that the code gives it, and so none from a package."""
        node: Node | None = site.receiver
        for _ in range(4):
            if node is None or any(n.type in syntax.CASTS for n in syntax.descendants(node)):
                return node is not None
            start = syntax.chain_start(node)
            variable = lookup(site.script, start) if start.type == "identifier" else None
            node = variable.start if variable else None
        return False

    @cached_property
    def contexts(self) -> list[Place]:
        """The bodies of the types that the model context is given."""
        written = [Place(s, syntax.field(member, "type")) for s, member in self._entry_members]
        for script in self._scripts:
            for point in entry_points(self._machine.frame(script)):
                written += (Place(script, node) for node in _types_around(script, point.node))
            for token in (token for method in OLD_METHODS for token in script.words(method)):
                guard = syntax.function_around(script, token).child_by_field_name("return_type")
                if guard and guard.type == "type_predicate_annotation":
                    written.append(Place(script, guard))
        found = dict.fromkeys(body for place in written for body in self._bodies(place, 0))
        return [body for body in found if any(_member(body, m) for m in (REGISTER, *OLD_METHODS))]

    def _bodies(self, place: Place, depth: int) -> Iterator[Place]:
        script, kind = place
        for node in syntax.descendants(kind, (*_BODIES, "type_arguments")):
            if node.type in _BODIES:
                yield Place(script, node)
            elif node.type == "type_identifier" and depth < 4:
                for other, named in self._named(script, script.text(node)):
                    for part in syntax.parts(named)[1:]:
                        yield from self._bodies(Place(other, part), depth + 1)

    def _named(self, script: Script, name: str) -> list[Place]:
        """The declarations of a type: in the script, or else in its package."""

        def declared(other: Script) -> Iterator[Place]:
            for token in other.words(name):
                above = other.parent(token) or token
                if above.type in _NAMED and syntax.is_field(token, above, "name"):
                    yield Place(other, above)

        project = self._machine.project
        root = project.packages.root_of_file(script.file.path)
        near = (
            path
            for method in (REGISTER, PROVIDE)
            for path in project.mentioning(method)
            if project.packages.root_of_file(path) == root
        )
        others = project.scripts_naming(name, dict.fromkeys(near))
        return [*declared(script)] or [place for other in others for place in declared(other)]

    def update(self, gone: set[str], gives_promise: bool) -> None:
        """`gone` are the old methods that no code calls any more."""
        for body in self.contexts:
            bench = self._bench_of(body.script)
            provide, register = _member(body, PROVIDE), _member(body, REGISTER)
            if register:
                _add_options(bench, register, gives_promise)
            elif provide:
                self._add_register(bench, provide, PROVIDE in gone)
            for method in gone if register else gone - {PROVIDE}:
                member = _member(body, method)
                if member and not _type_names(member) and (register or provide):
                    _remove_member(bench, member)

    def _add_register(self, bench: Workbench, provide: Node, replaces: bool) -> None:
        script, function = bench.script, _function_type(provide)
        given = syntax.parameters(function)[:1]
        context = syntax.parts(given[0].child_by_field_name("type"))[:1] if given else []
        tool, orphan = "unknown", None
        for other, body in (b for kind in context for b in self._bodies(Place(script, kind), 0)):
            tools = _member(Place(other, body), "tools")
            listed = syntax.parts(tools and tools.child_by_field_name("type"))
            if other is script and listed:
                tool = _item_type(script, listed[0])
                orphan = syntax.enclosing(script, body, _NAMED)
            elif listed:
                key = bench.style.code('"tools"')
                tool = f"NonNullable<{script.text(context[0])}[{key}]>[number]"
        parameters = f"(tool: {tool}, {_OPTIONS})"
        signature = (
            f": {parameters} => " if provide.type == "property_signature" else f"{parameters}: "
        )
        text = f"{REGISTER}{'?' * syntax.has_token(provide, '?')}{signature}Promise<void>"
        if not replaces:
            indent = script.span(provide).indent
            gap = f"{bench.style.semicolon}\n{indent}" if bench.draft.starts_line(provide) else "; "
            bench.draft.insert(provide.start_byte, text + gap)
            return
        bench.draft.replace(provide, text)
        if orphan and script.is_module and script.parent(orphan) == script.root:
            name = script.text(syntax.field(orphan, "name"))
            if not syntax.holds(orphan, provide) and len([*script.words(name)]) == 2:
                bench.draft.remove(orphan)


def _types_around(script: Script, node: Node) -> Iterator[Node]:
    """Those of its casts, of the variable that takes it, and of the function that returns it."""
    for above in script.ancestors(node):
        if above.type in syntax.CASTS:
            yield syntax.parts(above)[0 if above.type == "type_assertion" else -1]
        elif above.type in ("variable_declarator", *syntax.FIELDS, *syntax.FUNCTIONS):
            is_function = above.type in syntax.FUNCTIONS
            if not is_function or any(
                syntax.holds(r, node) for r in syntax.returned(script, above)
            ):
                yield from filter(
                    None, [above.child_by_field_name("return_type" if is_function else "type")]
                )
            return


def _member(body: Place, name: str) -> Node | None:
    members = syntax.parts(body.node)
    return next((m for m in members if body.script.text(syntax.key_of(m)) == name), None)


def _function_type(member: Node) -> Node:
    inner = syntax.parts(member.child_by_field_name("type"))
    return inner[0] if inner else member


def _type_names(node: Node) -> list[Node]:
    found = (n for n in syntax.descendants(node) if n.type == "type_identifier")
    return [name for name in found if name.text != b"Promise"]


def _item_type(script: Script, listed: Node) -> str:
    if listed.type == "readonly_type":
        return _item_type(script, syntax.parts(listed)[0])
    if listed.type == "array_type":
        return script.text(syntax.parts(listed)[0])
    if listed.type == "generic_type" and script.text(syntax.parts(listed)[0]).endswith("Array"):
        return script.text(syntax.parts(syntax.parts(listed)[1])[0])
    return f"NonNullable<{script.text(listed)}>[number]"


def _add_options(bench: Workbench, register: Node, gives_promise: bool) -> None:
    function = _function_type(register)
    given = syntax.parameters(function)
    if len(given) == 1 and not bench.script.text(given[0]).startswith("..."):
        indent = bench.script.span(given[0]).indent
        gap = f"\n{indent}" if bench.draft.starts_line(given[0]) else " "
        bench.draft.insert(given[0].end_byte, f",{gap}{_OPTIONS}")
    result = function.child_by_field_name("return_type")
    if result and gives_promise:
        kind = syntax.parts(result)[0] if result.type == "type_annotation" else result
        if bench.script.text(kind) != "any" and not (
            kind.type == "generic_type" and bench.script.text(syntax.parts(kind)[0]) == "Promise"
        ):
            bench.delete(kind, "Promise<void>")


def _remove_member(bench: Workbench, member: Node) -> None:
    following = member.next_sibling
    end = following.end_byte if following and following.type in (";", ",") else member.end_byte
    previous = member.prev_sibling or member
    if previous.type != "comment":
        bench.draft.replace_range(previous.end_byte, end, "")
