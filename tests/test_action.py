"""The GitHub Action's shell steps, as a runner would run them, and the workflows."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from helpers import ROOT, register
from probing import page
from ruamel.yaml import YAML

ACTION = YAML(typ="safe").load(ROOT / "action.yml")
INSTALL, LINT, VERDICT = (step for step in ACTION["runs"]["steps"] if "run" in step)


class Job:
    def __init__(self, project, folder, **env):
        self.project, self.folder = project, folder
        names = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        self.env = {name: str(folder / name) for name in names} | {"RUNNER_TEMP": str(folder)} | env

    def written(self, name):
        path = self.folder / name
        lines = path.read_text().splitlines() if path.exists() else []
        return dict(line.split("=", 1) for line in lines)

    def run(self, step, python=sys.executable, **inputs):
        assert "${{" not in step["run"]
        values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        values |= {f"inputs.{name.replace('_', '-')}": text for name, text in inputs.items()}
        values |= {f"steps.lint.outputs.{k}": v for k, v in self.written("GITHUB_OUTPUT").items()}
        values["steps.python.outputs.python-path"] = str(python)
        given = {key: values[text.strip("${} ")] for key, text in step["env"].items()}
        env = self.env | self.written("GITHUB_ENV") | given
        return self.project.run("-eo", "pipefail", "-c", step["run"], command="bash", env=env)

    def status(self, **inputs):
        assert self.run(LINT, **inputs).returncode == 0
        return self.run(VERDICT).returncode


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def job(project, tmp_path):
    """With the install done. Each run of the linter leaves a line in `runs`."""
    counting = script(tmp_path / "linter", f'echo "$1" >> {tmp_path}/runs; exec webmcp-lint "$@"')
    return Job(project, tmp_path, WEBMCP_LINT=str(counting))


def test_it_lints_probes_and_compares(project, job, tmp_path, site):
    project.write({"my site/a.js": register()}).commit().git("branch", "topic")
    project.write({"my site/b.js": register("gained_by_main")}).commit().git("switch", "topic")
    project.write({"my site/a.js": register("a b")})
    project.write({"a.html": page(register()), "b.html": page(register("c d"))})
    (tmp_path / "google-chrome").symlink_to(site.browser)
    job.env["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    addresses = f"{site.at('/a.html')}\n\n {site.at('/b.html')} \n"
    done = job.run(LINT, paths="my site\n", diff_base="main", probe=addresses)
    assert (done.returncode, job.run(VERDICT).returncode) == (0, 1)
    assert "::error title=webmcp-lint (invalid-name),file=my site/a.js" in done.stdout
    assert "(refused-registration),file=b.html,line=3" in done.stdout
    assert "(never-offered),file=my site/a.js" in done.stdout
    assert json.loads((tmp_path / "webmcp-lint.sarif").read_text())["runs"][0]["results"]
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert ("`hold_book` | was removed" in summary, "gained_by_main" in summary) == (True, False)
    assert (tmp_path / "runs").read_text().split() == ["check", "probe", "diff"]


def test_the_configs_fail_on_holds_unless_one_is_given(project, job):
    project.write({"a.js": register("run")})
    assert job.status() == 0
    project.write({".webmcp-lint.yaml": "fail-on: warning"})
    assert (job.status(), job.status(fail_on="error")) == (1, 0)


def test_two_categories_of_one_job_keep_their_own_reports(project, job):
    project.write({"shop/a.js": register("a b"), "desk/a.js": register("c d")})
    reports = {}
    for name in ("shop", "desk"):
        job.run(LINT, paths=name, category=f"webmcp/{name}")
        reports[name] = Path(job.written("GITHUB_OUTPUT")["sarif-file"])
    for name, path in reports.items():
        (run,) = json.loads(path.read_text())["runs"]
        # With this key in the file, the upload would ignore its own `category`.
        assert "automationDetails" not in run
        assert f'"{name}/a.js"' in json.dumps(run["results"])
    (upload,) = (step for step in ACTION["runs"]["steps"] if "upload-sarif" in step.get("uses", ""))
    assert upload["with"]["category"] == "${{ inputs.category }}"


def test_diff_reads_a_checkout_of_another_users_as_in_a_container(project, job):
    project.write({"a.js": register()}).commit().write({"a.js": ""})
    job.env |= {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GITHUB_WORKSPACE": str(project.path)}
    job.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    assert "dubious ownership" in project.run("status", command="git", env=job.env).stderr
    assert job.status(diff_base="main") == 1
    assert "was removed" in (job.folder / "GITHUB_STEP_SUMMARY").read_text()


def installs_and_lints(project, job, python):
    done = job.run(INSTALL, python)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [*job.written("GITHUB_ENV")] == ["WEBMCP_LINT"]
    project.write({"a.js": register("a b")})
    return "(invalid-name)" in job.run(LINT).stdout


def test_it_installs_with_a_python_that_cannot_find_its_library(project, checkout, tmp_path, need):
    library = Path(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    if not (sysconfig.get_config_var("Py_ENABLE_SHARED") and sys.platform == "linux"):
        pytest.skip("this Python has no shared library")
    python = tmp_path / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    shutil.copy(os.path.realpath(sys.executable), python)
    (tmp_path / "tool cache/lib").mkdir()
    for name, target in (
        ("libmoved.so", library),
        (Path(os.__file__).parent.name, Path(os.__file__).parent),
    ):
        (tmp_path / "tool cache/lib" / name).symlink_to(target)
    subprocess.run(
        [need("patchelf"), "--replace-needed", library.name, "libmoved.so", python], check=True
    )
    assert "libmoved.so" in project.run("-V", command=python).stderr
    job = Job(project, tmp_path, GITHUB_ACTION_PATH=str(checkout))
    script(tmp_path / "path/python3", "exit 1")
    job.env["PATH"] = f"{tmp_path / 'path'}{os.pathsep}{os.environ['PATH']}"
    assert installs_and_lints(project, job, python)


def test_it_installs_where_that_python_cannot_run_and_the_jobs_own_has_no_pip(
    project, checkout, tmp_path
):
    python = script(tmp_path / "cache/bin/python", "echo 'GLIBC_2.38 not found' >&2; exit 1")
    (tmp_path / "cache/lib").mkdir()
    (tmp_path / "cache/lib/python3").symlink_to(Path(os.__file__).parent)
    own = f'case "$2" in *ensurepip*) exit 1;; esac; exec {sys.executable} "$@"'
    script(tmp_path / "path/python3", own)
    job = Job(project, tmp_path, GITHUB_ACTION_PATH=str(checkout))
    job.env["PATH"] = f"{tmp_path / 'path'}{os.pathsep}{os.environ['PATH']}"
    assert installs_and_lints(project, job, python)
    script(tmp_path / "path/python3", "exit 1")
    done = job.run(INSTALL, "")
    assert (done.returncode, "No Python 3.11 or newer" in done.stdout) == (2, True)


def test_actionlint_accepts_the_action_and_every_workflow(project, need):
    actionlint = need("actionlint")
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    blocks = [b for page in pages for b in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)]
    workflows = [re.sub(r"OWNER/webmcp-lint@\S+", "./", b) for b in blocks if "jobs:" in b]
    assert workflows
    # actionlint does not look into an action's steps, so they are also tried as a job's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflows += [
        json.dumps({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}),
        (ROOT / ".github/workflows/release.yml").read_text(),
    ]
    project.write({f".github/workflows/{n}.yml": text for n, text in enumerate(workflows)})
    project.write({"action.yml": (ROOT / "action.yml").read_text()}).commit()
    done = project.run(command=actionlint)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_release_builds_every_platform_of_the_launcher():
    release = YAML(typ="safe").load(ROOT / ".github/workflows/release.yml")
    built = [row["platform"] for row in release["jobs"]["build"]["strategy"]["matrix"]["include"]]
    assert sorted(built) == list(runpy.run_path(str(ROOT / "packaging/build"))["PLATFORMS"])
