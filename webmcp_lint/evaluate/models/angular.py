"""Angular's injector and the life of its components."""

from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import Func, Outside, Term
from webmcp_lint.evaluate.language import classes
from webmcp_lint.model.values import Unknown


def _inject(call: Call) -> Term:
    token = call.first
    if isinstance(token, Func) and classes.is_class(token):
        return classes.any_instance(token)
    if isinstance(token, Outside) and token.name == "DOCUMENT":
        return Outside("", ("document",), call.span)
    return Unknown("it is injected at run time", call.span)


MODELS = [
    Model(
        packages=("@angular/core",),
        functions={"inject": Function(_inject)},
        reactivity={"signal": "cell", "computed": "cell", "effect": "tracking"},
        is_ambient=True,
        mount_methods=("ngOnInit", "ngAfterViewInit"),
        unmount_methods=("ngOnDestroy",),
    )
]
