"""The tags of a rendered view, and the way back from each byte of it to its source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.blade.values import Opaque, Piece
from webmcp_lint.source.markup import parse_markup
from webmcp_lint.source.placeholders import Masked

# Stands for a hole. It is legal in a tag's name too.
_FILLER = b"x"
# What is never closed takes all the rest, as in a browser.
_NOT_TEXT = re.compile(
    rb"<(select|textarea|script|style)(?![\w-]).*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)"
    rb"""|</?[A-Za-z](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*>?""",
    re.I | re.S,
)


class Page:
    """Every arm of an undecided condition is in it, one after the other."""

    def __init__(self, path: str, pieces: list[Piece]) -> None:
        self._pieces: list[Piece] = []
        self._starts: list[int] = []
        data = bytearray()
        for piece in _with_names_hidden(pieces):
            # `checked` and `disabled` in two arms must not run together.
            data += b" " * bool(self._pieces and piece.when != self._pieces[-1].when)
            self._pieces.append(piece)
            self._starts.append(len(data))
            data += piece.data or _FILLER
        file = SourceFile(path, bytes(data))
        self.tags = parse_markup(Span(file, 0, len(data)), ".html", Masked(file.data, [])).tags

    def piece_at(self, offset: int) -> Piece:
        return self._pieces[max(bisect_right(self._starts, offset) - 1, 0)]

    def pieces(self, span: Span) -> list[Piece]:
        """Those within a span of the page, cut to it."""
        first = max(bisect_right(self._starts, span.start) - 1, 0)
        found = []
        for index in range(first, bisect_left(self._starts, span.end)):
            piece, start = self._pieces[index], self._starts[index]
            low, high = max(span.start - start, 0), min(span.end - start, len(piece.data) or 1)
            if low < high:
                found.append(piece if piece.hole else piece.part(low, high))
        return found

    def holes(self) -> Iterator[tuple[int, Opaque]]:
        pairs = zip(self._starts, self._pieces, strict=True)
        return ((start, piece.hole) for start, piece in pairs if piece.hole)

    def text(self, content: Span) -> list[Piece]:
        """What a label or an option shows."""
        file, start, end = content
        found = []
        for other in _NOT_TEXT.finditer(file.data, start, end):
            found += self.pieces(Span(file, start, other.start()))
            start = other.end()
        return found + self.pieces(Span(file, start, end))

    def source(self, span: Span) -> Span:
        """From where its first byte is written to where its last is."""
        file, start, end = span
        ends = [
            *self.pieces(Span(file, start, start + 1)),
            *self.pieces(Span(file, max(start, end - 1), max(start + 1, end))),
        ] or [self.piece_at(start)]
        first, last = ends[0].span, ends[-1].span
        is_in_order = first.file is last.file and first.start <= last.start
        return Span(first.file, first.start, last.end) if is_in_order else first


def _with_names_hidden(pieces: list[Piece]) -> Iterator[Piece]:
    """A tag whose name depends on a condition gets a hole for a name."""
    opener: Piece | None = None
    is_hidden = False
    for piece in (piece for piece in pieces if piece.data or piece.hole):
        if opener and len(piece.when) > len(opener.when):
            if not is_hidden:
                yield opener._replace(data=b"", hole=Opaque.at(piece.span))
            is_hidden = True
            continue
        opener, is_hidden = piece if piece.data.endswith((b"<", b"</")) else None, False
        yield piece
