"""Giving a hook its controller, and aborting that in its cleanup."""

from tree_sitter import Node

from webmcp_lint.fixes.migration.hooks import Hook
from webmcp_lint.fixes.migration.sites import Site
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves
from webmcp_lint.source.scopes import lookup


class HookCode:
    """`sites` are the hook's own, in its body and in its cleanup."""

    def __init__(self, bench: Workbench, hook: Hook, sites: list[Site]) -> None:
        self._bench = bench
        self._hook = hook
        self._sites = sites
        self._body = syntax.field(hook.function, "body")
        # The first statement of the hook that needs the controller.
        self._first = self._first_user()
        script, code = bench.script, bench.style.code
        scope, anchor = hook.function, self._first
        if hook.kind == "sibling":
            users = (syntax.statement_around(script, n) for n in (hook.node, *hook.cleanups))
            scope = script.parent(syntax.statement_around(script, hook.node)) or script.root
            beside = (user for user in users if script.parent(user) == scope)
            anchor = min(beside, key=lambda user: user.start_byte)
        self.controller = bench.new_name(scope, "controller", "toolController")
        bench.statements.before(
            anchor, code("const {c} = new AbortController();", c=self.controller)
        )
        self.abort = f"{self.controller}.abort()"
        if hook.kind == "method":
            self._keep_on_the_instance()

    def _first_user(self) -> Node:
        if self._body.type != "statement_block":
            return self._body
        statements = syntax.parts(self._body)
        users = [s for s in statements if any(syntax.holds(s, site.call) for site in self._sites)]
        is_hoisted = any(user.type == "function_declaration" for user in users)
        return statements[0] if is_hoisted else users[0]

    def _keep_on_the_instance(self) -> None:
        bench, hook = self._bench, self._hook
        body = bench.script.parent(hook.node) or hook.node
        names = (f"toolController{number or ''}" for number in range(99))
        key = next(name for name in names if not any(bench.script.words(name, body)))
        assignment = bench.style.code("this.{key} = {c};", key=key, c=self.controller)
        bench.statements.before(self._first, assignment)
        self.abort = f"this.{key}?.abort()"
        if bench.style.is_typed:
            first = next(member for member in body.named_children)
            indent = bench.script.span(first).indent
            gap = "\n" * (1 if first.type in syntax.FIELDS else 2)
            field = bench.style.code("private {key}?: AbortController;", key=key)
            bench.draft.insert(first.start_byte, field + gap + indent, -5)

    def complete(self) -> None:
        """Add the abort wherever no old call stood to be replaced by it."""
        hook, bench = self._hook, self._bench
        old = [site.call for site in self._sites if site.kind in ("remove", "clear")]
        lacking = [c for c in hook.cleanups if not any(syntax.holds(c, call) for call in old)]
        if hook.kind == "returns":
            self._complete_returns(lacking)
        elif lacking and not old:
            self._abort_first_in(lacking[0])
        elif not hook.cleanups and hook.kind == "sibling":
            statement = syntax.statement_around(bench.script, hook.node)
            line = bench.style.code("{hook}(() => {abort});", hook=self._undoer(), abort=self.abort)
            bench.statements.after(statement, line)
        elif not hook.cleanups:
            self._add_method()

    def _complete_returns(self, lacking: list[Node]) -> None:
        bench, script = self._bench, self._bench.script
        returning = bench.style.code("return () => {abort};", abort=self.abort)
        returns = [
            statement
            for statement in syntax.own_statements(script, self._hook.function, "return")
            if statement.start_byte >= self._first.start_byte
        ]
        for cleanup in lacking:
            if not syntax.enclosing(script, cleanup, ("return_statement",)) or any(
                syntax.holds(statement, cleanup) for statement in returns
            ):
                self._abort_first_in(cleanup)
        start = min(site.call.start_byte for site in self._sites)
        for statement in (found for found in returns if found.end_byte > start):
            if all(script.text(result) == "undefined" for result in syntax.parts(statement)):
                bench.draft.replace(statement, returning)
        if self._body.type != "statement_block":
            if not self._hook.cleanups:
                bench.statements.drop_value(self._body)
                bench.statements.after(self._body, returning)
        elif not all(map(self._is_followed_by_a_return, self._sites)):
            bench.statements.after(syntax.parts(self._body)[-1], returning)

    def _is_followed_by_a_return(self, site: Site) -> bool:
        script, function = site.script, self._hook.function
        return any(
            block.type == "statement_block"
            and syntax.function_around(script, block) == function
            and always_leaves(block)
            and (block == self._body or syntax.parts(block)[-1].type == "return_statement")
            for block in script.ancestors(site.call)
        )

    def _abort_first_in(self, cleanup: Node) -> None:
        bench, body = self._bench, syntax.field(cleanup, "body")
        line = self.abort + bench.style.semicolon
        if body.type != "statement_block":
            bench.statements.drop_value(body)
            bench.statements.before(body, line)
        elif syntax.parts(body):
            bench.statements.before(syntax.parts(body)[0], line)
        else:
            bench.draft.insert(body.start_byte + 1, f" {self.abort}; ")

    def _undoer(self) -> str:
        """How the script names the hook that is added, which it imports as it does its own."""
        bench, hook = self._bench, self._hook
        callee = syntax.callee(hook.node)
        if callee.type == "member_expression":
            return f"{bench.script.text(syntax.field(callee, 'object'))}.{hook.undoer}"
        variable = lookup(bench.script, callee)
        is_known = lookup(bench.script, callee, hook.undoer) or bench.draft.writes(
            hook.undoer, bench.script.root
        )
        if variable and not is_known:
            specifier = variable.script.parent(variable.node) or variable.node
            indent = variable.script.span(specifier).indent
            gap = f"\n{indent}" if bench.draft.starts_line(specifier) else " "
            bench.draft.insert(specifier.end_byte, f",{gap}{hook.undoer}")
        return hook.undoer

    def _add_method(self) -> None:
        bench, hook = self._bench, self._hook
        is_in_object = (bench.script.parent(hook.node) or hook.node).type == "object"
        method = bench.style.code("{name}() {{\n\t{abort};\n}}", name=hook.undoer, abort=self.abort)
        text = (",\n" if is_in_object else "\n\n") + method
        indent = bench.script.span(hook.node).indent
        lines = (indent + line if line.strip(",") else line for line in text.split("\n"))
        bench.draft.insert(hook.node.end_byte, "\n".join(lines), 5)
