"""Telling, in an exported list, what JSON has made of a schema that was never converted."""

from collections.abc import Iterator

from webmcp_lint.evaluate import Arr, Obj, Term, terms

_KEYWORDS = ("properties", "anyOf", "oneOf", "allOf", "$ref")


def library_inside(schema: Term) -> str | None:
    """The library whose internals stand for the schema, or for a part of it."""
    return next(filter(None, map(_library_of, _candidates(schema))), None)


def _candidates(schema: Term) -> Iterator[Obj]:
    pending = [schema]
    for current in pending:
        if isinstance(current, Arr):
            pending += current.items
        elif isinstance(current, Obj):
            yield current
            # The root may be a bare shape.
            is_shape = current is schema and not any(map(current.entries.get, _KEYWORDS))
            holder = current if is_shape else current.get("properties")
            pending += map(holder.get, holder.keys()) if isinstance(holder, Obj) else ()
            pending += (current.get(key) for key in ("items", *_KEYWORDS[1:4]) if not is_shape)


def _library_of(found: Obj) -> str | None:
    def text(*path: str) -> str | None:
        term: Term = found
        for key in path:
            term = term.get(key) if isinstance(term, Obj) else terms.unknown_from(term)
        return terms.string_of(term)

    keys = found.entries.keys()
    if keys & _KEYWORDS:
        return None
    is_zod_4 = text("def", "type") and (text("def", "type") == text("type") or "~standard" in keys)
    signs = {
        "zod": is_zod_4 or (text("_def", "typeName") or "").startswith("Zod"),
        "valibot": (text("kind") == "schema" and "expects" in keys)
        or (keys == {"~standard"} and text("~standard", "vendor") == "valibot"),
        "arktype": text("domain") in ("object", "string", "number") and "type" not in keys,
        "yup": text("type") and keys >= {"spec", "tests", "_whitelist"},
        "joi": text("type") and keys >= {"_flags", "_rules"},
        "superstruct": text("type") and keys == {"type", "schema"},
    }
    return next((library for library, is_there in signs.items() if is_there), None)
