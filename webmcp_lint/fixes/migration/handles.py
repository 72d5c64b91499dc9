"""`registerTool` once gave back a way to remove the tool. That is now made from a controller."""

from collections.abc import Collection

from tree_sitter import Node

from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Machine, Method, Place, runs_of, terms
from webmcp_lint.fixes.migration import registrations
from webmcp_lint.fixes.migration.results import CALLED
from webmcp_lint.fixes.migration.sites import Site, where
from webmcp_lint.fixes.migration.statements import statement_of
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references

_REMOVERS = ("unregister", "dispose", CALLED)
_WITH_HANDLE = """function {name}(register{kind}) {{
\tconst controller = new AbortController();
\tconst result{loose} = register(controller.signal);
\tPromise.resolve(result){handler};
\treturn {handle};
}}"""


def handles_in(
    machine: Machine, calls: list[OldCall], sites: list[Site], used: dict[Place, set[str]]
) -> dict[Site, str]:
    """The registrations whose results remove their tools, each with the key that does it."""
    found: dict[Site, str] = {}
    for site in sites:
        keys = used.get(Place(site.script, site.call), set())
        if not keys <= {*_REMOVERS}:
            raise Withheld(
                f"The result of the call at {site.where} is now a promise. Drop its uses."
            )
        if keys:
            # Code that tries several ways to remove a tool needs only one of them.
            found[site] = min(keys, key=_REMOVERS.index)
    for old in calls:
        sources = _sources(machine, old) if sites else ()
        own = [site for site in sites if site.script.span(site.call) in sources]
        if not own and not found:
            place = where(old.member.span)
            raise Withheld(f"It is not known which tool `unregister` at {place} removes.")
        is_bare = old.member.node.type == "identifier"
        found = dict.fromkeys(own, CALLED if is_bare else "unregister") | found
    kept = [site for site in sites if calls and _is_stored(site) and not site.own_signal]
    return dict.fromkeys(kept, next(iter(found.values()), CALLED)) | found


def _sources(machine: Machine, old: OldCall) -> Collection[object]:
    script, member = old.member
    frames = [machine.frame(script), *runs_of(machine, old.member, [member])]
    values = (term for frame in frames for term in terms.options(frame.attempt(member)))
    return {(term.context if isinstance(term, Method) else term).span for term in values}


def _is_stored(site: Site) -> bool:
    """Where some results are handles, one that is kept for later is one too."""
    above = syntax.in_context(site.script, site.call)[1]
    taken = syntax.call_taking(site.script, site.call)
    is_added = taken and syntax.callee_name(site.script, taken[0]) in ("push", "add", "set")
    return bool(is_added) or above.type in ("variable_declarator", "assignment_expression")


def handle_for(bench: Workbench, site: Site, handles: dict[Site, str]) -> "Handle":
    statement = statement_of(site.script, site.call)
    beside = [other for other in handles if statement and other.script is site.script]
    is_alone = statement and sum(syntax.holds(statement, o.call) for o in beside) == 1
    if statement and is_alone and statement.type != "binary_expression":
        text = site.script.text
        if text(statement).count("\n") == text(site.call).count("\n"):
            return _Hoisted(bench, site, handles[site])
    return Handle(bench, site, handles[site])


