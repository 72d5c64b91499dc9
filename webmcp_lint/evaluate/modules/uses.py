"""Where a function is called from.

The value is followed forwards through variables, exports and keys. Other files are picked by a
search for the name, and each call found that way is checked by evaluating what it calls.
"""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Place
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import Func, Outside, Term, options, present
from webmcp_lint.evaluate.modules.readers import imports_from
from webmcp_lint.evaluate.modules.taken import taken_under, unpacked_from
from webmcp_lint.model import guesses
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, parameter_at, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import ITERATORS, field, is_field

# Working out the object of such a call costs much, and hardly ever finds a function of ours.
BUILT_IN_METHODS = frozenset(
    (
        *ITERATORS,
        *("sort", "slice", "splice", "concat", "join", "includes", "indexOf", "push"),
        *("has", "get", "keys", "values", "entries", "then", "catch", "json", "split", "trim"),
        *("replace", "startsWith", "toLowerCase", "toString", "toFixed", "addEventListener"),
    )
)
_EXPORTED = re.compile(
    rb"export\s+(?:default\s+)?(?:const|let|class|(?:async\s+)?function)\s+(\w+)"
)
# With more files than this to parse, only those that name the module are.
_FEW_FILES = 12
_HOLDS_IT = ("array", "spread_element", "assignment_pattern", "object_assignment_pattern")

# call        it is called, constructed or rendered
# each        it is run for each item of a collection
# then        it is given a promise's value
# callback    it is handed to other code, which may run it at any time
# extends     it is the parent of a class
# lost        it is put where it is not followed
# unverified  something of its name is called, which cannot be worked out
# exported    other files may use it, and were not searched
UseKind = Literal["call", "each", "then", "callback", "extends", "lost", "unverified", "exported"]


class Use(NamedTuple):
    """`place` is the call or the subclass, and `value` the expression that gives the function."""

    kind: UseKind
    place: Place
    value: Node
    # Nothing but its name says that it is this function.
    is_guessed: bool = False


def uses_of(machine: Machine, function: Place, in_own_file: bool = False) -> list[Use]:
    def find() -> list[Use]:
        trail = Trail(machine, function, in_own_file)
        with machine.searching_callers(True):
            trail.from_function(*function)
        return trail.uses

    cycle = [Use("unverified", function, function.node)]
    return machine.once(machine.root.memo, ("uses", function.node.id, in_own_file), find, cycle)


class Trail:
    """Collects the uses of one value. Without a `target`, the caller checks them itself."""

    def __init__(
        self, machine: Machine, target: Place | None = None, in_own_file: bool = False
    ) -> None:
        self.uses: list[Use] = []
        self._machine = machine
        self._target = target
        self._in_own_file = in_own_file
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
            self._from_export(script, variable.name)
        elif not script.is_module and variable.kind != "import" and not self._in_own_file:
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
            if call and name in ("call", "apply"):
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
            self.from_expression(script, above, sure)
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
        elif (
            (kind == "ternary_expression" and not is_field(outer, above, "condition"))
            or (syntax.operator(above) in ("??", "||", "&&"))
            or (kind == "sequence_expression" and syntax.parts(above)[-1] == outer)
        ):
            self.from_expression(script, above, sure)
        elif sure and kind in _HOLDS_IT and not self._is_only_compared(script, above):
            self._add("lost", script, above, node, sure)

    def from_name_in(self, script: Script, name: str) -> None:
        """Follow whatever one script takes under this name: an import, a key or a global."""
        for taken in taken_under(script, name):
            if isinstance(taken, str):
                self._from_export(script, taken)
            elif isinstance(taken, Variable):
                self.from_variable(taken, False)
            else:
                self.from_expression(script, taken, False)

    def from_patterns(self, script: Script, name: str) -> None:
        """Follow what destructuring takes from this key."""
        for variable in unpacked_from(script, name):
            self.from_variable(variable, False)

    def from_default_import(self, script: Script, module: str) -> None:
        """Follow what a script imports as the default of this package, or of this file."""

        def is_ours(statement: Node) -> bool:
            source = statement.child_by_field_name("source")
            specifier = (source and syntax.string_value(script, source)) or ""
            resolved = specifier and self._machine.project.resolver.module(
                specifier, script.file.path
            )
            return resolved == module or specifier.endswith(module)

        for variable in imports_from(script).get("default", []):
            if is_ours(variable.holder):
                self.from_variable(variable, False)
        for token in script.words("default"):
            specifier = script.parent(token)
            if (
                specifier
                and specifier.type == "export_specifier"
                and syntax.key_of(specifier) == token
            ):
                if is_ours(syntax.statement_around(script, token)):
                    self._from_export(script, script.text(field(specifier, "alias")))

    def _is_only_compared(self, script: Script, holder: Node) -> bool:
        """As the functions in a list of dependencies are, which a model says are only read."""
        taken = syntax.call_taking(script, holder) if holder.type == "array" else None
        called = self._machine.frame(script).attempt(syntax.callee(taken[0])) if taken else None
        return bool(taken and taken[1] and called and self._machine.models.function(called))

    def _from_argument(
        self, script: Script, node: Node, call: Node, position: int, sure: bool
    ) -> None:
        name = syntax.callee_name(script, call)
        is_method = syntax.callee(call).type in syntax.MEMBERS
        if is_method and position == 0 and name in (*ITERATORS, "then"):
            self._add("then" if name == "then" else "each", script, call, node, sure)
        elif is_method and name in BUILT_IN_METHODS:
            self._add("callback", script, call, node, sure)
        else:
            receivers = options(self._machine.frame(script).attempt(syntax.callee(call)))
            known = [found for r in receivers if (found := self._machine.models.function(r))]
            if any(() in function.carries(()) for function in known):
                self.from_expression(script, call, sure)
                return
            before = len(self.uses)
            for function in (option for option in receivers if isinstance(option, Func)):
                parameter = parameter_at(function.frame.script, function.node, position)
                self.from_variable(parameter, sure)
            if len(self.uses) == before:
                self._add("callback", script, call, node, sure)

    def _from_assignment(self, script: Script, left: Node, sure: bool) -> None:
        if left.type == "identifier":
            self.from_variable(lookup(script, left), sure)
        elif script.text(left) == "module.exports" and not self._stays(script, left):
            for other in self._scripts(self._machine.project.importers(script.file.path)):
                for token in other.words("require"):
                    if call := syntax.call_of(other, token):
                        self.from_expression(other, call, False)
        elif left.type == "member_expression":
            self._from_key(script, field(left, "property"))
        elif sure:
            self._add("lost", script, left, left, sure)

    def _from_result(self, script: Script, function: Node) -> None:
        if function.type in syntax.FUNCTIONS:
            for use in uses_of(self._machine, Place(script, function), self._in_own_file):
                if use.kind in ("call", "callback"):
                    self.from_expression(*use.place, False)
                elif use.kind == "exported":
                    self.uses.append(use)

    def _from_key(self, script: Script, key: Node) -> None:
        name = syntax.key_name(script, key)
        if not name or name in self._machine.models.callback_keys:
            return
        is_exported = syntax.top_statement(script, key).type == "export_statement"
        if name.startswith("#") or self._in_own_file:
            self._from_name(name, [script.file.path])
            if is_exported:
                self._stays(script, key)
        else:
            self._from_name(name, self._near(script, name))

    def _from_export(self, script: Script, name: str) -> None:
        project, path = self._machine.project, script.file.path
        if self._stays(script, script.root):
            return
        if name != "default":
            self._from_name(name, project.mentioning(name))
        elif self._is_new("default", path):
            for other in self._scripts(project.importers(path)):
                self.from_default_import(other, path)
            # A framework may import a default export by itself, under the name of its file.
            stem = os.path.basename(os.path.splitext(path)[0])
            hooks = (model.auto_import for model in self._machine.models.all if model.auto_import)
            if any(hook(self._machine, script, stem) == (path, "default") for hook in hooks):
                self._from_name(stem, project.mentioning(stem))

    def _stays(self, script: Script, node: Node) -> bool:
        """Whether the trail ends here, as it leaves the one file that is searched."""
        if self._in_own_file:
            self.uses.append(Use("exported", Place(script, node), node))
        return self._in_own_file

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
        if len(paths) > _FEW_FILES and not guesses.ABOUT_TOOLS.search(name):
            marks = [word.decode() for word in _EXPORTED.findall(script.data)]
            marks.append(os.path.basename(os.path.splitext(path)[0]))
            linked = {other for mark in marks for other in project.mentioning(mark)}
            paths = [other for other in paths if other in linked]
        return list(dict.fromkeys([path, *paths]))

    def _scripts(self, paths: Iterable[str]) -> Iterator[Script]:
        for path in paths:
            yield from self._machine.scripts_in(path)

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _add(self, kind: UseKind, script: Script, use: Node, value: Node, sure: bool) -> None:
        place, target = Place(script, use), self._target
        if sure or target is None:
            self.uses.append(Use(kind, place, value))
            return
        found = present(self._machine.frame(script).attempt(value))
        if any(isinstance(term, Func) and term.node == target.node for term in found):
            self.uses.append(Use(kind, place, value))
        elif all(map(_may_be_ours, found)):
            if self._is_named_alike(target, Place(script, value)):
                self.uses.append(Use(kind, place, value, is_guessed=True))
            elif script is target.script and kind == "call":
                self.uses.append(Use("unverified", place, value))

    def _is_named_alike(self, function: Place, value: Place) -> bool:
        name, root_of = syntax.last_name(*value), self._machine.project.packages.root_of_file
        return (
            name == syntax.function_name(*function)
            and bool(guesses.ABOUT_TOOLS.search(name))
            and root_of(value.script.file.path) == root_of(function.script.file.path)
        )


def _may_be_ours(term: Term) -> bool:
    return isinstance(term, Unknown) or (isinstance(term, Outside) and not term.module)
