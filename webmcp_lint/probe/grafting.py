"""Giving a tool that the browser got the places that its parts have in the source."""

from webmcp_lint.model.forms import Field, Form
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    Member,
    Object,
    Value,
    is_special,
    text_of,
    to_json,
)
from webmcp_lint.probe.received import Received, shown_at


class Graft:
    """Values stay the browser's. One that the source has too takes its span, so that its finding
    is the one that `check` gives, and the same comment or baseline entry hides it."""

    def __init__(self) -> None:
        # Where the source says something else than the page.
        self._differences: set[Span] = set()
        # The parts of received text that the source surely lacks.
        self._additions: dict[SourceFile, list[Span]] = {}

    def differs(self, span: Span) -> bool:
        """Whether the source says something else at the place of a finding."""
        added = self._additions.get(span.file, [])
        return shown_at(span).at_start() in self._differences or any(
            a.contains(span) for a in added
        )

    def tool(self, seen: Tool, written: Tool) -> Tool:
        definition = self.object(seen.definition, written.definition, written.span)
        if written.name == seen.name:
            seen = seen._replace(span=written.span)
        origins = {text_of(origin): origin for origin in written.exposed_to}
        registrations = tuple(
            call._replace(options=_with_origins(call.options, origins))
            for call in seen.registrations
        )
        return seen._replace(
            definition=definition._replace(derived=written.definition.derived),
            registrations=registrations,
            handler=written.handler,
            form=seen.form and (_form(seen.form, written.form) if written.form else seen.form),
        )

    def object(self, seen: Object, written: Object, home: Span) -> Object:
        members = {
            key: self._member(member, written.members.get(key), home)
            for key, member in seen.members.items()
        }
        # Rules go easy on what a library has made, and that must then be what the library makes.
        is_derived = seen.derived or (written.derived and has_all(to_json(seen), to_json(written)))
        for key in seen.members.keys() - written.members.keys():
            if not (written.open or is_derived):
                self._add(seen.members[key].span)
        gone = (m for key, m in written.members.items() if key not in seen.members)
        if any(isinstance(m.value, Const | Array | Object) and not m.possible for m in gone):
            self._differences.add(written.span.at_start())
        return seen._replace(members=members, span=written.span, derived=is_derived)

    def _add(self, span: Span) -> None:
        self._additions.setdefault(span.file, []).append(span)

    def _member(self, seen: Member, written: Member | None, home: Span) -> Member:
        if written is None:
            return seen
        if not isinstance(written.value, Const | Array | Object):
            # A wrapper's key serves many tools, and the tool's own place then says more.
            is_own = written.span.file is home.file
            _stand_in(seen.value.span, written.span.first_line() if is_own else home)
        elif type(seen.value) is not type(written.value):
            _stand_in(seen.value.span, written.span.first_line())
            self._add(seen.value.span)
        value = self._value(seen.value, written.value, home)
        if value.span.at_start() in self._differences:
            self._differences.add(written.key_span.at_start())
        faults = seen.faults and (written.faults or seen.faults)
        return Member(written.key_span, value, written.span, faults=faults)

    def _value(self, seen: Value, written: Value, home: Span) -> Value:
        match seen, written:
            case Const(), Const() if seen.value == written.value:
                return written._replace(value=seen.value)
            case Const(), Const():
                self._differences.add(written.span.at_start())
                _stand_in(seen.span, written.span)
            case Object() as mine, Object() as theirs:
                _stand_in(seen.span, written.span.first_line())
                return self.object(mine, theirs, home)
            case Array() as mine, Array() as theirs:
                _stand_in(seen.span, written.span.first_line())
                return mine._replace(items=self._items(mine, theirs, home), span=theirs.span)
        return seen

    def _items(self, seen: Array, written: Array, home: Span) -> tuple[Value, ...]:
        items = [item for item in written.items if not is_special(item, "undefined")]
        if len(items) == len(seen.items) and not written.open:
            return tuple(self._value(a, b, home) for a, b in zip(seen.items, items, strict=True))
        texts = {item.value: item for item in items if isinstance(item, Const)}
        return tuple(
            item._replace(span=texts.get(item.value, item).span)
            if isinstance(item, Const)
            else item
            for item in seen.items
        )


def has_all(seen: object, written: object) -> bool:
    """The browser may have more: what is unknown in the source, and what a converter adds."""
    if isinstance(seen, dict) and isinstance(written, dict):
        return all(key in seen and has_all(seen[key], part) for key, part in written.items())
    if isinstance(seen, list) and isinstance(written, list):
        return len(seen) == len(written) and all(map(has_all, seen, written))
    return seen == written


def _stand_in(part: Span, at: Span) -> None:
    if isinstance(part.file, Received):
        part.file.nearer.append((part, at))


def _with_origins(options: Value | None, written: dict[str | None, Value]) -> Value | None:
    origins = options.get("exposedTo") if isinstance(options, Object) else None
    if not (isinstance(options, Object) and isinstance(origins, Array)):
        return options
    items = tuple(written.get(text_of(origin), origin) for origin in origins.items)
    member = options.members["exposedTo"]._replace(value=origins._replace(items=items))
    return options._replace(members={**options.members, "exposedTo": member})


def _form(seen: Form, written: Form) -> Form:
    """Fields of one name, and those with none, are paired in order."""
    left: dict[str | None, list[Field]] = {}
    for field in written.fields:
        left.setdefault(field.name, []).append(field)
    fields = tuple(
        field._replace(span=left[field.name].pop(0).span) if left.get(field.name) else field
        for field in seen.fields
    )
    if seen.autosubmit and written.autosubmit:
        seen = seen._replace(autosubmit=written.autosubmit)
    return seen._replace(fields=fields)
