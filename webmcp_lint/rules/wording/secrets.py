"""Which secret a parameter or a form field asks for, judged from its name and its type."""

import re

from webmcp_lint.rules.words import words_of

_SECRET = re.compile(
    r"(?:^| )(password|passwd|passphrase|cvv|cvc|ssn|(?:card|cc) (?:number|num|no)|credit card"
    r"|(?:api|secret|private|access) key|apikey|client secret|(?:access|auth|api|bearer) token"
    r"|seed phrase|social security number)(?: confirm\w*)?$"
)


def secret_in(name: str, kind: str = "", autocomplete: str = "") -> str | None:
    """The secret that a parameter or a form field asks for."""
    if kind == "password" or "password" in autocomplete:
        return "password"
    if re.search(r"\bcc-(?:number|csc)", autocomplete):
        return "card number or code"
    words = " ".join(words_of(name))
    found = _SECRET.search(words)
    is_harmless = re.search(r"\b(?:gift|loyalty|library|playing|show|has|include|wifi)\b", words)
    return found[1] if found and not is_harmless and kind not in ("boolean", "checkbox") else None
