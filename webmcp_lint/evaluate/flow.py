"""Where a function is called from.

The value is followed forwards through variables, exports and keys. Other files are picked by a
search for the name, and each call found that way is checked by evaluating what it calls.
"""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Machine, Place
from webmcp_lint.evaluate.terms import Ext, Func, Gap, options, present
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, bound_names, lookup, parameter_at, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field

ITERATORS = ("forEach", "map", "flatMap", "filter", "some", "every", "find", "reduce")
# Working out the object of such a call costs much, and hardly ever finds a function of ours.
BUILT_IN_METHODS = frozenset(
    (
        *ITERATORS,
        *("findIndex", "sort", "slice", "splice", "concat", "join", "includes", "indexOf", "push"),
        *("has", "get", "keys", "values", "entries", "then", "catch", "json", "split", "trim"),
        *("replace", "startsWith", "toLowerCase", "toString", "toFixed", "addEventListener"),
    )
)
# These give back a function that calls the one they were given.
DECORATORS = ("useCallback", "memo", "forwardRef", "useEffectEvent", "observer", "debounce", "once")

_ABOUT_TOOLS = re.compile(r"tool|mcp", re.IGNORECASE)
# Hooks that give back what their callback returns.
_GIVES_RESULT = re.compile(r"useMemo|use\w*(?:Store|Selector)")
_EXPORTED = re.compile(
    rb"export\s+(?:default\s+)?(?:const|let|class|(?:async\s+)?function)\s+(\w+)"
)
# With more files than this to parse, only those that name the module are.
_FEW_FILES = 12


class Use(NamedTuple):
    """`place` is the call, or for `extends` the subclass."""

    kind: Literal["call", "each", "then", "callback", "extends"]
    place: Place


def uses_of(machine: Machine, function: Place) -> list[Use]:
    def find() -> list[Use]:
        flow = Flow(machine, function)
        flow.from_function(*function)
        return flow.uses

    return machine.once(machine.root.memo, ("uses", function.node.id), find, [])


def function_name(script: Script, function: Node) -> str | None:
    _, above = syntax.in_context(script, function)
    named = function if function.child_by_field_name("name") else above
    key = syntax.key_of(named)
    return script.text(key) if key != named and not key.named_child_count else None


def is_server_code(script: Script) -> bool:
    return script.mentions(b"@modelcontextprotocol/")


