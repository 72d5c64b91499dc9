"""Vue and Svelte files as functions: a tag is a call, and its attributes are the one argument."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from webmcp_lint.evaluate.core.frames import Binding, Env, Frame, Point
from webmcp_lint.evaluate.core.machine import Machine, NeedsCallersError
from webmcp_lint.evaluate.core.terms import (
    Entry,
    Host,
    Lazy,
    Obj,
    Outside,
    Prim,
    Term,
    each,
    hosts,
    perhaps,
    present,
)
from webmcp_lint.evaluate.language.dependence import may_read_props
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.evaluate.language.loops import too_many_runs
from webmcp_lint.evaluate.language.markup_loops import markup_rounds
from webmcp_lint.evaluate.language.mounts import Mount
from webmcp_lint.evaluate.language.slots import SLOTS, with_slots
from webmcp_lint.evaluate.language.text import concatenate
from webmcp_lint.evaluate.modules.component_uses import is_used_in_code
from webmcp_lint.evaluate.modules.imports import COMPONENT
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.components import Component, Given, Scope, full_name, is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Tag
from webmcp_lint.source.scopes import top_level
from webmcp_lint.source.script import Script

_RENDERED = Binding(certainty="conditional", timing="later")


class Template(NamedTuple):
    """One rendering of a file's markup. A scope that it does not bind stands for all its runs."""

    machine: Machine
    component: Component
    env: Env

    @staticmethod
    def of(machine: Machine, document: Document) -> "Template":
        component = machine.root.memo.setdefault(("component", document.file), Component(document))
        return Template(machine, component, machine.root)

    @staticmethod
    def uses(machine: Machine, document: Document) -> list["Template"]:
        """One for each tag that renders the file, and one with unknown props for any other use."""
        whole = Template.of(machine, document)
        cycle = [whole._given_unknown("it is built by recursion", "uncalled")]
        return machine.once(machine.root.memo, ("uses", document.file), whole._uses, cycle)

    @property
    def document(self) -> Document:
        return self.component.document

    @property
    def frame(self) -> Frame:
        """That of the script which runs for this rendering."""
        script = self.component.instance
        return Frame(self.machine, script, self.env).around(script.root)

    @property
    def is_exact(self) -> bool:
        """Every loop that it binds is known to have this round, and the tag to be rendered so."""
        return all(
            env.binding.certainty in ("sure", "conditional") and env.binding.ordered
            for _, env in self.env.links()
        )

    def at(self, code: Span) -> Point:
        script, node = self.component.code(code)
        node = node or script.root
        return Frame(self.machine, script, self.env).around(node).at(node)

    def value(self, code: Span) -> Term:
        frame, node = self.at(code)
        return frame.value(node)

    def rounds(self, place: Span) -> list["Template"]:
        """One for each round of the loops on and around the place that are not bound yet."""
        found = [self]
        for scope in self.component.scopes_around(place):
            found = [inner for outer in found for inner in outer._in_scope(scope)]
            self.machine.spend(len(found), place)
            if len(found) > limits.TOOLS_PER_CALL:
                raise too_many_runs(self.at(scope.names))
        return found

    def _in_scope(self, scope: Scope) -> list["Template"]:
        script, function = self.component.names(scope)
        if function is None or self.env.find(function):
            return [self]
        if scope.given is None:
            found = [_RENDERED._replace(rest=Unknown("the markup is given it", scope.names))]
        elif scope.kind == "loop":
            found = markup_rounds(
                self.at(scope.given), self.value(scope.given), self.component.is_vue
            )
        else:
            found = [Binding([Lazy(partial(self.value, scope.given), scope.given, scope.given)])]
        frame = Frame(self.machine, script, self.env)
        return [self._replace(env=frame.bind(function, binding).env) for binding in found]

    def given_to(self, place: Span, values: list[Lazy] | None) -> "Template":
        """With the parameters bound of the slot or the snippet that starts at the place."""
        scopes = [s for s in self.component.scopes_around(place) if s.names.end <= place.start]
        script, function = self.component.names(scopes[-1]) if scopes else (None, None)
        if (
            values is None
            or not (script and function)
            or scopes[-1].given
            or self.env.find(function)
        ):
            return self
        return self._replace(
            env=Frame(self.machine, script, self.env).bind(function, Binding(values)).env
        )

    def slot(self, name: str) -> Term:
        at = self.frame.at(self.frame.script.root)
        return at.member(slots_given(at), name)

    def props(self, tag: Tag) -> Obj:
        """Under the attributes' own names."""
        result = Obj({}, tag.span)
        for given in self.component.given_by(tag):
            name, value, span = given.attribute
            if given.name is None:
                code = given.pieces[0][0]
                spread(self.at(code), result, self.value(code))
            else:
                lazy = Lazy(partial(self._prop, given), value or name, (span, self.env))
                result.entries[given.name] = Entry(name, lazy, span)
        return result

    def _prop(self, given: Given) -> Term:
        pieces = [self.value(at) if text is None else Prim(text, at) for at, text in given.pieces]
        if len(pieces) < 2:
            return pieces[0] if pieces else Prim(True, given.attribute.span)
        return concatenate(pieces, given.attribute.value or given.attribute.span)

    def path_of(self, tag: Tag) -> str | None:
        """The project's file that the tag renders."""
        is_plain = full_name(tag).islower() and not set(full_name(tag)) & set("-.")
        return None if is_plain else _path_in(self.component_of(tag))

    def component_of(self, tag: Tag) -> Term:
        """A name that nothing declares is a global, which the framework may have built in."""
        name, *members = full_name(tag).split(".")
        name = pascal_case(name) if self.component.is_vue else name
        frame, path = self.frame, self.document.file.path
        variable = top_level(self.document.scripts, name)
        if variable is None:
            hooks = self.machine.models.auto_component_hooks
            file = next(filter(None, (hook(self.machine, path).get(name) for hook in hooks)), None)
            return Host(COMPONENT, tag.span, file) if file else Outside("", (name,), tag.span)

        def value() -> Term:
            at = frame.at(frame.script.root)
            term = self.machine.variable(at, variable)
            for member in members:
                term = at.member(term, member)
            return term

        return self.machine.ask(value)

    def enter(self, tag: Tag) -> "Template | None":
        given = Lazy(lambda: with_slots(self, tag, self.props(tag)), tag.span, (tag.span, self.env))
        is_exact = self.is_exact and not self._may_be_filtered(tag)
        binding = _RENDERED._replace(values=[given])
        return self._entered(
            tag,
            self.component_of(tag),
            binding if is_exact else binding._replace(certainty="possible"),
        )

    def mounted(self, tag: Tag, component: Term, given: Obj, mount: Mount) -> "Template | None":
        """The tag as one of a tree that is being rendered."""
        return self._entered(tag, component, mount.binding(with_slots(self, tag, given)))

    def _entered(self, tag: Tag, component: Term, binding: Binding) -> "Template | None":
        path = _path_in(component)
        document = self.machine.project.document(path) if path else None
        binding = binding._replace(caller=self.at(tag.span.at_start()))
        return document and Template.of(self.machine, document)._given(binding)

    def _may_be_filtered(self, tag: Tag) -> bool:
        """A condition that looks at what the tag is given may be there to keep a bad value out."""
        tested = self._names_in(self.component.conditions_around(tag))
        return bool(tested and tested & self._names_in(self._code_of(tag)))

    def _code_of(self, tag: Tag) -> list[Span]:
        pieces = (piece for given in self.component.given_by(tag) for piece in given.pieces)
        scopes = self.component.scopes_around(tag.span)
        return [at for at, text in pieces if text is None] + [s.given for s in scopes if s.given]

    def _names_in(self, code: list[Span]) -> set[str]:
        scripts = (self.component.code(span)[0] for span in code)
        return {
            s.text(n) for s in scripts for n in syntax.descendants(s.root) if n.type in syntax.NAMES
        }

    def _given(self, binding: Binding) -> "Template":
        script = self.component.instance
        return self._replace(env=self.machine.frame(script).bind(script.root, binding).env)

    def _given_unknown(self, reason: str, kind: str) -> "Template":
        span = self.component.instance.extent.first_line()
        unknown = Unknown(reason, span, "uncalled" if kind == "uncalled" else "dynamic")
        return self._given(_RENDERED._replace(rest=unknown))

    def _uses(self) -> list["Template"]:
        project, path = self.machine.project, self.document.file.path
        names = {pascal_case(os.path.basename(path).partition(".")[0])}
        for hook in self.machine.models.auto_component_hooks:
            names |= {name for name, file in hook(self.machine, path).items() if file == path}
        words = {word for name in names for word in (name, kebab_case(name))}
        importers = project.importers(path)
        naming = (other for word in sorted(words) for other in project.mentioning(word))
        found: list[Template] = []
        for other in dict.fromkeys([*importers, *filter(is_component, naming)]):
            document = project.document(other) if other != path else None
            if document and is_component(other):
                found += Template.of(self.machine, document)._renderings_of(path)
            if document and other in importers and is_used_in_code(self.machine, document, path):
                reason = "its component is handed to code that cannot be followed"
                found.append(self._given_unknown(reason, "dynamic"))
        name = os.path.basename(path)
        return found or [self._given_unknown(f"no tag was found that renders {name}", "uncalled")]

    def _renderings_of(self, path: str) -> Iterator["Template"]:
        key, on_cycle = ("tags by file", self.document.file), dict[str | None, list[Tag]]()
        by_file = self.machine.once(self.env.memo, key, self._tags_by_file, on_cycle)
        for tag in by_file.get(path, ()):
            found = self._renderings(tag, self._code_of(tag))
            yield from filter(None, (inner.enter(tag) for inner in found))

    def _tags_by_file(self) -> dict[str | None, list[Tag]]:
        found: dict[str | None, list[Tag]] = {}
        for tag in self.component.tags:
            found.setdefault(self.path_of(tag), []).append(tag)
        return found

    def renderings(self, tag: Tag, names: Collection[str]) -> list["Template"]:
        """One for each use of the file and round of a loop that these attributes may differ by."""
        given = [g for g in self.component.given_by(tag) if not g.name or g.name.lower() in names]
        code = [at for each in given for at, text in each.pieces if text is None]
        found = self._renderings(tag, self._code_of(tag) if code else [])
        return found or [self.in_any_round(tag.span)]

    def in_any_round(self, place: Span) -> "Template":
        """With unknown values for the names of the loops around the place."""
        template = self
        for scope in self.component.scopes_around(place):
            template = template._in_scope(scope._replace(given=None))[0]
        return template

    def _renderings(self, tag: Tag, code: list[Span]) -> list["Template"]:
        is_needed = any(may_read_props(at.script, [at.node]) for at in map(self.at, code))
        outer = Template.uses(self.machine, self.document) if is_needed else [self]
        return [inner for template in outer for inner in template.rounds(tag.span)]


