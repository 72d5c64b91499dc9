"""Feed one target damaged input: `python scripts/fuzz.py TARGET SECONDS [--seed N]`.

The seconds are of CPU time. Each distinct failure is printed once, with the seed that repeats it,
and its files are cut down and saved. An input that takes over five seconds is a failure. Unix only.
"""

import argparse
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ["WEBMCP_LINT_TRACEBACK"] = "1"

from fuzzing import TARGETS, check
from fuzzing.mutations import TOKEN
from helpers import write

PATIENCE = 5
SHRINKING_SECONDS = 3
INNER_LAYERS = r"scripts/|/lib/python|^<|/model/|/evaluate/|/source/\w+\.py"
Files = dict[str, bytes]


class TooSlow(BaseException):
    """No handler in the linter catches it."""


def give_up(*_: object) -> None:
    raise TooSlow(f"one input took over {PATIENCE} s")


def failure_of(target: str, files: Files) -> BaseException | None:
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        check(target, files)
    except (Exception, TooSlow) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def kind_of(error: BaseException | None) -> object:
    """Equal for failures that seem to have one cause."""
    if error is None:
        return None
    steps = [step[:2] for step in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, TooSlow):
        # It strikes anywhere inside the work, so the layers further out say more.
        return next(file for file, _ in reversed(steps) if not re.search(INNER_LAYERS, file))
    if isinstance(error, RecursionError):
        return min(step for step, count in Counter(steps).items() if count > len(steps) / 100)
    return type(error), next(step for step in reversed(steps) if "/lib/python" not in step[0])


def shrunk(target: str, files: Files, kind: object) -> Files:
    """Without the files and the runs of tokens that the failure does not need."""
    end = time.process_time() + SHRINKING_SECONDS

    def still_fails(fewer: Files) -> bool:
        return time.process_time() < end and kind_of(failure_of(target, fewer)) == kind

    for name in [*files]:
        fewer = {other: data for other, data in files.items() if other != name}
        files = fewer if still_fails(fewer) else files
    for name in files:
        tokens = TOKEN.findall(files[name])
        length = len(tokens)
        while (length := length // 2) and time.process_time() < end:
            for start in reversed(range(0, len(tokens), length)):
                rest = tokens[:start] + tokens[start + length :]
                tokens = rest if still_fails(files | {name: b"".join(rest)}) else tokens
        files = files | {name: b"".join(tokens)}
    return files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--seed", type=int, default=0, help="the first one")
    given = parser.parse_args()
    signal.signal(signal.SIGPROF, give_up)
    end, seed, kinds = time.process_time() + given.seconds, given.seed, Counter[object]()
    while seed == given.seed or time.process_time() < end:
        files = TARGETS[given.target].make(Random(seed))
        if error := failure_of(given.target, files):
            kind = kind_of(error)
            kinds[kind] += 1
            if kinds[kind] == 1:
                folder = tempfile.mkdtemp(prefix=f"{given.target}-{seed}-")
                is_slow = isinstance(error, TooSlow)
                write(folder, files if is_slow else shrunk(given.target, files, kind))
                lines = traceback.format_exception(error, limit=-4, chain=False)[1:]
                print(f"seed {seed}, saved in {folder}:\n", "".join(lines)[:2000], flush=True)
        seed += 1
    print(f"{seed - given.seed:,} inputs, {kinds.total():,} failures of {len(kinds)} kinds")
    return int(bool(kinds))


if __name__ == "__main__":
    sys.exit(main())
