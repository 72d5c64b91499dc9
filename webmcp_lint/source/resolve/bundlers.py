"""The aliases that the config of a bundler or a framework spells out."""

import os
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.model.patterns import is_quick, is_valid_pattern
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

CONFIG = re.compile(
    r"((vite|webpack|rspack|rsbuild|astro|svelte|nuxt|vue|craco|wxt)\.config|webpack\.(base|common))"
    r"\.[cm]?[jt]s"
)
_STEPS_PER_PATH = 100


class Alias(NamedTuple):
    name: str
    target: str
    # What must follow the name: `/` and more, or nothing; anything; or nothing at all.
    ending: str = "(?=/|$)"

    def applied(self, specifier: str) -> str | None:
        found = re.match(re.escape(self.name) + self.ending, specifier)
        return found and self.target + specifier[found.end() :]


class PatternAlias(NamedTuple):
    """It does what `specifier.replace(pattern, target)` does."""

    pattern: str
    flags: str
    target: str

    @property
    def name(self) -> str:
        """The one name that it takes, if it is as plain as `/^tools$/`."""
        return self.pattern.removeprefix("^").removesuffix("$").replace("\\", "")

    def applied(self, specifier: str) -> str | None:
        import regress

        is_readable = specifier.isascii() and is_quick(self.pattern, specifier)
        found = regress.Regex(self.pattern, self.flags).find(specifier) if is_readable else None
        if found is None:
            return None

        def group(sign: re.Match[str]) -> str:
            return specifier[found.group(int(sign[1].replace("&", "0"))) or slice(0)]

        place = found.range()
        put = re.sub(r"\$([1-9&])", group, self.target)
        return specifier[: place.start] + put + specifier[place.stop :]


AnyAlias = Alias | PatternAlias


def aliases_in(script: Script) -> Iterator[AnyAlias]:
    """In the order in which they are tried. One whose target is computed is left out."""
    for token in script.words("alias"):
        member = token if token.type == "shorthand_property_identifier" else script.parent(token)
        if member is None or member.type not in ("pair", "shorthand_property_identifier"):
            continue
        keys = [script.text(syntax.key_of(a)) for a in script.ancestors(member) if a.type == "pair"]
        if keys[:1] in ([], ["resolve"], ["kit"], ["source"], ["webpack"]) and "test" not in keys:
            table = member if member == token else field(member, "value")
            for key, value in _rows(script, table):
                if target := _Paths(script, count()).text(value):
                    yield from _alias(script, key, target)


def _rows(script: Script, table: Node) -> Iterator[tuple[Node, Node]]:
    table = _constant(script, table)
    for row in parts(table) if table.type in ("object", "array") else ():
        if row.type in ("pair", "shorthand_property_identifier"):
            yield syntax.key_of(row), row.child_by_field_name("value") or row
        elif row.type == "object":
            found = {syntax.key_name(script, key): value for key, value in _rows(script, row)}
            if "find" in found and "replacement" in found:
                yield found["find"], found["replacement"]


def _alias(script: Script, key: Node, target: str) -> Iterator[AnyAlias]:
    folder = os.path.dirname(script.file.path)
    if target.startswith(".") or os.path.basename(script.file.path).startswith("svelte"):
        target = os.path.join(folder, target)
    if key.type == "regex":
        pattern, _, flags = script.text(key)[1:].rpartition("/")
        if is_valid_pattern(pattern, flags):
            yield PatternAlias(pattern, flags, target)
    elif key.type != "identifier" and (name := syntax.key_name(script, key)):
        if name.endswith("/*"):
            yield Alias(name[:-1], target.removesuffix("*"), "")
        elif name.endswith("$") and len(name) > 1:
            yield Alias(name[:-1], target, "$")
        elif name.endswith("/") and target.endswith("/"):
            yield Alias(name[:-1], target[:-1])
        else:
            yield Alias(name, target)


def _constant(script: Script, node: Node) -> Node:
    node = syntax.unwrap(node)
    variable = lookup(script, node) if node.type in syntax.NAMES else None
    is_fixed = variable and variable.start and not assignments(variable)
    return syntax.unwrap(variable.start) if variable and variable.start and is_fixed else node


class _Paths:
    """Works out the expressions in which configs give a path. A file's URL counts as its path."""

    def __init__(
        self, script: Script, steps: Iterator[int], given: dict[Variable, str] | None = None
    ) -> None:
        self._script = script
        self._steps = steps
        self._given = given or {}
        self._folder = os.path.dirname(script.file.path)

    def text(self, node: Node) -> str | None:
        script, path = self._script, self._script.file.path
        node = _constant(script, node)
        if next(self._steps) > _STEPS_PER_PATH or node.type == "string":
            return syntax.string_value(script, node)
        if node.type in syntax.NAMES and (variable := lookup(script, node)):
            return self._given.get(variable)
        if node.type in syntax.CALLS:
            return self._call(node)
        if node.type == "string_fragment":
            return script.text(node)
        if (
            node.type in ("template_string", "template_substitution")
            or syntax.operator(node) == "+"
        ):
            pieces = self._texts(parts(node))
            return (pieces and "".join(pieces)) or None
        if syntax.member_name(script, node) == "pathname":
            return self.text(syntax.member_object(node))
        return {
            **dict.fromkeys(("__dirname", "import.meta.dirname"), self._folder),
            **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), path),
        }.get(script.text(node))

    def _texts(self, nodes: list[Node]) -> list[str] | None:
        found = [text for node in nodes if (text := self.text(node)) is not None]
        return found if len(found) == len(nodes) else None

    def _call(self, call: Node) -> str | None:
        script, callee = self._script, syntax.callee(call)
        given = self._texts(syntax.arguments(call))
        variable = lookup(script, callee) if callee.type == "identifier" else None
        function = variable and (variable.start or variable.holder)
        if given is None:
            return None
        if function and function.type in syntax.FUNCTIONS:
            names = (lookup(script, syntax.pattern_of(p)) for p in syntax.parameters(function))
            bound = {name: text for name, text in zip(names, given, strict=False) if name}
            results = syntax.returned(script, function)
            inside = _Paths(script, self._steps, bound)
            return inside.text(results[0]) if len(results) == 1 else None
        match syntax.last_name(script, callee), given:
            case "resolve" | "cwd", _:
                return os.path.normpath(os.path.join(self._folder, *given))
            case "join", [_, *_]:
                return os.path.normpath("/".join(given))
            case "dirname", [path]:
                return os.path.dirname(os.path.normpath(path))
            case "fileURLToPath" | "normalizePath", [path]:
                return path
            case "URL", [path, base]:
                return os.path.join(os.path.dirname(base), path)
        return None
