from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.live import Refusal
from webmcp_lint.model.surface import shorten
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code

# By words of Chromium's message.
_ADVICE = {
    "Duplicate tool name": "Rename one, or abort the first one's signal before registering again.",
    "Invalid tool name": f"Use 1 to {standard.NAME_LENGTH} ASCII letters, digits, `_`, `.` or `-`.",
    "Description is required": "Say what the tool does.",
    "'execute'": "Give it a function under `execute`.",
    "'description'": "Give the definition, which is one object, a `description`.",
    "'name'": "Give the definition a `name`.",
    "not of type 'ModelContextTool'": "Pass one object, with `name`, `description` and `execute`.",
    "'inputSchema'": "Pass a JSON Schema object, or leave `inputSchema` out.",
    "exposedTo": "List each origin of `exposedTo` in full, with `https://`.",
    "'signal'": "Pass `controller.signal`, or leave `signal` out.",
    "document.domain": "Serve the page without `Origin-Agent-Cluster: ?0`.",
}
_FOR_A_FRAME = {
    "allow": 'Give its `<iframe>` `allow="tools"`, or register only where tools are allowed.',
    "header": "Allow `tools` for this frame's origin in each `Permissions-Policy` header above it.",
}


@rule(Refusal, Severity.ERROR)
def check(refusal: Refusal, context: Context) -> Iterator[Report]:
    """The browser refused a tool on a running page.

    The finding gives the browser's own reason, even if the page catches the error, or that of a
    polyfill that stands in front of the browser. A form is
    refused without a word, and is reported too: its name may be taken, or may have been when the
    form was added, or its frame may lack `allow="tools"`.

    A tool that the page itself withdraws by its signal, as under React's `StrictMode`, is left
    alone. A signal that was aborted before the call is a warning, as the tool's view may have gone
    by then. Where a whole page can offer no tools, there is one `blocked-page` in place of these.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: `find books of ${new Date().getFullYear()}`,
      description: "Find this year's books in the catalogue by title.",
      execute: () => ({ ok: true }),
    }).catch(() => {});
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_new_books",
      description: "Find this year's books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    unnamed = (
        f"the tool described as {code(refusal.description)}" if refusal.description else "a tool"
    )
    subject = code(refusal.name) if refusal.name else unnamed
    refuser = "The page's polyfill" if refusal.is_by_polyfill else "The browser"
    reason, advice = _explained(refusal)
    yield Report(
        refusal.span,
        f"{refuser} refused {subject} on {shorten(refusal.page, 200)}: {reason}",
        advice,
        related=(Related(refusal.call, "registered here"),) if refusal.call else (),
        at_most=Severity.WARNING if refusal.error == "AbortError" else Severity.ERROR,
        tool=refusal.name,
    )


def _explained(refusal: Refusal) -> tuple[str, str]:
    for_frame = _FOR_A_FRAME.get(refusal.obstacle.cause) if refusal.obstacle else None
    if not refusal.error:
        if for_frame:
            return "a permissions policy keeps this form's frame from offering tools", for_frame
        if refusal.is_taken:
            return "another tool has this form's name", "Rename one, or offer just one of them."
        return (
            "it made no tool of this form, and gives no reason",
            "Remove an earlier form of this name before this one is added, and do not serve the "
            "page with `Origin-Agent-Cluster: ?0`.",
        )
    if refusal.error == "AbortError":
        return (
            "its signal was already aborted",
            "Pass the signal of a new AbortController, unless the tool's view was gone by then.",
        )
    words = refusal.reason.removeprefix("Failed to execute 'registerTool' on 'ModelContext': ")
    known = next((advice for clue, advice in _ADVICE.items() if clue in words), None)
    return (
        f"{shorten(words.rstrip('.'), 300)} ({shorten(refusal.error)})",
        for_frame or known or "Correct what the reason names. Until then, no agent has the tool.",
    )
