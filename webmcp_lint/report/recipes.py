"""The lines that run the linter from the hooks and the CI that a project has."""

from collections.abc import Iterator
from glob import glob
from typing import NamedTuple

from webmcp_lint.model.product import NAME, NPM_SCOPE, REPOSITORY, VERSION
from webmcp_lint.source.kinds import MANIFEST
from webmcp_lint.source.packages import Packages

_TAG = f"v{VERSION}"
_STAGED = f"{NAME} check --force-exclude"
_SOURCES = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,html,vue,svelte,astro,php}"
_FROM_GIT = f"git+{REPOSITORY}@{_TAG}"
_PRE_COMMIT = f"""\
- repo: {REPOSITORY}
  rev: {_TAG}
  hooks:
    - id: {NAME}"""
_LEFTHOOK = f"""\
pre-commit:
  commands:
    {NAME}:
      glob: "{{sources}}"
      run: {{command}}"""
_GITHUB = f"""\
- uses: actions/checkout@v5
- uses: {"/".join(REPOSITORY.split("/")[-2:])}@{_TAG}"""
_GITLAB = f"""\
webmcp:
  image: python:3.12
  script:
    - pip install {_FROM_GIT}
    - {NAME} --format gitlab --output quality.json
  artifacts:
    when: always
    reports:
      codequality: quality.json"""


class Recipe(NamedTuple):
    title: str
    lines: str


def recipes(packages: Packages, folder: str) -> list[Recipe]:
    return list(_for_tools(packages, folder)) or [
        Recipe("No hook or CI was found. In any of them, run:", NAME)
    ]


def _for_tools(packages: Packages, folder: str) -> Iterator[Recipe]:
    folders = list(packages.folders_up_from(folder)) or [folder]

    def find(*patterns: str) -> str | None:
        found = (n for f in folders for p in patterns for n in sorted(glob(p, root_dir=f)))
        return next(found, None)

    declared = packages.declared_above(folder)
    has_npm = bool(find(MANIFEST))
    # With `--no`, npx never fetches another project's package of this name.
    runner = "npx --no -- " if has_npm else ""
    if has_npm:
        if f"{NPM_SCOPE}/{NAME}" not in declared:
            yield Recipe("Pin it:", f"npm install --save-dev {NPM_SCOPE}/{NAME}@{VERSION}")
        scripts = packages.manifest(folder).get("scripts")
        name = "lint:webmcp" if isinstance(scripts, dict) and "lint" in scripts else "lint"
        yield Recipe(f'In {MANIFEST}, under "scripts":', f'"{name}": "{NAME}"')
    is_in_manifest = any("lint-staged" in packages.manifest(above) for above in folders)
    staged = find(".lintstagedrc*", "lint-staged.config.*")
    if staged or is_in_manifest or "lint-staged" in declared:
        place = staged or f'{MANIFEST}, under "lint-staged"'
        yield Recipe(f"In {place}:", f'"{_SOURCES}": "{_STAGED}"')
    elif find(".husky") or "husky" in declared:
        yield Recipe("In .husky/pre-commit:", f"{runner}{NAME}")
    lefthook = find("lefthook.y*ml", ".lefthook.y*ml", ".config/lefthook.y*ml")
    if lefthook or "lefthook" in declared:
        command = f"{runner}{_STAGED} {{staged_files}}"
        lines = _LEFTHOOK.format(sources=_SOURCES, command=command)
        yield Recipe(f"In {lefthook or 'lefthook.yml'}:", lines)
    if find(".pre-commit-config.yaml"):
        yield Recipe("In .pre-commit-config.yaml, under `repos`:", _PRE_COMMIT)
    if find(".github/workflows"):
        yield Recipe("In a workflow of .github/workflows, under `steps`:", _GITHUB)
    if find(".gitlab-ci.yml"):
        yield Recipe("In .gitlab-ci.yml:", _GITLAB)