class Handle:
    """The call stays where it is, inside a helper that gives it a signal and returns a handle."""

    def __init__(self, bench: Workbench, site: Site, key: str) -> None:
        self._bench = bench
        self._site = site
        self._key = key
        self.signal = self._signal()

    def _signal(self) -> str:
        call = self._site.call
        nodes = syntax.descendants(call, syntax.FUNCTIONS)
        if any(node.type in ("await_expression", "yield_expression") for node in nodes):
            raise Withheld(f"Move the `await` out of the call at {self._site.where}.")
        return self._bench.new_name(call, "signal", "toolSignal")

    def write(self, keeps_old: bool, may_give_no_promise: bool) -> None:
        bench, call, typed = self._bench, self._site.call, self._bench.style.typed
        handle = self._handle("controller", "result" if keeps_old else "")
        helper = bench.helper(
            f"with{(self._key or 'remover').capitalize()}",
            call,
            _WITH_HANDLE,
            kind=typed(": (signal: AbortSignal) => unknown"),
            loose=typed(": any" * keeps_old),
            handler=registrations.handler(bench, call, True, False),
            handle=handle.replace("\n", f"\n{bench.style.indent}"),
        )
        bench.draft.wrap(call, f"{helper}(({self.signal}) => ", ")")

    def _handle(self, controller: str, old_result: str) -> str:
        abort, style = f"{controller}.abort()", self._bench.style
        if old_result:
            old = (
                "{result}?.{key}?.()"
                if self._key
                else 'if (typeof {result} === "function") {result}()'
            )
            abort = style.code(
                "{{\n\t{abort};\n\t// The polyfill does not know of signals.\n\t{old};\n}}",
                abort=abort,
                old=style.code(old, result=old_result, key=self._key),
            )
        if not self._key:
            return f"() => {abort}"
        if not old_result:
            return f"{{ {self._key}: () => {abort} }}"
        member = f"\n{self._key}: () => {abort},".replace("\n", f"\n{style.indent}")
        return f"{{{member}\n}}"


class _Hoisted(Handle):
    """The call becomes a statement of its own, and a new handle takes its place."""

    def _signal(self) -> str:
        bench, site = self._bench, self._site
        self._statement = registrations.statement_for(site)
        self._scope = registrations.scope_for(site)
        self._controller = bench.new_name(self._scope, "controller", "toolController")
        line = bench.style.code("const {c} = new AbortController();", c=self._controller)
        bench.statements.before(self._statement, line)
        return f"{self._controller}.signal"

    def write(self, keeps_old: bool, may_give_no_promise: bool) -> None:
        bench, site, statement = self._bench, self._site, self._statement
        outer = syntax.in_context(site.script, site.call)[0]
        is_awaited = syntax.is_awaited(site.script, site.call)
        before, closing = ("Promise.resolve(", ")") if may_give_no_promise else ("", "")
        before = "await " * is_awaited + before
        closing += registrations.handler(bench, site.call, True, is_awaited)
        result, after = "", []
        if keeps_old:
            result = bench.new_name(self._scope, "result", "registered")
            after = [before + result + closing + bench.style.semicolon]
            before, closing = f"const {result} = ", ""
        end = bench.draft.end_of(statement)
        end -= end == statement.end_byte and syntax.has_token(statement, ";")
        if keeps_old or not self._abort_directly(outer):
            prefix = bench.draft.text_of_range(statement.start_byte, outer.start_byte)
            suffix = bench.draft.text_of_range(outer.end_byte, end)
            handle = self._handle(self._controller, result)
            handle = f"({handle})" if suffix.strip(" )") else handle
            is_body = not statement.type.endswith(("_statement", "_declaration"))
            after.append(f"{'return ' * is_body}{prefix}{handle}{suffix}{bench.style.semicolon}")
        bench.statements.drop_value(statement)
        bench.statements.after(statement, *after)
        bench.draft.replace_range(statement.start_byte, site.call.start_byte, before)
        bench.draft.replace_range(site.call.end_byte, end, closing)

    def _abort_directly(self, outer: Node) -> bool:
        """A constant that is only ever unregistered is not needed."""
        script, statement = self._site.script, self._statement
        holder = script.parent(outer) or outer
        if statement.type != "lexical_declaration" or syntax.parts(statement) != [holder]:
            return False
        name = syntax.field(holder, "name")
        variable = lookup(script, name) if name.type == "identifier" else None
        if not variable or (variable.is_top_level and (script.is_instance or not script.is_module)):
            return False
        uses = references(variable)
        members = [syntax.member_on(script, use) if self._key else use for use in uses]
        calls = [member and syntax.call_of(script, member) for member in members]
        if None in calls:
            return False
        for call in filter(None, calls):
            self._bench.draft.replace(call, f"{self._controller}.abort()")
        return True
