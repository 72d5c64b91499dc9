"""One fix: the moves, the calls, their feature tests and their types."""

import os

from tree_sitter import Node

from webmcp_lint.discover.api_calls import MCP_SDK, ApiCall
from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration import feature_tests
from webmcp_lint.fixes.migration.calls import Calls
from webmcp_lint.fixes.migration.declarations import Declarations
from webmcp_lint.fixes.migration.handles import handles_in
from webmcp_lint.fixes.migration.moves import Move
from webmcp_lint.fixes.migration.obstacles import obstacles
from webmcp_lint.fixes.migration.sites import Site, registration_site, site_of, where
from webmcp_lint.fixes.migration.survey import Group, unlinted_readers
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model import standard
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.legacy import LegacyRead, MethodUse
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_MOST_OBSTACLES = 3


class Patch:
    """It mends the `uses`, which are of these groups."""

    def __init__(
        self,
        machine: Machine,
        shop: Workshop,
        groups: list[Group],
        uses: set[LegacyRead | MethodUse],
    ) -> None:
        self._machine = machine
        self._package = package = shop.package
        self._groups = groups
        self._uses = uses
        self._benches: dict[Script, Workbench] = {}
        self._is_safe = True
        self._still_called: set[str] = set()
        self._scripts = [script for group in groups for script in group.scripts]
        self._types = Declarations(machine, self._scripts, self._bench)
        self._unlinted = unlinted_readers(shop)
        polyfills = package.polyfills
        self._keeps_fallback = polyfills.serves_only_navigator
        self._leaves_polyfill = self._keeps_fallback or any(
            polyfill.is_conditional for polyfill in polyfills.published
        )

    def fix(self) -> Fix:
        self._check_obstacles()
        self._move()
        rewritten = [self._rewrite(group) for group in self._groups]
        if any(site.script.language != "javascript" for sites in rewritten for site in sites):
            self._types.update(self._methods_gone(), not self._package.polyfills.has_any)
        edits = [edit for bench in self._benches.values() for edit in self._edits_of(bench)]
        title = "Move to `document.modelContext`"
        if any(isinstance(use, MethodUse) for use in self._uses):
            title = "Migrate to `registerTool` and `AbortController`"
        elif self._keeps_fallback:
            title = "Look on `document` first"
        if self._unlinted:
            title += f"; `{os.path.basename(self._unlinted[0])}` must follow by hand"
            self._is_safe = False
        return Fix(title, tuple(edits), self._is_safe)

    def _bench(self, script: Script) -> Workbench:
        if script not in self._benches:
            self._benches[script] = Workbench(self._machine.project, script)
        return self._benches[script]

    def _edits_of(self, bench: Workbench) -> list[Edit]:
        """In a quoted string or an attribute, a quote or a line's end would break the holder."""
        script, edits = bench.script, bench.edits()
        holder = script.outer and script.outer.root.descendant_for_byte_range(*script.extent[1:])
        strings = [holder, *script.outer.ancestors(holder)] if script.outer and holder else []
        is_quoted = next((n.type for n in strings if n.type.endswith("string")), "") == "string"
        if is_quoted or script.is_attribute:
            if not all(edit.text.replace(".", "").isidentifier() for edit in edits):
                place = where(edits[0].span)
                raise Withheld(f"The code at {place} is in a string or an attribute.")
        return edits

    def _check_obstacles(self) -> None:
        found = [
            f"replace `listTools` at {where(use.span)} with `await getTools()`"
            for group in self._groups
            for use in group.calls
            if use.method == "listTools" and (not use.guarded or self._leaves_polyfill)
        ]
        polyfills = self._package.polyfills
        is_awake = polyfills.may_hand_navigator_on and not self._leaves_polyfill
        if not is_awake and any(isinstance(use, LegacyRead) for use in self._uses):
            for group in self._groups:
                found += obstacles(
                    self._machine, self._package, group.paths, group.scripts, self._leaves_polyfill
                )
        if found:
            steps = "; ".join([*dict.fromkeys(found)][:_MOST_OBSTACLES])
            raise Withheld(f"The migration would break the rest. First, by hand: {steps}.")
        unread = {tool.span.file.path for tool in self._package.tools if tool.handler is None}
        scripts = self._machine.project.scripts_naming(standard.CONFIRM, sorted(unread))
        if self._leaves_polyfill or any(any(s.words(standard.CONFIRM)) for s in scripts):
            self._is_safe = False

    def _move(self) -> None:
        every = {read: points for group in self._groups for read, points in group.reads.items()}
        chosen = [point for read, points in every.items() if read in self._uses for point in points]
        undeclared = []
        is_declared = bool(self._types.on("Navigator") or self._types.on("Document"))
        for script in dict.fromkeys(point.script for point in chosen):
            points = [point for point in chosen if point.script is script]
            move = Move(
                self._machine, self._bench(script), points, self._keeps_fallback, is_declared
            )
            self._is_safe &= move.is_safe
            undeclared += [script] * move.needs_declaration
        if undeclared and not self._types.on("Document"):
            moved = {(point.script, point.node) for point in chosen}
            is_still_read = self._keeps_fallback or bool(self._unlinted)
            self._declare(undeclared, is_still_read or self._types.is_read_besides(moved))

    def _declare(self, scripts: list[Script], is_still_read: bool) -> None:
        """TypeScript must know `document.modelContext` as it knew `navigator.modelContext`."""
        member, project = self._types.on("Navigator"), self._machine.project
        self._is_safe &= not self._has_typed_packages(scripts[0])
        if member and project.is_shown(member.script.file.path):
            self._types.copy_to_document(member, is_still_read)
        elif member:
            self._types.declare_in(scripts[0], syntax.has_token(member.node, "?"))
        else:
            self._is_safe &= all(self._types.is_narrowed(script) for script in scripts)

    def _has_typed_packages(self, script: Script) -> bool:
        names = self._machine.project.packages.dependencies(script.file.path)
        return any("mcp" in name and not name.startswith(MCP_SDK) for name in names)

    def _is_checked(self, site: Site) -> bool:
        """The types of a package that has the old methods check the call."""
        return (
            site.script.language != "javascript"
            and not self._types.contexts
            and self._has_typed_packages(site.script)
            and not self._types.is_cast(site)
        )

    def _rewrite(self, group: Group) -> list[Site]:
        """Gives the registrations that have changed."""
        machine = self._machine
        olds = [old for use, own in group.calls.items() if use in self._uses for old in own]
        olds = [old for old in olds if old.method != "listTools"]
        if not olds:
            self._retarget_tests(group, [], [])
            return []
        self._is_safe = False
        # What is registered on `document` was never within reach of a call on `navigator`.
        is_apart = all(old.owners == {"navigator"} for old in olds)
        is_apart = is_apart and not self._package.polyfills.has_any
        found = [
            c for c in group.registrations(machine) if not is_apart or c.owners != {"document"}
        ]
        registers = [registration_site(call) for call in found]
        named = [old for old in olds if old.method != "unregister"]
        sites = [site_of(machine, old) for old in dict.fromkeys(named)]
        removals = [site for site in sites if site.kind in ("remove", "clear")]
        spare = [site for site in removals if _is_beside_an_abort(site, registers)]
        for site in (site for site in spare if not syntax.is_optional(site.call)):
            self._bench(site.script).draft.insert(
                syntax.field(site.call, "arguments").start_byte, "?."
            )
        sites = [site for site in sites if site not in spare]
        self._check_registrations(group, found, sites)
        handles = handles_in(machine, [old for old in olds if old not in named], registers)
        polyfills = self._package.polyfills
        calls = Calls(
            machine, self._bench, [*registers, *sites], handles, polyfills, self._is_checked
        )
        kept = [(site.script, site.call) for site in spare]
        guarding = [old for old in named if (old.member.script, old.call) not in kept]
        self._retarget_tests(group, guarding, calls.kept_extents() + kept)
        calls.write()
        self._still_called |= {site.method for site in spare}
        return calls.changed

    def _check_registrations(self, group: Group, found: list[ApiCall], sites: list[Site]) -> None:
        removals = [site for site in sites if site.kind in ("remove", "clear")]
        for call in found if sites else ():
            script, node = call.place
            given = syntax.arguments(node)
            is_direct = (
                syntax.callee(node) == call.source.node and call.source.node.type in syntax.MEMBERS
            )
            if not (call.owners and is_direct and given) or given[0].type == "spread_element":
                raise Withheld(
                    f"A signal cannot be added to the call at {where(script.span(node))}."
                )
        has_own = found or any(site.kind == "provide" for site in sites)
        by_library = [t for t in self._package.tools if t.library and t.files & group.paths]
        if removals and (not has_own or (by_library and any(s.kind == "clear" for s in removals))):
            site = removals[0]
            raise Withheld(
                f"`{site.method}` at {site.where} removes tools that other code registers. "
                "Give that code a signal, and abort it."
            )

    def _retarget_tests(
        self, group: Group, olds: list[OldCall], kept: list[tuple[Script, Node]]
    ) -> None:
        """All but those that guard a call which stays."""
        staying = [(old.member.script, old.call, old.method) for old in group.fallbacks]
        for method in (standard.PROVIDE, *standard.TEARDOWN_METHODS):
            is_migrated = any(old.method == method for old in olds)
            is_called = any(name == method for *_, name in staying)
            if not is_migrated and (is_called or any(use.method == method for use in group.calls)):
                continue
            for script in group.scripts:
                is_moved = script in self._benches
                for test in feature_tests.tests_for(self._machine, script, method):
                    is_kept = any(s is script and syntax.holds(n, test.node) for s, n in kept)
                    is_needed = any(
                        test.guards(s, call) for s, call, name in staying if name == method
                    )
                    if (is_migrated or is_moved) and not (
                        is_kept or is_needed or test.is_only_shown
                    ):
                        feature_tests.retarget(self._bench(script), test)
                        self._is_safe = False

    def _methods_gone(self) -> set[str]:
        staying = {old.method for group in self._groups for old in group.fallbacks}
        methods = {standard.PROVIDE, *standard.TEARDOWN_METHODS} - staying - self._still_called
        return {method for method in methods if not self._package.polyfills.may_supply(method)}


def _is_beside_an_abort(site: Site, registers: list[Site]) -> bool:
    """The code already removes its tools by a signal, and only makes the old call too."""
    function = syntax.function_around(site.script, site.call)
    aborts = syntax.members_named(site.script, "abort", function)
    return bool(registers) and all(other.own_signal for other in registers) and any(aborts)
