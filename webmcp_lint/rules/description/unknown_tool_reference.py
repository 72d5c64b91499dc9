import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.live import NeverOffered
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import members_of, text_of, walk
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.neighbours import Neighbours
from webmcp_lint.rules.schemas import parameters
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.words import code, likely_meant, words_of

_NAME = r"[a-z][a-z0-9]*(?:(?:[_.][a-z][a-zA-Z0-9]*)+|(?:[A-Z][a-z0-9]+)+|(?:-[a-z0-9]+)+)"
_REFERENCE = re.compile(
    r"\b(?P<verb>(?i:call|calling|invoke|use|using|run|see|from|via|by|after|before|with))\s+(?:the\s+)?"
    rf"[`'\"]?(?P<name>{_NAME})(?![\w*/=:-]|\.\w|\([^)])[`'\"]?(?P<tool> tool)?"
)


class _Known(NamedTuple):
    """The package's tool names, every key and value of its schemas, and whether that is all."""

    names: Neighbours
    # The names, each on a line.
    lines: str
    vocabulary: set[str]
    is_complete: bool


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A description tells the agent to call a tool that does not exist.

    It is usually left over from a rename. A word that is a parameter or a value is left alone,
    and so is a package in which some names could not be read.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    await document.modelContext.registerTool({
      name: "hold_book",
      description: "Hold the selected book. Call search_books first.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    await document.modelContext.registerTool({
      name: "hold_book",
      description: "Hold the selected book. Call find_books first.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    texts = [tool.definition.get("description")]
    texts += [found.schema.get("description") for found, _ in parameters(tool, context)]
    absence = "no probed page offers it" if context.package.is_probed else "there is no such tool"
    for value in filter(None, texts):
        for found in _references(text_of(value) or ""):
            name = found["name"]
            is_called = found["tool"] or found["verb"].lower() in ("call", "calling", "invoke")
            if not is_called and words_of(name)[0] not in intent.READS | {
                "create",
                "update",
                "delete",
                "add",
            }:
                continue
            known = _known(context)
            fits = found["tool"] or _separator(name) == _separator(tool.name or "")
            if not known.is_complete or name in known.vocabulary or not fits:
                continue
            if ("-" in name and not is_called) or f"{name}\n" in known.lines:
                continue
            likely = likely_meant(name, (n for n in known.names.of(name) if n != tool.name))
            yield Report(
                value.span.first_line(),
                f"The text of {tool.label} sends the agent to {code(name)}, and {absence}",
                f"Did you mean `{likely}`?"
                if likely
                else "Name a tool that exists, or drop the mention.",
            )


@lru_cache(maxsize=64)
def _references(text: str) -> list[re.Match[str]]:
    """Each once, however often a long text repeats it, and however many tools share the text."""
    return [*{found[0]: found for found in _REFERENCE.finditer(text)}.values()]


def _separator(name: str) -> str:
    found = re.search(r"\.", name) or re.search(r"[_-]", name)
    return found[0] if found else ""


def _known(context: Context) -> _Known:
    if "names" not in context.memo:
        unseen = (fact.tool for fact in context.package.facts if isinstance(fact, NeverOffered))
        names = {tool.name for tool in (*context.package.tools, *unseen) if tool.name}
        vocabulary = set(names)
        for value in (value for tool in context.package.tools for value in walk(tool.definition)):
            vocabulary.update(members_of(value), [text_of(value) or ""])
        lines = "".join(f"{name}\n" for name in names)
        context.memo["names"] = _Known(
            Neighbours(sorted(names)), lines, vocabulary, context.package.knows_every_name
        )
    known: _Known = context.memo["names"]
    return known