class Flow:
    """Collects the uses of one value. Without a `target`, the caller checks them itself."""

    def __init__(self, machine: Machine, target: Place | None = None) -> None:
        self.uses: list[Use] = []
        self._machine = machine
        self._target = target
        self._seen: set[object] = set()

    def from_function(self, script: Script, function: Node) -> None:
        name = function.child_by_field_name("name")
        above = script.parent(function)
        if function.type == "method_definition" and name and above:
            owner = script.parent(above)
            if script.text(name) == "constructor" and owner:
                self._target = Place(script, owner)
                self.from_function(script, owner)
            else:
                self._from_key(script, name)
            return
        if name and above and (variable := lookup(script, name)) and variable.holder == function:
            self.from_variable(variable, True)
        self.from_expression(script, function, True)

    def from_variable(self, variable: Variable | None, sure: bool) -> None:
        if variable is None or not self._is_new("variable", variable.node.id):
            return
        script = variable.script
        for node in references(variable):
            self.from_expression(script, node, sure)
        if not variable.is_top_level:
            return
        for sibling in script.siblings:
            if sibling is not script:
                self.from_name_in(sibling, variable.name)
        statement = syntax.statement_around(script, variable.node)
        if statement.type == "export_statement" and not syntax.has_token(statement, "default"):
            self._from_name(variable.name, self._machine.project.mentioning(variable.name))
        elif not script.is_module and variable.kind != "import":
            self._from_name(variable.name, self._near(script, variable.name))

    def from_expression(self, script: Script, node: Node, sure: bool) -> None:
        """`sure` is false once the trail has gone by a name alone."""
        if not self._is_new(node.id):
            return
        self._machine.steps += 1
        outer, above = syntax.in_context(script, node)
        kind = above.type
        if call := syntax.call_of(script, node):
            self._add("call", script, call, node, sure)
        elif member := syntax.member_on(script, node):
            name, call = syntax.member_name(script, member), syntax.call_of(script, member)
            if call and name == "call":
                self._add("call", script, call, node, sure)
            elif call and name == "bind":
                self.from_expression(script, call, sure)
        elif taken := syntax.call_taking(script, node):
            self._from_argument(script, node, *taken, sure)
        elif kind == "variable_declarator" and is_field(outer, above, "value"):
            if field(above, "name").type == "identifier":
                self.from_variable(lookup(script, field(above, "name")), sure)
        elif kind in syntax.ASSIGNMENTS and is_field(outer, above, "right"):
            self._from_assignment(script, syntax.unwrap(field(above, "left")), sure)
        elif (kind == "pair" or kind in syntax.FIELDS) and is_field(outer, above, "value"):
            self._from_key(script, syntax.key_of(above))
        elif node.type == "shorthand_property_identifier":
            self._from_key(script, node)
        elif kind == "jsx_expression" and (attribute := script.parent(above)):
            if attribute.type == "jsx_attribute":
                self._from_key(script, attribute.named_children[0])
        elif kind == "export_specifier":
            self._from_export(script, script.text(above.child_by_field_name("alias") or node))
        elif kind == "export_statement" and syntax.has_token(above, "default"):
            self._from_export(script, "default")
        elif kind in ("extends_clause", "class_heritage"):
            if subclass := syntax.enclosing(script, above, syntax.CLASSES):
                self._add("extends", script, subclass, node, sure)
        elif kind == "return_statement" or kind == "arrow_function":
            self._from_result(script, syntax.function_around(script, outer))
        elif (kind == "ternary_expression" and not is_field(outer, above, "condition")) or (
            syntax.operator(above) in ("??", "||")
        ):
            self.from_expression(script, above, sure)

    def from_name_in(self, script: Script, name: str) -> None:
        """Follow whatever one script takes under this name: an import, a key or a global."""
        if not script.mentions(name.encode("utf-8", "replace")):
            return
        for member in syntax.members_named(script, name):
            self.from_expression(script, member, False)
        for token in script.words(name):
            above = script.parent(token) or token
            if above.type == "export_specifier":
                if (alias := above.child_by_field_name("alias")) and alias != token:
                    self._from_export(script, script.text(alias))
            elif above.type == "import_specifier" and is_field(token, above, "name"):
                local = above.child_by_field_name("alias") or token
                self.from_variable(lookup(script, local), False)
            elif token.type in syntax.NAMES:
                variable = lookup(script, token)
                if variable is None or variable.script is not script or variable.kind == "import":
                    self.from_expression(script, token, False)
        self.from_patterns(script, name)

    def from_patterns(self, script: Script, name: str) -> None:
        """Follow what destructuring takes from this key."""
        for token in script.words(name):
            above = script.parent(token) or token
            if token.type == "shorthand_property_identifier_pattern":
                self.from_variable(lookup(script, token), False)
            elif above.type == "pair_pattern" and is_field(token, above, "key"):
                for local in bound_names(above):
                    self.from_variable(lookup(script, local), False)

    def from_default_import(self, script: Script, module: str) -> None:
        """Follow what a script imports as the default of this package, or of this file."""
        for statement in script.root.named_children:
            source = statement.child_by_field_name("source")
            specifier = syntax.string_value(script, source) if source else None
            resolver = self._machine.project.resolver
            if not specifier or not (
                specifier.endswith(module) or resolver.module(specifier, script.file.path) == module
            ):
                continue
            for node in syntax.descendants(statement):
                if node.type == "import_clause" and node.named_children[0].type == "identifier":
                    self.from_variable(lookup(script, node.named_children[0]), False)
                elif node.type.endswith("_specifier") and script.text(node).startswith("default"):
                    alias = field(node, "alias")
                    if node.type == "import_specifier":
                        self.from_variable(lookup(script, alias), False)
                    else:
                        self._from_export(script, script.text(alias))

    def _from_argument(
        self, script: Script, node: Node, call: Node, position: int, sure: bool
    ) -> None:
        name = syntax.callee_name(script, call)
        is_method = syntax.callee(call).type in syntax.MEMBERS
        if is_method and position == 0 and name in (*ITERATORS, "then"):
            self._add("then" if name == "then" else "each", script, call, node, sure)
        elif name in DECORATORS:
            self.from_expression(script, call, sure)
        elif is_method and name in BUILT_IN_METHODS:
            self._add("callback", script, call, node, sure)
        else:
            receiver = self._machine.at(script).attempt(syntax.callee(call))
            functions = [option for option in options(receiver) if isinstance(option, Func)]
            before = len(self.uses)
            for function in functions:
                parameter = parameter_at(function.frame.script, function.node, position)
                self.from_variable(parameter, sure)
            if len(self.uses) == before:
                self._add("callback", script, call, node, sure)

    def _from_assignment(self, script: Script, left: Node, sure: bool) -> None:
        if left.type == "identifier":
            self.from_variable(lookup(script, left), sure)
        elif script.text(left) == "module.exports":
            for other in self._scripts(self._machine.project.importers(script.file.path)):
                for token in other.words("require"):
                    if call := syntax.call_of(other, token):
                        self.from_expression(other, call, False)
        elif left.type == "member_expression":
            self._from_key(script, field(left, "property"))

    def _from_result(self, script: Script, function: Node) -> None:
        if function.type in syntax.FUNCTIONS:
            for use in uses_of(self._machine, Place(script, function)):
                if use.kind == "call" or _GIVES_RESULT.fullmatch(syntax.callee_name(*use.place)):
                    self.from_expression(*use.place, False)

    def _from_key(self, script: Script, key: Node) -> None:
        name = syntax.key_name(script, key)
        # The browser is what calls `execute`.
        if name and name != "execute":
            private = name.startswith("#")
            self._from_name(name, [script.file.path] if private else self._near(script, name))

    def _from_export(self, script: Script, name: str) -> None:
        project, path = self._machine.project, script.file.path
        if name != "default":
            self._from_name(name, project.mentioning(name))
        elif self._is_new("default", path):
            for other in self._scripts(project.importers(path)):
                self.from_default_import(other, path)
            # Nuxt names a default export after its file.
            stem = os.path.basename(os.path.splitext(path)[0])
            if os.path.basename(os.path.dirname(path)) in ("composables", "utils"):
                self._from_name(stem, project.mentioning(stem))

    def _from_name(self, name: str, paths: list[str]) -> None:
        for script in self._scripts(path for path in paths if self._is_new(name, path)):
            self.from_name_in(script, name)

    def _near(self, script: Script, name: str) -> list[str]:
        """The files that have a key's name, narrowed when that name is a common word."""
        project, path = self._machine.project, script.file.path
        pages = project.pages.loading(path)
        paths = [
            other
            for other in project.mentioning(name)
            if not (pages and (theirs := project.pages.loading(other)) and not pages & theirs)
        ]
        if len(paths) > _FEW_FILES and not _ABOUT_TOOLS.search(name):
            marks = [word.decode() for word in _EXPORTED.findall(script.data)]
            marks.append(os.path.basename(os.path.splitext(path)[0]))
            linked = {other for mark in marks for other in project.mentioning(mark)}
            paths = [other for other in paths if other in linked]
        return list(dict.fromkeys([path, *paths]))

    def _scripts(self, paths: Iterable[str]) -> Iterator[Script]:
        for document in map(self._machine.project.document, paths):
            yield from document.scripts if document else ()

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _add(self, kind: str, script: Script, use: Node, value: Node, sure: bool) -> None:
        if sure or self._is_target(script, value):
            self.uses.append(Use(kind, Place(script, use)))  # type: ignore[arg-type]

    def _is_target(self, script: Script, value: Node) -> bool:
        if self._target is None:
            return True
        found = present(self._machine.at(script).attempt(value))
        if any(isinstance(term, Func) and term.node == self._target.node for term in found):
            return True
        # A store or an injector hides the object, but a name this particular is evidence enough.
        name = syntax.last_name(script, value)
        return (
            all(
                isinstance(term, Gap) or (isinstance(term, Ext) and not term.module)
                for term in found
            )
            and name == function_name(*self._target)
            and bool(_ABOUT_TOOLS.search(name))
            and not is_server_code(script)
            and _package(self._machine, script) == _package(self._machine, self._target.script)
        )


def _package(machine: Machine, script: Script) -> str:
    return machine.project.packages.root_of_file(script.file.path)
