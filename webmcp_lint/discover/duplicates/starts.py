"""Which tools keep one name, and are switched on, in every copy of the code that offers them."""

from webmcp_lint.discover.duplicates.markup_users import Written
from webmcp_lint.discover.duplicates.ways import Doubt, Way
from webmcp_lint.discover.lifecycle.conditions import behind, other_guards
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.definitions import unwrapped
from webmcp_lint.evaluate import Arr, Machine, Point, Prim, Template, Term, given_by, terms
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.model.surface import Tool
from webmcp_lint.source import syntax

_MOST_RENDERINGS = 8
# These hand each use's tool to the browser under its own name. Another package may share one
# registration between uses, or let the last replace the first.
_REGISTER_EACH_USE = (
    *("usewebmcp", "use-webmcp-tool", "@mcp-b/react-webmcp", "webmcp-react", "react-webmcp"),
    *("@vueuse/core", "vue-webmcp", "svelte-webmcp", "@angular/core", "@angular/forms/signals"),
)


def first_way(occurrence: Occurrence) -> Way | None:
    tool, at = occurrence.tool, occurrence.at
    if not (tool.name and tool.registrations) or tool.kind == "inferred" or occurrence.replaces_all:
        return None
    if tool.has_possible_name or any(r.is_fallback for r in tool.registrations):
        return None
    if at and not ((occurrence.is_always or tool.is_possible) and _is_the_same(occurrence, at)):
        return None
    if at and tool.kind == "script" and _may_lack_context(at):
        return None
    span = at.span if at else tool.registrations[0].span
    may_share = bool(tool.library and tool.library.package not in _REGISTER_EACH_USE)
    doubts = frozenset([Doubt(span)] if tool.is_possible or may_share else [])
    return Way((span,), span, doubts, is_mounted=tool.kind != "script", is_once=may_share)


def _is_the_same(occurrence: Occurrence, at: Point) -> bool:
    """No choice in this run gives it another name, or none, or turns it off."""

    def read(key: str) -> Term:
        given, library = given_by(at), occurrence.tool.library
        position = library.argument if library else 0
        definition = given.argument(
            max(len(given.values or ()) - 1, 0) if position is None else position, at.span
        )
        definition = unwrapped(
            at, at.member(definition, library.key) if library and library.key else definition
        )
        if isinstance(definition, Arr):
            items = at.items(definition).items
            definition = next(iter(items[occurrence.position :]), definition)
        is_positional = isinstance(definition, Prim)
        return definition if is_positional else unwrapped(at, at.member(definition, key))

    machine, tool = at.machine, occurrence.tool
    name = machine.attempt(lambda: read("toolname" if tool.kind == "form" else "name"))
    if isinstance(name, terms.Several):
        return False
    if not occurrence.has_switch:
        return True
    switch = machine.attempt(lambda: read("enabled"))
    return terms.is_undefined(switch) or terms.truth(switch) is True


def _may_lack_context(call: Point) -> bool:
    """Some copies may be given none, as by `isFirst ? document.modelContext : null`."""
    for part in behind(call.frame.at(syntax.callee(call.node)), 2):
        is_api = syntax.member_name(*part.place) == ENTRY_POINT
        if (
            is_api
            and not call.place.span.contains(part.span)
            and set(other_guards(part)) - set(other_guards(call))
        ):
            return True
    return False


def renderings_named(machine: Machine, form: Written, tool: Tool) -> list[Template]:
    """The first few renderings of a Vue or Svelte file in which the tag surely has this name."""

    def find() -> dict[str | None, list[Template]]:
        found: dict[str | None, list[Template]] = {}
        for template in Template.of(machine, form.document).renderings(form.tag, ["toolname"]):
            name = template.props(form.tag).get("toolname")
            found.setdefault(terms.string_of(name), []).append(template)
        return found

    by_name: dict[str | None, list[Template]]
    by_name = machine.once(machine.root.memo, ("named renderings", form.tag.span), find, {})
    return by_name.get(tool.name, [])[:_MOST_RENDERINGS]


def has_plain_name(form: Written, tool: Tool) -> bool:
    """Whether a template gives the tag its `toolname` whatever happens."""
    if any(hole.is_blank for hole in form.markup.placeholders_in(form.tag.span)):
        return False
    written = form.tag.text("toolname") or ""
    return written == tool.name or (written[1:-1].isidentifier() and written.startswith("{"))
