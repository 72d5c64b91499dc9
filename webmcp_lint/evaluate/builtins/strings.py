"""The methods of strings, and regular expressions."""

from collections.abc import Callable, Sequence

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call, Function
from webmcp_lint.evaluate.core.terms import Arr, Host, Prim, Term, is_undefined, string_of
from webmcp_lint.evaluate.language.text import concatenate, is_one_unit_each, too_long
from webmcp_lint.model import limits
from webmcp_lint.model.patterns import is_quick, is_valid_pattern
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Special, Unknown, Value

_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "trim": lambda text: text.strip(_SPACES),
    "trimStart": lambda text: text.lstrip(_SPACES),
    "trimEnd": lambda text: text.rstrip(_SPACES),
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
    "toString": str,
}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "includes": str.__contains__,
}
Match = tuple[int, int, list[str]]


class RegExp(Host):
    def __init__(self, span: Span, pattern: str | None, flags: str) -> None:
        super().__init__("regexp", span, pattern or "")
        self.pattern = pattern
        self.flags = flags

    def member(self, at: Point, name: str) -> Term:
        is_known = name == "source" and self.pattern
        return Prim(self.pattern, at.span) if is_known else self.unknown()

    def method(self, call: Call, name: str) -> Term:
        text = string_of(call.first)
        # With `g`, each test starts where the last one ended.
        found = (
            self.matches(text)
            if name == "test" and text is not None and "g" not in self.flags
            else None
        )
        return self.unknown() if found is None else Prim(bool(found), call.span)

    def matches(self, text: str) -> list[Match] | None:
        """Each match with its groups, or None if they cannot be worked out."""
        pattern, flags = self.pattern, self.flags.replace("g", "")
        if pattern is None or "y" in flags or not text.isascii() or not is_quick(pattern, text):
            return None
        if not is_valid_pattern(pattern, flags):
            return None
        import regress

        # A pattern has no more groups than brackets. One that is not there reads as empty.
        numbers = range(pattern.count("(") + 1)
        return [
            (m.range().start, m.range().stop, [text[m.group(n) or slice(0)] for n in numbers])
            for m in regress.Regex(pattern, flags).find_iter(text) or ()
        ]

    def frozen(self) -> Value:
        return Special("regexp", self.span)


def method(call: Call, base: Prim, name: str) -> Term:
    text, span, given = base.text, call.span, call.arguments()
    values = [item.value if isinstance(item, Prim) else item for item in given]
    found: Term | str | None = None
    match name, values:
        case "toString", []:
            found = text
        case _ if not isinstance(base.value, str):
            pass
        case _, [] if name in _CONVERSIONS:
            found = _CONVERSIONS[name](text)
        case _, [str(part)] if name in _TESTS:
            found = Prim(_TESTS[name](text, part), span)
        case "concat", _:
            found = concatenate([base, *given], span)
        case "repeat", [int(times)] if times >= 0:
            found = (
                too_long(span) if len(text) * times > limits.TEXT_LENGTH else text and text * times
            )
        case "split", [separator] if (pieces := _split(text, separator)) is not None:
            found = Arr([Prim(piece, span) for piece in pieces], span)
        case "replace" | "replaceAll", [old, _]:
            found = _replace(call, text, old, name == "replaceAll")
        case _ if is_one_unit_each(text) and not any(isinstance(value, bool) for value in values):
            found = _by_position(text, name, values, span)
    if found is None:
        return Unknown(f"`{name}` is worked out at run time", span)
    return Prim(found, span, base.given_at) if isinstance(found, str) else found


def _by_position(text: str, name: str, values: Sequence[object], span: Span) -> Term | str | None:
    match name, values:
        case "slice", [int(start)]:
            return text[start:]
        case "slice", [int(start), int(end)]:
            return text[start:end]
        case "substring", [int(start)]:
            return text[max(start, 0) :]
        case "substring", [int(start), int(end)]:
            return text[max(min(start, end), 0) : max(start, end, 0)]
        case "charAt", [int(at)]:
            return Prim(text[at : at + 1] if at >= 0 else "", span)
        case "at", [int(at)] if -len(text) <= at < len(text):
            return Prim(text[at], span)
        case "indexOf" | "lastIndexOf", [str(part)]:
            return Prim(text.find(part) if name == "indexOf" else text.rfind(part), span)
        case "padStart" | "padEnd", [int(length), str(filler)] if (
            filler.isascii() and length < 1000
        ):
            padding = (filler * length)[: max(length - len(text), 0)]
            return padding + text if name == "padStart" else text + padding
    return None


def _split(text: str, separator: object) -> list[str] | None:
    if len(text) > limits.LIST_LENGTH:
        return None
    if isinstance(separator, str):
        return (
            text.split(separator) if separator else list(text) if is_one_unit_each(text) else None
        )
    found = separator.matches(text) if isinstance(separator, RegExp) and text else None
    if found is None or any(start == end or groups[1:] for start, end, groups in found):
        return None
    starts, ends = [0, *(m[1] for m in found)], [*(m[0] for m in found), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _replace(call: Call, text: str, old: object, everywhere: bool) -> Term | str | None:
    new = string_of(call.argument(1))
    if new is not None and len(text) * len(new) > limits.TEXT_LENGTH:
        return too_long(call.span)
    if isinstance(old, str) and old and new is not None and "$" not in new:
        return text.replace(old, new, -1 if everywhere else 1)
    found = old.matches(text) if isinstance(old, RegExp) else None
    if found is None or not isinstance(old, RegExp):
        return None
    pieces, position = [], 0
    for start, end, groups in found if "g" in old.flags else found[:1]:
        put = _expanded(new, groups) if new is not None else _called(call, groups)
        if put is None:
            return None
        pieces += [text[position:start], put]
        position = end
    return "".join(pieces) + text[position:]


def _expanded(template: str, groups: list[str]) -> str | None:
    first, *others = template.split("$")
    for piece in others:
        if not "1" <= piece[:1] <= "9" or piece[1:2].isdigit() or int(piece[0]) >= len(groups):
            return None
        if not groups[int(piece[0])]:  # it may be no group at all, which leaves the `$` as it is
            return None
        first += groups[int(piece[0])] + piece[1:]
    return first


def _called(call: Call, groups: list[str]) -> str | None:
    # An empty group may be one that took no part, which the callback gets as undefined.
    unknown = Unknown("it is worked out at run time", call.span)
    values = [Prim(group, call.span) if group else unknown for group in groups]
    return string_of(call.run(call.argument(1), *values, unknown, unknown, timing="repeated"))


def _new_regexp(call: Call) -> Term:
    flags = "" if is_undefined(call.argument(1)) else string_of(call.argument(1))
    return RegExp(call.span, None if flags is None else string_of(call.first), flags or "")


def _raw(call: Call) -> Term:
    template = call.first
    if isinstance(template, Host) and template.inner and "\\" not in template.span.text:
        return template.inner
    return Unknown("it is made by a tagged template", call.span)


FUNCTIONS = {
    "String": Function(lambda call: concatenate(call.arguments()[:1], call.span)),
    "String.raw": Function(_raw),
    "RegExp": Function(_new_regexp),
    "RegExp.new": Function(_new_regexp),
}
