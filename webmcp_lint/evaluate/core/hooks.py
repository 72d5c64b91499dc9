"""The one hook for code outside the project: what a model of a package or a built-in can say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from webmcp_lint.evaluate.core.frames import Binding, Frame, Point, Timing
from webmcp_lint.evaluate.core.terms import Host, Lazy, Outside, Term
from webmcp_lint.model.spans import Span
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.script import Script

if TYPE_CHECKING:
    from webmcp_lint.evaluate.core.machine import Machine

# The keys that lead from a value to an object inside it. No key of a program has these forms.
Path: TypeAlias = tuple[str, ...]
ITEM, ANY_KEY, RESULT, INSTANCE, ANY_DEPTH = "\0item", "\0key", "\0result", "\0new", "\0deep"

Role = Literal["", "effect", "teardown", "timer"]
# How what a function gives, or runs, keeps up with a component's state.
# pair       it gives this render's value, and a setter
# snapshot   it gives this render's value of a store
# context    it gives what a provider above was last given
# memo       it gives its callback's result, made anew when an item of its list changes
# callback   it gives its callback, replaced when an item of its list changes
# steady     it gives one thing for all renders, through which the latest value is read
# ref        it gives one holder for all renders, which starts with its argument
# listed     it runs its callback again when an item of its list changes
# cell       it gives a holder, which is read anew each time
# live       it gives a variable, which is read anew each time
# keyed      it gives an object, whose keys are read anew each time
# props      the same, and the parent sets those keys
# tracking   it runs its callback again when a cell that this read changes
# watching   it runs its callback when the cells that it is given change
Reactivity = Literal[
    "", "pair", "snapshot", "context", "memo", "callback", "steady", "ref", "listed",
    "cell", "live", "keyed", "props", "tracking", "watching",
]  # fmt: skip


class Call(NamedTuple):
    at: Point
    given: Binding

    @property
    def span(self) -> Span:
        return self.at.span

    @property
    def arity(self) -> int:
        return len(self.given.values or ())

    @property
    def first(self) -> Term:
        return self.argument(0)

    def argument(self, position: int) -> Term:
        return self.given.argument(position, self.span)

    def contents(self, position: int) -> Term:
        return self.at.contents(self.argument(position))

    def arguments(self, start: int = 0) -> list[Term]:
        """With an unknown value last, if a spread may give more."""
        found = [lazy.get() for lazy in (self.given.values or ())[start:]]
        return [*found, self.given.rest] if self.given.rest else found

    def run(self, function: Term, *values: Term, timing: Timing = "now") -> Term:
        given = Binding([Lazy.of(value) for value in values], timing=timing)
        return self.at.machine.call(self.at, function, given)


def nowhere(path: Path) -> list[Path]:
    return []


def same(path: Path) -> list[Path]:
    return [path]


def shallow(path: Path) -> list[Path]:
    """The result is a copy that shares what is inside the argument."""
    return [path] if path else []


def under(key: str) -> Callable[[Path], list[Path]]:
    """The result holds the argument, or what it returns, under this key."""
    return lambda path: [(key, *(path[1:] if path[:1] == (RESULT,) else path))]


def result_of_callback(path: Path) -> list[Path]:
    return [path[1:]] if path[:1] == (RESULT,) else []


class Function(NamedTuple):
    """An outside function that changes its arguments only as `patch` says."""

    # None if only running it would tell.
    result: Callable[[Call], Term] | None = None
    # Given the way from an argument to an object, the ways to it from the result.
    carries: Callable[[Path], list[Path]] = nowhere
    # The keys that it sets on its first argument.
    patch: Callable[[Call], Term] | None = None
    role: Role = ""
    # A function that its callback returns is run as the cleanup.
    takes_cleanup: bool = False


def first_argument(call: Call) -> Term:
    return call.first


READS = Function()
RETURNS_IT = Function(first_argument, same)
RUNS_IT = Function(lambda call: call.run(call.first), result_of_callback)
EFFECT = Function(role="effect")
EFFECT_WITH_CLEANUP = Function(role="effect", takes_cleanup=True)
TEARDOWN = Function(role="teardown")


class Model(NamedTuple):
    """What is known of one library. With no `packages`, it is about globals."""

    packages: tuple[str, ...] = ()
    # By export, as in `useMemo` or `Object.keys`. The default export's members count as exports.
    functions: Mapping[str, Function] = {}
    # By export, like `functions`.
    reactivity: Mapping[str, Reactivity] = {}
    # For any other export.
    other: Callable[[str], Function | None] | None = None
    # Its functions are also globals, through a compiler, an auto-import or a script's tag.
    is_ambient: bool = False
    # The globals, or the exports of other packages, that stand for the whole package.
    namespaces: tuple[str, ...] = ()
    # Modules that hand on the globals.
    global_modules: tuple[str, ...] = ()
    # The file, and its export, that a framework imports for a name that a script leaves undeclared.
    auto_import: Callable[["Machine", Script, str], tuple[str, str] | None] | None = None
    # The components, by name, that a framework offers a file's markup without an import.
    auto_components: Callable[["Machine", str], Mapping[str, str]] | None = None
    # What a name is in a component's markup, given the value of the variable of that name, if any.
    markup_name: Callable[[Point, str, Term | None], Term | None] | None = None
    # What `this` is in a method of an object literal, where a framework calls that method.
    this: Callable[[Point], Term | None] | None = None
    # What a key of this name is, on an object that the project does not define.
    members: Mapping[str, Callable[[Point, Term], Term]] = {}
    # What a variable starts as, given its declared value, where the library has a say in it.
    variable: Callable[[Frame, Variable, Lazy], Term | None] | None = None
    # What a value of this TypeScript type is.
    typed: Callable[[str, Span], Term | None] | None = None
    # Keys of functions that outside code calls, and only once the page has loaded.
    callback_keys: tuple[str, ...] = ()
    # The methods that run when a component comes and goes.
    mount_methods: tuple[str, ...] = ()
    unmount_methods: tuple[str, ...] = ()


class Models:
    def __init__(self, models: Sequence[Model]) -> None:
        self.all = models
        self.members = {name: read for model in models for name, read in model.members.items()}
        self.callback_keys = {key for model in models for key in model.callback_keys}
        self.mount_methods = {name for model in models for name in model.mount_methods}
        self.unmount_methods = {name for model in models for name in model.unmount_methods}
        self.variable_hooks = [model.variable for model in models if model.variable]
        self.this_hooks = [model.this for model in models if model.this]
        self.markup_name_hooks = [model.markup_name for model in models if model.markup_name]
        self.auto_component_hooks = [m.auto_components for m in models if m.auto_components]
        self.packages = {package for model in models for package in model.packages}
        self.global_modules = {name for model in models for name in model.global_modules}
        self.globals = {
            name.partition(".")[0]
            for model in models
            if not model.packages
            for name in model.functions
        } | self.members.keys()
        self._found: dict[tuple[str, Path], Function | None] = {}

    def function(self, term: Term) -> Function | None:
        if not isinstance(term, Outside):
            return None
        key = term.module, term.path
        if key not in self._found:
            self._found[key] = next(filter(None, self._functions(*key)), None)
        return self._found[key]

    def reactivity(self, term: Term) -> Reactivity:
        if not isinstance(term, Outside):
            return "snapshot" if isinstance(term, Host) and term.kind == "store" else ""
        names = self._names(term.module, term.path)
        found = (model.reactivity.get(name) for model, name, _ in names)
        return next(filter(None, found), "")

    def _functions(self, module: str, path: Path) -> Iterable[Function | None]:
        for model, name, is_own in self._names(module, path):
            yield model.functions.get(name)
            if model.other and is_own:
                yield model.other(name)

    def _names(self, module: str, path: Path) -> Iterable[tuple[Model, str, bool]]:
        """Each model that may have the name, its name there, and whether it surely is from it."""
        path = path[1:] if path[:1] == ("default",) and len(path) > 1 else path
        for model in self.all:
            is_from = any(f"{module}/".startswith(f"{package}/") for package in model.packages)
            if len(path) > 1 and path[0] in model.namespaces:
                is_from, name = True, ".".join(path[1:])
            else:
                name = ".".join(path) or "default"
            is_own = is_from or not (module or model.packages)
            if is_own or (not module and model.is_ambient):
                yield model, name, is_own
