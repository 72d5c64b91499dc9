"""Climbing from a registration through the functions and the components that lead to it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from tree_sitter import Node

from webmcp_lint.discover.duplicates import markup_users
from webmcp_lint.discover.duplicates.callers import Caller, callers_of
from webmcp_lint.discover.duplicates.doubts import given_by_caller
from webmcp_lint.discover.duplicates.in_jsx import Returned, element_of, flow, leaving
from webmcp_lint.discover.duplicates.in_markup import file_of, up_to_file
from webmcp_lint.discover.duplicates.lists import in_list
from webmcp_lint.discover.duplicates.markup_users import Written
from webmcp_lint.discover.duplicates.starts import first_way, has_plain_name, renderings_named
from webmcp_lint.discover.duplicates.ways import Doubt, Level, Spot, SpotKind, Way
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.evaluate import (
    Frame,
    LimitError,
    Machine,
    Point,
    Template,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.components import is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Tag
from webmcp_lint.source.script import Script

_MOST_STEPS = 200
_DEEPEST = 16
_VUE_HOOKS = ("setup", "created", "beforeMount")

T = TypeVar("T")


def find_spots(machine: Machine, occurrences: Sequence[Occurrence]) -> None:
    """Tell each occurrence which code holds it on a page."""
    known: dict[object, list[Spot]] = {}
    for occurrence in occurrences:
        if way := first_way(occurrence):
            key = occurrence.at or occurrence.tool.identity, way
            if key not in known:
                known[key] = _Climb(machine, occurrence).spots(way)
            occurrence.spots = known[key]


class _Climb:
    def __init__(self, machine: Machine, occurrence: Occurrence) -> None:
        self._machine = machine
        self._occurrence = occurrence
        self._found: list[Spot] = []
        self._steps: list[Callable[[], None]] = []
        self._seen: set[object] = set()

    def spots(self, way: Way) -> list[Spot]:
        at = self._occurrence.at
        if at is None:
            self._go_on(self._from_form, way.links[0], way)
        else:
            self._go_on(
                self._from_tag if at.node.type in syntax.JSX_TAGS else self._from_call, at, way
            )
        try:
            for _, step in zip(range(_MOST_STEPS), self._steps, strict=False):
                self._machine.on_budget(limits.STEPS_PER_VALUE, step)
        except LimitError:
            pass  # what has been found so far still holds
        return list(dict.fromkeys(self._found))

    def _go_on(self, step: Callable[[T, Way], None], place: T, way: Way) -> None:
        """Above a place, the ways that have met in it are one."""
        key = place, way.doubts, way.pending, way.is_mounted
        if key not in self._seen and len(way.links) < _DEEPEST and way.level < Level.PICKS:
            self._seen.add(key)
            self._steps.append(partial(step, place, way))

    def _from_call(self, call: Point, way: Way) -> None:
        script = call.script
        owner = syntax.owner_around(*call.place) or script.root
        left = leaving(call, owner, way)
        if left is None:
            return
        left = left if way.is_mounted else left._replace(calls=(*way.calls, call.place))
        function = call.frame.around(owner).at(owner)
        if owner.type != "program":
            self._from_function(function, left, is_element=False)
        elif _runs_for_each_use(self._document(call.span), script):
            self._from_file(self._document(call.span), function.frame, left.mounted())
        elif written := markup_users.script_tag(self._document(call.span), script):
            self._from_script(written, left)
        else:
            self._found.append(left.spot("top", file_of(call.span), None))
            for written in markup_users.scripts_importing(self._machine, script.file.path):
                self._from_script(written, left._replace(is_once=True))

    def _from_script(self, written: Written, way: Way) -> None:
        """Astro bundles a script that has no attributes, and so runs it once."""
        if written.document.file.path.endswith(".astro"):
            way = way._replace(is_mounted=True, is_once=way.is_once or not written.tag.attributes)
        if not written.document.file.path.endswith((".blade.php", ".vue", ".svelte")):
            self._from_template(written, way._replace(entry=written.tag.span))

    def _from_tag(self, tag: Point, way: Way) -> None:
        element = element_of(tag)
        self._found.append(way.spot("element", element.span, tag.frame))
        self._from_element(element, way._replace(entry=element.span))

    def _from_element(self, element: Point, way: Way) -> None:
        for found in flow(element, way):
            if isinstance(found, Returned):
                self._from_function(*found, is_element=True)
            else:
                self._found.append(found)

    def _from_function(self, function: Point, way: Way, is_element: bool) -> None:
        """`is_element` says that the tool is in its result, and not registered as it runs."""
        script, node = function.place
        name = syntax.method_name(script, node)
        holder = syntax.enclosing(script, node, (*syntax.CLASSES, "object"))
        is_mount = name in self._machine.models.mount_methods
        if holder and holder.type == "object":
            is_options = script.is_instance and syntax.has_token(
                syntax.top_statement(script, holder), "default"
            )
            if is_options and (is_mount or name in _VUE_HOOKS):
                self._from_file(self._document(function.span), function.frame, way.mounted())
                return
        elif holder and (is_mount or _runs_for_each_instance(node, name, is_element)):
            function, is_element = function.frame.around(holder).at(holder), False
            way = way.mounted() if is_mount else way
        callers, users = list(callers_of(function)), markup_users.users_of_function(function)
        if users or not callers or any(caller.how == "tag" for caller in callers):
            kind: SpotKind = "component" if users or callers else "top"
            self._found += [*way.pending, way.spot(kind, function.span, function.frame)]
        self._to_templates(users, way.mounted(), is_island=True)
        for caller in callers:
            is_unbound = caller.bound is None and caller.how in ("tag", "call")
            given = given_by_caller(way, function, caller.at) if is_unbound else way
            if given is None:
                continue
            onward = given.through(caller.at.span)
            if caller.how == "tag":
                if given.level < Level.GIVEN:
                    self._go_on(self._from_tag, caller.at, onward.mounted())
            elif is_element:
                self._from_result(caller, onward)
            elif caller.how != "memo":
                self._from_run(caller, onward)

    def _from_result(self, caller: Caller, way: Way) -> None:
        at, how, bound = caller
        callee, name = syntax.callee(at.node), syntax.callee_name(*at.place)
        if how in ("call", "memo"):
            self._go_on(self._from_element, at, way)
        elif how == "each" and name in ("map", "flatMap", "from"):
            source = (
                syntax.arguments(at.node)[0] if name == "from" else syntax.member_object(callee)
            )
            span = at.frame.span(callee).first_line()
            spots, way = in_list(
                way._replace(links=way.links[:-1]), span, at.frame, at.frame.at(source), bound
            )
            self._go_on(self._from_element, at, way._replace(pending=(*way.pending, *spots)))

    def _from_run(self, caller: Caller, way: Way) -> None:
        at, how, bound = caller
        is_sure = how in ("call", "effect") or (
            how == "each" and bound and bound.certainty == "sure"
        )
        way = way.under([] if is_sure else [Doubt(at.span)])
        self._go_on(self._from_call, at, way.mounted() if how == "effect" else way)

    def _from_file(self, document: Document, frame: Frame | None, way: Way) -> None:
        machine, span = self._machine, Span(document.file, 0, len(document.file.data))
        way, users = way.within(span), markup_users.users_of_file(machine, document.file.path)
        if not is_component(document.file.path):
            self._found.append(way.spot("component" if users else "top", span, None))
            self._to_templates(users, way, is_island=False)
            return
        whole = Template.of(machine, document)
        own = Frame(machine, whole.component.instance, frame.env if frame else machine.root)
        own = own.around(own.script.root)
        bound = own.env.find(own.script.root)
        runs = [bound] if bound else [use.env.binding for use in Template.uses(machine, document)]
        callers = [run.caller for run in runs if run.caller]
        self._found.append(way.spot("component" if callers or users else "top", span, own))
        if way.level >= Level.GIVEN:
            return
        for caller in callers:
            outer = Template.of(machine, self._document(caller.span))._replace(env=caller.frame.env)
            start = caller.script.extent.start
            for tag in (tag for tag in outer.component.tags if tag.span.start == start):
                self._go_on(self._from_markup, (outer, tag), way.through(tag.span))
        self._to_templates(users, way, is_island=True)

    def _to_templates(self, users: list[Written], way: Way, is_island: bool) -> None:
        needs_code = is_island and self._occurrence.tool.kind != "form"
        for written in users if way.level < Level.GIVEN else ():
            if written.runs_in_browser or not needs_code:
                self._go_on(self._from_template, written, way.through(written.tag.span))

    def _from_markup(self, place: tuple[Template, Tag], way: Way) -> None:
        template, tag = place
        spots, onward = up_to_file(template, tag, way)
        self._found += spots
        if onward:
            self._from_file(template.document, template.frame, onward._replace(entry="markup"))

    def _from_template(self, written: Written, way: Way) -> None:
        if not markup_users.may_be_repeated(self._machine, written):
            self._found.append(way.spot("top", file_of(written.tag.span), None))
            return
        # Imported here, as most runs meet no template.
        from webmcp_lint.discover.duplicates import in_templates

        spots, onward = in_templates.up_to_file(self._machine, written, way)
        self._found += spots
        classes = list(markup_users.classes_showing(self._machine, written))
        for cls in classes:
            self._from_function(cls, onward._replace(entry="markup"), is_element=False)
        if not classes and written.markup is written.document.markup:
            self._from_file(written.document, None, onward._replace(entry="markup"))

    def _from_form(self, form: Span, way: Way) -> None:
        tool, document = self._occurrence.tool, self._document(form)
        if document.file.path.endswith(".blade.php"):
            from webmcp_lint.discover.duplicates.in_blade import repeats

            self._found += repeats(self._machine, tool, way)
        elif written := markup_users.written_at(document, form):
            if is_component(document.file.path):
                for template in renderings_named(self._machine, written, tool):
                    self._go_on(self._from_markup, (template, written.tag), way)
            elif has_plain_name(written, tool):
                self._from_template(written, way)

    def _document(self, span: Span) -> Document:
        document = self._machine.project.document(span.file.path)
        assert document, "a place is in a file that has been read"
        return document


def _runs_for_each_instance(member: Node, name: str | None, is_element: bool) -> bool:
    is_field = member.type in syntax.FIELDS and not syntax.has_token(member, "static")
    return is_field or name == ("render" if is_element else "constructor")


def _runs_for_each_use(document: Document, script: Script) -> bool:
    """The top of a Vue file's plain `<script>` runs once, unlike that of `<script setup>`."""
    if not script.is_instance or not document.markup:
        return False
    tags = (tag for tag in document.markup.tags if tag.content == script.extent)
    return document.file.path.endswith(".svelte") or any(
        tag.text("setup") is not None for tag in tags
    )
