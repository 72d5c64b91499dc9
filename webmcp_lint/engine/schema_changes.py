"""Whether a new input schema refuses something that the old one took."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.values import pointer

Kind = Literal["breaking", "safety", "unknown", "added", "changed"]
Changes = Iterator[tuple[Kind, str]]

_ROOT = "/inputSchema"
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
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
        if not found and self._old.schema != self._new.schema:
            yield "changed", "has an `inputSchema` that changed, and takes all that it did"

    def _compare(self, old: _Side, new: _Side, name: str) -> Changes:
        old, new = old.resolved(), new.resolved()
        subject = f"parameter `{name}`" if name else "input"
        if (old.path, new.path) in self._inside:
            return
        if any(side.path in side.unknown and not side.schema for side in (old, new)):
            if old.schema != new.schema:
                yield "unknown", f"{subject} cannot be read on both sides"
            return
        self._inside.add((old.path, new.path))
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
        for key in {**before, **after}:
            inner = f"{name}.{key}" if name else key
            is_required = key in new.get("required", list) and key not in old.get("required", list)
            if key not in after and new.hides("properties"):
                yield "unknown", f"parameter `{inner}` was not found, but not all can be read"
            elif key not in after:
                yield "breaking", f"parameter `{inner}` was removed or renamed"
            elif is_required and old.hides("required"):
                yield (
                    "unknown",
                    f"parameter `{inner}` is required, and whether it was cannot be read",
                )
            elif is_required:
                yield "breaking", f"parameter `{inner}` is newly required"
            elif key not in before:
                yield "added", f"has a new optional parameter `{inner}`"
            if key in before and key in after:
                yield from self._compare(
                    old.at("properties", key), new.at("properties", key), inner
                )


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
