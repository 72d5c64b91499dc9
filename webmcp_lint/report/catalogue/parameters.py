"""A JSON Schema as the rows of a table. Each keyword is shown, or is said to be unknown."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.surface import shorten
from webmcp_lint.model.values import pointer
from webmcp_lint.report.catalogue.doubts import POSSIBLE, UNKNOWN, Doubts, qualified, value_at

# Below this depth a schema is shown as JSON.
_DEEPEST = 12
# References can make a small schema huge. Further ones are named, and not followed.
_MOST_REFERENCES = 200
_LONGEST_TYPE = 200
_LABELS = {
    "default": "default",
    "const": "always",
    "enum": "one of",
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
    "multipleOf": "multiple of",
    "minLength": "min length",
    "maxLength": "max length",
    "minItems": "min items",
    "maxItems": "max items",
    "format": "format",
    "pattern": "pattern",
}
_RANKS = {key: rank for rank, key in enumerate(_LABELS)}
_UNIONS = ("anyOf", "oneOf")
_BRANCHES = {"anyOf": "option", "oneOf": "option", "allOf": "part"}
_NOT_SHOWN = {"$schema", "$defs", "definitions"}


class Detail(NamedTuple):
    """A keyword or another fact, and how far it can be trusted. An unknown one has no values."""

    label: str
    values: tuple[str, ...] = ()
    remark: str = ""


class Row(NamedTuple):
    # The way from the top, such as `stops[].town`.
    name: str
    # Which branch of a union it is, and whether it is only possible.
    remark: str
    depth: int
    type: str
    # Empty for what is no property, such as the items of a list.
    required: str
    details: tuple[Detail, ...]
    description: str
    description_doubt: str


class Table(NamedTuple):
    rows: tuple[Row, ...] = ()
    # The keywords of the schema as a whole.
    details: tuple[Detail, ...] = ()
    # Why there are no rows, or how far they can be trusted.
    note: str = ""


class _Node(NamedTuple):
    value: Any
    path: str

    @property
    def keywords(self) -> Json:
        return self.value if isinstance(self.value, dict) else {}

    def at(self, key: str) -> "_Node":
        return _Node(self.keywords.get(key), pointer(self.path, key))

    def each(self, key: str) -> list["_Node"]:
        items, path = self.at(key)
        listed = items if isinstance(items, list) else []
        return [_Node(item, f"{path}/{index}") for index, item in enumerate(listed)]


class _Child(NamedTuple):
    node: _Node
    name: str
    required: str = ""
    branch: str = ""


class _Contents(NamedTuple):
    """A schema, and then each that its `$ref` leads to, with what they hold."""

    layers: list[_Node]
    details: list[Detail]
    rows: list[Row]


def table_of(tool: Json, key: str, doubts: Doubts) -> Table:
    root = _Node(tool[key], f"/{key}")
    if root.path in tool["lost"]:
        return Table(note="The schema never reaches agents.")
    if root.value is None:
        return Table(note="Unknown." if doubts.is_gap(root.path) else "None.")
    return _Reader(root, doubts).table()


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class _Reader:
    def __init__(self, root: _Node, doubts: Doubts) -> None:
        self._root = root
        self._doubts = doubts
        self._references_left = _MOST_REFERENCES
        # The type of each schema that is referred to, by its path.
        self._types: dict[str, str] = {}

    def table(self) -> Table:
        root, doubts = self._root, self._doubts
        _, details, rows = self._contents(root, "", 0, {})
        if doubts.is_possible(root.path):
            note = "Only possible: the browser may get another schema, or none."
        elif doubts.is_gap(root.path) or doubts.is_gap(root.at("properties").path):
            note = "There may be more than these." if rows else "Unknown."
        else:
            is_empty = all(detail.label == "additionalProperties" for detail in details)
            note = "None." if is_empty and not rows else ""
        return Table(tuple(rows), tuple(details), note)

    def _contents(self, node: _Node, name: str, depth: int, above: Mapping[str, str]) -> _Contents:
        """`above` has the name of each schema that is being shown, by its path."""
        found = _Contents([], [], [])
        layer: _Node | None = node
        while layer:
            above = {**above, layer.path: name}
            children = self._children(layer, name) if depth < _DEEPEST else {}
            target = self._referred(layer) if self._references_left else None
            self._references_left -= bool(target)
            shown = {*children, "$ref"} if target else {*children}
            if target and target.path in above:
                found.details.append(Detail("shaped like", (above[target.path] or "the whole",)))
            found.layers.append(layer)
            found.details.extend(self._details(layer, shown, is_root=not depth))
            for child in (child for some in children.values() for child in some):
                found.rows.extend(self._rows(child, depth, above))
            layer = target if target and target.path not in above else None
        return found

    def _rows(self, child: _Child, depth: int, above: Mapping[str, str]) -> list[Row]:
        node = child.node
        layers, details, rows = self._contents(node, child.name, depth + 1, above)
        description, doubt = self._description(layers)
        kind = self._type(node) or "any"
        remark = child.branch
        if self._doubts.is_possible(node.path):
            # Said once for the row, and not again in each of its cells.
            remark = ", ".join(filter(None, (remark, POSSIBLE)))
            details = [d._replace(remark="") if d.remark == POSSIBLE else d for d in details]
            kind, doubt = kind.replace(f" ({POSSIBLE})", ""), doubt.replace(POSSIBLE, "")
        row = Row(child.name, remark, depth, kind, child.required, (*details,), description, doubt)
        return [row, *rows]

    def _referred(self, node: _Node) -> _Node | None:
        reference, path = node.at("$ref")
        is_local = isinstance(reference, str) and reference.partition("/")[0] == "#"
        if not is_local or self._doubts.about(path):
            return None
        part = unquote(reference[1:])
        value = value_at(self._root.value, part)
        return _Node(value, self._root.path + part) if isinstance(value, dict) else None

    def _children(self, node: _Node, name: str) -> dict[str, list[_Child]]:
        """The schemas that get a row, by the keyword that holds them."""
        prefix = f"{name}." if name else ""
        found: dict[str, list[_Child]] = {}
        if isinstance((properties := node.at("properties")).value, dict):
            found["properties"] = [
                _Child(properties.at(key), prefix + (key or '""'), self._required(node, key))
                for key in properties.keywords
            ]
            required = node.keywords.get("required")
            if isinstance(required, list) and set(map(str, required)) <= properties.value.keys():
                found["required"] = []
        if isinstance((others := node.at("additionalProperties")).value, dict):
            found["additionalProperties"] = [_Child(others, f"{prefix}*")]
        if isinstance((items := node.at("items")).value, dict):
            is_told = name and node.keywords.get("type") == "array" and self._is_bare(items)
            found["items"] = [] if is_told else [_Child(items, f"{name}[]")]
        for key in ("prefixItems", "items"):
            if listed := node.each(key):
                found[key] = [_Child(item, f"{name}[{n}]") for n, item in enumerate(listed)]
        for key, word in _BRANCHES.items():
            if (branches := node.each(key)) and not self._is_choice(node, key):
                is_told = name and key in _UNIONS and "type" not in node.keywords
                found[key] = [
                    _Child(branch, name, branch=f"{word} {number}")
                    for number, branch in enumerate(branches, 1)
                    if not (is_told and all(map(self._is_bare, branches)))
                ]
        return found

    def _is_bare(self, node: _Node) -> bool:
        """It has a type, and surely nothing else."""
        return node.keywords.keys() == {"type"} and not self._doubts.about(node.path)

    def _is_choice(self, node: _Node, key: str) -> bool:
        """A union of constants, such as the browser makes of a `<select>`."""
        branches = node.each(key) if key in _UNIONS else []
        return bool(branches) and all(
            {"const"} <= branch.keywords.keys() <= {"const", "title", "type"} for branch in branches
        )

    def _required(self, holder: _Node, key: str) -> str:
        names, path = holder.at("required")
        if isinstance(names, list) and key in names:
            return qualified("yes", POSSIBLE if self._doubts.about(path) else "")
        is_hidden = self._doubts.may_hide(path) if names is None else self._doubts.about(path)
        return UNKNOWN if is_hidden else "no"

    def _type(self, node: _Node, depth: int = 0) -> str:
        """Empty if the schema surely names none."""
        if not isinstance(node.value, dict):
            return "never" if node.value is False else "" if node.value is True else "invalid"
        given, path = node.at("type")
        if given is None:
            told = self._type_from_others(node, depth)
            return told or (UNKNOWN if self._doubts.may_hide(path) else "")
        names = given if isinstance(given, list) else [given]
        text = " | ".join(name if isinstance(name, str) else as_json(name) for name in names)
        if text == "array" and depth < _DEEPEST and "type" in node.at("items").keywords:
            inner = self._type(node.at("items"), depth + 1)
            text += f" of ({inner})" if "|" in inner else f" of {inner}"
        return qualified(text, self._doubts.about(path))

    def _type_from_others(self, node: _Node, depth: int) -> str:
        """By way of a reference or of branches. Empty if it has neither."""
        if "$ref" in node.keywords:
            target = self._referred(node)
            if target is None or depth >= _DEEPEST:
                return UNKNOWN
            if target.path not in self._types:
                # The reference may lead back here.
                self._types[target.path] = UNKNOWN
                self._types[target.path] = self._type(target, depth + 1)
            return shorten(self._types[target.path], _LONGEST_TYPE)
        for key in _BRANCHES:
            if branches := node.each(key):
                kinds = [
                    self._type(b, depth + 1) if depth < _DEEPEST else UNKNOWN for b in branches
                ]
                kinds += [UNKNOWN] * self._doubts.is_gap(node.at(key).path)
                if key in _UNIONS:
                    return " | ".join(dict.fromkeys(kind or "any" for kind in kinds))
                return " & ".join(dict.fromkeys(filter(None, kinds)))
        return ""

    def _description(self, layers: Sequence[_Node]) -> tuple[str, str]:
        for text, path in (layer.at("description") for layer in layers):
            if isinstance(text, str):
                return text, self._doubts.about(path)
            if self._doubts.may_hide(path):
                return "", UNKNOWN
        return "", ""

    def _details(self, node: _Node, shown: set[str], is_root: bool) -> Iterator[Detail]:
        doubts, keywords = self._doubts, node.keywords
        if not isinstance(node.value, dict | bool):
            yield Detail("written as", (as_json(node.value),))
        shown = shown | _NOT_SHOWN | _in_columns(keywords, is_root)
        choices = [key for key in _UNIONS if self._is_choice(node, key)]
        for key in choices:
            branches = [branch.keywords for branch in node.each(key)]
            yield Detail("one of", (*map(_choice, branches),), doubts.about(node.at(key).path))
            shown.add(key)
            if keywords.get("enum") == [branch["const"] for branch in branches]:
                shown.add("enum")
        for key in sorted(keywords, key=lambda key: _RANKS.get(key, len(_RANKS))):
            if key not in shown:
                value, path = node.at(key)
                yield Detail(_LABELS.get(key, key), _values(key, value), doubts.about(path))
        has_own_place = ("properties", "required") if is_root else ("type", "description")
        for key in doubts.unknown_keys(node.path):
            if key not in has_own_place:
                yield Detail(_LABELS.get(key, key), remark=UNKNOWN)
        if not is_root and not doubts.is_possible(node.path):
            for key, inner in (("keywords", node), ("properties", node.at("properties"))):
                if inner.value is not None and doubts.is_gap(inner.path):
                    yield Detail(f"other {key}" if inner.value else key, remark=UNKNOWN)


def _in_columns(keywords: Json, is_root: bool) -> set[str]:
    if is_root:
        return {"type"} if keywords.get("type") == "object" else set()
    return {"type", "description"} if isinstance(keywords.get("description"), str) else {"type"}


def _choice(branch: Json) -> str:
    value, title = branch["const"], branch.get("title")
    return qualified(as_json(value), title if isinstance(title, str) and title != value else "")


def _values(key: str, value: object) -> tuple[str, ...]:
    if key == "enum" and isinstance(value, list) and value:
        return tuple(map(as_json, value))
    is_bare = key in ("format", "pattern") and isinstance(value, str) and value
    return (str(value) if is_bare else as_json(value),)
