"""The files that git tracks although an ignore rule matches them."""

import os
import shutil
from collections.abc import Mapping

# A hook is given these for its own repository, and they would mislead git in any other.
OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone would fetch what it lacks, through whichever program its config names.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_LIST = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")


def git_program() -> str | None:
    """Never one in the folder being linted, where Windows would look first."""
    name = "git.exe" if os.name == "nt" else "git"
    places = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(shutil.which, places), None)


def without_monitor(env: Mapping[str, str]) -> dict[str, str]:
    """A repository's config may name a program that git starts whenever it reads the index."""
    # `git -c` hands its settings on in this variable, which outranks every config file.
    settings = f"{env.get('GIT_CONFIG_PARAMETERS', '')} 'core.fsmonitor='"
    return {**env, "GIT_CONFIG_PARAMETERS": settings.lstrip()}


def tracked_though_ignored(folder: str, work_tree: str) -> list[str]:
    """Files and submodules under the folder. There are none if git cannot say."""
    marker = os.path.join(work_tree, ".git")
    has_index = os.path.isfile(marker) or os.path.isfile(os.path.join(marker, "index"))
    git = git_program() if has_index else None
    if git is None:
        return []
    import subprocess

    env = {key: value for key, value in os.environ.items() if key not in OF_ONE_REPOSITORY}
    done = subprocess.run(
        [git, "-C", folder, *_LIST],
        env=without_monitor(env) | _NO_FETCH,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    names = os.fsdecode(done.stdout).replace("/", os.sep).split("\0")[:-1]
    return [os.path.join(folder, name) for name in names]
