"""Where a call of `registerTool` is: in the source, or else in the script that was served."""

import codecs
import os
import re
from collections.abc import Sequence
from functools import cache
from urllib.parse import unquote

from webmcp_lint.model.addresses import is_address, origin_of, without_password
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.visits import Caller, ServedScript
from webmcp_lint.probe.received import at_address
from webmcp_lint.probe.source_maps import original_place
from webmcp_lint.source.project import Project

_WORD = re.compile(rb"[\w$]*")


class CallPlaces:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._holder_of = cache(self._find_holder)
        self._served = cache(_served)

    def in_source(self, stack: Sequence[Caller]) -> Span | None:
        """The innermost step that is the project's own."""
        return next(filter(None, map(self._in_source, stack)), None)

    def as_served(self, stack: Sequence[Caller], frame: str) -> Span:
        """The site's own script says more than a library's."""

        def is_foreign(caller: Caller) -> bool:
            address = caller.script.address
            return "/node_modules/" in address or origin_of(address) != origin_of(frame)

        served = [caller for caller in stack if is_address(caller.script.address)]
        if not served:
            return at_address(frame)
        script, line, column = min(served, key=is_foreign)
        return _word_at(self._served(script), line, column)

    def _in_source(self, caller: Caller) -> Span | None:
        script = caller.script
        line = caller.line - script.line
        column = caller.column - script.column * (line == 0)
        name, text = script.address, script.text or None
        if script.source_map and (original := original_place(script.source_map, line, column)):
            name, text, line, column = original
        elif not text:
            return None
        if holder := self._holder_of(name, text):
            file, top, left = holder
            return _word_at(file, top + line, column + left * (line == 0))
        return None

    def _find_holder(self, name: str, text: str | None) -> tuple[SourceFile, int, int] | None:
        """The file that holds this very text, with the line and the column at which it starts.

        A name only chooses among several, or stands in where a source map has left the text out.
        """
        project, wanted = self._project, _unified((text or "").encode(errors="replace"))
        ending = os.sep + os.path.normpath(_bare(name))
        paths = [path for path in project.paths if wanted in _unified(project.data(path))]
        if len(paths) > 1 or not text:
            paths = [path for path in paths if path.endswith(ending)]
        file = project.store.file(paths[0]) if len(paths) == 1 else None
        if file is None:
            return None
        before = _unified(file.data).partition(wanted)[0] if wanted else b""
        return file, before.count(b"\n"), len(before.rpartition(b"\n")[2].decode(errors="replace"))


def _unified(data: bytes) -> bytes:
    """As a browser's HTML parser leaves it."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _bare(name: str) -> str:
    """The path of an address, or of a name such as `webpack://app/./src/tools.js?1a2b`."""
    return re.sub(r"^(?:[\w-]+://[^/]*)?(?:\.{0,2}/)*", "", unquote(name.partition("?")[0]))


def _served(script: ServedScript) -> SourceFile:
    """An inline script keeps the lines and columns that it has in its page."""
    text = "\n" * script.line + " " * script.column + script.text
    return SourceFile(without_password(script.address), text.encode(errors="replace"))


def _word_at(file: SourceFile, line: int, column: int) -> Span:
    if not 0 <= line < len(file.line_starts):
        return Span(file, 0, 0)
    row = file.line_span(line + 1)
    before = row.text.encode("utf-16-le")[: 2 * max(column, 0)].decode("utf-16-le", "ignore")
    word = _WORD.match(file.data, min(row.start + len(before.encode()), row.end))
    assert word
    return Span(file, *word.span())
