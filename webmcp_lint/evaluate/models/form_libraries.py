"""react-hook-form and Formik: the attributes that they give a control and its form."""

from collections.abc import Callable, Hashable
from functools import partial

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Entry,
    Func,
    Host,
    Lazy,
    Obj,
    Prim,
    Term,
    is_nullish,
    mapped,
    truth,
)
from webmcp_lint.evaluate.language.jsx import Jsx
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

_HANDLERS = ("onChange", "onBlur")
_FIELD_STATE = ("invalid", "isDirty", "isTouched", "isValidating", "error")
# With this option of `useForm`, `register` also renders its rules as attributes.
_RENDERS_RULES = "progressive"
Values = dict[str, Callable[[], Term]]


class _Method(Host):
    type_name, is_callable = "function", True

    def __init__(self, span: Span, result: Callable[[Call], Term]) -> None:
        super().__init__("form method", span)
        self._result = result

    def identity(self) -> Hashable:
        return self.span, self._result.__code__

    def called(self, call: Call) -> Term:
        return self._result(call)


class CancelsSubmit(Host):
    """It calls `preventDefault`, and later any `inner` with the values and the event."""

    type_name = "function"


def _state(span: Span) -> Unknown:
    return Unknown("it is the state of a form", span)


def _object(span: Span, known: Values, others: tuple[str, ...] | None = None) -> Obj:
    """`others` are its keys beside the known ones. None if they are not listed."""
    entries = dict.fromkeys(others or (), Entry.of(_state(span)))
    entries |= {key: Entry(span, Lazy(get, span), span) for key, get in known.items()}
    return Obj(entries, span, _state(span) if others is None else None)


def _form(span: Span, options: Term | None) -> Obj:
    """`options` are those of `useForm`. None if that call is out of sight."""
    register = _Method(span, lambda call: _registered(call, options))
    field_state = _Method(span, lambda call: _object(call.span, {}, _FIELD_STATE))
    submit = _Method(span, lambda call: CancelsSubmit("handler", call.span, inner=call.first))
    methods = {"register": register, "getFieldState": field_state, "handleSubmit": submit}
    return Obj({name: Entry.of(method) for name, method in methods.items()}, span, _state(span))


def _renders_rules(at: Point, options: Term | None) -> bool | None:
    if options is not None:
        return truth(at.member(options, _RENDERS_RULES))
    project = at.machine.project
    scripts = project.scripts_naming(_RENDERS_RULES, project.mentioning(_RENDERS_RULES))
    tokens = (token for script in scripts for token in script.words(_RENDERS_RULES))
    return None if any(token.type.endswith("property_identifier") for token in tokens) else False


def _registered(call: Call, options: Term | None) -> Term:
    at = call.at

    def rule(key: str) -> Term:
        given, is_rendered = at.member(call.argument(1), key), _renders_rules(at, options)
        if is_rendered is False or is_nullish(given):
            return Prim(UNDEFINED, call.span)
        if is_rendered is None:
            return Unknown(f"`useForm` may be `{_RENDERS_RULES}`", call.span)
        return mapped(given, lambda t: at.member(t, "value") if isinstance(t, Obj) else t)

    def disabled() -> Term:
        return at.member(call.argument(1), "disabled")

    known: Values = {"name": lambda: call.first}
    if not is_nullish(at.machine.ask(disabled)):
        known["disabled"] = disabled
    if _renders_rules(at, options) is not False:
        for key in ("required", "min", "max", "pattern"):
            known[key] = partial(rule, key)
    return _object(call.span, known, (*_HANDLERS, "ref"))


def _use_controller(call: Call) -> Term:
    at = call.at
    known: Values = {"name": lambda: at.member(call.first, "name")}
    if not is_nullish(disabled := at.machine.ask(lambda: at.member(call.first, "disabled"))):
        known["disabled"] = lambda: disabled
    field = _object(call.span, known, (*_HANDLERS, "ref", "value"))
    return _object(call.span, {"field": lambda: field}, ("fieldState", "formState"))


def _controller(call: Call) -> Term:
    return call.run(call.at.member(call.first, "render"), _use_controller(call))


def _typed(name: str, span: Span) -> Term | None:
    if name == "UseFormRegister":
        return _form(span, None).get("register")
    return _form(span, None) if name == "UseFormReturn" else None


def _field_props(call: Call) -> Obj:
    def name() -> Term:
        return mapped(call.first, lambda t: call.at.member(t, "name") if isinstance(t, Obj) else t)

    return _object(call.span, {"name": name}, (*_HANDLERS, "value"))


def _use_formik(call: Call) -> Term:
    method = _Method(call.span, _field_props)
    submit = CancelsSubmit("handler", call.span)
    return _object(call.span, {"getFieldProps": lambda: method, "handleSubmit": lambda: submit})


def _use_field(call: Call) -> Term:
    return Arr([_field_props(call), _state(call.span), _state(call.span)], call.span)


def _field(call: Call) -> Term:
    """Formik's `<Field>`: an input, what `as` names, or what a function makes of the field."""
    given = Obj({}, call.span)
    spread(call.at, given, call.first)
    field = _field_props(call)
    bag = _object(call.span, {"field": lambda: field}, ("form", "meta"))
    for key in ("render", "children"):
        if isinstance(function := given.get(key), Func):
            return call.run(function, bag)
    if given.rest:
        return given.rest
    chosen = [given.entries.pop(key).lazy for key in ("component", "as") if key in given.entries]
    component = chosen[0] if chosen else Lazy.of(Prim("input", call.span))
    given.entries = bag.entries | given.entries
    return Jsx(call.at, component, Lazy.of(given))


MODELS = [
    Model(
        packages=("react-hook-form",),
        functions={
            "useForm": Function(lambda call: _form(call.span, call.first)),
            "useFormContext": Function(lambda call: _form(call.span, None)),
            "useController": Function(_use_controller),
            "Controller": Function(_controller),
        },
        typed=_typed,
    ),
    Model(
        packages=("formik",),
        functions={
            **dict.fromkeys(("useFormik", "useFormikContext"), Function(_use_formik)),
            "useField": Function(_use_field),
            **dict.fromkeys(("Field", "FastField"), Function(_field)),
        },
    ),
]
