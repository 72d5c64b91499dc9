"""Whether a new input schema refuses something that the old one took."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.values import pointer

Kind = Literal["breaking", "safety", "unknown", "added", "changed"]
Changes = Iterator[tuple[Kind, str]]

_ROOT = "/inputSchema"
_OTHERS = "additionalProperties"
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# A change in one of these may refuse more or less. That is not worked out.
_UNWEIGHED = (
    *("allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"),
    *("dependencies", "patternProperties", "propertyNames", "prefixItems", "contains"),
)
_ANY_TYPE = {"string", "number", "integer", "boolean", "object", "array", "null"}


class _Side(NamedTuple):
    """One schema, where it stands, and the pointers to what is unknown in its tool."""

    schema: Json
    path: str
    root: Json
    unknown: set[str]

    def at(self, *keys: str | int) -> "_Side":
        value: Any = self.schema
        path = self.path
        for key in keys:
            is_there = isinstance(value, list) or (isinstance(value, dict) and key in value)
            value, path = value[key] if is_there else None, pointer(path, str(key))
        return self._replace(schema=value if isinstance(value, dict) else {}, path=path)

    def resolved(self) -> "_Side":
        reference = self.schema.get("$ref")
        if not isinstance(reference, str) or not reference.startswith("#"):
            return self
        steps = [step for step in reference.split("/")[1:] if not step.isdigit()]
        return self._replace(schema=self.root, path=_ROOT).at(*steps)

    def merged(self) -> "_Side":
        """An `allOf` of plain objects, as schema libraries write an intersection, made one."""
        parts = [self.schema, *self.get("allOf", list)]
        is_plain = all(
            isinstance(part, dict)
            and part.keys() <= {"type", "properties", "required", "description"}
            and isinstance(part.get("properties"), dict)
            and isinstance(part.get("required", []), list)
            for part in parts[1:]
        )
        is_known = not any(f"{gap}/".startswith(f"{self.path}/") for gap in self.unknown)
        if len(parts) == 1 or not is_plain or not is_known:
            return self
        sides = [self._replace(schema=part) for part in parts]
        pairs = [pair for side in sides for pair in side.get("properties", dict).items()]
        if len(dict(pairs)) < len(pairs):
            return self
        required = [name for side in sides for name in side.get("required", list)]
        whole = {key: value for part in parts for key, value in part.items() if key != "allOf"}
        return self._replace(schema=whole | {"properties": dict(pairs), "required": required})

    def hides(self, keyword: str) -> bool:
        """Whether the keyword may hold something other than what is shown."""
        is_open = self.path in self.unknown and keyword not in self.schema
        return is_open or pointer(self.path, keyword) in self.unknown

    def get(self, keyword: str, kind: type) -> Any:
        value = self.schema.get(keyword)
        return value if isinstance(value, kind) else kind()

    @property
    def branches(self) -> list["_Side"]:
        if "enum" in self.schema or "properties" in self.schema:
            return []
        return [
            self.at(key, n) for key in ("anyOf", "oneOf") for n in range(len(self.get(key, list)))
        ]

    @property
    def types(self) -> set[str]:
        given = self.schema.get("type")
        names = (
            {str(name) for name in (given if isinstance(given, list) else [given])}
            if given
            else _ANY_TYPE
        )
        return names | {"integer"} if "number" in names else names

    @property
    def choices(self) -> set[str] | None:
        values = [self.schema["const"]] if "const" in self.schema else self.schema.get("enum")
        return (
            {json.dumps(value, ensure_ascii=False) for value in values}
            if isinstance(values, list)
            else None
        )


class SchemaComparison:
    def __init__(
        self, old: Json | None, new: Json | None, was_unknown: set[str], is_unknown: set[str]
    ) -> None:
        self._old = _Side(old or {}, _ROOT, old or {}, was_unknown)
        self._new = _Side(new or {}, _ROOT, new or {}, is_unknown)
        self._inside: set[tuple[str, str]] = set()

    def changes(self) -> Changes:
        found = list(self._compare(self._old, self._new, ""))
        yield from found
        if found or self._old.schema == self._new.schema:
            return
        if any(gap.startswith(_ROOT) for gap in self._old.unknown | self._new.unknown):
            yield "changed", "has an `inputSchema` that changed, and can be read only in part"
        else:
            yield "changed", "has an `inputSchema` that changed, and takes all that it did"

    def _compare(self, old: _Side, new: _Side, name: str) -> Changes:
        old, new = old.resolved().merged(), new.resolved().merged()
        subject = f"parameter `{name}`" if name else "input"
        if (old.path, new.path) in self._inside:
            return
        if any(side.path in side.unknown and not side.schema for side in (old, new)):
            if old.schema != new.schema:
                yield "unknown", f"{subject} cannot be read on both sides"
            return
        self._inside.add((old.path, new.path))
        for keyword in _UNWEIGHED:
            if keyword in new.schema and new.schema[keyword] != old.schema.get(keyword):
                yield "unknown", f"{subject} has a new `{keyword}`, which may refuse more"
        if old.branches or new.branches:
            yield from self._unions(old, new, name, subject)
        else:
            for keyword, message in _narrowings(old, new, bool(name)):
                if old.hides(keyword) or new.hides(keyword):
                    yield (
                        "unknown",
                        f"{subject} has a `{keyword}` that cannot be read on both sides",
                    )
                else:
                    yield "breaking", f"{subject} {message}"
            yield from self._properties(old, new, name)
            if "items" in new.schema and "array" in old.types:
                yield from self._compare(old.at("items"), new.at("items"), f"{name}[]")
            if new.get(_OTHERS, dict) and old.get(_OTHERS, dict):
                yield from self._compare(old.at(_OTHERS), new.at(_OTHERS), f"{name}.*".lstrip("."))
        self._inside.remove((old.path, new.path))

    def _unions(self, old: _Side, new: _Side, name: str, subject: str) -> Changes:
        """Each kind of value that the old schema took must fit some branch of the new one."""
        for branch in old.branches or _split(old):
            tries = [list(self._compare(branch, other, name)) for other in new.branches or [new]]
            best = min(tries, key=lambda found: sum(kind == "breaking" for kind, _ in found))
            if any(kind == "breaking" for kind, _ in best) and (
                new.hides("anyOf") or new.hides("oneOf")
            ):
                best = [("unknown", f"{subject} has options that cannot be read")]
            yield from best

    def _properties(self, old: _Side, new: _Side, name: str) -> Changes:
        before, after = old.get("properties", dict), new.get("properties", dict)
        required = [key for key in new.get("required", list) if isinstance(key, str)]
        for key in dict.fromkeys([*before, *after, *required]):
            inner = f"{name}.{key}" if name else key
            is_required = key in required and key not in old.get("required", list)
            is_missing = key in before and key not in after
            if is_missing and (new.hides("properties") or "allOf" in new.schema):
                yield "unknown", f"parameter `{inner}` was not found, but not all can be read"
            elif is_missing:
                yield "breaking", f"parameter `{inner}` was removed or renamed"
            elif is_required and (old.hides("required") or "allOf" in old.schema):
                yield (
                    "unknown",
                    f"parameter `{inner}` is required, and whether it was cannot be read",
                )
            elif is_required:
                yield "breaking", f"parameter `{inner}` is newly required"
            elif key in after and key not in before:
                yield _addition(old, new, inner, key in required)
            if key in before and key in after:
                yield from self._compare(
                    old.at("properties", key), new.at("properties", key), inner
                )


def _addition(old: _Side, new: _Side, name: str, was_required: bool) -> tuple[Kind, str]:
    if old.hides("properties") or was_required:
        return "unknown", f"has a parameter `{name}`, and whether it had cannot be read"
    if new.hides("required"):
        return "unknown", f"has a new parameter `{name}`, which may be required"
    return "added", f"has a new optional parameter `{name}`"


def _split(side: _Side) -> list[_Side]:
    """One schema for each value of an enum, or else for each type."""
    if isinstance(side.schema.get("enum"), list):
        return [
            side._replace(schema=side.schema | {"enum": [value]}) for value in side.schema["enum"]
        ]
    return [side._replace(schema=side.schema | {"type": name}) for name in sorted(side.types)]


def _narrowings(old: _Side, new: _Side, is_parameter: bool) -> Iterator[tuple[str, str]]:
    lost = old.types - new.types
    same_choices = old.choices is not None and "type" not in old.schema
    if lost and is_parameter and not same_choices:
        yield "type", f"no longer takes {', '.join(sorted(lost - {'integer'} or lost))}"
    if new.choices is not None and old.choices is None:
        yield "enum", "now takes only listed values"
    elif new.choices is not None and old.choices and (gone := old.choices - new.choices):
        yield "enum", f"no longer takes {', '.join(sorted(gone))}"
    for keyword in (*_LOWER, *_UPPER):
        was, now = old.schema.get(keyword), new.schema.get(keyword)
        was = 0 if was is None and keyword in _LOWER[2:] else was
        if isinstance(now, int | float) and (
            not isinstance(was, int | float) or (now > was if keyword in _LOWER else now < was)
        ):
            yield keyword, f"has a narrower `{keyword}` of {now}"
    for keyword in ("pattern", "format", "multipleOf", "uniqueItems"):
        if new.schema.get(keyword) and new.schema[keyword] != old.schema.get(keyword):
            yield keyword, f"has a new `{keyword}`"
