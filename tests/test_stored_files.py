"""Files that an earlier release wrote keep their meaning.

Commit 2f2fb18 wrote the baseline, the saved list and the GitLab report in `stored/`, under the
config there. Nothing in that folder may be changed or written anew.
"""

import json
import os
import shutil

import pytest
from helpers import ROOT, register


@pytest.fixture
def stored(project):
    shutil.copytree(ROOT / "tests/stored", project.path, dirs_exist_ok=True)
    return project


def by_fingerprint(report):
    return {e["fingerprint"]: (e["check_name"], e["severity"]) for e in json.loads(report)}


def test_the_config_gives_the_old_findings_with_their_fingerprints(stored):
    report = stored.run("--format=gitlab").stdout
    before, now = by_fingerprint(stored.read("gitlab.json")), by_fingerprint(report)
    assert len({rule for rule, _ in before.values()}) == 49
    assert before.keys() <= now.keys()
    # A rule's own severity may change, but not one that the config gives it.
    configured = {key for key in before if before[key][0] in stored.read(".webmcp-lint.yaml")}
    assert {now[key] for key in configured} == {before[key] for key in configured} != set()
    assert "legacy/" not in report
    assert "missing-input-schema" not in report


def test_the_baseline_and_the_comments_hide_what_they_hid(stored):
    hidden = {
        (e["location"]["path"], e["location"]["lines"]["begin"], e["check_name"])
        for e in json.loads(stored.read("gitlab.json"))
    }
    done = stored.run("--baseline=baseline.json", "--format=json")
    report = json.loads(done.stdout)
    assert not hidden & {(f["file"], f["line"], f["rule"]) for f in report["findings"]}
    assert (report["summary"]["baselined"], report["summary"]["suppressed"]) == (96, 8)
    assert (done.returncode, "stale" in done.stderr) == (0, False)


def test_an_update_keeps_every_entry_of_the_baseline(stored):
    before = json.loads(stored.read("baseline.json"))["findings"]
    assert stored.run("--baseline=baseline.json", "--update-baseline").returncode == 0
    after = json.loads(stored.read("baseline.json"))["findings"]
    assert [entry for entry in before if entry not in after] == []


def test_the_saved_list_opens_whole(stored):
    before, now = json.loads(stored.read("saved.json")), stored.json("list", "saved.json")
    assert (len(before["tools"]), now["unresolved"]) == (26, before["unresolved"])
    for old, new in zip(before["tools"], now["tools"], strict=True):
        assert {key: new[key] for key in old} == old
    # What cannot be compared is told, and is no change.
    assert {c["kind"] for c in stored.json("diff", "saved.json")["changes"]} <= {"unknown"}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("baseline.json", ["--baseline"]),
        ("saved.json", ["list"]),
        ("saved.json", ["diff"]),
        ("saved.json", ["diff", "saved.json"]),
    ],
)
@pytest.mark.parametrize(
    ("version", "said"),
    [
        ("1", 'is a number such as 1, with no quotes, and this has `"1"`'),
        (True, "this has `true`"),
        (None, "this has `null`"),
        (2, "has version 2, and this release reads 1"),
    ],
)
def test_a_version_that_is_not_ours(stored, name, arguments, version, said):
    data = json.loads(stored.read(name)) | {"version": version}
    done = stored.write({"other.json": json.dumps(data)}).run(*arguments, "other.json")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("baseline.json", '"count": 1', '"count": "1"', "needs a whole number as its `count`"),
        ("baseline.json", '"rule"', '"id"', "entry 1 needs text as its `rule`"),
        ("baseline.json", "    {", "<<<<<<< HEAD\n    {", "has a merge conflict"),
        ("saved.json", '"line"', '"row"', "`/tools/0/line` is missing or of the wrong type"),
    ],
)
def test_a_damaged_file_is_told_by_its_cause_and_kept(stored, name, old, new, said):
    text = stored.read(name).replace(old, new, 1)
    command = ["diff"] if name == "saved.json" else ["--update-baseline", "--baseline"]
    done = stored.write({name: text}).run(*command, name)
    assert (done.returncode, said in done.stderr, stored.read(name)) == (2, True, text)


def test_an_empty_baseline_can_only_be_written(stored):
    stored.write({"baseline.json": ""})
    assert "the baseline is empty" in stored.run("--baseline=baseline.json").stderr
    assert stored.run("--baseline=baseline.json", "--update-baseline").returncode == 0


def test_a_baseline_holds_however_a_system_spells_a_name(project):
    project.write({"caf\xe9.js": register("a b")}).run("--baseline=known.json", "--update-baseline")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert project.json("--baseline=known.json", env=ascii_only)["findings"] == []
    os.rename("caf\xe9.js", "cafe\u0301.js")
    done = project.run("--baseline=known.json")
    assert (done.returncode, done.stderr) == (0, "")
