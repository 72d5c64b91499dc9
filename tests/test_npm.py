"""The npm packages in a project with only Node on the path, and the hooks that run them."""

import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
import time

import pytest
from helpers import ROOT, SAMPLES, register
from probing import page

from webmcp_lint.model.product import NPM_SCOPE, REPOSITORY, VERSION

LAUNCHER = f"{NPM_SCOPE}/webmcp-lint"
RUNNERS = {"lint-staged": ["lint-staged@16.3.4", "husky@9.1.7"], "lefthook": ["lefthook@2.3.3"]}


@pytest.fixture(scope="module")
def only_node(need, tmp_path_factory):
    """An environment with no Python: what npm and git's hooks need, and no more."""
    folder = tmp_path_factory.mktemp("path")
    for name in (
        "node",
        "npm",
        "npx",
        "git",
        "sh",
        "bash",
        "dirname",
        "basename",
        "uname",
        "tr",
        "sed",
    ):
        (folder / name).symlink_to(need(name))
    return {"PATH": str(folder), "LD_LIBRARY_PATH": "/the/users/own"}


@pytest.fixture(scope="module")
def modules(packages, only_node, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    (folder / "package.json").write_text("{}")
    for command in (["install", "--save-dev", *packages.glob("*.tgz")], ["ci"]):
        subprocess.run(
            ["npm", *command, "--offline"], cwd=folder, env=os.environ | only_node, check=True
        )
    return folder / "node_modules"


@pytest.fixture
def npx(project, modules, only_node):
    project.write({"package.json": "{}", ".gitignore": "node_modules\n"})
    shutil.copytree(modules, "node_modules", symlinks=True, copy_function=os.link)

    def run(*arguments, env=(), **more):
        given = ("--no", "--", "webmcp-lint", *arguments)
        return project.run(*given, command="npx", env=only_node | dict(env), **more)

    return run


def whole(done):
    return done.returncode, done.stdout, done.stderr


def test_the_build_says_all_that_the_python_install_says(project, npx):
    shutil.copytree(SAMPLES, "samples")
    shutil.copytree(ROOT / "tests/fixtures", "rules")
    slow = "inputSchema: { properties: { a: { pattern: '^(a+)+$', default: 'b' } } },"
    project.write({"päge 😀/a.js": register(more=slow), "packs/a.js": register()})
    project.write({"packs/.webmcp-lint.yml": "extends: [house-rules, camel-case]"}).commit()
    project.write({"packs/a.js": ""})
    for arguments in [
        *(["--preset=strict", f"--format={name}"] for name in ("text", "json", "sarif")),
        *(["samples/hotel", f"--format={name}"] for name in ("concise", "github", "gitlab")),
        *(["list", "samples", f"--format={n}"] for n in ("text", "json", "html", "markdown")),
        ["rules", "--diff", "--unsafe-fixes"],
        ["diff", "HEAD", "packs"],
        ["explain"],
        ["explain", "invalid-name"],
        ["--help"],
        ["--no-such-flag"],
    ]:
        assert whole(npx(*arguments)) == whole(project.run(*arguments)), arguments
    done = npx("päge 😀", env={"LC_ALL": "C"})
    assert whole(done) == whole(project.run("päge 😀"))
    assert "breaks its own `pattern" in done.stdout


def test_the_build_probes(project, npx, site, tmp_path):
    project.write({"a.html": page(register("a b"))})
    project.write({"map.xml": f"<urlset><url><loc>{site.at('/a.html')}</loc></url></urlset>"})
    browser = tmp_path / "telling-browser"
    browser.write_text(
        f'#!/bin/sh\necho "$LD_LIBRARY_PATH" > {tmp_path}/seen\nexec {site.browser} "$@"'
    )
    browser.chmod(0o755)
    given = ("probe", "--sitemap", site.at("/map.xml"), "--browser", str(browser))
    done = npx(*given, env={"PATH": os.environ["PATH"]})
    assert (done.returncode, "refused-registration" in done.stdout) == (1, True), done.stderr
    assert (tmp_path / "seen").read_text() == "/the/users/own\n"


def test_the_launcher_passes_on_input_and_odd_arguments(npx):
    done = npx("--stdin-filename", "$HOME 'a' *.js", "--format=concise", input=register("a b"))
    assert (done.returncode, done.stdout.partition(":")[0]) == (1, "$HOME 'a' *.js")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGHUP, -1)]
)
def test_the_launcher_passes_on_signals(modules, tmp_path, send, stop, code):
    with subprocess.Popen(
        [modules / ".bin/webmcp-lint", "server"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        start_new_session=True,
        **dict.fromkeys(("stdin", "stderr"), subprocess.PIPE),
    ) as launcher:
        while not os.listdir(tmp_path) and launcher.poll() is None:
            time.sleep(0.05)
        send(launcher.pid, stop)
        assert (launcher.wait(30), launcher.stderr.read(), os.listdir(tmp_path)) == (code, b"", [])


def test_the_launcher_says_why_there_is_no_build(project, npx):
    project.write({"bsd.cjs": "Object.defineProperty(process, 'platform', { value: 'freebsd' });"})
    done = project.run("-r", "./bsd.cjs", "node_modules/.bin/webmcp-lint", command="node")
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(r"error: webmcp-lint has no build for freebsd-\w+, only .*\n", done.stderr)
    assert f"pip install git+{REPOSITORY}" in done.stderr

    (build,) = project.path.glob(f"node_modules/{LAUNCHER}-*")
    (build / "package.json").unlink()
    project.write({build / "package.json": '{"version": "0.0.1"}'})
    assert "is 0.0.1. Install both again." in npx().stderr
    shutil.rmtree(build)
    assert "is not installed. It is the optional dependency" in npx().stderr


def test_the_packages_run_no_script_and_depend_only_on_each_other(packages):
    manifests = {}
    for path in packages.glob("*.tgz"):
        with tarfile.open(path) as tarball:
            manifest = json.load(tarball.extractfile("package/package.json"))
        assert not {"scripts", "dependencies"} & manifest.keys()
        manifests[manifest["name"]] = manifest
    builds = manifests.pop(LAUNCHER)["optionalDependencies"]
    assert builds == dict.fromkeys(manifests, VERSION)
    assert [manifest["os"] + manifest["cpu"] for manifest in manifests.values()] == [
        name.split("-")[-2:] for name in builds
    ]


def test_the_releases_smoke_test_passes(project, packages, only_node):
    done = project.run(ROOT / "packaging/smoke.mjs", packages, command="node", env=only_node)
    assert done.returncode == 0, done.stderr


def recipe(text, title):
    """The lines that `init` prints under a title. The docs must have them too."""
    block = re.search(rf"^In {re.escape(title)}.*\n\n((?:    .*\n)+)", text, re.M)[1]
    lines = re.sub(r"(?m)^    ", "", block)
    assert lines.strip() in (ROOT / "docs/hooks.md").read_text()
    return lines


def test_npm_run_lint(project, npx, only_node):
    line = recipe(npx("init").stdout, 'package.json, under "scripts"')
    project.write({"package.json": f'{{"scripts": {{{line}}}}}', "src/a.js": register()})
    assert project.run("run", "lint", command="npm", env=only_node).returncode == 0
    done = project.write({"src/a.js": register("a b")}).run(
        "run", "lint", command="npm", env=only_node
    )
    assert (done.returncode, "error[invalid-name]" in done.stdout) == (1, True)


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_hook_stops_the_commit_of_an_error(project, npx, only_node, packages, runner):
    env = only_node | {"CI": "", "HUSKY": "1"}
    # Not among the tests' other packages, as lefthook would put its hooks in this repository.
    added = project.run(
        "install",
        "--save-dev",
        "--ignore-scripts",
        *RUNNERS[runner],
        *packages.glob("*.tgz"),
        command="npm",
    )
    assert added.returncode == 0, added.stderr
    project.commit()
    printed = npx("init").stdout
    if runner == "lefthook":
        project.write({"lefthook.yml": recipe(printed, "lefthook.yml")})
        install = ("lefthook", "install")
    else:
        line = recipe(printed, 'package.json, under "lint-staged"')
        manifest = json.loads(project.read("package.json")) | {
            "lint-staged": json.loads(f"{{{line}}}")
        }
        project.write({"package.json": json.dumps(manifest)})
        project.write({".husky/pre-commit": "npx lint-staged\n"})
        install = ("husky",)
    assert project.run("--no", "--", *install, command="npx", env=env).returncode == 0

    def commit(files):
        project.write(files).git("add", "-A")
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        done = project.run(*identity, "commit", "-m", "Change", command="git", env=env)
        return done.returncode, "error[invalid-name]" in done.stdout + done.stderr

    assert commit({"my app/a.js": register("a b")}) == (1, True)
    assert commit({"my app/a.js": register(), "my app/a.test.js": register("a b")}) == (0, False)


def test_uvx(project, checkout, tmp_path):
    type(project)(checkout).commit()
    line = re.search(r"^uvx .*", (ROOT / "docs/installing.md").read_text(), re.M)[0]
    given = re.sub(r"git\+\S+", f"git+{checkout.as_uri()}", line).split()
    env = {"UV_CACHE_DIR": str(tmp_path / "cache"), "UV_PYTHON_DOWNLOADS": "never"}
    done = project.copy_sample("hotel").run(*given[1:], command="uvx", env=env)
    assert (done.returncode, done.stdout) == (1, project.run().stdout), done.stderr
