from collections.abc import Hashable, Iterator, Sequence

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import LONGEST_WORDING, Package, Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording.overlap import LIKENESSES
from webmcp_lint.rules.words import content_words

_HEDGES = {"all", "current", "currently", "available", "given", "specified", "now", "your"}
_SAME_VERB = dict.fromkeys(("fetch", "retrieve", "return", "give"), "get") | {"find": "search"}
# A tool is weighed against this many of each kind, so that time grows with the number of tools.
_MOST_RIVALS = 4


@rule(Package, Severity.WARNING)
def check(package: Package, context: Context) -> Iterator[Report]:
    """Two tools of one page are described alike, or have two names for one job.

    An agent has nothing to choose between them by. Descriptions that differ in a word that
    matters, such as `on` and `off`, are left alone.

    Tools that take the same input are also reported where:

    - their descriptions differ only in synonyms and filler;
    - their names mean the same, as `search_books`, `find_books` and `lookup_book` do, or as the
      form `renew_loan_form` and the script `renew_loan` do;
    - one is a form and one a script, and one description says all that the other does.

    Names and inputs are compared whatever the language of the descriptions. A description that
    names the other tool clears the pair, and so does English that sets the two apart. Where the
    descriptions may do so, the finding is an info.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    await document.modelContext.registerTool({
      name: "find_authors",
      description: "Finds books in the catalogue by title",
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
      name: "find_authors",
      description: "Find authors in the catalogue by surname.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    # Many pages may load the same tools.
    pages = {(bool(page), tuple(map(id, tools))): tools for page, tools in package.pages.items()}
    keys = {id(tool): [kind.key(tool) for kind in LIKENESSES] for tool in package.tools}
    for (is_page, _), tools in pages.items():
        repeats = list(_same_words(tools, is_page))
        yield from (_report(tool, first, "is described like") for tool, first in repeats)
        reported = {id(tool) for tool, _ in repeats}
        others = [(t, keys[id(t)]) for t in tools if _can_be_weighed(t) and id(t) not in reported]
        yield from _same_jobs(others, is_page)


def _can_be_weighed(tool: Tool) -> bool:
    """What sets it apart must not stand in a part of the description that is left unread."""
    return bool(tool.name) and 0 < len(tool.description or "") <= LONGEST_WORDING


def _same_words(tools: Sequence[Tool], is_page: bool) -> Iterator[tuple[Tool, Tool]]:
    seen: dict[object, Tool] = {}
    for tool in tools:
        words = [_SAME_VERB.get(word, word) for word in content_words(tool.wording)]
        if len(words) > 6:
            words = [word for word in words if word not in _HEDGES]
        if len(words) < 2 and tool.wording.isascii():
            continue
        unread = (tool.description or "")[LONGEST_WORDING:]
        first = seen.setdefault((*words, unread), tool)
        if first.name != tool.name and (is_page or set(_homes(first)) & set(_homes(tool))):
            yield tool, first


def _same_jobs(tools: Sequence[tuple[Tool, list[Hashable]]], is_page: bool) -> Iterator[Report]:
    seen: dict[object, list[Tool]] = {}
    # Of a form and a script, the form is the one to report.
    for tool, keys in sorted(tools, key=lambda pair: pair[0].kind == "form"):
        # A hook's tool comes and goes with its view, so the page alone does not show a meeting.
        homes = _homes(tool) + (["the page"] if is_page and tool.kind != "library" else [])
        rivals = []
        for likeness, key in zip(LIKENESSES, keys, strict=True):
            for home in homes if key else ():
                earlier = seen.setdefault((likeness, key, home), [])
                rivals += [(likeness, other) for other in earlier if other.name != tool.name]
                if len(earlier) < _MOST_RIVALS:
                    earlier.append(tool)
        for likeness, other in rivals:
            if severity := likeness.weigh(tool, other):
                yield _report(tool, other, likeness.relation)._replace(at_most=severity)
                break


def _homes(tool: Tool) -> list[object]:
    """Tools that share one of these are taken to be offered together."""
    return [tool.span.file, *(registration.span for registration in tool.registrations)]


def _report(tool: Tool, other: Tool, relation: str) -> Report:
    return Report(
        tool.span_of("description").first_line(),
        f"{tool.label} {relation} {other.label}, so an agent cannot choose between them",
        "Say what sets each one apart and when to use the other, or merge the two.",
        related=(Related(other.span_of("description").first_line(), "the other description"),),
        tool=tool.name,
    )
