"""The catalogue as one HTML file, which asks for nothing from outside."""

import hashlib
import re
from base64 import b64encode
from collections import Counter
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from webmcp_lint.engine.listing import Json
from webmcp_lint.report.catalogue import entries
from webmcp_lint.report.catalogue.doubts import ESTIMATE, place_of
from webmcp_lint.report.plain import counted, lines_of, printable

_CODE_SPAN = re.compile(r"`([^`\n]+)`")


def render(listing: Json) -> str:
    catalogue = entries.catalogue_of(listing)
    tools, groups = catalogue.entries, catalogue.groups
    style, script = _asset("page.css"), _asset("page.js")
    page = _environment().from_string(_asset("page.html.jinja"))
    text = page.render(
        catalogue=catalogue,
        style=Markup(style),
        script=Markup(script),
        policy=Markup(
            f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
        by_cost=sorted(range(len(tools)), key=lambda index: -tools[index].tokens),
        groups_by_cost=sorted(range(len(groups)), key=lambda n: -groups[n].totals["tokens"]),
        tools_by_severity=Counter(level for tool in tools for level in _severities(tool)),
        tools_by_hint=Counter(name for tool in tools for name in _hints(tool)),
        is_left_out=bool(listing["summary"].get("left_out")),
    )
    # Standard output may have any encoding.
    return text.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _environment() -> Environment:
    environment = Environment(
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "hints": _hints,
        "lines": _lines,
        "parameter": _parameter,
        "place": place_of,
        "severities": _severities,
        "sharing": entries.sharing,
        "tally": entries.tally,
        "thousands": "{:,}".format,
        "with_code": _with_code,
    }
    environment.globals |= {
        "ESTIMATE": ESTIMATE,
        "NOT_CHECKED": entries.NOT_CHECKED,
        "SEVERITIES": entries.SEVERITIES,
    }
    return environment


def _as_text(value: object) -> object:
    """Jinja escapes markup. This escapes controls and direction marks, in all that is printed."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _lines(text: str) -> Markup:
    return Markup("\n").join(lines_of(text))


def _parameter(name: str) -> Markup:
    """The way to a nested parameter is faint, and may break at each dot."""
    *way, last = printable(name).split(".")
    return Markup().join([*map(Markup('<span class="muted">{}.</span><wbr>').format, way), last])


def _with_code(text: str) -> Markup:
    pieces = _CODE_SPAN.split(printable(text))
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def _severities(tool: entries.Entry) -> list[str]:
    return [] if tool.findings is None else [*entries.tally(tool.findings)] or ["none"]


def _hints(tool: entries.Entry) -> list[str]:
    """The empty name stands for no hint."""
    return [*dict.fromkeys(hint.name for hint in tool.hints)] or [""]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="ascii")


def _source(text: str) -> str:
    """How a Content-Security-Policy allows just this inline text."""
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
