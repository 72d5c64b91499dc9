"""Text that no trail leads into: markup, tests and other files. A word in it only withholds."""

import os
import re
from collections.abc import Callable, Iterator

from webmcp_lint.fixes.workshop import Workshop, once_per_package
from webmcp_lint.model import limits
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import COMPONENTS, is_source
from webmcp_lint.source.walk import walk

_HOLDS_CODE = re.compile(r"on|x-|v-|ng-|hx-|[@:(\[*]", re.IGNORECASE)


@once_per_package
def unlinted_sources(shop: Workshop) -> list[SourceFile] | None:
    """The package's code that the run does not consult, such as tests. None if it is too much."""
    return _unlinted(shop.package.root, is_source, shop)


@once_per_package
def unlinted_files(folder: str, shop: Workshop) -> list[SourceFile] | None:
    """The same for text files of every kind."""
    return _unlinted(folder, lambda _: True, shop)


def _unlinted(
    folder: str, is_of_kind: Callable[[str], bool], shop: Workshop
) -> list[SourceFile] | None:
    if shop.project.packages.is_too_wide(folder):
        return None
    shop.project.store.depend_on_disk()
    files, size = [], 0
    for path in walk(folder, lambda *_: None, is_whole=True):
        is_wanted = path not in shop.project.paths and is_of_kind(path)
        if file := _read(path, shop) if is_wanted else None:
            files.append(file)
            size += len(file.data)
        if size > limits.SEARCHED_BYTES:
            return None
    return sorted(files, key=lambda file: file.path)


def _read(path: str, shop: Workshop) -> SourceFile | None:
    if buffer := shop.project.memo.look(shop.project.store.buffers.get, path):
        return buffer
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= limits.FILE_BYTES:
            with open(path, "rb") as stream:
                start = stream.read(1024)
                return None if b"\0" in start else SourceFile(path, start + stream.read())
    except OSError:
        pass
    return None


def code_in_markup(document: Document) -> Iterator[Span]:
    """The attributes and placeholders that may name a variable of the file's scripts."""
    markup, file = document.markup, document.file
    yield from (span for _, span in document.unread)
    for start, end, _, is_comment in markup.placeholders if markup else ():
        if not is_comment and not document.script_at(Span(file, start, end)):
            yield Span(file, start, end)
    for tag in markup.tags if markup else ():
        for name, value, span in tag.attributes:
            is_link = value is not None and value.text.lstrip().lower().startswith("javascript:")
            is_slot = name.text.startswith(("#", ".")) and file.path.endswith(COMPONENTS)
            if _HOLDS_CODE.match(name.text) or is_link or is_slot:
                yield span


def mentions(span: Span, word: str, before: str = "") -> Iterator[Span]:
    """Each place that has the whole word, after what the pattern `before` matches."""
    if span.file.data.find(word.encode(), span.start, span.end) >= 0:
        pattern = re.compile(rf"{before}(?<!\w)({re.escape(word)})(?![\w$])".encode())
        for found in pattern.finditer(span.file.data, span.start, span.end):
            yield Span(span.file, *found.span(1))


def whole(file: SourceFile) -> Span:
    return Span(file, 0, len(file.data))
