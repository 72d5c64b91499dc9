"""Listing a folder's source files, less those that are not the project's own code."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby

import rignore

from webmcp_lint.source.ignore_files import IgnoreFiles
from webmcp_lint.source.kinds import MANIFEST, is_source
from webmcp_lint.source.tracked import tracked_though_ignored

# It is given a path, and why that cannot be listed.
OnError = Callable[[str, str], None]
_GIT_MARKER = os.sep + ".git"
_DEPENDENCIES = ("node_modules", "bower_components", "vendor", "site-packages", ".venv")
_SKIPPED_FOLDER = re.compile(
    rf"{'|'.join(map(re.escape, _DEPENDENCIES))}|\.(?!vitepress$|vuepress$).+"
    r"|__(tests?|mocks?|fixtures?|snapshots)__|e2e|cypress|_site|_next|_nuxt|storybook-static"
)
# Under a folder of routes, these are as likely to name a page.
_SKIPPED_OUTSIDE_ROUTES = re.compile(r"dist|build|out|coverage|tests?|spec|mocks?|fixtures?")
_ROUTES = {"app", "pages", "routes"}
_SKIPPED_FILE = re.compile(
    r".*[.-](min|bundle)\.[cm]?js|.*[._-](test|spec|e2e|mock)\.\w+|.*\.(cy|stories)\.\w+"
    r"|(setupTests|test-setup|(jest|vitest)\.setup)\.\w+",
    re.IGNORECASE,
)


def is_skipped(relative: str) -> bool:
    """Whether the path, taken from the folder being walked, is a dependency, output or test."""
    folder, _, name = relative.rpartition(os.sep)
    return _is_skipped_folder(folder) or bool(_SKIPPED_FILE.fullmatch(name))


@lru_cache(maxsize=64)
def _is_skipped_folder(relative: str) -> bool:
    in_routes = False
    for folder in relative.split(os.sep):
        if _SKIPPED_FOLDER.fullmatch(folder):
            return True
        if not in_routes and _SKIPPED_OUTSIDE_ROUTES.fullmatch(folder):
            return True
        in_routes = in_routes or folder in _ROUTES
    return False


def walk(folder: str, on_error: OnError, is_whole: bool = False) -> Iterator[str]:
    """Source files and package manifests. `on_error` gets each path that cannot be listed.

    With `is_whole`, it is every path that git does not ignore, but for dependencies.
    """
    prefix = len(os.path.join(folder, ""))

    def is_entered(inner: str) -> bool:
        return is_whole or not is_skipped(os.path.join(inner[prefix:], ""))

    def tell(failed: str, reason: str) -> None:
        if is_entered(failed):
            on_error(failed, reason)

    for path in _not_ignored(folder, tell, is_entered):
        wanted = is_source(path) or path.endswith(os.sep + MANIFEST)
        if is_whole or (wanted and not is_skipped(path[prefix:])):
            yield path


def _not_ignored(
    folder: str, on_error: OnError, is_entered: Callable[[str], bool]
) -> Iterator[str]:
    """As git has it, no rule ignores a file that is tracked."""
    top = work_tree(folder)
    # The folder from which to ask each repository, and its work tree.
    repositories = {folder: top} if top else {}
    found: set[str] = set()
    for path in _unmatched(folder, on_error):
        found.add(path)
        if path.endswith(_GIT_MARKER):
            repositories[os.path.dirname(path)] = os.path.dirname(path)
        else:
            yield path
    for start in filter(is_entered, repositories):
        for path in sorted({*_tracked(start, repositories[start], is_entered)} - found):
            if not os.path.isdir(path):
                yield path
            elif work_tree(path) == path and not os.path.islink(path):
                yield from _not_ignored(path, on_error, is_entered)


def _tracked(folder: str, top: str, is_entered: Callable[[str], bool]) -> Iterator[str]:
    others, real = IgnoreFiles([".ignore"]), os.path.realpath(folder)
    for above, paths in groupby(tracked_though_ignored(folder, top), os.path.dirname):
        inside = above[len(folder) :]
        is_wanted = is_entered(above) and not any(n in _DEPENDENCIES for n in inside.split(os.sep))
        # A walk follows no link, and a folder may have become one since it was added.
        if is_wanted and os.path.realpath(above) == real + inside:
            folders = list(folders_above(above))
            yield from (p for p in paths if os.path.lexists(p) and not others.match(p, folders))


def _unmatched(folder: str, on_error: OnError) -> Iterator[str]:
    """The files and folders that no ignore rule matches, with each `.git` but nothing in one."""
    entries = rignore.walk(
        folder,  # type: ignore[arg-type]
        ignore_hidden=False,
        require_git=work_tree(folder) is not None,
        overrides=["!**/.git/*", *(f"!{name}/" for name in _DEPENDENCIES)],
    )
    given, has_odd_names = set(), False
    while True:
        try:
            # rignore reads names as UTF-8, whatever the locale.
            path = os.fsdecode(str(next(entries)).encode())
        except StopIteration:
            break
        except ValueError:  # it does not say which name is not UTF-8
            has_odd_names = True
            continue
        except OSError as error:
            failed, _, reason = str(error).partition(": ")
            on_error(failed, reason.rpartition(": ")[2])
            continue
        given.add(path)
        yield path
    yield from _oddly_named(folder, given) if has_odd_names else ()


def _oddly_named(folder: str, given: set[str]) -> Iterator[str]:
    """The paths that rignore would have given too, had they been UTF-8."""
    rules = IgnoreFiles()

    def is_kept(path: str) -> bool:
        if "\ufffd" not in os.fsencode(path).decode(errors="replace"):
            return False
        top = work_tree(above := os.path.dirname(path))
        folders = [f for f in folders_above(above) if top is None or is_inside(f, top)]
        return os.path.basename(path) not in _DEPENDENCIES and not rules.match(path, folders)

    for above, folders, files in os.walk(folder):
        paths = {name: os.path.join(above, name) for name in (*folders, *files)}
        odd = {name for name, path in paths.items() if path not in given and is_kept(path)}
        yield from (paths[name] for name in odd)
        folders[:] = [n for n in folders if n != ".git" and (n in odd or paths[n] in given)]


def is_ignored(folder: str) -> bool:
    """Whether an ignore rule of its work tree matches the folder, or one above it."""
    top, rules = work_tree(folder), IgnoreFiles()
    folders = [above for above in folders_above(folder) if top and is_inside(above, top)]
    return any(rules.match(above, folders[n + 1 :]) for n, above in enumerate(folders))


def files_under(folder: str) -> Iterator[str]:
    """Every file, ignored or not, but for those in hidden folders and in `node_modules`."""
    for above, folders, names in os.walk(folder):
        folders[:] = [n for n in folders if n != "node_modules" and not n.startswith(".")]
        yield from (os.path.join(above, name) for name in names)


def folders_above(folder: str) -> Iterator[str]:
    """The folder and its parents, nearest first."""
    while True:
        yield folder
        folder, name = os.path.split(folder)
        if not name:
            return


def work_tree(folder: str) -> str | None:
    return next((f for f in folders_above(folder) if os.path.exists(os.path.join(f, ".git"))), None)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
