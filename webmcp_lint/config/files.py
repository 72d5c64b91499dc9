"""Reading one config file and those that it extends. A mistake is told with its file and line."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from webmcp_lint.config.schema import config_schema
from webmcp_lint.config.taken_ids import TAKEN_IDS
from webmcp_lint.model import limits
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.patterns import is_valid_pattern
from webmcp_lint.model.product import LintError
from webmcp_lint.rules.validation import errors_by_known_schema, schema_error
from webmcp_lint.rules.words import (
    RULES_ARE_LISTED,
    code,
    did_you_mean,
    likely_meant,
    listed,
)

_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
}
# A wheel holds the packs beside this module. A checkout has them under rules/.
_PACK_FOLDERS = (Path(__file__).parent / "packs", Path(__file__).parents[2] / "rules" / "packs")


class ConfigError(LintError):
    def __init__(self, path: str, line: int, reason: str) -> None:
        super().__init__(f"{path_from(os.curdir, path)}:{line}: {reason}")
        self.path = path
        self.line = line
        self.reason = reason


class ConfigFile(NamedTuple):
    path: str
    data: dict[str, Any]
    tree: Node | None

    def error(self, keys: Sequence[Any], reason: str) -> ConfigError:
        return ConfigError(self.path, self.line_of(keys), reason)

    def line_of(self, keys: Sequence[Any]) -> int:
        node, line = self.tree, 1
        for step in keys:
            if isinstance(node, MappingNode):
                key, node = next((p for p in node.value if p[0].value == str(step)), (node, None))
                line = key.start_mark.line + 1
            elif isinstance(node, SequenceNode):
                node = node.value[step]
                line = node.start_mark.line + 1
        return line


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def packs() -> dict[str, str]:
    """The path of each, by its name."""
    found = sorted(pack for folder in _PACK_FOLDERS for pack in folder.glob("*.yaml"))
    return {pack.stem: str(pack) for pack in found}


def read_chain(path: str, read: Callable[[str], bytes]) -> list[ConfigFile]:
    """The file and all that it extends, each checked, in the order in which they apply."""
    chain = list({file.path: file for file in _with_bases(path, read, ())}.values())
    entries = (entry for file in chain for entry in as_list(file.data.get("house-rules")))
    house_ids = [str(entry.get("id")) for entry in entries if isinstance(entry, dict)]
    schema = config_schema(house_ids)
    for file in chain:
        errors = [
            _explained(file, error, schema) for error in errors_by_known_schema(file.data, schema)
        ]
        if errors := errors or list(_deeper_errors(file)):
            raise min(errors, key=lambda error: ("unknown" not in error.reason, error.line))
    return chain


def _with_bases(
    path: str, read: Callable[[str], bytes], below: tuple[str, ...]
) -> Iterator[ConfigFile]:
    file = _parse(path, read)
    for name in (name for name in as_list(file.data.get("extends")) if isinstance(name, str)):
        base = packs().get(name) or os.path.realpath(os.path.join(os.path.dirname(path), name))
        if base in (path, *below):
            raise file.error(["extends"], f"`{name}` extends this file in turn")
        if not os.path.isfile(base):
            reason = f"`{name}` is no file, and none of the packs {listed(packs())}"
            raise file.error(["extends"], reason)
        yield from _with_bases(base, read, (path, *below))
    yield file


def _parse(path: str, read: Callable[[str], bytes]) -> ConfigFile:
    text = b""
    try:
        text = read(path)
        tree = YAML(typ="safe", pure=True).compose(text)
        _check_size(path, tree)
        data = YAML(typ="safe", pure=True).load(text)
    except OSError as error:
        raise ConfigError(path, 1, f"cannot be read: {error.strerror}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if "'\\t'" in reason:
            reason = "YAML is indented with spaces, and this line has a tab"
        elif hasattr(error, "encoding"):
            reason = f"{reason}; save the file as UTF-8"
        elif "\N{NO-BREAK SPACE}".encode() in text:
            reason = (
                f"{reason}; the file has a no-break space, which YAML does not take for a space"
            )
        elif "alias" in reason:
            reason = f"{reason}; put a pattern that starts with `*` in quotes"
        raise ConfigError(path, mark.line + 1 if mark else 1, f"not valid YAML: {reason}") from None
    if not isinstance(data, dict | None):
        raise ConfigError(path, 1, "expected keys such as `rules:` at the top level")
    return ConfigFile(path, _without_blanks(data or {}), tree)


def _check_size(path: str, tree: Node | None) -> None:
    """Aliases can make a few lines stand for billions of values, or for a cycle."""
    pending, count = [(tree, 0)], 0
    while pending:
        node, depth = pending.pop()
        count += 1
        if node and (count > limits.CONFIG_VALUES or depth > limits.VALUE_DEPTH):
            reason = (
                f"with its aliases expanded, it has over {limits.CONFIG_VALUES:,} values or "
                f"{limits.VALUE_DEPTH} levels"
            )
            raise ConfigError(path, node.start_mark.line + 1, reason)
        if isinstance(node, MappingNode):
            pending += [(part, depth + 1) for pair in node.value for part in pair]
        elif isinstance(node, SequenceNode):
            pending += [(item, depth + 1) for item in node.value]


def _without_blanks(data: dict[Any, Any]) -> dict[str, Any]:
    """A key whose entries are all commented out says nothing."""
    return {str(key): value for key, value in data.items() if value is not None}


def _explained(file: ConfigFile, error: Any, schema: dict[str, Any]) -> ConfigError:
    keys = list(error.absolute_path)
    name = next((f"`{key}`" for key in reversed(keys) if isinstance(key, str)), "the file")
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        return file.error([*keys, key], _unknown(str(key), keys, known, schema))
    if error.validator == "enum":
        choices = listed((f"`{choice}`" for choice in error.validator_value), "or")
        likely = likely_meant(str(error.instance), error.validator_value)
        guess = f"; did you mean `{likely}`?" if likely else ""
        given = "and has no value" if error.instance is None else f"not `{error.instance}`{guess}"
        return file.error(keys, f"{name} takes {choices}, {given}")
    if error.validator == "type":
        kinds = listed((_KINDS[kind] for kind in as_list(error.validator_value)), "or")
        return file.error(keys, f"{name} must be {kinds}")
    return file.error(keys, f"{name}: {error.message}")


def _unknown(key: str, above: list[Any], known: Collection[str], schema: dict[str, Any]) -> str:
    is_in_rules = above[-1:] == ["rules"]
    if key in schema["$defs"]["rules"]["properties"]:
        advice = "it is a rule, and belongs directly under `rules`"
    elif key in schema["properties"]:
        advice = "it belongs at the top level"
    elif is_in_rules:
        advice = did_you_mean(key, known, RULES_ARE_LISTED)
    else:
        advice = did_you_mean(key, known, f"here it takes {listed(map(code, known), 'or')}")
    return f"unknown {'rule' if is_in_rules else 'key'} `{key}`; {advice}"


def _deeper_errors(file: ConfigFile) -> Iterator[ConfigError]:
    sections: list[tuple[list[Any], dict[str, Any]]] = [([], file.data)]
    sections += [
        (["overrides", n], entry) for n, entry in enumerate(file.data.get("overrides", []))
    ]
    for keys, section in sections:
        for rule, given in section.get("rules", {}).items():
            pattern = given.get("pattern") if isinstance(given, dict) else None
            if pattern is not None and not is_valid_pattern(pattern, ""):
                yield file.error(
                    [*keys, "rules", rule, "pattern"], "`pattern` is no valid regular expression"
                )
    taken = set(TAKEN_IDS)
    for index, entry in enumerate(file.data.get("house-rules", [])):
        keys = ["house-rules", index]
        if entry["id"] in taken:
            yield file.error([*keys, "id"], f"the id `{entry['id']}` is already taken")
        taken.add(entry["id"])
        if reason := schema_error(entry["schema"]) or _unusable(entry["schema"], entry["schema"]):
            yield file.error([*keys, "schema"], f"`schema` cannot be used: {reason}")


def _unusable(node: Any, root: dict[str, Any]) -> str | None:
    if not isinstance(node, dict | list):
        return None if isinstance(node, str | int | float | None) else f"`{node}` is not JSON"
    if isinstance(node, dict):
        reference, pattern = node.get("$ref", node.get("$dynamicRef")), node.get("pattern")
        found = re.fullmatch(r"#/\$defs/([\w-]+)", str(reference))
        if isinstance(reference, str) and not (found and found[1] in root.get("$defs", {})):
            return (
                "`$ref` may only name an entry of its own `$defs`, "
                f"and `{reference}` is never fetched"
            )
        table = node.get("patternProperties")
        for_keys = filterfalse(_is_pythons, table if isinstance(table, dict) else ())
        for source in (pattern, *for_keys):
            if isinstance(source, str) and not is_valid_pattern(source, ""):
                return f"`{source}` is no valid regular expression"
    children = node.values() if isinstance(node, dict) else node
    return next(filter(None, (_unusable(child, root) for child in children)), None)


def _is_pythons(pattern: object) -> bool:
    """Stored configs may have Python's syntax, such as `(?i)`, for the keys of a schema."""
    try:
        return bool(re.compile(str(pattern)))
    except re.error:
        return False
