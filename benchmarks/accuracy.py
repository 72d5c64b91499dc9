"""Score the installed `webmcp-lint` command against the model-labelled repositories in corpus/.

  accuracy.py lay CLONES CHECKOUTS   check the labelled commits out; {} in CLONES is OWNER+NAME
  accuracy.py tools CHECKOUTS        tools listed against tools labelled
  accuracy.py faults CHECKOUTS       labelled faults reported, and how much else is
  accuracy.py review CHECKOUTS       findings against a review of sampled tools and warnings

Each prints its misses, then one line of figures, and exits 1 below the bar.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Json = dict[str, Any]
COMMAND = shlex.split(os.environ.get("WEBMCP_LINT", "webmcp-lint"))


def lint(verb: str, folder: Path, *arguments: str) -> Json:
    command = [*COMMAND, verb, "--format", "json", *(arguments or ["."])]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=120, check=False
    )
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{verb} exited {done.returncode} in {folder.name}: {done.stderr.strip()[-160:]}")
    return dict(json.loads(done.stdout))


def each(work: Callable[[Json], Any], items: Iterable[Json]) -> list[Any]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def labels(data: Path) -> list[Json]:
    paths = sorted((data / "corpus").glob("*.json"))
    return [json.loads(path.read_text(encoding="utf-8")) | {"folder": path.stem} for path in paths]


def checkout(args: argparse.Namespace, label: Json) -> Path:
    folder = Path(args.checkouts, label["folder"])
    if not folder.is_dir():
        sys.exit(f"{label['repo']} is not checked out: see `accuracy.py lay`")
    return folder


def lay(args: argparse.Namespace) -> bool:
    absent = []
    for label in labels(args.data):
        folder = (args.checkouts / label["folder"]).resolve()
        if folder.is_dir():
            continue
        git = ["git", "-C", args.clones.replace("{}", label["folder"])]
        probe = [*git, "cat-file", "-e", label["commit"]]
        if subprocess.run(probe, capture_output=True, check=False).returncode:
            absent.append(label["repo"])
            continue
        # Not `git archive`: it drops export-ignored folders and stops at the first absent blob.
        with tempfile.TemporaryDirectory() as scratch:
            env = os.environ | {"GIT_INDEX_FILE": f"{scratch}/index"}
            subprocess.run([*git, "read-tree", label["commit"]], env=env, check=True)
            folder.mkdir(parents=True)
            export = [*git, f"--work-tree={folder}", "checkout-index", "--all"]
            subprocess.run(export, env=env, capture_output=True, check=False)
        subprocess.run(["git", "init", "--quiet", folder], check=True, capture_output=True)
    print(f"{len(absent)} without a clone that holds the labelled commit", *absent)
    return not absent


def is_whole(listed: Json, label: Json) -> bool:
    """The tool is said to be complete, and has the parameters that its label gives, if any."""
    if not listed["complete"] or "parameters" not in label:
        return bool(listed["complete"])
    return bool(sorted((listed["inputSchema"] or {}).get("properties", {})) == label["parameters"])


def tools(args: argparse.Namespace) -> bool:
    def compare(label: Json) -> Counter[str]:
        listed = lint("list", checkout(args, label))["tools"]
        got = {(tool["name"], tool["file"]) for tool in listed if tool["name"] is not None}
        want = {(t["name"], t["file"]) for t in label["tools"] if "beyond_reach" not in t}
        excused = {t["name"] for t in label["tools"] if "beyond_reach" in t}
        dynamic = {site["file"] for site in label["dynamic"]}
        missed = want - got
        false = {(n, f) for n, f in got - want if n not in excused and f not in dynamic}
        # A nameless tool is a phantom, unless some name in the project could not be read.
        if not (missed or excused or dynamic):
            false |= {("?", tool["file"]) for tool in listed if tool["name"] is None}
        for word, pairs in (("missed", missed), ("false", false)):
            for name, file in sorted(pairs):
                print(f"{word}: {label['repo']} {file} {name}")
        read = {(tool["name"], tool["file"]): tool for tool in listed}
        whole = {
            key
            for t in label["tools"]
            if (key := (t["name"], t["file"])) in read and is_whole(read[key], t)
        }
        return Counter(
            want=len(want),
            found=len(want & got),
            false=len(false),
            whole=len(want & whole),
            exact=not (missed or false),
            repos=1,
        )

    n: Counter[str] = sum(each(compare, labels(args.data)), Counter())
    recall = n["found"] / n["want"]
    precision = n["found"] / max(n["found"] + n["false"], 1)
    whole = n["whole"] / n["want"]
    print(
        f"recall {recall:.1%} ({n['found']}/{n['want']}), precision {precision:.1%}, "
        f"read whole {whole:.1%}, exact in {n['exact']}/{n['repos']} repositories"
    )
    return bool(recall >= args.recall and precision >= args.precision and whole >= args.whole)


def faults(args: argparse.Namespace) -> bool:
    def compare(label: Json) -> Counter[str]:
        findings = lint("check", checkout(args, label))["findings"]
        got = {(finding["rule"], finding["file"]) for finding in findings}
        want = {(d["rule"], d["file"]) for d in label["defects"] if "rule" in d}
        for rule, file in sorted(want - got):
            print(f"missed: {label['repo']} {file} {rule}")
        rest = [f for f in findings if (f["rule"], f["file"]) not in want]
        for f in rest:
            if f["severity"] == "error":
                print(f"to check: {label['repo']} {f['file']}:{f['line']} {f['rule']}")
        counts = Counter(finding["severity"] for finding in rest)
        return counts + Counter(want=len(want), found=len(want & got), tools=len(label["tools"]))

    n: Counter[str] = sum(each(compare, labels(args.data)), Counter())
    recall, noise = n["found"] / n["want"], n["warning"] / n["tools"]
    print(
        f"labelled faults reported {recall:.1%} ({n['found']}/{n['want']}), "
        f"{n['error']} other errors to check, {noise:.2f} other warnings a tool"
    )
    unchecked = args.errors_labelled and n["error"]
    return bool(recall >= args.recall and noise <= args.noise and not unchecked)


def review(args: argparse.Namespace) -> bool:
    reviewed = json.loads((args.data / "review.json").read_text(encoding="utf-8"))

    def compare(label: Json) -> Counter[str]:
        findings = lint("check", checkout(args, label))["findings"]
        raised = {(f["rule"], f["tool"]) for f in findings}
        warned = {(f["rule"], f["file"], f["line"]) for f in findings if f["severity"] != "info"}
        n: Counter[str] = Counter()
        for problem in (p for p in reviewed["problems"] if p["repo"] == label["repo"]):
            is_raised = any((rule, problem["tool"]) in raised for rule in problem["rules"])
            if not is_raised:
                print(f"not raised: {label['repo']} {problem['tool']}: {problem['what']}")
            n.update(problems=1, raised=is_raised)
        for old in (w for w in reviewed["warnings"] if w["repo"] == label["repo"]):
            kind = "good" if old["worth_fixing"] else "noise"
            n.update({kind: 1, f"{kind} left": (old["rule"], old["file"], old["line"]) in warned})
        return n

    n: Counter[str] = sum(each(compare, labels(args.data)), Counter())
    print(
        f"problems raised {n['raised']}/{n['problems']}, "
        f"good warnings kept {n['good left']}/{n['good']}, "
        f"noise left {n['noise left']}/{n['noise']}"
    )
    return bool(
        n["raised"] >= args.raised * n["problems"]
        and n["good left"] >= args.kept * n["good"]
        and n["noise left"] <= args.noise * n["noise"]
    )


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parent)
    verbs = parser.add_subparsers(required=True, prog="accuracy.py")
    sub = {verb: verbs.add_parser(verb.__name__) for verb in (lay, tools, faults, review)}
    for verb, command in sub.items():
        command.set_defaults(verb=verb)
    sub[lay].add_argument("clones")
    for verb in (lay, tools, faults, review):
        sub[verb].add_argument("checkouts", type=Path)
    sub[tools].add_argument("--recall", type=float, default=0.99)
    sub[tools].add_argument("--precision", type=float, default=0.99)
    sub[tools].add_argument("--whole", type=float, default=0.93)
    sub[faults].add_argument("--recall", type=float, default=0.90)
    sub[faults].add_argument("--noise", type=float, default=1.0)
    sub[faults].add_argument("--errors-labelled", action="store_true", help="fail on other errors")
    for name, bar in (("--raised", 0.65), ("--kept", 0.9), ("--noise", 0.5)):
        sub[review].add_argument(name, type=float, default=bar)
    args = parser.parse_args()
    return 0 if args.verb(args) else 1


if __name__ == "__main__":
    sys.exit(main())
