"""The tools on the two sides of `diff`, each with what could not be read there."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.engine.absences import WorkTree
from webmcp_lint.engine.git import Repository
from webmcp_lint.engine.globs import expanded, globs_in
from webmcp_lint.engine.listing import Json, listing, relative
from webmcp_lint.engine.moves import origin_of
from webmcp_lint.engine.ranges import Revision, ends_of
from webmcp_lint.engine.session import Crash, Inventory, Session
from webmcp_lint.engine.signals import scratch_folder
from webmcp_lint.engine.snapshots import LFS_POINTER, Snapshot, is_read
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import CONFIG_NAME, CONFIG_NAMES, is_config
from webmcp_lint.source.listing import Progress
from webmcp_lint.source.walk import folders_above, is_inside, is_skipped

_OUTWARD = "a link out of the repository, so git does not know what it held"
_IN_LFS = "This file is in Git LFS, and its content is not here (`git lfs fetch`, `git lfs pull`)"


class Sides:
    """Gives listings whose paths count from the working folder."""

    def __init__(self, paths: Sequence[str], flags: Flags, progress: Progress) -> None:
        # What a reader should know of how the two sides were chosen.
        self.notes: list[str] = []
        self.crashes: list[Crash] = []
        self._here = os.path.realpath(os.getcwd())
        self._given = paths
        self._paths = [path for path in paths if not globs_in(path)]
        self._flags = flags
        self._progress = progress
        self._configs = Configs(flags)

    def work_tree(self, needs_matches: bool = True) -> Json:
        paths = expanded(self._given, self._flags, needs_matches)
        session = Session(paths, self._flags, progress=self._progress)
        found = listing(session.inventory(), self._here)
        self.crashes = session.crashes
        unread = _pointers(session) | {crash.path: crash.message for crash in self.crashes}
        return _with_unread(found, unread, self._here)

    def from_git(self, base: str, from_merge_base: bool) -> tuple[Json, Json]:
        repository = Repository.around(self._here)
        if repository is None:
            raise LintError(f"{base}: no such file, and this folder is not in a git repository")
        self._top = repository.top
        self._names = [self._name_of(path) for path in self._paths]
        self._globs = [(self._name_of(g.folder), g) for p in self._given for g in globs_in(p)]
        self._starts = [*self._names, *(name for name, _ in self._globs)]
        written = [os.path.normpath(os.path.join(self._top, name)) for name in self._starts]
        self._named_paths = {*written, *map(os.path.realpath, written)}
        older, newer = ends_of(base, from_merge_base, repository)
        with scratch_folder() as scratch:
            scratch = os.path.realpath(scratch)
            if newer:
                return self._between(repository, older, newer, scratch)
            return self._since(repository, older, scratch)

    def _since(self, repository: Repository, older: Revision, scratch: str) -> tuple[Json, Json]:
        tree = WorkTree(repository)
        for path, name in zip(self._paths, self._names, strict=True):
            for absence in () if os.path.lexists(path) else tree.absent.values():
                if is_inside(name, os.path.normpath(absence.place)):
                    raise LintError(f"{path}: cannot be compared. {absence.reason}")
        self.notes += [
            f"The submodule {name} is not at its recorded commit, "
            "and is compared as it is checked out."
            for name in tree.moved
            if self._is_asked(name)
        ]
        after = self.work_tree(needs_matches=False)
        old = Snapshot(repository, older.tree, scratch, tree.absent)
        self._check_globs(old.root, self._top)
        before = self._listed(old, older, self._old_paths(old, older, self._top))
        was_unread, is_unread = tree.unread(old.ids, self._is_asked)
        has_gaps = after["summary"]["partial_tools"] or after["unresolved"]
        if has_gaps and tree.absent and not is_unread:
            first = next(iter(tree.absent.values()))
            self.notes.append(f"An import may lead to {first.place}. {first.reason}.")
        return (
            _with_unread(before, was_unread, self._here),
            _with_unread(after, is_unread, self._here),
        )

    def _between(
        self, repository: Repository, older: Revision, newer: Revision, scratch: str
    ) -> tuple[Json, Json]:
        old = Snapshot(repository, older.tree, os.path.join(scratch, "old"))
        new = Snapshot(repository, newer.tree, os.path.join(scratch, "new"))
        for path, name in zip(self._paths, self._names, strict=True):
            if not any(_has(side, name) for side in (old, new)):
                raise LintError(f"{path}: no such file or folder in {older.label} or {newer.label}")
        self._check_globs(old.root, new.root)
        if newer.tree == repository.find("HEAD", "tree"):
            edited = repository.ask("--literal-pathspecs", "status", "-z", "--", *self._starts)
            if any(is_read(row) or row.endswith("/") for row in (edited or "").split("\0")):
                self.notes.append(
                    "Changes that are not committed are left out. "
                    "`diff --merge-base BASE` compares the work tree."
                )
        paths = filter(os.path.exists, (os.path.join(new.root, name) for name in self._names))
        after = self._listed(new, newer, [*paths, *self._matches_in(new)])
        return self._listed(old, older, self._old_paths(old, older, new.root)), after

    def _name_of(self, path: str) -> str:
        """The path from the top. A link keeps its name, as it may have led elsewhere before."""
        written, real = os.path.normpath(os.path.join(self._here, path)), os.path.realpath(path)
        if not is_inside(real, self._top):
            how = f"a link to {real}, which is " if is_inside(written, self._top) else ""
            raise LintError(f"{path}: {how}not in this git repository")
        is_same = is_inside(written, self._top) and os.path.realpath(written) == real
        return os.path.relpath(written if is_same else real, self._top)

    def _is_asked(self, name: str) -> bool:
        """Whether a walk of the named paths would come to this name, or start inside it."""
        path = os.path.normpath(os.path.join(self._top, name))
        end = "" if is_read(name) else os.sep
        for named in self._named_paths:
            if is_inside(named, path):
                return True
            if is_inside(path, named) and not is_skipped(os.path.relpath(path, named) + end):
                return not self._is_excluded(path + end)
        return False

    def _is_excluded(self, path: str) -> bool:
        return path not in self._named_paths and self._configs.of(path).excludes(path)

    def _old_paths(self, old: Snapshot, revision: Revision, new_root: str) -> list[str]:
        paths = []
        for name in self._names:
            target = path_from(new_root, os.path.realpath(os.path.join(new_root, name)))
            if kept := next((n for n in (name, target) if _has(old, n)), None):
                paths.append(os.path.join(old.root, kept))
            elif found := origin_of(name, old.root, new_root):
                origin = "the top folder" if found[0] == os.curdir else found[0]
                paths += found[1]
                self.notes.append(
                    f"{name} is not in {revision.label}, and is compared with "
                    f"{origin}, from where it seems to have moved."
                )
            else:
                self.notes.append(
                    f"{name} is not in {revision.label}, so its tools count as added."
                )
        return [*filter(os.path.exists, paths), *self._matches_in(old)]

    def _check_globs(self, *tops: str) -> None:
        places = ((glob, os.path.join(top, name)) for name, glob in self._globs for top in tops)
        matched = {glob.text for glob, folder in places if glob.under(folder)}
        for _, glob in self._globs:
            if glob.text not in matched:
                raise LintError(f"{glob.text}: no file to lint matches it on either side")

    def _matches_in(self, side: Snapshot) -> list[str]:
        return [p for name, glob in self._globs for p in glob.under(os.path.join(side.root, name))]

    def _listed(self, snapshot: Snapshot, revision: Revision, paths: list[str]) -> Json:
        root = snapshot.root
        session, inventory = self._scan(snapshot, revision, paths)
        for crash in session.crashes:
            raise LintError(f"{revision.label}:{relative(crash.path, root)}: {crash.message}")

        # What today's config excludes is not compared, and so is not called removed.
        def is_kept(path: str) -> bool:
            return not (is_inside(path, root) and self._is_excluded(self._top + path[len(root) :]))

        tools = [tool for tool in inventory.tools if is_kept(tool.span.file.path)]
        unread = {
            os.path.join(root, n): why for n, why in snapshot.unread.items() if self._is_asked(n)
        }
        unread |= {path: why for path, why in _pointers(session).items() if is_kept(path)}
        problems = [
            problem
            for problem in inventory.problems
            if is_kept(problem.span.file.path) and problem.span.file.path not in unread
        ]
        here = os.path.join(root, os.path.relpath(self._here, self._top))
        found = listing(Inventory(tools, problems, inventory.files), here)
        for name in snapshot.outward:
            link = os.path.normpath(os.path.join(root, name))
            if self._is_asked(name) and (
                os.path.isdir(link) or (is_read(name) and os.path.isfile(link))
            ):
                unread[link] = f"This is {_OUTWARD}"
            for tool, entry in zip(tools, found["tools"], strict=True):
                if any(is_inside(path, link) for path in tool.files):
                    reason = f"it comes through {_OUTWARD}"
                    place = {"file": relative(link, here), "line": 1}
                    entry["unknown_reasons"].append({"part": "", "reason": reason, **place})
        return _with_unread(found, unread, here)

    def _scan(
        self, snapshot: Snapshot, revision: Revision, paths: list[str]
    ) -> tuple[Session, Inventory]:
        def attempt() -> tuple[Session, Inventory]:
            session = Session(paths, self._flags, progress=self._progress)
            return session, session.inventory()

        folders = folders_above(os.path.dirname(self._top))
        above = (os.path.join(folder, name) for folder in folders for name in CONFIG_NAMES)
        if outer := next(filter(os.path.isfile, above), None):
            _stand_in(os.path.join(os.path.dirname(snapshot.root), CONFIG_NAME), outer)
        try:
            return attempt()
        except LintError as error:
            cause = str(error).replace(path_from(os.curdir, snapshot.root) + os.sep, "")
            self.notes.append(
                f"Today's config is used for {revision.label}, whose own fails: {cause}"
            )
        for name in snapshot.ids:
            copy = os.path.join(snapshot.root, name)
            if is_config(name) and os.path.lexists(copy):
                todays = self._configs.of(os.path.join(self._top, name)).paths
                _stand_in(copy, *todays[-1:])
        return attempt()


def _has(snapshot: Snapshot, name: str) -> bool:
    """Whether the name is there, or may be in a part that git cannot give."""
    hidden = any(is_inside(name, os.path.normpath(place)) for place in snapshot.unread)
    return hidden or os.path.exists(os.path.join(snapshot.root, name))


def _stand_in(path: str, *configs: str) -> None:
    Path(path).unlink(missing_ok=True)
    text = json.dumps({"extends": configs}, ensure_ascii=False)
    Path(path).write_text(text, encoding="utf-8", errors="backslashreplace")


def _pointers(session: Session) -> dict[str, str]:
    project = session.project
    shown = filter(project.is_shown, project.paths)
    return {path: _IN_LFS for path in shown if LFS_POINTER.match(project.data(path))}


def _with_unread(found: Json, unread: Mapping[str, str], here: str) -> Json:
    places = [
        {"file": relative(path, here), "line": 1, "reason": reason}
        for path, reason in sorted(unread.items())
    ]
    summary = found["summary"] | {"unresolved": found["summary"]["unresolved"] + len(places)}
    return found | {"summary": summary, "unresolved": found["unresolved"] + places}
