"""What `--fix` does to the disk, and the patch that `--diff` prints."""

import os

from helpers import register

from webmcp_lint.engine.fixing import Rewrite, save

OLD = register().replace("document", "navigator")


def test_every_other_byte_the_mode_and_links_are_kept(project):
    data = b"\xef\xbb\xbf// caf\xe9\r\n" + OLD.replace("\n", "\r\n").encode()
    path = project.write({"real/a.js": data, "real/b.js": data}).path
    (path / "real/a.js").chmod(0o750)
    (path / "soft.js").symlink_to("real/a.js")
    os.link(path / "real/b.js", path / "hard.txt")
    project.run("--fix", "soft.js", "real/b.js")
    fixed = data.replace(b"navigator", b"document")
    assert (path / "real/a.js").read_bytes() == (path / "hard.txt").read_bytes() == fixed
    assert (path / "soft.js").is_symlink()
    assert (path / "real/a.js").stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(path / "real")) == ["a.js", "b.js"]


def test_diff_writes_nothing_and_can_be_applied(project):
    done = project.write({"a.js": OLD}).run("--diff")
    assert (done.returncode, project.read("a.js")) == (1, OLD)
    assert project.run("apply", command="git", input=done.stdout).returncode == 0
    assert project.read("a.js") == register()


def test_a_file_that_changed_is_left_alone(project):
    path = project.write({"a.js": "edited meanwhile"}).path / "a.js"
    assert (
        save(Rewrite(str(path), b"as read", b"fixed", 1)).reason == "it changed since it was read"
    )
    assert project.read("a.js") == "edited meanwhile"
