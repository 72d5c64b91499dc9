"""The lines that run the linter from the hooks and the CI that a project has."""

import json
import os
from collections.abc import Iterator
from glob import glob
from shlex import quote
from typing import NamedTuple

from webmcp_lint.engine.listing import relative
from webmcp_lint.model.product import NAME, NPM_SCOPE, REPOSITORY, VERSION
from webmcp_lint.source.kinds import MANIFEST
from webmcp_lint.source.packages import Packages

_TAG = f"v{VERSION}"
_STAGED = f"{NAME} check --force-exclude"
_SOURCES = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,html,vue,svelte,astro,php}"
_FROM_GIT = f"git+{REPOSITORY}@{_TAG}"
_INSTALLING = f"{REPOSITORY}/blob/HEAD/docs/installing.md"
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

    def located(*patterns: str) -> tuple[str, str] | None:
        found = ((f, n) for f in folders for p in patterns for n in sorted(glob(p, root_dir=f)))
        return next(found, None)

    def find(*patterns: str) -> str | None:
        found = located(*patterns)
        return found and relative(os.path.join(*found), folder)

    declared = packages.declared_above(folder)
    manifest = located(MANIFEST)
    # With `--no`, npx never fetches another project's package of this name.
    runner = "npx --no -- " if manifest else ""
    # Hooks run at the top of the work tree, from where npx would not find a subfolder's install.
    is_below = manifest and located(".git") and not os.path.exists(f"{folders[-1]}/{MANIFEST}")
    below = relative(manifest[0], folders[-1]) if manifest and is_below else ""
    if manifest:
        optional = (packages.manifest(above).get("optionalDependencies") for above in folders)
        pinned = {*declared, *(n for names in optional if isinstance(names, dict) for n in names)}
        if f"{NPM_SCOPE}/{NAME}" not in pinned:
            yield Recipe("The npm lines need it installed in this project:", _INSTALLING)
        scripts = packages.manifest(folder).get("scripts")
        name = "lint:webmcp" if isinstance(scripts, dict) and "lint" in scripts else "lint"
        yield Recipe(f'In {MANIFEST}, under "scripts":', f'"{name}": "{NAME}"')
    is_in_manifest = any("lint-staged" in packages.manifest(above) for above in folders)
    staged = find(".lintstagedrc*", "lint-staged.config.*")
    if staged or is_in_manifest or "lint-staged" in declared:
        place = staged or f'{MANIFEST}, under "lint-staged"'
        yield Recipe(f"In {place}:", f'"{_SOURCES}": "{_STAGED}"')
    elif find(".husky") or "husky" in declared:
        yield Recipe(
            "In .husky/pre-commit:", f"cd {quote(below)} && " * bool(below) + runner + NAME
        )
    lefthook = find("lefthook.y*ml", ".lefthook.y*ml", ".config/lefthook.y*ml")
    if lefthook or "lefthook" in declared:
        command = f"{runner}{_STAGED} {{staged_files}}"
        lines = _LEFTHOOK.format(sources=_SOURCES, command=command)
        lines += f"\n      root: {json.dumps(f'{below}/')}" * bool(below)
        yield Recipe(f"In {lefthook or 'lefthook.yml'}:", lines)
    if find(".pre-commit-config.yaml"):
        yield Recipe("In .pre-commit-config.yaml, under `repos`:", _PRE_COMMIT)
    if find(".github/workflows"):
        yield Recipe("In a workflow of .github/workflows, under `steps`:", _GITHUB)
    if find(".gitlab-ci.yml"):
        yield Recipe("In .gitlab-ci.yml:", _GITLAB)
