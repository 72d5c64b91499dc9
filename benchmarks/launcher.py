"""What the npm launcher adds: `python benchmarks/launcher.py DIR`, after `packaging/build DIR`."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import LINT, measure

ROUNDS = 21
SAMPLE = Path(__file__).parents[1] / "sample_repos/hotel"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "package.json").write_text("{}")
        tarballs = Path(sys.argv[1]).resolve().glob("*.tgz")
        subprocess.run(["npm", "install", "--silent", *tarballs], cwd=name, check=True)
        commands = {
            "Python install": LINT,
            "Build": [*Path(name).glob("node_modules/*/*/build/webmcp-lint")],
            "Launcher and build": [Path(name, "node_modules/.bin/webmcp-lint")],
        }
        rounds = [[measure(c, SAMPLE).seconds for c in commands.values()] for _ in range(ROUNDS)]
    print("| Command | Median |\n|---|---|")
    for label, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"| {label} | {statistics.median(times):.2f} s |")


if __name__ == "__main__":
    main()
