"""A parsed file: its scripts and, for a page or a component, its elements."""

from typing import NamedTuple

from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.attribute_code import attribute_scripts
from webmcp_lint.source.kinds import (
    COMPONENTS,
    OTHER_LANGUAGES,
    SCRIPT_LANGUAGES,
    Language,
    is_json,
    suffix_of,
)
from webmcp_lint.source.markup import Markup, Tag, parse_markup
from webmcp_lint.source.placeholders import front_matter, mask_script
from webmcp_lint.source.script import Script
from webmcp_lint.source.strings import SCRIPT_TYPES, Strings

_LANG: dict[str, Language] = {"ts": "typescript", "typescript": "typescript", "tsx": "tsx"}


class Document(NamedTuple):
    file: SourceFile
    # One that lies inside another comes after it.
    scripts: list[Script]
    strings: Strings
    markup: Markup | None = None
    # The parts that are in a language which is not read, each with its name.
    unread: tuple[tuple[str, Span], ...] = ()

    def script_at(self, span: Span) -> Script | None:
        """The innermost script that holds the span."""
        return next((s for s in reversed(self.scripts) if s.extent.contains(span)), None)

    def fragment(self, span: Span) -> Script:
        """Code in an attribute, which sees the names of the file's scripts."""
        return Script(span, "tsx", self.scripts)


def parse(file: SourceFile) -> Document:
    whole = Span(file, 0, len(file.data))
    suffix = suffix_of(file.path)
    scripts: list[Script] = []
    if suffix in SCRIPT_LANGUAGES or is_json(file.path):
        scripts.append(Script(whole, SCRIPT_LANGUAGES.get(suffix, "javascript"), scripts))
        return Document(file, [*scripts], Strings())

    if suffix in OTHER_LANGUAGES:
        return Document(file, [], Strings(), unread=((suffix[1:], whole),))
    if suffix == ".astro" and (code := front_matter(file)):
        scripts.append(Script(code, "typescript", scripts, is_module=True))
        whole = Span(file, code.end, whole.end)
    markup = parse_markup(whole, suffix)
    unread = []
    for tag in markup.tags:
        language = tag.text("lang") if tag.name in ("template", "script") else None
        if language and tag.content and f".{language.removesuffix('script')}" in OTHER_LANGUAGES:
            unread.append((language, tag.content))
        elif tag.name.lower() == "script" and tag.content:
            script = _inline_script(tag, tag.content, suffix, scripts)
            if script:
                scripts.append(script)
    in_attributes = [] if suffix in (".vue", ".svelte") else attribute_scripts(markup, suffix)
    return Document(file, [*scripts, *in_attributes], Strings(), markup, tuple(unread))


def _inline_script(tag: Tag, code: Span, suffix: str, siblings: list[Script]) -> Script | None:
    kind = (tag.text("type") or "").strip().lower()
    if kind not in SCRIPT_TYPES or not code.text.strip():
        return None
    # Astro ships a script that has any attribute as it is.
    default: Language = "typescript" if suffix == ".astro" and not tag.attributes else "javascript"
    language = _LANG.get(tag.text("lang") or "", default)
    if suffix in COMPONENTS:
        script = Script(code, language, siblings, is_module=True)
        if suffix == ".svelte":
            is_shared = tag.text("module") is not None or tag.text("context") == "module"
            script.is_instance = tag.parent is None and not is_shared
        elif suffix == ".vue" and (tag.text("setup") is not None or not siblings):
            for other in siblings:
                other.is_instance = False
            script.is_instance = True
        return script
    return Script(code, language, siblings, kind == "module", mask_script(code, suffix))
