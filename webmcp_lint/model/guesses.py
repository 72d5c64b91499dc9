"""Every guess that is made from a name. docs/discovery.md lists them.

A guess may silence a finding, add an `inferred` tool, or choose the line at which a tool is
listed. It never makes a finding, or makes one more certain.
"""

import re

# Adds an inferred tool: an object that cannot be followed is taken for the model context.
CONTEXT = re.compile(r"_?(?:web)?modelContext(?:Api|Ref)?|mc", re.IGNORECASE)
NOT_A_CONTEXT = re.compile(r"server|^pi$|api$", re.IGNORECASE)
# Adds an inferred tool: a call that cannot be followed is taken for the function of its name.
ABOUT_TOOLS = re.compile(r"tool|mcp", re.IGNORECASE)
# Adds an inferred tool: where a trail has ended, these files are searched for tools by shape.
ABOUT_WEBMCP = re.compile(rb"(?i:web-?_?mcp)|odelContext(?!Protocol)")
SERVER_FOLDER = re.compile(
    r"[\\/](?:server|api|functions|backend|worker|scripts|[\w-]*mcp-server)[\\/]"
)

# Silences the rules about what a handler does: the key or the function only keeps records.
BOOKKEEPING = re.compile(
    r"cache|token|(?<!cata)(?<!dia)(?<!b)log(?!in|out)|track|recent|last|history|analytics"
    r"|telemetry|metric|beacon|gtag",
    re.IGNORECASE,
)
# Silences `missing-read-only-hint`: a function that cannot be read changes something.
ACTS = re.compile(
    r"(?:set(?!Timeout|\w*(?:Loading|Busy|Pending|Error))|update|add(?!EventL)|remove|delete|save"
    r"|create(?![A-Z])|insert|push|put|patch|navigate|goto|redirect|assign|open|close|hide"
    r"|show(?!Alert|Toast|Notif|Message|Status)"
    r"|toggle|dispatch|emit|submit|click|apply|reset|clear|mutate|select|scroll|render)(?![a-z])"
)
# Silences `unsafe-input` and `unchecked-response`: a function that cannot be read tests a value.
CHECKS = re.compile(r"assert|valid|check|ensure|verify|guard|require|throw", re.IGNORECASE)
# Silences `false-success`: the result says that the work has only begun, or may have failed.
ONLY_BEGUN = re.compile(
    r"start|queue|pending|progress|schedul|request|initiat|begun|trigger|background|\.\.\.|…|will "
    r"|\b(?!sett)[a-z]{2,}(?<!book)(?<!list)(?<!meet)(?<!rat)(?<!th)(?<!str)ing\b",
    re.IGNORECASE,
)
HEDGES = re.compile(r"error|fail|\b(?:not|no|may|if|tried|attempt\w*|unable)\b|n't", re.IGNORECASE)
# Silences `removed-client`: the function asks the user in another way.
CONFIRMS = re.compile(r"confirm|prompt", re.IGNORECASE)
# Silences `missing-teardown`: a method or an import of this name removes tools.
UNREGISTERS = re.compile(r"unregister|clearContext", re.IGNORECASE)
# Silences `invalid-consumer-call`: a test of a key of this name tells versions of the API apart.
VERSION = re.compile(r"legacy|version|string", re.IGNORECASE)
# Silences `unknown-entry-point`: a package or a script that cannot be read supplies the API.
MAY_DEFINE_API = re.compile(
    r"mcp|model-?context|polyfill|shim|(?<!user.)(?<!user)(?<!proxy-)agent", re.IGNORECASE
)
# Silences `invalid-form-response`: a class of this name keeps a form from people.
HIDES = re.compile(r"hid(?:e|den)|invisible|off-?screen|sr-?only|agent|mcp", re.IGNORECASE)
# Silences `server-side-registration`: a package's component shows its children only in a browser.
HOLDS_BACK = re.compile(r"(?:client|browser)-?only|no-?ssr|gate|portal|lazy", re.IGNORECASE)
# Silences the rules about duplicates: a function that cannot be read removes tools.
REMOVES = re.compile(
    r"abort|unregister|clear|dispose|clean|stop|teardown|destroy|reset", re.IGNORECASE
)
# Silences `possible-duplicate-name`: the file is one route of several.
ROUTE_FILE = re.compile(
    r"[\\/](?:pages|routes|views|screens)[\\/]|(?:[\\/.+-]page|Page|View|Screen|routes)\.\w+$"
)
# Silences `unresolved-definition`: the code in a string is only shown.
SAMPLE = re.compile(r"sample|example|snippet|demo", re.IGNORECASE)
# Silences a form's gap in its fields: the component renders no control.
HOLDS_NO_FIELDS = re.compile(
    r"^(?!.*(?:(?:radio|toggle|select|upload)-?button|control-?label|(?:input|rich)-?text"
    r"|(?:input|field|picker|select|editor)$))"
    r".*(?:button|icon|label|link|spinner|alert|option|text$|title|error)",
    re.IGNORECASE,
)
# Leaves a form's fields open: an expression with this name may render more.
MAY_HOLD_FIELDS = re.compile(r"children|render|[fF]ields$|[sS]lot$")
# Leaves a form's fields open: Blade's `{{ $form }}` may print controls.
MAY_BE_MARKUP = re.compile(
    r"(?:^|[_>]|(?=[A-Z]))(?i:form|fields?|slot|inputs?|html|render\w*|widgets?|children)$"
)
# Leaves a form's fields open: a server's template prints a helper or an object that renders one.
ABOUT_FIELDS = re.compile(
    r"(?<!in)form(?!at)|render|slot|partial|field|input|select|text_?area|check_?box|radio|include"
    r"|widget|yield|\b(?:raw|safe|await)\b|@Html\.|_tag\b|\bf\.",
    re.I,
)

# Chooses the line: the key of a table's row, and the part of a joined text, that give a name.
NAME_KEYS = frozenset(("name", "id", "key", "slug", "tool", "toolName", "toolname", "tool_name"))
NAME_PARTS = frozenset(("name", "id", "toolName"))
