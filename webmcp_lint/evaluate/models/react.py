"""React and Preact: hooks, contexts and the wrappers of components."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Place, Point
from webmcp_lint.evaluate.core.hooks import (
    EFFECT,
    ITEM,
    RETURNS_IT,
    RUNS_IT,
    Call,
    Function,
    Model,
    under,
)
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Func,
    Host,
    Instance,
    Lazy,
    Obj,
    Term,
    each,
    one_of,
)
from webmcp_lint.evaluate.language.literals import props
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references


class _Context(Host):
    def __init__(self, made: Point) -> None:
        super().__init__("provider", made.span)
        self.made = made.place


def _ref(call: Call) -> Term:
    entry = Entry(call.span, Lazy(lambda: call.first, call.span), call.span)
    return Obj({"current": entry}, call.span, kind="ref")


def _state(call: Call) -> Term:
    start = call.run(call.first) if isinstance(call.first, Func) else call.first
    _, holder = syntax.in_context(*call.at.place)
    pattern = syntax.field(holder, "name")
    has_no_setter = pattern.type == "array_pattern" and not syntax.has_token(pattern, ",")
    later = Unknown("it is state that changes at run time", call.span, "replaced")
    # State that holds an instance is the usual way to make it once.
    value = (
        start if has_no_setter or isinstance(start, Instance) else one_of([start, later], call.span)
    )
    return Arr([value, Host("setter", call.span)], call.span)


def _use_context(call: Call) -> Term:
    """What the context's providers are given, where they stand in the file that makes it."""
    context, machine = call.first, call.at.machine
    if not isinstance(context, _Context):
        return Unknown("a provider supplies it", call.span)
    frame = machine.frame(context.made.script)
    found = [props(frame, tag).get("value") for tag in _providers(context.made)]
    return each(found, call.span) if found else Unknown("a provider supplies it", call.span)


def _providers(context: Place) -> Iterator[Node]:
    script = context.script
    _, holder = syntax.in_context(*context)
    name = syntax.field(holder, "name") if holder.type == "variable_declarator" else None
    variable = lookup(script, name) if name else None
    for use in references(variable) if variable else ():
        member = syntax.member_on(script, use)
        is_provider = member and syntax.member_name(script, member) == "Provider"
        tag = syntax.call_of(script, member if member and is_provider else use)
        if tag and tag.type in syntax.JSX_TAGS:
            yield tag


MODELS = [
    Model(
        packages=("react", "preact"),
        functions={
            "useMemo": RUNS_IT,
            "useRef": Function(_ref, under("current")),
            "useState": Function(_state, under(ITEM)),
            "createContext": Function(lambda call: _Context(call.at)),
            "useContext": Function(_use_context),
            **dict.fromkeys(("useCallback", "useEffectEvent", "memo", "forwardRef"), RETURNS_IT),
            **dict.fromkeys(("useEffect", "useLayoutEffect", "useInsertionEffect"), EFFECT),
        },
        is_ambient=True,
        namespaces=("React",),
        mount_methods=("componentDidMount",),
        unmount_methods=("componentWillUnmount",),
    )
]
