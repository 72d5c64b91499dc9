"""Listing a folder's source files, less those that are not the project's own code."""

import os
import re
from collections.abc import Callable, Iterator

import rignore

from webmcp_lint.model.spans import decode
from webmcp_lint.source.kinds import MANIFEST, is_source

_DEPENDENCIES = ("node_modules", "bower_components", "vendor", "site-packages", ".git", ".venv")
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
    *folders, name = relative.split(os.sep)
    in_routes = False
    for folder in folders:
        if _SKIPPED_FOLDER.fullmatch(folder):
            return True
        if not in_routes and _SKIPPED_OUTSIDE_ROUTES.fullmatch(folder):
            return True
        in_routes = in_routes or folder in _ROUTES
    return bool(_SKIPPED_FILE.fullmatch(name))


def walk(
    folder: str, on_error: Callable[[str, str], None], is_whole: bool = False
) -> Iterator[str]:
    """Source files and package manifests. `on_error` gets each path that cannot be listed.

    With `is_whole`, it is every path that git does not ignore, but for dependencies.
    """
    entries = rignore.walk(
        folder,  # type: ignore[arg-type]
        ignore_hidden=False,
        require_git=os.path.exists(os.path.join(work_tree(folder) or folder, ".git")),
        overrides=[f"!{name}/" for name in _DEPENDENCIES],
    )
    prefix = len(os.path.join(folder, ""))
    has_odd_names = False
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
            if not is_skipped(os.path.join(failed[prefix:], "")):
                on_error(failed, reason.rpartition(": ")[2])
            continue
        wanted = is_source(path) or path.endswith(os.sep + MANIFEST)
        if is_whole or (wanted and not is_skipped(path[prefix:])):
            yield path
    for path in files_under(folder) if has_odd_names else ():
        is_odd = "\ufffd" in decode(os.fsencode(path))
        if is_odd and is_source(path) and not is_skipped(path[prefix:]):
            on_error(path, "its name is not UTF-8")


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
