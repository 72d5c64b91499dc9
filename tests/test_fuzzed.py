"""A few of the fuzzer's inputs, and what it has found. See scripts/fuzz.py."""

from random import Random

import fuzzing
import pytest


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_damaged_input(target):
    for seed in range(100):
        fuzzing.check(target, fuzzing.TARGETS[target].make(Random(seed)))
