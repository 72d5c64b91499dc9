"""Random work in an editor, after each step of which the server must agree with a fresh run."""

import os
import random
import re
from pathlib import Path

from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.session import Session
from webmcp_lint.lsp.workspace import Workspace
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import is_source
from webmcp_lint.source.store import Store


def described(findings):
    def place(span):
        return span.file.path, span.start, span.end

    return sorted(
        (
            *(place(f.span), f.rule, f.severity, f.message, f.withheld or ""),
            bool(f.fix and f.fix.safe),
            [place(related.span) for related in f.related],
            [(place(edit.span), edit.text) for edit in (f.fix.edits if f.fix else ())],
        )
        for f in findings
        if f.rule != "config"
    )


class Editing:
    def __init__(self, paths, seed, spare_lines=(), uses_disk=True):
        self.workspace, self.random = Workspace(), random.Random(seed)
        self.originals = {str(path): Path(path).read_bytes() for path in sorted(paths)}
        self.lines = [line for text in self.originals.values() for line in text.splitlines(True)]
        self.spare_lines = [f"{line}\n".encode() for line in spare_lines] or self.lines
        self.words = sorted({*re.findall(rb"\w+", b"".join(self.lines))})
        self.uses_disk, self.open, self.log = uses_disk, {}, []

    def step(self):
        path, roll = self.random.choice([*self.originals]), self.random.random()
        if path in self.open and roll < 0.1:
            self.log.append(("close", path))
            del self.open[path]
            self.workspace.close(path)
        elif path not in self.open and self.uses_disk and (roll < 0.3 or not is_source(path)):
            self._on_disk(path, self.random.random() < 0.25)
        elif path in self.open and self.uses_disk and roll < 0.2:
            self.log.append(("save", path))
            Path(path).write_bytes(self.open[path])
            self.workspace.doubt_disk()
        elif is_source(path):
            is_new = path not in self.open
            self.open[path] = self._stored(path) if is_new else self._changed(path, self.open[path])
            self.log.append(("type", path, self.open[path]))
            self.workspace.edit(path, self.open[path])

    def by_the_server(self):
        return described(f for done in self.workspace.check().values() for f in done.findings)

    def by_a_fresh_run(self):
        findings = []
        for root in {*map(self.workspace.root_of, self.open)}:
            store = Store()
            for path, text in self.open.items():
                store.set_buffer(path, text)
            paths = [path for path in self.open if self.workspace.root_of(path) == root]
            try:
                outcome = Session(paths, Flags(force_exclude=True), store).check()
            except LintError:
                continue
            findings += [f for f in outcome.findings if f.span.file.path in paths]
        return described(findings)

    def _stored(self, path):
        return Path(path).read_bytes() if os.path.exists(path) else self.originals[path]

    def _on_disk(self, path, removes):
        text = None if removes else self._changed(path, self._stored(path))
        self.log.append(("disk", path, text))
        Path(path).unlink(missing_ok=True) if removes else Path(path).write_bytes(text)
        self.workspace.doubt_disk()

    def _changed(self, path, text):
        pick, lines = self.random.choice, text.splitlines(True) or [b""]
        at, words = self.random.randrange(len(lines)), [*re.finditer(rb"\w+", text)]
        kind = pick(("restore", "restore", "drop", "add", "add", "word", "letter", "empty"))
        if kind in ("word", "letter") and words:
            word = pick(words)
            new = pick(self.words) if kind == "word" else word[0] + b"x"
            return text[: word.start()] + new + text[word.end() :]
        if kind in ("drop", "add"):
            lines[at : at + 1] = [] if kind == "drop" else [lines[at], pick(self.spare_lines)]
            return b"".join(lines)
        return b"" if kind == "empty" else self.originals[path]
