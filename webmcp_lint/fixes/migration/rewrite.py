"""Which calls and tests of one group of files change, and whether all of them can."""

from collections.abc import Callable

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall, contexts_in
from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Machine, Obj, terms
from webmcp_lint.fixes.migration import feature_tests
from webmcp_lint.fixes.migration.calls import Calls
from webmcp_lint.fixes.migration.circles import circles_of
from webmcp_lint.fixes.migration.handles import handles_in
from webmcp_lint.fixes.migration.names import fixed_names
from webmcp_lint.fixes.migration.sites import (
    Site,
    registration_site,
    site_of,
    value_of,
    values_of,
    where,
)
from webmcp_lint.fixes.migration.statements import is_dropped
from webmcp_lint.fixes.migration.survey import Group
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model import standard
from webmcp_lint.model.surface import BadCall, Package
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script


class Rewrite:
    def __init__(
        self,
        machine: Machine,
        package: Package,
        group: Group,
        bench_of: Callable[[Script], Workbench],
    ) -> None:
        # The registrations that were given a signal, or written anew.
        self.changed: list[Site] = []
        # The old methods that some call still makes.
        self.still_called = {old.method for old in group.fallbacks}
        self.has_changed_tests = False
        # With any stub of the code's own, which stands in where the API is missing.
        self.polyfills = package.polyfills
        self._machine = machine
        self._package = package
        self._group = group
        self._bench_of = bench_of

    def migrate(self, olds: list[OldCall], is_checked: Callable[[Site], bool]) -> None:
        machine, found = self._machine, self._registrations(olds)
        registers = [registration_site(call) for call in found]
        named = [old for old in dict.fromkeys(olds) if old.method != "unregister"]
        sites = [site_of(machine, old) for old in named]
        spare = [site for site in sites if _is_beside_an_abort(machine, site, registers)]
        sites = [site for site in sites if site not in spare]
        handles = handles_in(
            machine, [old for old in olds if old not in named], registers, self._group.results
        )
        every = [*registers, *sites]
        for site in (site for site in sites if site.script.root.is_error):
            raise Withheld(
                f"No statement holds the call at {site.where}. Correct the syntax first."
            )
        if any(_may_be_a_stub(machine, site) for site in every):
            stub = {"api", "unregister", *standard.OLD_METHODS}
            self.polyfills = self.polyfills._replace(home_made=self.polyfills.home_made | stub)
        self._check_owners(olds)
        self._check_retries(registers)
        circles = [every] if handles else circles_of(machine, self._package, every)
        reached = [site for circle in circles for site in circle]
        self._check_removals(sites, bool(found) or any(site.kind == "provide" for site in sites))
        self._check_signals([call for call in found if registration_site(call) in reached], sites)
        writers = [
            Calls(machine, self._bench_of, circle, handles, self.polyfills, is_checked)
            for circle in circles
        ]
        kept = [extent for writer in writers for extent in writer.kept_extents()]
        if kept:
            self._check_kept(sites[0], [*reached, *(s for s in registers if s.own_signal)])
        for method in {site.method for site in sites}:
            self._retarget(method, self._group.scripts, kept)
            for script in self._group.scripts:
                feature_tests.check_other_mentions(machine, script, method)
        for site in spare:
            self._bench_of(site.script).make_optional(site.call)
            self.still_called.add(site.method)
        for writer in writers:
            writer.write()
            self.changed += writer.changed

    def retarget_lone_tests(self, moved: list[Script]) -> None:
        """A test for a method that nothing calls can only be a test for the API."""
        called = self.still_called | {use.method for use in self._group.calls}
        for method in {standard.PROVIDE, *standard.TEARDOWN_METHODS} - called:
            self._retarget(method, [s for s in self._group.scripts if s in moved], [])

    def _retarget(
        self, method: str, scripts: list[Script], kept: list[tuple[Script, Node]]
    ) -> None:
        """All but those that guard a call which stays."""
        staying = [old for old in self._group.fallbacks if old.method == method]
        for script in scripts:
            for test in feature_tests.tests_for(self._machine, script, method):
                is_kept = any(s is script and syntax.holds(node, test.node) for s, node in kept)
                is_needed = any(test.guards(old.member.script, old.call) for old in staying)
                if not (is_kept or is_needed or test.is_only_shown):
                    feature_tests.retarget(self._bench_of(script), test)
                    self.has_changed_tests = True

    def _registrations(self, olds: list[OldCall]) -> list[ApiCall]:
        """Less those of scripts on today's API, whose tools no call on `navigator` swept away."""
        is_apart = not self._package.polyfills.has_any and all(
            old.owners == {"navigator"} and old.method != "unregisterTool" for old in olds
        )
        old_scripts = {old.member.script for old in olds}
        return [
            call
            for call in self._group.registrations(self._machine)
            if not is_apart or call.owners != {"document"} or call.place.script in old_scripts
        ]

    def _check_kept(self, removal: Site, signalled: list[Site]) -> None:
        """A call that stays is a fallback only beside a tool that has a signal."""
        refused = {fact.span for fact in self._package.facts if isinstance(fact, BadCall)}
        adding = (site for site in signalled if site.kind in ("register", "provide"))
        if all(site.script.span(site.member) in refused for site in adding):
            raise Withheld(
                f"`{removal.method}` at {removal.where} names no tool that this code registers. "
                "Correct the name, or remove the call."
            )

    def _check_owners(self, olds: list[OldCall]) -> None:
        """Where no finding leads to `document`, new calls would hide that none finds the API."""
        for old in olds if not self._group.reads and not self._package.polyfills.has_any else ():
            if "navigator" in old.owners and "document" not in old.owners:
                raise Withheld(f"First make the call at {where(old.span)} look on `document`.")

    def _check_retries(self, registers: list[Site]) -> None:
        for site in registers:
            attempt = syntax.enclosing(site.script, site.call, ("try_statement", *syntax.FUNCTIONS))
            handler = attempt and attempt.child_by_field_name("handler")
            is_retried = handler and any(
                other.script is site.script
                and syntax.holds(handler, other.call)
                and not syntax.holds(handler, site.call)
                for other in registers
            )
            if is_retried and is_dropped(site.script, site.call):
                raise Withheld(
                    f"The call at {site.where} no longer throws, so its `catch` would never run. "
                    "Write `await` before it, or remove the tool first."
                )

    def _check_signals(self, found: list[ApiCall], sites: list[Site]) -> None:
        for call in found:
            given, member = syntax.arguments(call.place.node), call.source.node
            is_direct = syntax.callee(call.place.node) == member and member.type in syntax.MEMBERS
            is_readable = call.owners and is_direct and given and given[0].type != "spread_element"
            if not given or (sites and not is_readable):
                raise Withheld(f"A signal cannot be added to the call at {where(call.place.span)}.")
        for script in self._group.scripts if sites else ():
            for member in syntax.members_named(script, standard.REGISTER):
                is_set = syntax.assignment_to(script, member)
                if is_set and contexts_in(
                    self._machine.frame(script), syntax.member_object(member)
                ):
                    place = where(script.span(member))
                    raise Withheld(
                        f"`{standard.REGISTER}` is replaced at {place}, and may drop signals."
                    )

    def _check_removals(self, sites: list[Site], has_own: bool) -> None:
        """A signal reaches neither a form's tool nor one that a library registers."""
        near = [tool for tool in self._package.tools if tool.files & self._group.paths]
        elsewhere = [
            tool
            for tool in self._package.tools
            if tool.library or tool.files & self._group.paths
            if tool.library
            or all(r.span.file.path not in self._group.paths for r in tool.registrations)
        ]
        has_hooks = any(tool in elsewhere for tool in near)
        others = {tool.name for tool in (*elsewhere, *near) if tool in elsewhere or tool.form}
        for site in (site for site in sites if site.kind != "provide"):
            names = fixed_names(self._machine, site, may_vary=True)
            is_foreign = not others.isdisjoint(names or ())
            if not has_own or is_foreign or (has_hooks and site.kind == "clear"):
                raise Withheld(
                    f"`{site.method}` at {site.where} removes tools that other code registers. "
                    "Give that code a signal, and abort it."
                )


def _may_be_a_stub(machine: Machine, site: Site) -> bool:
    """As in `navigator.modelContext ?? { registerTool() {} }`."""
    found = terms.present(machine.frame(site.script).attempt(site.receiver))
    return site.member.type in syntax.MEMBERS and any(isinstance(term, Obj) for term in found)


def _is_beside_an_abort(machine: Machine, site: Site, registers: list[Site]) -> bool:
    """The code already removes its tools by a signal, and only makes the old call too."""
    if site.kind == "provide" or not registers or not all(other.own_signal for other in registers):
        return False
    made = {
        term.inner.span
        for other in registers
        if (signal := other.own_signal)
        for term in values_of(machine, other.script, value_of(signal))
        if isinstance(term, terms.Host) and term.inner
    }
    function = syntax.function_around(site.script, site.call)
    aborted = map(syntax.member_object, syntax.members_named(site.script, "abort", function))
    return any(
        (node.type == "call_expression" and syntax.callee_name(site.script, node) == "get")
        or any(term.span in made for term in values_of(machine, site.script, node))
        for node in aborted
    )
