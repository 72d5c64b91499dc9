"""Which files are read, and as what."""

import os
import re
from typing import Literal

Language = Literal["javascript", "typescript", "tsx"]

# Where a folder has both, the first counts.
CONFIG_NAMES = (".webmcp-lint.yaml", ".webmcp-lint.yml")
CONFIG_NAME = CONFIG_NAMES[0]
MANIFEST = "package.json"
_PROJECT_JSON = re.compile(r"(?:package(?:-lock)?|npm-shrinkwrap|[jt]sconfig(?:\..+)?)\.json")

SCRIPT_LANGUAGES: dict[str, Language] = {
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
}
HTML = (".html", ".htm", ".xhtml")
COMPONENTS = (".vue", ".svelte", ".astro")
TEMPLATES = (
    *(".php", ".phtml", ".twig", ".jinja", ".jinja2", ".j2", ".njk", ".erb", ".ejs", ".liquid"),
    *(".hbs", ".handlebars", ".mustache", ".gohtml", ".tmpl", ".tpl", ".jsp", ".cshtml"),
    *(".razor", ".heex", ".eex"),
)
# No grammar reads these. They are listed so that a tool in one is not passed over in silence.
OTHER_LANGUAGES = (".pug", ".jade", ".haml", ".slim", ".coffee")
SOURCE_SUFFIXES = (*SCRIPT_LANGUAGES, *HTML, *COMPONENTS, *TEMPLATES, *OTHER_LANGUAGES)


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def is_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES)


def is_page(path: str) -> bool:
    return path.lower().endswith((*HTML, *TEMPLATES))


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def is_config(path: str) -> bool:
    return os.path.basename(path) in CONFIG_NAMES


def is_project_json(path: str) -> bool:
    return bool(_PROJECT_JSON.fullmatch(os.path.basename(path)))


def is_declaration(path: str) -> bool:
    return path.lower().endswith((".d.ts", ".d.mts", ".d.cts"))


def is_minified(data: bytes) -> bool:
    """Bundles are known by their long, dense lines or their maker's marks, whatever the name."""
    if b"__webpack_require__" in data or b"\n//# sourceMappingURL=" in data:
        return True
    lines = data.count(b"\n") + 1
    return len(data) > 5_000 and len(data) / lines > 500 and data.count(b"){") > len(data) / 2_000
