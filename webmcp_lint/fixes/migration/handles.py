"""`registerTool` once gave back a way to remove the tool. That is now made from a controller."""

from tree_sitter import Node

from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Machine, Method, runs_of, terms
from webmcp_lint.fixes.migration import registrations
from webmcp_lint.fixes.migration.sites import Site, where
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references


def handles_in(machine: Machine, calls: list[OldCall], sites: list[Site]) -> dict[Site, bool]:
    """The registrations whose results the calls use, and whether each is called as it is."""
    found: dict[Site, bool] = {}
    for old in calls:
        is_bare = syntax.member_name(*old.member) is None and old.member.node.type == "identifier"
        frames = [
            machine.frame(old.member.script),
            *runs_of(machine, old.member, [old.member.node]),
        ]
        values = (t for frame in frames for t in terms.options(frame.attempt(old.member.node)))
        made = {(t.context if isinstance(t, Method) else t).span for t in values}
        if old.member.node.type not in ("identifier", *syntax.MEMBERS):
            made = {old.member.script.span(_source_of_pattern(old))}
        own = [site for site in sites if site.script.span(site.call) in made]
        if not own:
            place = where(old.member.span)
            raise Withheld(f"It is not known which tool `unregister` at {place} removes.")
        found |= dict.fromkeys(own, is_bare)
    is_function = any(found.values())
    return {site: is_function for site in sites if found and _is_stored(site)} | found


def _is_stored(site: Site) -> bool:
    """Where some results are handles, one that is kept for later is one too."""
    above = syntax.in_context(site.script, site.call)[1]
    taken = syntax.call_taking(site.script, site.call)
    is_added = taken and syntax.callee_name(site.script, taken[0]) in ("push", "add", "set")
    return bool(is_added) or above.type in ("variable_declarator", "assignment_expression")


def _source_of_pattern(old: OldCall) -> Node:
    declarator = syntax.enclosing(*old.member, ("variable_declarator",)) or old.call
    return syntax.unwrap(syntax.field(declarator, "value"))


class Handle:
    """The call becomes a statement of its own, and a new handle takes its place."""

    def __init__(self, bench: Workbench, site: Site, is_function: bool) -> None:
        self._bench = bench
        self._site = site
        self._is_function = is_function
        self._statement = registrations.statement_for(site)
        self._scope = registrations.scope_for(site)
        self._controller = bench.new_name(self._scope, "controller", "toolController")
        line = bench.style.code("const {c} = new AbortController();", c=self._controller)
        bench.statements.before(self._statement, line)
        self.signal = f"{self._controller}.signal"

    def write(self, keeps_old: bool, may_give_no_promise: bool) -> None:
        bench, site, code = self._bench, self._site, self._bench.style.code
        script, statement = site.script, self._statement
        outer = syntax.in_context(script, site.call)[0]
        is_awaited = any(
            a.type == "await_expression" and syntax.holds(outer, a)
            for a in script.ancestors(site.call)
        )
        chained = registrations.handler(bench, site.call, True, is_awaited)
        abort, after = f"{self._controller}.abort()", []
        before, closing = ("Promise.resolve(", ")") if may_give_no_promise else ("", "")
        before, closing = "await " * is_awaited + before, closing + chained
        if keeps_old:
            result = bench.new_name(self._scope, "result", "registered")
            after = [code("{a}{result}{b};", a=before, result=result, b=closing)]
            before, closing = f"const {result} = ", ""
            abort = code(
                "{{\n\t{abort};\n\t// The polyfill does not know of signals.\n\t{old}?.();\n}}",
                abort=abort,
                old=result if self._is_function else f"{result}?.unregister",
            )
        prefix = bench.draft.text_of_range(statement.start_byte, outer.start_byte)
        end = statement.end_byte - syntax.has_token(statement, ";")
        suffix = bench.draft.text_of_range(outer.end_byte, end)
        if "\n" in prefix + suffix or statement.type == "binary_expression":
            raise Withheld(f"The registration at {site.where} is a part of a longer statement.")
        if keeps_old or not self._abort_directly(outer):
            is_body = not statement.type.endswith(("_statement", "_declaration"))
            handle = self._handle(abort)
            handle = f"({handle})" if suffix.lstrip().startswith(tuple(".(?")) else handle
            after.append(f"{'return ' * is_body}{prefix}{handle}{suffix}{bench.style.semicolon}")
        bench.statements.drop_value(statement)
        bench.statements.after(statement, *after)
        bench.draft.replace_range(statement.start_byte, site.call.start_byte, before)
        bench.draft.replace_range(site.call.end_byte, end, closing)

    def _handle(self, abort: str) -> str:
        if self._is_function:
            return f"() => {abort}"
        if "\n" not in abort:
            return f"{{ unregister: () => {abort} }}"
        member = f"\nunregister: () => {abort},".replace("\n", f"\n{self._bench.style.indent}")
        return f"{{{member}\n}}"

    def _abort_directly(self, outer: Node) -> bool:
        """A constant that is only ever unregistered is not needed."""
        script, statement = self._site.script, self._statement
        holder = script.parent(outer) or outer
        if statement.type != "lexical_declaration" or syntax.parts(statement) != [holder]:
            return False
        name = syntax.field(holder, "name")
        variable = lookup(script, name) if name.type == "identifier" else None
        if not variable or (variable.is_top_level and not script.is_module):
            return False
        uses = references(variable)
        members = uses if self._is_function else [syntax.member_on(script, use) for use in uses]
        calls = [member and syntax.call_of(script, member) for member in members]
        names = {syntax.member_name(script, member) for member in members if member}
        if None in calls or not names <= {"unregister", None}:
            return False
        for call in filter(None, calls):
            self._bench.draft.replace(call, f"{self._controller}.abort()")
        return True
