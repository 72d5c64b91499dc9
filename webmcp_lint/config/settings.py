"""What the config files and the flags, taken together, say for each file."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from webmcp_lint.model import limits
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.product import LintError
from webmcp_lint.model.standard import TARGETS, Target
from webmcp_lint.rules.base import Rule
from webmcp_lint.rules.catalog import CATEGORIES, built_in_rules
from webmcp_lint.rules.house import CATEGORY, house_rule
from webmcp_lint.rules.words import RULES_ARE_LISTED, did_you_mean
from webmcp_lint.source.kinds import CONFIG_NAME, CONFIG_NAMES
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above, is_inside

if TYPE_CHECKING:
    from webmcp_lint.config.files import ConfigFile

Matcher = Callable[[str], bool]
# The keys that say which findings fail a run.
_LIMITS = ("baseline", "fail-on", "max-warnings")


class Flags(NamedTuple):
    """What the command line says. It wins over every config file."""

    config: str | None = None
    preset: str | None = None
    target: str | None = None
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    force_exclude: bool = False


class Stated(NamedTuple):
    """A key's value, and where a config has it."""

    value: Any
    path: str = ""
    line: int = 1


class ActiveRule(NamedTuple):
    rule: Rule
    severity: Severity
    options: Mapping[str, Any]
    # `--select` or a config names it.
    is_picked: bool


class Settings:
    """The rules in force. Files that the same sections apply to share one of these."""

    def __init__(
        self, sections: list[dict[str, Any]], known: dict[str, Rule], flags: Flags
    ) -> None:
        def last(key: str, default: str) -> str:
            return str(
                next((section[key] for section in reversed(sections) if key in section), default)
            )

        self.known = known
        self.target: Target = TARGETS[flags.target or last("target", "current")]
        self.active: dict[str, ActiveRule] = {}
        preset = flags.preset or last("preset", "recommended")
        for rule in known.values():
            level = rule.severity.label if rule.preset in ("recommended", preset) else "off"
            options = {
                name: option.in_strict
                if preset == "strict" and option.in_strict
                else option.default
                for name, option in rule.options.items()
            }
            entries = [s["rules"][rule.id] for s in sections if rule.id in s.get("rules", {})]
            for given in entries:
                given = dict(given) if isinstance(given, dict) else {"severity": given}
                level = given.pop("severity", rule.severity.label if level == "off" else level)
                options |= given
            if rule.id in flags.select and level == "off":
                level = rule.severity.label
            is_selected = not flags.select or {rule.id, rule.category} & {*flags.select}
            if level != "off" and is_selected and not {rule.id, rule.category} & {*flags.ignore}:
                is_picked = bool(entries) or rule.id in flags.select
                self.active[rule.id] = ActiveRule(rule, Severity[level.upper()], options, is_picked)


class Config:
    """One config file with those that it extends, or the defaults."""

    def __init__(self, chain: Sequence["ConfigFile"], flags: Flags) -> None:
        self.paths = [file.path for file in chain]
        self.rules = dict(built_in_rules())
        self.libraries: list[Library] = []
        self.size_limit = limits.FILE_BYTES
        self.probe: dict[str, Any] = {}
        self.limits: dict[str, Stated] = {}
        self._excludes: list[Matcher] = []
        self._sections: list[tuple[Matcher | None, dict[str, Any]]] = []
        self._settings: dict[tuple[int, ...], Settings] = {}
        self._flags = flags
        for file in chain:
            path, data = file.path, file.data
            self.rules |= {entry["id"]: house_rule(entry) for entry in data.get("house-rules", [])}
            self.libraries += map(_library, data.get("libraries", []))
            self.size_limit = data.get("max-file-size", self.size_limit)
            self.probe |= data.get("probe", {})
            self.limits |= {
                key: Stated(data[key], path, file.line_of([key])) for key in _LIMITS if key in data
            }
            if "exclude" in data:
                self._excludes.append(_matcher(data["exclude"], file, "exclude"))
            self._sections.append((None, data))
        for file in chain:
            overrides = file.data.get("overrides", [])
            self._sections += [(_matcher(o["files"], file, "overrides"), o) for o in overrides]

    def excludes(self, path: str) -> bool:
        return any(matches(path) for matches in self._excludes)

    def settings(self, path: str) -> Settings:
        key = tuple(
            n for n, (matches, _) in enumerate(self._sections) if not matches or matches(path)
        )
        if key not in self._settings:
            sections = [self._sections[n][1] for n in key]
            self._settings[key] = Settings(sections, self.rules, self._flags)
        return self._settings[key]


