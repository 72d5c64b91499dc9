import re
from collections import Counter
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import ByHand, Intent, RenameTool
from webmcp_lint.model.patterns import matches
from webmcp_lint.model.surface import Package
from webmcp_lint.rules.base import Context, Option, Report, rule
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.words import code, words_of

_SEGMENT = r"[a-z][a-z0-9]*(?:(?:_[a-z0-9]+)*|[a-zA-Z0-9]*)"
_STYLES = {
    "snake_case": re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*"),
    "camelCase": re.compile(r"[a-z][a-zA-Z0-9]*"),
    "kebab-case": re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*"),
    "namespace.verb": re.compile(rf"{_SEGMENT}(?:\.{_SEGMENT})+"),
}
_CLEAR_MAJORITY = 0.75


@rule(
    Package,
    Severity.WARNING,
    fixable=True,
    style=Option("consistent", {"enum": ["consistent", *_STYLES]}, "The style that names follow."),
    pattern=Option(
        None,
        {"type": "string", "format": "regex"},
        "A regular expression that whole names match, in place of a style.",
    ),
)
def check(package: Package, context: Context) -> Iterator[Report]:
    """A tool's name breaks the naming style.

    Agents copy the pattern of the names that they have seen, and guess wrongly at the odd one
    out. By default the style is that of three quarters or more of the package's names.

    A name is part of the site's public API. So the fix is unsafe, and is offered only where
    `--select` or a config names this rule, and every other use of the name can be updated.

    ## Config

    ```yaml
    rules:
      name-style:
        style: snake_case
    ```

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "findBooks",
      description: "Find books in the catalogue by title.",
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
    ```
    """
    named = [
        (tool, tool.name)
        for tool in package.tools
        if tool.name and standard.NAME_PATTERN.fullmatch(tool.name)
    ]
    names = {name for _, name in named}
    style, pattern = context.options["style"], context.options["pattern"]
    is_chosen = style != "consistent"
    style = style if is_chosen else _majority(names)
    claims = Counter(n for name in names for n in {name, style and _restyled(name, style)})
    for tool, name in named:
        span = tool.span_of("name")
        if pattern:
            if not matches(f"^(?:{pattern})$", name):
                message = f"{code(name)} does not match this project's pattern for names"
                yield Report(span, message, f"Rename it to match `{pattern}`.", tool=name)
        elif (
            style
            and not _STYLES[style].fullmatch(name)
            and (is_chosen or not (name.islower() and name.isalnum()))
        ):
            better = _restyled(name, style)
            yield Report(
                span,
                f"{code(name)} is not {style}, "
                + (
                    "the style that this project asks for"
                    if is_chosen
                    else "unlike the other names here"
                ),
                f"Rename it to `{better}`."
                if better
                else f"Put a namespace first, as in `shop.{name}`.",
                _fix(name, better, claims, context) if better else None,
                tool=name,
            )


def _fix(name: str, better: str, claims: Counter[str | None], context: Context) -> Intent:
    if claims[better] > 1 or not standard.NAME_PATTERN.fullmatch(better):
        return ByHand(f"`{better}` is too long, or would be the name of two tools. Choose another.")
    if not context.is_picked:
        return ByHand("Agents may depend on the name. To rename it, add `--select name-style`.")
    return RenameTool(name, better)


def _majority(names: set[str]) -> str | None:
    fits = [
        [style for style, pattern in _STYLES.items() if pattern.fullmatch(name)] for name in names
    ]
    # A name of one word fits several styles, and so speaks for none.
    votes = Counter(styles[0] if styles else "" for styles in fits if len(styles) <= 1)
    style, count = votes.most_common(1)[0] if votes else ("", 0)
    return style if style and count >= 3 and count >= _CLEAR_MAJORITY * votes.total() else None


def _restyled(name: str, style: str) -> str | None:
    first, *rest = words_of(name) or [name]
    if style == "camelCase":
        better = first + "".join(word.capitalize() for word in rest)
    elif style != "namespace.verb":
        better = ("_" if style == "snake_case" else "-").join([first, *rest])
    elif "." in name:
        better = ".".join("_".join(words_of(segment)) for segment in name.split("."))
    elif first in intent.VERBS and rest:
        better = (
            f"{rest[-1]}.{'_'.join([first, *rest[:-1]]).removesuffix('_to').removesuffix('_from')}"
        )
    else:
        better = f"{first}.{'_'.join(rest)}"
    return better if _STYLES[style].fullmatch(better) else None
