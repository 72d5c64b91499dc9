"""Whether some removals are of just the tools that some registrations add."""

from collections.abc import Hashable, Sequence

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, Machine, Term, terms
from webmcp_lint.fixes.migration.removals import extent_of
from webmcp_lint.fixes.migration.sites import Site, is_plain, name_node
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup
from webmcp_lint.source.script import Script

Path = tuple[str, ...]
_DEEPEST = 4


def are_the_same(
    machine: Machine, removing: Sequence[Site], adding: Sequence[Site], in_one_run: bool
) -> bool:
    """With `in_one_run`, both sides see the same values of the variables around them."""
    removed = _union([fixed_names(machine, site) for site in removing])
    added = _union([fixed_names(machine, site, may_vary=in_one_run) for site in adding])
    if removed and removed == added:
        return True
    ways = [_union([_ways(machine, site) for site in side]) for side in (removing, adding)]
    return in_one_run and ways[0] is not None and ways[0] == ways[1]


def _union(sets: Sequence[set[Hashable] | None]) -> set[Hashable] | None:
    return None if None in sets else {name for names in sets for name in names or ()}


def _start(site: Site) -> tuple[Node, Path] | None:
    """The expression that leads to the name, and the keys that are read from it."""
    if site.subject is None or site.kind == "provide":
        return None
    is_tool = site.kind == "register" or site.is_wrapped
    found = name_node(site.script, site.subject) if is_tool else (site.subject, True)
    return found and _split(site.script, found[0], () if found[1] else ("name",))


def _split(script: Script, node: Node, path: Path) -> tuple[Node, Path]:
    node = syntax.unwrap(node)
    while node.type == "member_expression":
        node, path = syntax.member_object(node), (syntax.last_name(script, node), *path)
    return node, path


def fixed_names(machine: Machine, site: Site, may_vary: bool = False) -> set[Hashable] | None:
    """The names as text. Unless they `may_vary`, no caller and no outer loop can change them."""
    start = _start(site)
    if start is None:
        return None
    frame, (node, path) = machine.frame(site.script), start
    listed = _own_list(machine, site, node)
    if not may_vary and not _is_fixed(site.script, listed or node):
        return None
    values = [frame.attempt(node)]
    if listed:
        items = machine.attempt(lambda: frame.at(node).items(frame.value(listed)))
        values = items.items if isinstance(items, terms.Arr) else []
    texts = {_text(frame, node, value, path) for value in values}
    return {*texts} if texts and None not in texts else None


def _own_list(machine: Machine, site: Site, node: Node) -> Node | None:
    """The list that a loop takes the name from. A removal's loop must do nothing else."""
    variable = lookup(site.script, node) if node.type in syntax.NAMES else None
    if variable is None:
        return None
    is_own = site.kind == "register" or syntax.holds(extent_of(machine, site, True), variable.node)
    return _iterated(variable) if is_own else None


def _is_fixed(script: Script, node: Node, depth: int = 0) -> bool:
    def holds_for(name: Node) -> bool:
        variable = lookup(script, name)
        if variable is None or variable.kind in ("import", "declaration"):
            return name.type != "this"
        is_constant = variable.keyword == "const" and variable.start and depth < _DEEPEST
        return bool(
            is_constant and variable.start and _is_fixed(variable.script, variable.start, depth + 1)
        )

    if node.type in syntax.FUNCTIONS:
        return True
    names = (
        n for n in syntax.descendants(node, syntax.FUNCTIONS) if n.type in (*syntax.NAMES, "this")
    )
    return all(map(holds_for, names))


def _ways(machine: Machine, site: Site) -> set[Hashable] | None:
    """The name as a variable and the keys read from it, which is the same in one run."""
    start = _start(site)
    if start is None:
        return None
    node, path = start
    listed = _own_list(machine, site, node)
    way = _way(site.script, *_split(site.script, listed, ())) if listed else None
    found = (way and ("each", way, path)) if listed else _way(site.script, node, path)
    return {found} if found else None


def _way(script: Script, node: Node, path: Path) -> Hashable:
    if (text := syntax.string_value(script, node)) is not None or node.type == "this":
        return text or "this", path
    variable = lookup(script, node) if node.type in syntax.NAMES else None
    if variable is None or assignments(variable):
        return None
    is_own = variable.start and variable.script is script and path == ("name",)
    inner = name_node(script, variable.start) if is_own and variable.start else None
    if inner and inner[1] and is_plain(inner[0]):
        return _way(script, *_split(script, inner[0], ()))
    return variable.node.id, path


def _text(frame: Frame, node: Node, term: Term, path: Path) -> str | None:
    def follow() -> Term:
        found = term
        for key in path:
            found = frame.at(node).member(found, key)
        return found

    return terms.string_of(frame.machine.attempt(follow))


def _iterated(variable: Variable) -> Node | None:
    """The list whose every item the variable takes."""
    script = variable.script
    if variable.kind == "loop":
        is_whole = syntax.field(variable.holder, "left") == variable.node
        is_of = syntax.has_token(variable.holder, "of")
        return syntax.field(variable.holder, "right") if is_whole and is_of else None
    taken = syntax.call_taking(script, variable.scope) if variable.kind == "parameter" else None
    if taken and syntax.member_name(script, syntax.callee(taken[0])) in ("forEach", "map"):
        if syntax.pattern_of(syntax.parameters(variable.scope)[0]) == variable.node:
            return syntax.member_object(syntax.callee(taken[0]))
    return None
