"""Lint damaged samples for some seconds: `python scripts/fuzz.py SECONDS [SEED]`.

Each distinct crash or hang is printed once, with the seed that repeats it. Unix only.
"""

import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ["WEBMCP_LINT_TRACEBACK"] = "1"

from mutations import SEEDS, check_survives, mutated

PATIENCE = 10


def give_up(*_: object) -> None:
    raise TimeoutError(f"one input took over {PATIENCE} s")


def main() -> int:
    signal.signal(signal.SIGALRM, give_up)
    end = time.monotonic() + float(sys.argv[1])
    first = seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    crashes = set()
    while time.monotonic() < end:
        source = random.Random(seed)
        signal.alarm(PATIENCE)
        try:
            check_survives(mutated(SEEDS[source.choice(sorted(SEEDS))], source))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in crashes:
                crashes.add((place.filename, place.lineno))
                print(f"seed {seed}:", *traceback.format_exception(error)[-3:], flush=True)
        seed += 1
    print(f"{seed - first:,} inputs, {len(crashes)} distinct crashes")
    return int(bool(crashes))


if __name__ == "__main__":
    sys.exit(main())
