"""Which parts of a package's migration are offered, and which must be made together."""

from collections.abc import Iterable

from webmcp_lint.discover.legacy.entry_points import EntryPoint
from webmcp_lint.fixes.migration.patch import Patch
from webmcp_lint.fixes.migration.sites import where
from webmcp_lint.fixes.migration.survey import Group, groups_in
from webmcp_lint.fixes.workshop import Withheld, Workshop, once_per_package
from webmcp_lint.model.findings import Fix
from webmcp_lint.model.legacy import LegacyRead, MethodUse, Migrate
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.scopes import lookup, references

Use = LegacyRead | MethodUse


def migrate(intent: Migrate, shop: Workshop) -> Fix:
    outcome = _outcomes(shop).get(intent.use, "")
    if isinstance(outcome, str):
        raise Withheld(outcome)
    return outcome


@once_per_package
def _outcomes(shop: Workshop) -> dict[Use, Fix | str]:
    return _Plan(shop).outcomes


class _Plan:
    def __init__(self, shop: Workshop) -> None:
        # The fix of each use, or the reason why it has none.
        self.outcomes: dict[Use, Fix | str] = {}
        self._shop = shop
        self._machine = shop.machine()
        self._wanted = {intent.use for intent in shop.wanted if isinstance(intent, Migrate)}
        groups = groups_in(self._machine, shop.package)
        # A signal in one place would pass off a guarded old call in another as a fallback.
        with_calls = [group for group in groups if group.calls or group.results]
        together: list[Use] = [read for group in with_calls for read in group.reads]
        self._offer(with_calls, [*together, *(use for group in with_calls for use in group.calls)])
        for group in (group for group in groups if not group.calls and not group.results):
            is_one = shop.package.polyfills.has_any or not all(
                map(_is_guarded, group.reads.values())
            )
            for uses in [[*group.reads]] if is_one else [[read] for read in group.reads]:
                self._offer([group], uses)

    def _offer(self, groups: list[Group], uses: Iterable[Use]) -> None:
        uses = list(uses)
        if not self._wanted.intersection(uses):
            return
        try:
            outcome: Fix | str = Patch(self._machine, self._shop, groups, self._chosen(uses)).fix()
        except Withheld as reason:
            outcome = str(reason)
        self.outcomes |= dict.fromkeys(uses, outcome)

    def _chosen(self, uses: list[Use]) -> set[Use]:
        """Calls can change while the reads stay as they are, but not the other way round."""
        reads = [use for use in uses if isinstance(use, LegacyRead)]
        needed = set(uses) if self._wanted.intersection(reads) else set(uses) - set(reads)
        for use in sorted(needed - self._wanted, key=lambda use: use.span.order):
            if not (isinstance(use, MethodUse) and use.method == "listTools"):
                raise Withheld(
                    f"It must be made together with the fix at {where(use.span)}, "
                    "which this run leaves out."
                )
        return needed


def _is_guarded(points: list[EntryPoint]) -> bool:
    """The file bears a missing API, so it cannot throw when another file wakes it."""

    def is_tested(point: EntryPoint) -> bool:
        script, node = point.script, point.node
        above = syntax.in_context(script, node)[1]
        if above.type == "variable_declarator":
            variable = lookup(script, syntax.field(above, "name"))
            uses = references(variable) if variable else []
            return any(not _is_dereferenced(point._replace(node=use)) for use in uses)
        found = guards(script, node, script.root)
        is_behind = any(syntax.holds(g.node, other.node) for g in found for other in points)
        is_handed_on = above.type in ("return_statement", "arguments", "arrow_function", "pair")
        is_open = _is_dereferenced(point) or (is_handed_on and node.type in syntax.MEMBERS)
        return is_behind or in_try(script, node) or not is_open

    return all(map(is_tested, points))


def _is_dereferenced(point: EntryPoint) -> bool:
    member = syntax.member_on(point.script, point.node)
    return member is not None and not syntax.is_optional(member)
