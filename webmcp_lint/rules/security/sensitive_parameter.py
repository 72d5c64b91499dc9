import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import parameters
from webmcp_lint.rules.wording.secrets import secret_in
from webmcp_lint.rules.words import words_of

_LOCKING = r"\b(?:(?:en|de)crypt|(?:un)?(?:lock|protect|zip))"
_FILE = r"\b(?:pdf|zip|archive|document|file)s?\b"


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A parameter asks for a password, a card number or a key.

    To send it, the agent must hold it, so it passes through the model's provider and its logs.
    Chromium offers a form's password field like any other. A password that only locks or unlocks
    a file opens no account, and is an info.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "sign_in",
      description: "Sign the reader in to their library account.",
      inputSchema: {
        type: "object",
        properties: {
          password: { type: "string", description: "The reader's password." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "open_sign_in",
      description: "Show the sign-in dialog, for the reader to fill in.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    fields = {field.name: field for field in tool.form.fields} if tool.form else {}
    for found, member in parameters(tool, context):
        field = fields.get(found.name)
        kind = text_of(found.schema.get("format")) or text_of(found.schema.get("type")) or ""
        secret = secret_in(found.name, *((field.type, field.autocomplete) if field else (kind,)))
        if secret:
            yield Report(
                member.key_span,
                f"The parameter {found.label} asks for a secret ({secret}), "
                "which would pass through the model",
                "Let the user enter it on the page, outside the tool.",
                at_most=Severity.INFO
                if secret == "password" and _locks_a_file(tool)
                else Severity.WARNING,
            )


def _locks_a_file(tool: Tool) -> bool:
    text = " ".join(words_of(f"{tool.name} {tool.wording}"))
    return bool(re.search(_LOCKING, text) and re.search(_FILE, text))
