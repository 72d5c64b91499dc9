"""What a rule asks to have changed. `fixes/` finds the edits, and decides whether they are safe."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Intent:
    """Each kind has one writer in `fixes/`."""
