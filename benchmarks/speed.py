"""Time webmcp-lint against the floor, ESLint and oxlint: `python benchmarks/speed.py CHECKOUTS`.

The commands take turns within each round, so that a busy machine slows all alike.
"""

import compileall
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import LINT, measure

HERE = Path(__file__).parent
MODULES = HERE.parent / "tests/node/node_modules"
ROUNDS = 9
MOST_SECONDS = 3
# Each piece of work, and the most that it may take as a multiple of the floor and of ESLint.
WORK = [
    ("sdras+webmcp-demo", "app.js", 2.5, 0.3),
    ("GoogleChromeLabs+webmcp-tools", ".", 3.5, 0.3),
    ("openstatusHQ+openstatus", ".", 2, 0.04),
]
ESLINT_CONFIG = """module.exports = [{
  files: ["**/*.{js,mjs,cjs,jsx,ts,tsx}"],
  languageOptions: { parser: require(%s) },
  linterOptions: { noInlineConfig: true },
}];"""


def main() -> int:
    # As an install does. An editable one may have no bytecode.
    compileall.compile_dir(HERE.parent / "webmcp_lint", quiet=1)
    is_met = True
    print("| Work | webmcp-lint | Floor | ESLint | oxlint | Times floor | Times ESLint | Memory |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        # Configs of our own, as the repositories' are code, and theirs is never run.
        eslint, oxlint = Path(scratch, "eslint.config.cjs"), Path(scratch, "oxlintrc.json")
        eslint.write_text(
            ESLINT_CONFIG % json.dumps(str(MODULES / "@typescript-eslint/parser/dist"))
        )
        oxlint.write_text("{}")
        commands = [
            LINT,
            [sys.executable, HERE / "floor.py"],
            [MODULES / ".bin/eslint", "--config", eslint],
            [MODULES / ".bin/oxlint", "--config", oxlint, "--disable-nested-config"],
        ]
        for folder, path, most_of_floor, most_of_eslint in WORK:
            rounds = [
                [measure([*c, path], Path(sys.argv[1], folder)) for c in commands]
                for _ in range(ROUNDS)
            ]
            times = [
                statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True)
            ]
            megabytes = max(runs[0].megabytes for runs in rounds)
            ratios = times[0] / times[1], times[0] / times[2]
            cells = [f"{folder} {path}", *(f"{time:.2f} s" for time in times)]
            cells += [f"{ratios[0]:.1f}", f"{ratios[1]:.3f}", f"{megabytes:.0f} MB"]
            print(f"| {' | '.join(cells)} |", flush=True)
            is_met &= ratios[0] <= most_of_floor and ratios[1] <= most_of_eslint and megabytes < 150
    seconds, name = slowest(Path(sys.argv[1]))
    print(f"\nThe slowest repository is {name}, at {seconds:.2f} s.")
    return int(not is_met or seconds > MOST_SECONDS)


def slowest(checkouts: Path) -> tuple[float, str]:
    """The median of five runs, for the three repositories whose first run is the longest."""
    folders = sorted(checkouts.iterdir(), key=lambda folder: measure(LINT, folder))[-3:]
    return max(
        (statistics.median(measure(LINT, folder).seconds for _ in range(5)), folder.name)
        for folder in folders
    )


if __name__ == "__main__":
    sys.exit(main())