class Configs:
    """Finds the nearest config above each file. The store holds an editor's unsaved text."""

    def __init__(self, flags: Flags, store: Store | None = None) -> None:
        # Of configs that are passed over.
        self.warnings: dict[str, None] = {}
        self._flags = flags
        self._store = store or Store()
        self._by_folder: dict[str, Config] = {}
        self._limits: dict[Config, dict[str, Stated]] = {}
        self._forced = self._load(os.path.realpath(flags.config)) if flags.config else None
        self.loaded = [self._forced or Config([], flags)]

    def of(self, path: str) -> Config:
        return self._forced or self.in_folder(os.path.dirname(path))

    def in_folder(self, folder: str) -> Config:
        if self._forced:
            return self._forced
        if folder not in self._by_folder:
            passed, found = [], None
            for above in folders_above(folder):
                passed.append(above)
                if found := self._by_folder.get(above) or self._own_config(above):
                    break
            self._by_folder |= dict.fromkeys(passed, found or self.loaded[0])
        return self._by_folder[folder]

    def _own_config(self, folder: str) -> Config | None:
        if not (paths := self._files_in(folder)):
            return None
        for other in (path_from(os.curdir, path) for path in paths[1:]):
            self.warnings[f"{other}: not read, as its folder has {CONFIG_NAME}"] = None
        self.loaded.append(self._load(paths[0]))
        return self.loaded[-1]

    def limits(self, config: Config) -> Mapping[str, Stated]:
        """A limit holds for a whole tree, so one that a config lacks comes from further up."""
        if config not in self._limits:
            found = self._limits[config] = dict(config.limits)
            for path in self._outer_files(config):
                try:
                    found |= {**self._load(path).limits, **found}
                except LintError as error:
                    self.warnings[f"{error} (so the limits of that config do not apply)"] = None
        return self._limits[config]

    @property
    def rules(self) -> dict[str, Rule]:
        return {rule.id: rule for config in self.loaded for rule in config.rules.values()}

    def check_selection(self) -> None:
        known = [*self.rules, *CATEGORIES, CATEGORY]
        for name in (*self._flags.select, *self._flags.ignore):
            if name not in known:
                advice = did_you_mean(name, known, RULES_ARE_LISTED)
                raise LintError(f"unknown rule or category `{name}`; {advice}")

    def _outer_files(self, config: Config) -> list[str]:
        """Within the work tree, so that every clone of it agrees."""
        if self._forced or not config.paths:
            return []
        folders = Packages(self._store, []).folders_up_from(os.path.dirname(config.paths[-1]))
        return [path for folder in list(folders)[1:] for path in self._files_in(folder)[:1]]

    def _files_in(self, folder: str) -> list[str]:
        return list(filter(self._store.exists, (os.path.join(folder, n) for n in CONFIG_NAMES)))

    def _load(self, path: str) -> Config:
        # Imported here, so that a project without a config does not pay for YAML.
        from webmcp_lint.config.files import read_chain

        return Config(read_chain(path, self._store.settings_in), self._flags)


def texts_of(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _matcher(patterns: str | list[str], file: "ConfigFile", key: str) -> Matcher:
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(_as_gitignore(pattern) for pattern in texts_of(patterns))
    except ValueError as error:
        raise file.error([key], str(error)) from None
    folders = os.path.dirname(file.path), os.path.realpath(os.getcwd())

    def matches(path: str) -> bool:
        folder = next((folder for folder in folders if is_inside(path, folder)), None)
        return folder is not None and spec.match_file(path[len(folder) :].lstrip(os.sep))

    return matches


def _as_gitignore(pattern: str) -> str:
    """People write `./legacy` and `src\\old` too, which .gitignore's syntax never matches."""
    pattern = pattern.replace("\\", "/") if "/" not in pattern and "\\[" not in pattern else pattern
    return pattern[1:] if pattern.startswith("./") else pattern


def _library(entry: dict[str, Any]) -> Library:
    return Library(
        entry["package"],
        entry["export"],
        entry.get("shape", "tool"),
        entry.get("argument", 0),
        entry.get("key"),
        texts_of(entry.get("execute", "execute")),
        texts_of(entry.get("schema", "inputSchema")),
        entry.get("converts-zod", False),
    )
