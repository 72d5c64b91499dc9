"""Whether a parameter is clear to an agent with no words of its own."""

import re

from webmcp_lint.model.values import Object, Unknown, Value, items_of, members_of, text_of
from webmcp_lint.rules.parameter import Parameter, enum_of
from webmcp_lint.rules.prose.mentions import mentions
from webmcp_lint.rules.prose.text import Vocabulary, plain, sentence_around
from webmcp_lint.rules.schemas import UNIONS, types_of
from webmcp_lint.rules.wording.roles import is_identifier

_SAYS_NOTHING = Vocabulary("flag value val option opt mode type bool boolean param arg state on")
_PAGING = Vocabulary("page limit offset per_page page_size max_results")
_NAMES_ONE_THING = Vocabulary("code number url path name title")
# Most agents would fill these in rightly.
_FAMILIAR = Vocabulary(
    "name *_name firstname lastname surname username title email e_mail email_address phone"
    " phone_number tel telephone mobile address street city country zip zip_code postcode"
    " postal_code company subject message comment comments note notes password website url filename"
    " year quantity qty count *_count latitude longitude lat lng lon red green blue alpha"
)


def is_described(schema: Value | None) -> bool:
    """It has a description, or may have one."""
    if not isinstance(schema, Object):
        return isinstance(schema, Unknown)
    if schema.open or "$ref" in schema.members or "const" in schema.members:
        return True
    if description := schema.get("description"):
        return text_of(description) is None or bool((text_of(description) or "").strip())
    if any(key.lower().startswith(("desc", "disc")) for key in schema.members):
        return True
    return any(
        is_described(branch)
        for branch in _branches(schema)
        if "const" not in members_of(branch) or "description" in members_of(branch)
    )


def explains_itself(parameter: Parameter) -> bool:
    """Its name and its keywords leave nothing to guess, or its members speak for it."""
    name = parameter.words
    if _PAGING.is_all_of(name) and parameter.has("default", "minimum", "maximum"):
        return True
    return _is_plain(parameter.schema, len(name) > 2 and not _SAYS_NOTHING.is_all_of(name))


def _is_plain(schema: Value | None, is_named_well: bool) -> bool:
    if not isinstance(schema, Object):
        return isinstance(schema, Unknown)
    kinds = [kind for kind in types_of(schema) if kind != "null"]
    if "enum" in schema.members:
        # Numbers and initials are codes for something that is left unsaid.
        return not any(map(_is_code, enum_of(schema) or ()))
    if "const" in schema.members:
        return not _is_code(text_of(schema.get("const")) or "0")
    if kinds == ["boolean"]:
        return is_named_well
    if text_of(schema.get("format")) in ("date", "date-time", "email", "uri"):
        return is_named_well
    if (properties := schema.get("properties")) is not None:
        return not isinstance(properties, Object) or properties.open or bool(properties.members)
    if (items := schema.get("items")) is not None:
        return is_described(items) or _is_plain(items, is_named_well)
    branches = [
        b for b in _branches(schema) if not isinstance(b, Object) or types_of(b) != ["null"]
    ]
    return bool(branches) and all(_is_plain(branch, is_named_well) for branch in branches)


def _is_code(value: str) -> bool:
    return value.isascii() and bool(re.fullmatch(r"-?[\d.]+|[A-Za-z]\d?", value))


def _branches(schema: Object) -> list[Value]:
    return [branch for key in UNIONS for branch in items_of(schema.get(key))]


def is_explained_by_tool(parameter: Parameter) -> bool:
    """The tool's description says more of it than its name."""
    if not parameter.is_top_level or _is_shapeless(parameter):
        return False
    if any(len(gloss.split()) > 2 or re.search(r"[\d(,|]", gloss) for gloss in parameter.glosses):
        return True
    text, name = plain(parameter.tool.wording), parameter.name
    for found in mentions(name, text):
        _, after = sentence_around(text, *found.span())
        is_as_code = found[1] or (found[0] == name and " " in parameter.words)
        if (is_as_code and len(after.split()) > 2) or re.match(r", (?:the|an?|which|such) ", after):
            return True
    is_key = is_identifier(parameter) or _NAMES_ONE_THING.is_all_of(parameter.last_word)
    return is_key and _is_key_of_tool(parameter)


def _is_key_of_tool(parameter: Parameter) -> bool:
    """The tool is said to go by it, as in "Get a packet by its barcode"."""
    lead = r"\b(?:by|given|via|using|por|par|per|anhand|nach|über)(?: [\w'-]+,?){0,4}? "
    text, word = plain(parameter.tool.wording), parameter.last_word
    rivals = [name for name in parameter.siblings if name.lower().endswith(word)]
    return not rivals and bool(re.search(rf"(?i){lead}{re.escape(word)}\b", text))


def _is_shapeless(parameter: Parameter) -> bool:
    """An object, or a list of them, with no word on what it holds."""
    items = parameter.schema.get("items")
    schema = items if isinstance(items, Object) else parameter.schema
    return "object" in types_of(schema) and not members_of(schema.get("properties"))


def is_guessable(parameter: Parameter) -> bool:
    """A description would help, but an agent is likely to do well without."""
    name = parameter.words
    if _is_shapeless(parameter):
        return False
    is_searched = name in ("query", "q", "keyword", "text") and _is_key_of_tool(parameter)
    # Without a unit these are lengths, but a whole number of them is of pixels or of cells.
    is_in_grid = name in ("width", "height", "row", "col", "column") and parameter.kind == "integer"
    return (
        is_in_grid
        or _FAMILIAR.is_all_of(name)
        or _PAGING.is_all_of(name)
        or is_searched
        or parameter.has("pattern", "format", "examples", "title")
    )
