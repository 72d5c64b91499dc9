"""The JSON Schema of the config file. It checks the file, and editors complete from it."""

from collections.abc import Iterable
from typing import Any, get_args

from webmcp_lint.model import limits
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.libraries import Shape
from webmcp_lint.model.standard import TARGETS
from webmcp_lint.rules.base import Preset, Rule
from webmcp_lint.rules.catalog import built_in_rules

PRESETS: tuple[str, ...] = get_args(Preset)
SEVERITIES = [severity.label for severity in reversed(Severity)]
FAIL_ON = (*SEVERITIES, "never")
RULE_ID = "^[a-z][a-z0-9]*(-[a-z0-9]+)*$"

_LEVEL = {"enum": [*SEVERITIES, "off"]}
_TEXT = {"type": "string", "minLength": 1}


def _object(properties: dict[str, Any], *required: str, **more: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {}) | more


def _texts(description: str) -> dict[str, Any]:
    return {"type": ["string", "array"], "items": _TEXT, "description": description}


def _list(items: dict[str, Any], description: str) -> dict[str, Any]:
    return {"type": "array", "items": items, "description": description}


def _rule(rule: Rule | None) -> dict[str, Any]:
    options = rule.options.items() if rule else ()
    keys = {name: {**option.schema, "description": option.description} for name, option in options}
    described = {"description": rule.summary} if rule else {}
    return described | {
        "if": {"type": "object"},
        "then": _object({"severity": {"$ref": "#/$defs/level"}, **keys}),
        "else": {"$ref": "#/$defs/level"},
    }


def config_schema(house_rules: Iterable[str] | None = None) -> dict[str, Any]:
    """Without the ids of the house rules, any id is taken for one."""
    rules = _object({rule.id: _rule(rule) for rule in built_in_rules().values()})
    rules["properties"] |= dict.fromkeys(house_rules or (), _rule(None))
    if house_rules is None:
        rules["additionalProperties"] = _rule(None)
    per_path = {
        "preset": {"enum": list(PRESETS), "description": "The set of rules to start from."},
        "target": {"enum": list(TARGETS), "description": "The version of the API."},
        "rules": {"$ref": "#/$defs/rules", "description": "The severity and options of each rule."},
    }
    library = {
        "package": _TEXT | {"description": "The name that it is imported by."},
        "export": _TEXT | {"description": "The function, or `default`."},
        "shape": {"enum": list(get_args(Shape)), "description": "What the argument is."},
        "argument": {"type": "integer", "minimum": 0, "description": "Which argument, from 0."},
        "key": _TEXT | {"description": "The key of that argument under which it stands."},
        "execute": _texts("The keys that it takes for `execute`."),
        "schema": _texts("The keys that it takes for `inputSchema`."),
        "converts-zod": {"type": "boolean", "description": "Whether it takes zod schemas."},
    }
    house_rule = {
        "id": {"type": "string", "pattern": RULE_ID},
        "message": _TEXT,
        "severity": {"enum": SEVERITIES},
        "tools": _TEXT | {"description": "A pattern of names, with `*` and `?`."},
        "schema": {"type": "object", "description": "What each matching tool must satisfy."},
    }
    probe = {
        "addresses": _texts("The pages. A path such as /cart counts from `base-url`."),
        "sitemap": _TEXT | {"description": "The address of a sitemap."},
        "base-url": _TEXT | {"description": "The site, such as http://localhost:5173."},
    }
    verdict = {
        "baseline": _TEXT | {"description": "A file of known findings, which are hidden."},
        "fail-on": {"enum": list(FAIL_ON), "description": "The lowest severity that fails a run."},
        "max-warnings": {
            "type": "integer",
            "minimum": 0,
            "description": "A run with more warnings than this fails.",
        },
    }
    size = {"type": "integer", "minimum": 1, "default": limits.FILE_BYTES}
    override = _object({"files": _texts("Patterns, as in .gitignore."), **per_path}, "files")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "webmcp-lint config",
        **_object(
            {
                "extends": _texts("Config files, or names of packs, to start from."),
                **per_path,
                "exclude": _texts("Patterns of files to leave out, as in .gitignore."),
                **verdict,
                "max-file-size": size | {"description": "The largest file to read, in bytes."},
                "probe": _object(
                    probe, description="What `probe` loads if it is given no address."
                ),
                "overrides": _list(override, "Settings for some of the files."),
                "libraries": _list(
                    _object(library, "package", "export"), "Packages that register tools."
                ),
                "house-rules": _list(
                    _object(house_rule, "id", "message", "schema"), "Rules of your own."
                ),
            }
        ),
        "$defs": {"level": _LEVEL, "rules": rules},
    }
