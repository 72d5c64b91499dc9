"""What is known of code outside the project. A module's `MODELS` are found by themselves."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache

from webmcp_lint.evaluate.core.hooks import Model
from webmcp_lint.evaluate.models import tool_libraries
from webmcp_lint.model.libraries import Library


def every_model(libraries: Sequence[Library]) -> list[Model]:
    return [*_fixed_models(), *map(tool_libraries.model_of, libraries)]


@cache
def _fixed_models() -> list[Model]:
    names = (found.name for found in pkgutil.iter_modules(__path__))
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return [model for module in modules for model in getattr(module, "MODELS", ())]
