"""What a form's fields are for, judged from their markup and their words. English only."""

import re
from collections.abc import Sequence

from webmcp_lint.model.forms import Field
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.wording.consequences import irreversible
from webmcp_lint.rules.wording.secrets import secret_in
from webmcp_lint.rules.words import words_of

_TRAP = r"\b(?:honey ?pot|honey|hp|gotcha|bot ?(?:check|field|trap)?|(?:anti|no)? ?spam)\b"
_LEAVE_EMPTY = (
    r"(?i)\b(?:leave|keep|stay|remain|be|left)\b.{0,30}\b(?:empty|blank)\b"
    r"|\b(?:do not|don.t|never) (?:fill|complete)"
)
_CARD = (
    r"\b(?:cv[cv]2?|csc|(?:card|cc) ?(?:number|num|no|exp\w*|code|security)|(?:credit|debit) card"
    r"|security code|mm yy(?:yy)?)\b"
)
_CARD_DATE = r"\bexp(?:iry|iration|ires)?\b"
_OTHER_CARD = r"\b(?:gift|loyalty|library|member\w*|playing|id)\b"


def is_spam_trap(field: Field) -> bool:
    """Words count only beside markup that hides the field."""
    if field.hiding is None:
        return False
    is_named_so = bool(re.search(_TRAP, _words(field)))
    if field.instruction is not None:
        # Otherwise it may be hidden as it is meant for agents alone.
        return is_named_so or bool(re.search(_LEAVE_EMPTY, field.instruction))
    return field.hiding == "trap" or is_named_so or bool(re.search(_LEAVE_EMPTY, field.wording))


def is_told_to_leave(field: Field) -> bool:
    """Its `toolparamdescription` says so, or says something that cannot be read."""
    text = field.instruction
    return text is not None and bool(not text or re.search(_LEAVE_EMPTY, text))


def card_fields(fields: Sequence[Field]) -> set[Field]:
    named = set(filter(_names_card, fields))
    return named | {field for field in fields if named and re.search(_CARD_DATE, _words(field))}


def is_secret(field: Field) -> bool:
    return bool(secret_in(field.name or "", field.type, field.autocomplete))


def autosubmit_risk(tool: Tool) -> str | None:
    """Why the user should see the form before it is submitted, as a phrase."""
    fields = tool.form.fields if tool.form else ()
    secrets = (secret_in(f.name or "", f.type, f.autocomplete) for f in fields)
    secret = next(filter(None, secrets), None)
    what = irreversible(tool) or (secret and f"takes a {secret}")
    return what if what != "sends a message" else None


def _names_card(field: Field) -> bool:
    words = _words(field)
    is_named_so = re.search(_CARD, words) and not re.search(_OTHER_CARD, words)
    return bool(is_named_so or re.search(r"\bcc-", field.autocomplete))


def _words(field: Field) -> str:
    return " ".join(words_of(f"{field.name or ''} {field.wording}"))
