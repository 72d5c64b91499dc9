"""One fix: the moves, the calls, their feature tests and their types."""

import os
from functools import cached_property

from webmcp_lint.discover.api_calls import MCP_SDK
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration.declarations import Declarations
from webmcp_lint.fixes.migration.moves import Move
from webmcp_lint.fixes.migration.obstacles import obstacles
from webmcp_lint.fixes.migration.rewrite import Rewrite
from webmcp_lint.fixes.migration.sites import Site, where
from webmcp_lint.fixes.migration.survey import Group, unlinted_readers
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model import standard
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.legacy import LegacyRead, MethodUse
from webmcp_lint.model.spans import Span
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
        self._shop = shop
        self._package = package = shop.package
        self._groups = groups
        self._uses = uses
        self._benches: dict[Script, Workbench] = {}
        self._is_safe = True
        self._scripts = [script for group in groups for script in group.scripts]
        self._types = Declarations(machine, self._scripts, self._bench)
        polyfills = package.polyfills
        self._keeps_fallback = polyfills.serves_only_navigator
        self._leaves_polyfill = self._keeps_fallback or any(
            polyfill.is_conditional for polyfill in polyfills.published
        )

    def fix(self) -> Fix:
        self._check_obstacles()
        self._move()
        has_calls = self._rewrite([*self._benches])
        edits = [edit for bench in self._benches.values() for edit in self._edits_of(bench)]
        title = "Move to `document.modelContext`"
        if has_calls:
            title = "Migrate to `registerTool` and `AbortController`"
        elif self._keeps_fallback:
            title = "Look on `document` first"
        if self._unlinted:
            title += f"; `{os.path.basename(self._unlinted[0])}` must follow by hand"
        self._is_safe &= self._unlinted == []
        return Fix(title, tuple(edits), self._is_safe)

    @cached_property
    def _unlinted(self) -> list[str] | None:
        """This reads the package's tests, which a withheld fix seldom needs."""
        return unlinted_readers(self._shop)

    def _bench(self, script: Script) -> Workbench:
        if script not in self._benches:
            self._benches[script] = Workbench(self._machine.project, script)
        return self._benches[script]

    def _edits_of(self, bench: Workbench) -> list[Edit]:
        """In a quoted string or an attribute, a quote or a line's end would break the holder."""
        script, edits = bench.script, bench.edits()
        for edit in edits:
            for start, end, *_ in script.placeholders:
                lost = Span(script.file, start, end)
                is_cut = start < edit.span.end and edit.span.start < end
                if is_cut and not any(lost.text in other.text for other in edits):
                    raise Withheld(f"The template's tag at {where(lost)} would be lost.")
        holder = script.outer and script.outer.root.descendant_for_byte_range(*script.extent[1:])
        strings = [holder, *script.outer.ancestors(holder)] if script.outer and holder else []
        is_quoted = next((n.type for n in strings if n.type.endswith("string")), "") == "string"
        if is_quoted or script.is_attribute:
            if not all(edit.text.replace(".", "").isidentifier() for edit in edits):
                place = where(edits[0].span)
                raise Withheld(f"The code at {place} is in a string or an attribute.")
        return edits

    def _check_obstacles(self) -> None:
        found: list[str] = []
        polyfills = self._package.polyfills
        is_awake = polyfills.may_hand_navigator_on and not self._leaves_polyfill
        if not is_awake and any(isinstance(use, LegacyRead) for use in self._uses):
            for group in self._groups:
                found += obstacles(self._machine, self._package, group, self._leaves_polyfill)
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
            is_still_read = self._keeps_fallback or self._unlinted != []
            self._declare(undeclared, is_still_read or self._types.is_read_besides(moved))

    def _declare(self, scripts: list[Script], is_still_read: bool) -> None:
        """TypeScript must know `document.modelContext` as it knew `navigator.modelContext`."""
        member, project = self._types.on("Navigator"), self._machine.project
        self._is_safe &= not self._has_typed_packages(scripts[0])
        if member and project.is_shown(member.script.file.path):
            self._types.copy_to_document(member, is_still_read)
        elif member:
            self._types.declare_in(scripts[0], syntax.has_token(member.node, "?"))
        elif not all(map(self._types.is_narrowed, scripts)):
            self._is_safe = False
            if self._has_types_for_navigator_only(scripts[0]):
                self._types.declare_in(scripts[0], False)

    def _has_types_for_navigator_only(self, script: Script) -> bool:
        project, path = self._machine.project, script.file.path
        names = [n for n in project.packages.dependencies(path) if n.startswith("@mcp-b/")]
        if names:
            return all(project.version_of(name, path).satisfies("<3") for name in names)
        return self._has_typed_packages(script) and any(group.calls for group in self._groups)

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

    def _rewrite(self, moved: list[Script]) -> bool:
        """Whether any call has changed."""
        machine = self._machine
        rewrites, has_calls = [], False
        for group in self._groups:
            rewrites.append(rewrite := Rewrite(machine, self._package, group, self._bench))
            chosen = (use for use in group.calls if use in self._uses and use.method != "listTools")
            olds = [old for use in chosen for old in group.calls[use]]
            if olds or group.results:
                has_calls = True
                rewrite.migrate(olds, self._is_checked)
            rewrite.retarget_lone_tests(moved)
            self._is_safe &= not (has_calls or rewrite.has_changed_tests)
        if any(site.script.language != "javascript" for r in rewrites for site in r.changed):
            gone = {
                method
                for method in (standard.PROVIDE, *standard.TEARDOWN_METHODS)
                if not any(
                    method in r.still_called or r.polyfills.may_supply(method) for r in rewrites
                )
            }
            self._types.update(gone, gives_promise=not any(r.polyfills.has_any for r in rewrites))
        return has_calls
