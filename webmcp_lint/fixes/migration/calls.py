"""Rewriting the calls of the scripts that share a page."""

from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from webmcp_lint.discover.api_calls import api_calls
from webmcp_lint.evaluate import Machine, terms
from webmcp_lint.fixes.migration import registrations
from webmcp_lint.fixes.migration.cleanups import HookCode
from webmcp_lint.fixes.migration.draft import lasting_comments, variants_of
from webmcp_lint.fixes.migration.handles import handle_for
from webmcp_lint.fixes.migration.lifetimes import lifetimes_of
from webmcp_lint.fixes.migration.provisions import Provision, SignalFor
from webmcp_lint.fixes.migration.removals import extent_of
from webmcp_lint.fixes.migration.schemas import can_be_adapted
from webmcp_lint.fixes.migration.sites import (
    Site,
    is_optional_parameter,
    is_plain,
    value_of,
    values_of,
)
from webmcp_lint.fixes.migration.statements import statement_of
from webmcp_lint.fixes.migration.stores import StoreCode
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script


class Calls:
    """`handles` are the registrations whose result removes them, each with the key that does it.

    `is_checked` tells whether an old package's types check a site.
    """

    def __init__(
        self,
        machine: Machine,
        bench_of: Callable[[Script], Workbench],
        sites: Sequence[Site],
        handles: dict[Site, str],
        polyfills: Polyfills,
        is_checked: Callable[[Site], bool],
    ) -> None:
        # The registrations that were given a signal, or written anew.
        self.changed: list[Site] = []
        self._in_sequence: list[Site] = []
        self._machine = machine
        self._bench_of = bench_of
        self._sites = sites
        self._handles = handles
        self._polyfills = polyfills
        self._is_checked = is_checked
        self._hooked, self._store = lifetimes_of(machine, sites)
        self._hook_code = {
            hook: HookCode(
                bench_of(hook.script), hook, [s for s, h in self._hooked.items() if h == hook]
            )
            for hook in dict.fromkeys(self._hooked.values())
        }
        scripts = {site.script for site in sites}
        self._global_key = None
        if len(scripts) > 1 or any(script.is_instance for script in scripts):
            names = variants_of("webmcpController" + "s" * (self._store == "by-name"))
            self._global_key = next(name for name in names if not machine.project.mentioning(name))

    def kept_extents(self) -> list[tuple[Script, Node]]:
        """The old removals that stay for a polyfill, with the tests that guard only them."""
        return [
            (site.script, extent_of(self._machine, site, self._is_in_one_step(site)))
            for site in self._sites
            if site.kind in ("remove", "clear") and self._polyfills.may_supply(site.method)
        ]

    def _is_in_one_step(self, site: Site) -> bool:
        return site in self._hooked or (self._store == "shared" and site.kind == "remove")

    def write(self) -> None:
        """Inner calls go first, as an outer one may copy their text."""
        steps: dict[Node, list[Site]] = {}
        for site in sorted(self._sites, key=lambda site: site.call.end_byte):
            if site.kind == "register":
                self._register(site)
            elif site.kind == "provide":
                self._provide(site)
            elif self._is_in_one_step(site):
                extent = extent_of(self._machine, site, with_loops=True)
                steps.setdefault(syntax.function_around(site.script, extent), []).append(site)
            else:
                self._remove(site)
        for sites in steps.values():
            hook = self._hooked.get(sites[0])
            abort = self._hook_code[hook].abort if hook else self._store_at(sites[0]).remove_all()
            self._replace(sites, [extent_of(self._machine, s, True) for s in sites], abort)
        for code in self._hook_code.values():
            code.complete()

    def _store_at(self, site: Site) -> StoreCode:
        assert self._store
        return StoreCode(self._bench_of(site.script), self._store, self._global_key, site.call)

    def _may_give_no_promise(self, site: Site) -> bool:
        return self._polyfills.has_any or self._is_checked(site)

    def _register(self, site: Site) -> None:
        bench, signals = self._bench_of(site.script), []
        handle = handle_for(bench, site, self._handles) if site in self._handles else None
        if site in self._hooked:
            signals.append(f"{self._hook_code[self._hooked[site]].controller}.signal")
        elif self._store == "by-name":
            signals.append(self._store_at(site).signal(registrations.name_text(bench, site)))
        elif self._store == "shared" and not site.own_signal:
            signals.append(self._store_at(site).signal(""))
        signals += [handle.signal] if handle else []
        if not signals:
            return
        self.changed.append(site)
        registrations.add_signal(bench, site, signals, self._is_checked(site))
        if handle:
            handle.write(self._polyfills.may_supply("unregister"), self._may_give_no_promise(site))
        elif not site.own_signal:
            registrations.add_handler(bench, site, self._may_give_no_promise(site))

    def _provide(self, site: Site) -> None:
        self.changed.append(site)
        signal = self._with_own_signal(site, self._replace_earlier(site))
        provision = Provision(
            self._bench_of(site.script),
            site,
            self._may_have_no_list(site),
            signal,
            self._may_give_no_promise(site),
            self._is_checked(site),
        )
        polyfills = self._polyfills
        calls = (
            c for c in api_calls(self._machine, site.script, PROVIDE) if c.place.node == site.call
        )
        adapts = polyfills.has_any and any(can_be_adapted(self._machine, call) for call in calls)
        if polyfills.may_supply(PROVIDE) and (signal or adapts or PROVIDE in polyfills.home_made):
            provision.write_beside_the_old_call(adapts)
        else:
            provision.write(self._store == "by-name")
        if site in self._in_sequence:
            abort = self._store_at(site).remove_all()
            self._bench_of(site.script).draft.wrap(site.call, f"({abort}, ", ")")

    def _may_have_no_list(self, site: Site) -> bool:
        listed = site.subject or site.call
        values = values_of(self._machine, site.script, listed)
        return is_optional_parameter(site.script, listed) or any(map(terms.is_nullish, values))

    def _with_own_signal(self, site: Site, ours: SignalFor | None) -> SignalFor | None:
        if not site.own_signal:
            return ours
        own = self._bench_of(site.script).draft.text(value_of(site.own_signal))
        return lambda name: registrations.any_of([own, *([ours(name)] if ours else [])])

    def _replace_earlier(self, site: Site) -> SignalFor | None:
        """Remove the earlier tools before the call. Gives the signal for a tool of some name."""
        bench, hook = self._bench_of(site.script), self._hooked.get(site)
        controller = self._hook_code[hook].controller if hook else None
        signal = f"{controller}.signal"
        if self._store in ("shared", "by-name") and not statement_of(site.script, site.call):
            self._in_sequence.append(site)
            return self._store_at(site).signal
        if self._store:
            store, statement = self._store_at(site), registrations.statement_for(site)
            add = partial(bench.statements.before, statement)
            add(store.remove_all() + bench.style.semicolon)
            if self._store != "latest":
                return store.signal
            made = controller or "new AbortController()"
            add(bench.style.code("{slot} = {made};", slot=store.slot(), made=made))
            if not controller:
                signal = bench.new_name(registrations.scope_for(site), "signal", "toolSignal")
                pattern = "signal" if signal == "signal" else f"signal: {signal}"
                add(bench.style.code("const {{ {p} }} = {slot};", p=pattern, slot=store.slot()))
        return (lambda _: signal) if self._store or controller else None

    def _remove(self, site: Site) -> None:
        bench, store = self._bench_of(site.script), self._store_at(site)
        if site.subject and not is_plain(site.subject) and self._polyfills.may_supply(site.method):
            raise Withheld(f"The name at {site.where} would be worked out twice.")
        name = site.subject and bench.draft.text(site.subject)
        if name and site.subject:
            name = name if is_plain(site.subject) or not site.is_wrapped else f"({name})"
            name += (
                "!" * is_optional_parameter(site.script, site.subject) + ".name" * site.is_wrapped
            )
        abort = store.remove(name) if name else store.remove_all()
        self._replace([site], [extent_of(self._machine, site)], abort)

    def _replace(self, sites: list[Site], extents: list[Node], abort: str) -> None:
        """One abort takes the place of the calls, or follows them where a polyfill needs them."""
        bench, script = self._bench_of(sites[0].script), sites[0].script
        if any(syntax.member_on(script, extent) for extent in extents):
            raise Withheld(f"The result of the call at {sites[0].where} is used.")
        if any(self._polyfills.may_supply(site.method) for site in sites):
            self._add_after(sites, extents, abort)
            return
        first, *others = extents
        is_statement = first.type.endswith("_statement")
        comments = [
            registrations.copied(bench, comment) for comment in lasting_comments(script, first)
        ]
        if comments:
            statement = first if is_statement else statement_of(script, first)
            bench.statements.before(statement or registrations.statement_for(sites[0]), *comments)
        bench.delete(first, abort)
        for extent in others:
            bench.delete(extent)

    def _add_after(self, sites: list[Site], extents: list[Node], abort: str) -> None:
        bench, last = self._bench_of(sites[0].script), extents[-1]
        for site in sites:
            bench.make_optional(site.call)
        statement = last if last.type.endswith("_statement") else statement_of(bench.script, last)
        if statement == last:
            bench.statements.drop_value(last)
            bench.statements.after(last, abort + bench.style.semicolon)
        else:
            bench.draft.wrap(last, "(", f", {abort})")
