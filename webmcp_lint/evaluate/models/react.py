"""React and Preact: hooks, contexts and the wrappers of components."""

from collections.abc import Iterator

from webmcp_lint.evaluate.core.frames import Place, Point
from webmcp_lint.evaluate.core.hooks import (
    EFFECT_WITH_CLEANUP,
    ITEM,
    RETURNS_IT,
    RUNS_IT,
    Call,
    Function,
    Model,
    under,
)
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Func,
    Host,
    Instance,
    Lazy,
    Obj,
    Prim,
    Term,
    each,
    one_of,
)
from webmcp_lint.evaluate.language.jsx import Jsx
from webmcp_lint.evaluate.language.literals import props, spread
from webmcp_lint.evaluate.language.mounts import made_up_id, mount_of
from webmcp_lint.evaluate.models.stores import changed
from webmcp_lint.evaluate.modules.readers import importers_of
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references


class Context(Host):
    def __init__(self, made: Point) -> None:
        super().__init__("provider", made.span)
        self.made = made.place

    def member(self, at: Point, name: str) -> Term:
        return self if name == "Provider" else self.unknown()

    def providers(self, machine: Machine) -> list[Point]:
        return list(_providers(machine, self.made))


def _element(call: Call, component: Lazy, *sources: Lazy) -> Term:
    """The arguments after the second are children."""

    def merged() -> Term:
        result = Obj({}, call.span)
        for source in sources:
            spread(call.at, result, source.get())
        if children := call.arguments(2):
            result.entries["children"] = Entry.of(Arr(children, call.span))
        return result

    return Jsx(call.at, component, Lazy(merged, call.span))


def _create_element(call: Call) -> Term:
    return _element(call, Lazy.of(call.first), Lazy(lambda: call.argument(1), call.span))


def _clone_element(call: Call) -> Term:
    old = call.first
    if not isinstance(old, Jsx):
        return Unknown("it is rendered at run time", call.span)
    return _element(call, old.component, old.props, Lazy(lambda: call.argument(1), call.span))


def _is_element(call: Call) -> Term:
    is_known = isinstance(call.first, Jsx | Prim | Func)
    found = Prim(isinstance(call.first, Jsx), call.span)
    return found if is_known else Unknown("it is rendered at run time", call.span)


def _ref(call: Call) -> Term:
    entry = Entry(call.span, Lazy(lambda: call.first, call.span), call.span)
    return Obj({"current": entry}, call.span, kind="ref")


def _state(call: Call) -> Term:
    start = call.run(call.first) if isinstance(call.first, Func) else call.first
    _, holder = syntax.in_context(*call.at.place)
    pattern = syntax.field(holder, "name")
    has_no_setter = pattern.type == "array_pattern" and not syntax.has_token(pattern, ",")
    later = changed(call.span)
    # State that holds an instance is the usual way to make it once.
    value = (
        start if has_no_setter or isinstance(start, Instance) else one_of([start, later], call.span)
    )
    return Arr([value, Host("setter", call.span)], call.span)


def _use_context(call: Call) -> Term:
    """What the context's providers are given, above the component or anywhere in the project."""
    context, machine = call.first, call.at.machine
    if not isinstance(context, Context):
        return Unknown("a provider supplies it", call.span)
    mount = mount_of(call.at)
    if mount and context.made in mount.provided:
        return mount.provided[context.made].get()
    found = [props(*tag).get("value") for tag in context.providers(machine)]
    return each(found, call.span) if found else Unknown("a provider supplies it", call.span)


def _providers(machine: Machine, context: Place) -> Iterator[Point]:
    script = context.script
    _, holder = syntax.in_context(*context)
    name = syntax.field(holder, "name") if holder.type == "variable_declarator" else None
    variable = lookup(script, name) if name else None
    if variable is None:
        return
    uses = [Place(script, use) for use in references(variable)]
    if not (tags := list(_as_provider(uses))) and variable.is_top_level:
        readers = importers_of(machine, script.file.path, variable.name)
        tags = list(_as_provider([place for place, key in readers if key is None]))
    yield from map(machine.at, tags)


def _as_provider(uses: list[Place]) -> Iterator[Place]:
    for script, use in uses:
        member = syntax.member_on(script, use)
        is_provider = member and syntax.member_name(script, member) == "Provider"
        tag = syntax.call_of(script, member if member and is_provider else use)
        if tag and tag.type in syntax.JSX_TAGS:
            yield Place(script, tag)


_EFFECTS = ("useEffect", "useLayoutEffect", "useInsertionEffect")

MODELS = [
    Model(
        packages=("react", "preact"),
        functions={
            "useMemo": RUNS_IT,
            "useRef": Function(_ref, under("current")),
            "useState": Function(_state, under(ITEM)),
            "createContext": Function(lambda call: Context(call.at)),
            "useContext": Function(_use_context),
            "useId": Function(made_up_id),
            "createElement": Function(_create_element),
            "cloneElement": Function(_clone_element),
            "isValidElement": Function(_is_element),
            "Children.only": RETURNS_IT,
            **dict.fromkeys(("useCallback", "useEffectEvent", "memo", "forwardRef"), RETURNS_IT),
            **dict.fromkeys(_EFFECTS, EFFECT_WITH_CLEANUP),
        },
        reactivity={
            **dict.fromkeys(("useState", "useReducer"), "pair"),
            **dict.fromkeys(("useSyncExternalStore", "useDeferredValue"), "snapshot"),
            "useEffectEvent": "steady",
            "useRef": "ref",
            **dict.fromkeys(_EFFECTS, "listed"),
            "useContext": "context",
            "useMemo": "memo",
            "useCallback": "callback",
        },
        is_ambient=True,
        namespaces=("React",),
        mount_methods=("componentDidMount",),
        unmount_methods=("componentWillUnmount",),
    ),
    Model(("react-redux",), reactivity={"useSelector": "snapshot", "useDispatch": "steady"}),
    Model(
        ("react-router", "react-router-dom"),
        reactivity=dict.fromkeys(("useParams", "useLocation"), "snapshot"),
    ),
    Model(("@tanstack/react-query",), reactivity={"useQuery": "snapshot"}),
]
