"""The targets of scripts/fuzz.py. Each has `make(random)`, which gives files, and `check()`.

`check` runs in a folder that holds those files, and raises if the linter mishandles them.
"""

import tempfile
from contextlib import chdir

from helpers import write

from fuzzing import fixes, probe, readers

TARGETS = {"readers": readers, "fixes": fixes, "probe": probe}


def check(target, files):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write(folder, files)
        TARGETS[target].check()
