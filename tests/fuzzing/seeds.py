"""Small projects to start from, taken from the tables of the other tests."""

import json
import re
import tomllib
from functools import cache

import schema_oracle
import test_blade
import test_form_answers
import test_lifetimes
import test_repeated_tools
import test_resolver
import test_server_rendering
import test_translations
import test_trial_tokens
import test_versions
from helpers import ROOT, SAMPLES, definition, register

BROWSER_CASES = json.loads((ROOT / "tests/browser-cases.json").read_bytes())["cases"]
TOKEN_PLACE = "TRIAL_TOKEN"


def table(name):
    return tomllib.loads((ROOT / "tests" / name).read_text("utf-8"))


def as_bytes(files):
    return {
        path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()
    }


def fixtures():
    for path in sorted((ROOT / "tests/fixtures").iterdir()):
        yield {path.name: path.read_bytes()}


def samples():
    for app in sorted(filter(lambda path: path.is_dir(), SAMPLES.iterdir())):
        files = (path for path in sorted(app.rglob("*.*")) if path.suffix != ".yaml")
        yield {str(path.relative_to(app)): path.read_bytes() for path in files}


def cases(pattern="*"):
    for path in sorted((ROOT / "tests/cases").glob(f"{pattern}.toml")):
        for case in table(path)["case"]:
            yield {name: text for name, text in case["files"].items() if ".webmcp" not in name}


def _apps():
    for name in ("discovery.toml", "rendered-forms.toml", "running-apps.toml"):
        for app in table(name).values():
            files = {path: text for path, text in app.items() if "." in path and "yaml" not in path}
            yield {path: re.sub(r"TOOL\(\w+\)", definition(), text) for path, text in files.items()}
    yield from map(test_repeated_tools.files_of, test_repeated_tools.CASES.values())
    yield from (test_lifetimes.files_of(*case.values) for case in test_lifetimes.CASES)
    for group, answers in test_form_answers.GROUPS.items():
        yield from (test_form_answers.files_of(group, case) for case in answers.values())
    sites = test_server_rendering.SITES
    for name, site in sites.items():
        for case in (site["fails"] | site.get("works", {})).values():
            files = sites[site.get("like", name)]["files"] | site.get("files", {}) | case
            yield {path: t.replace("USE", test_server_rendering.USE) for path, t in files.items()}


def _blade():
    shared = test_blade.SAMPLES["shared"]
    for view in test_blade.SAMPLES["view"]:
        yield shared | view.get("files", {}) | {test_blade.PAGE: view["page"]}
    yield from cases("blade")


def _php():
    variables = "$word = 'book'; $none = null; $list = ['x', 'y']; $row = ['a' => 1];"
    for line in (ROOT / "tests/blade/expressions.txt").read_text("utf-8").splitlines():
        form = f'<form toolname="a" tooldescription="{{{{ {line} }}}}"></form>'
        yield {test_blade.PAGE: f"@php {variables} @endphp\n{form}"}


def _translations():
    texts = {"de": test_translations.GERMAN, "en": test_translations.ENGLISH}
    files = {f"locales/{name}.json": json.dumps(messages) for name, messages in texts.items()}
    for setup, exact, others in test_translations.LIBRARIES.values():
        for call in (*exact, *others):
            tool = f'document.modelContext.registerTool({{ name: "t", description: {call} }});'
            yield files | {"page.js": f"{test_translations.TEXTS}{setup}\n{tool}"}
    yield from cases("translations")


def _locks():
    app = test_versions.WORKSPACE | {"apps/shop/app.js": test_versions.APP, ".git/HEAD": ""}
    yield from (app | {name: text} for name, text in test_versions.LOCKS.items())
    yield app | {test_versions.ON_DISK: json.dumps(test_versions.installed("5.1.0"))}
    yield from cases("works_versions")


def _resolutions():
    for case in test_resolver.CASES:
        code = "".join(
            f'import t{number} from "{name}"; document.modelContext.registerTool(t{number});\n'
            for number, name in enumerate(case["finds"])
        )
        found = dict.fromkeys(filter(None, case["finds"].values()), "export default {};")
        yield found | case["files"] | {case["importer"]: code}


def _schemas():
    for name, setup in schema_oracle.SETUPS.items():
        rows = [row for kind in ("whole", "partial") for row in schema_oracle.rows(name, kind)]
        for schema in rows + schema_oracle.random_schemas(name, 30):
            yield {
                "package.json": json.dumps({"dependencies": setup.dependencies}),
                "a.js": f"{setup.imports}\n{register(more=f'inputSchema: {schema},')}",
            }


def _tokens():
    for name, text in test_trial_tokens.PLACES.items():
        yield {name: text.replace("OLD", TOKEN_PLACE)}


def _holding(projects, pattern):
    """Each project with those of its files whose name or text is of that kind."""
    for files in projects:
        names = [n for n, data in files.items() if re.search(pattern, n.encode() + b"\n" + data)]
        yield from [(files, names)] if names else []


@cache
def by_reader():
    """For each reader: projects, each with the names of the files to damage."""
    sources = (fixtures, samples, cases, _apps)
    everything = [as_bytes(files) for source in sources for files in source()]
    kinds = {
        "any": (everything, rb""),
        "vue": (everything, rb"\A.*\.vue\n"),
        "svelte": (everything, rb"\A.*\.svelte\n"),
        "astro": (everything, rb"\A.*\.astro\n"),
        "angular": ([f for f in everything if b"@angular" in b"".join(f.values())], rb""),
        "jsx forms": (everything, rb"\A.*\.[jt]sx\n(?s:.*)<form"),
        "html forms": (everything, rb"\A.*\.html\n(?s:.*)<form"),
        "blade views": (_blade(), rb"\A.*/page\.blade\.php\n"),
        "blade projects": (_blade(), rb""),
        "php": (_php(), rb""),
        "translations": (_translations(), rb""),
        "locks": (_locks(), rb"\A.*(lock|package)"),
        "resolutions": (_resolutions(), rb"\A.*(config|json|yaml)"),
        "schemas": (_schemas(), rb"\Aa\.js"),
        "tokens": (_tokens(), rb""),
    }
    return {
        reader: [*_holding(map(as_bytes, projects), pattern)]
        for reader, (projects, pattern) in kinds.items()
    }