def _path_in(component: Term) -> str | None:
    is_one = len(present(component)) == 1
    return next((host.detail for host in hosts(component, COMPONENT) if is_one), None)


def instances(machine: Machine, script: Script) -> list[Frame]:
    """The frame of a component's script for each of its uses."""
    if not machine.seeks_callers:
        raise NeedsCallersError(script.extent.first_line())
    document = machine.project.document(script.file.path)
    found = Template.uses(machine, document) if document else []
    return list(dict.fromkeys(template.frame for template in found))


def props_given(frame: Frame) -> Term:
    """What the component whose script or markup the frame is in has been given."""
    script = next(iter(frame.script.within), frame.script)
    span = script.extent.first_line()
    if binding := frame.env.find(script.root):
        return binding.argument(0, span)
    found = [(inner.env.binding, props_given(inner)) for inner in instances(frame.machine, script)]
    return each((perhaps(term) if b.certainty == "possible" else term for b, term in found), span)


def slots_given(at: Point) -> Term:
    return at.member(props_given(at.frame), SLOTS)


def pascal_case(name: str) -> str:
    return re.sub(r"(?:^|[-_])([a-z\d])", lambda found: found[1].upper(), name)


def kebab_case(name: str) -> str:
    return re.sub(r"\B([A-Z])", r"-\1", name).lower()
