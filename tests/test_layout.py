"""The shape of the code, and docs that are true."""

import ast
import re
from graphlib import TopologicalSorter

from helpers import ROOT

import webmcp_lint
from webmcp_lint import evaluate
from webmcp_lint.evaluate.models import every_model
from webmcp_lint.model import guesses, standard
from webmcp_lint.model.libraries import LIBRARIES

# A layer imports only those after it.
LAYERS = [
    "__main__",
    "cli",
    "lsp",
    "api",
    "report",
    "probe",
    "browser",
    "engine",
    "config",
    "fixes",
    "rules",
    "discover",
    "evaluate",
    "source",
    "model",
]
# The same holds inside `evaluate/`.
EVALUATOR_LAYERS = [
    *("evaluator", "questions", "freeze"),
    *("models", "changes", "builtins", "language", "modules", "core"),
]
SOURCE = ROOT / "webmcp_lint"


def imports_of(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for_types = {n for top in tree.body if isinstance(top, ast.If) for n in ast.walk(top)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.ImportFrom)
            and node not in for_types
            and node.module.startswith("webmcp_lint.")
        ):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


GRAPH = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): set(imports_of(path))
    for path in SOURCE.rglob("*.py")
    if path.name != "__init__.py"
}


def layer(module):
    return module.split(".")[1]


def test_imports_run_one_way():
    pairs = {(layer(module), layer(other)) for module, others in GRAPH.items() for other in others}
    assert [pair for pair in pairs if LAYERS.index(pair[0]) > LAYERS.index(pair[1])] == []
    assert {target for source, target in pairs if source == "rules"} == {"rules", "model"}
    assert len(list(TopologicalSorter(GRAPH).static_order())) >= len(GRAPH)


def test_rules_name_intents_and_make_no_edits():
    taken = {
        other for module, others in GRAPH.items() if layer(module) == "rules" for other in others
    }
    assert not taken & {"webmcp_lint.model.findings.Edit", "webmcp_lint.model.findings.Fix"}


def test_other_layers_see_only_the_evaluators_interface():
    taken = {
        other.removeprefix("webmcp_lint.evaluate.")
        for module, others in GRAPH.items()
        for other in others
        if layer(module) != "evaluate" and other.startswith("webmcp_lint.evaluate.")
    }
    assert taken == set(evaluate.__all__)


def test_the_evaluators_layers_import_one_way():
    def rank(module):
        return EVALUATOR_LAYERS.index(module.split(".")[2])

    assert [
        (module, other)
        for module, others in GRAPH.items()
        for other in others
        if other.startswith("webmcp_lint.evaluate.") and layer(module) == "evaluate"
        if rank(module) > rank(other)
    ] == []


def test_only_the_models_know_of_webmcp_and_of_libraries():
    packages = {package for model in every_model(LIBRARIES) for package in model.packages}
    known = {*packages, standard.ENTRY_POINT, *standard.METHODS}
    for name in EVALUATOR_LAYERS[EVALUATOR_LAYERS.index("models") + 1 :]:
        for path in (SOURCE / "evaluate" / name).glob("*.py"):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            assert not known & {n.value for n in nodes if isinstance(n, ast.Constant)}, path
            assert not [other for other in imports_of(path) if "standard" in other], path


def test_every_guess_is_documented():
    page = (ROOT / "docs/discovery.md").read_text(encoding="utf-8")
    assert [name for name in vars(guesses) if name.isupper() and f"`{name}`" not in page] == []


def test_the_public_api_is_documented():
    page = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    assert [
        name for name in webmcp_lint.__all__ if name not in page or not getattr(webmcp_lint, name)
    ] == []


def test_the_readme_shows_real_output(project):
    shown = re.search(
        r"```console\n\$ webmcp-lint (.*)\n((?s:.*?))```", (ROOT / "README.md").read_text()
    )
    assert project.run(*shown[1].split(), cwd=ROOT).stdout == shown[2]


def test_links_between_pages_hold():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == []
