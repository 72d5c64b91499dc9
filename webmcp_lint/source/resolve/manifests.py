"""The files that a package.json offers: `exports`, `imports` and the older entry fields."""

from collections.abc import Collection, Iterator
from typing import Any

# What a bundler for the browser asks for.
_BROWSER = ("browser", "import", "module", "svelte", "default")
# Where those lead to nothing that is there, these may name its source, or its only form.
_STAND_INS = ("source", "development", "production", "types", "require")


def _star_in(pattern: str, specifier: str) -> str | None:
    """What the pattern's `*` stands for, if the specifier matches."""
    before, star, after = pattern.partition("*")
    if not star:
        return "" if pattern == specifier else None
    rest = specifier.removeprefix(before)
    is_match = specifier.startswith(before) and rest.endswith(after)
    return rest.removesuffix(after) if is_match else None


def best_match(patterns: Collection[str], specifier: str) -> tuple[str, str] | None:
    """The first pattern with the longest start, and what its `*` stands for."""
    if specifier in patterns:
        return specifier, ""
    found = [(p, star) for p in patterns if (star := _star_in(p, specifier)) is not None]
    return max(found, key=lambda match: match[0].find("*"), default=None)


def exported(manifest: dict[str, Any], subpath: str, conditions: Collection[str]) -> list[str]:
    """The targets of `.` or of `./name`, in the order in which to try them."""
    table = manifest.get("exports")
    if table is not None:
        is_by_path = isinstance(table, dict) and any(key.startswith(".") for key in table)
        return mapped(table if is_by_path else {".": table}, subpath, conditions)
    if subpath != ".":
        return [subpath, f"./src/{subpath}"]
    fields = (manifest.get(key) for key in ("source", "browser", "module", "main", "types"))
    return [*(path for path in fields if isinstance(path, str)), "./index", "./src/index"]


def mapped(table: Any, specifier: str, conditions: Collection[str]) -> list[str]:
    match = best_match(
        sorted(table, key=len, reverse=True) if isinstance(table, dict) else [], specifier
    )
    if match is None:
        return []
    entry, star = table[match[0]], match[1]
    chosen = next(_targets(entry, (*_BROWSER, *conditions)), "")
    if chosen is None:
        return []
    others = entry if isinstance(entry, list) else []
    found = [chosen, *_targets(others, _BROWSER)]
    found += [next(_targets(entry, (name, *_BROWSER)), None) for name in _STAND_INS]
    return [target.replace("*", star) for target in dict.fromkeys(found) if target]


def _targets(entry: Any, conditions: Collection[str]) -> Iterator[str | None]:
    """In the manifest's order. A null hides the path."""
    if isinstance(entry, dict):
        entry = [target for name, target in entry.items() if name in conditions]
    if isinstance(entry, list):
        for inner in entry:
            yield from _targets(inner, conditions)
    else:
        yield entry if isinstance(entry, str) else None
