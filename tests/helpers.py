"""Small sources and paths that many tests use."""

import re
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_repos"
# A script after which all the `invalid-name` findings of a run share one fix.
SHARED_FIX = """
from webmcp_lint.engine.session import Session
from webmcp_lint.model.findings import Edit, Fix

def check(self, with_fixes=True, real=Session.check):
    outcome = real(self, with_fixes)
    bad = [f for f in outcome.findings if f.rule == "invalid-name"]
    fix = Fix("Mend all", tuple(Edit(f.span, f.span.text.replace(" ", "_")) for f in bad), True)
    findings = [f._replace(fix=fix) if f in bad else f for f in outcome.findings]
    return outcome._replace(findings=findings)

Session.check = check
"""


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def definition(name="hold_book", more=""):
    return f'{{ name: "{name}", description: "Keep {name} at the desk.", {more} execute: () => 1 }}'


def register(name="hold_book", more=""):
    return f"await document.modelContext.registerTool({definition(name, more)});\n"


def examples(rule):
    """The language and the code of each example on a rule's page, by its heading."""
    blocks = re.findall(r"## (\w+)\n\n```(\w+)\n(.*?)```", rule.page, re.DOTALL)
    return {heading.lower(): (language, code) for heading, language, code in blocks}


def start_interruptible(*args, **options):
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    return subprocess.Popen(
        ["webmcp-lint", *args],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
