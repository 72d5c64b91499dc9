"""Vite's `import.meta.glob`, with a pattern relative to the file."""

import os

from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import Entry, Module, Obj, Term, string_of, truth
from webmcp_lint.model.values import Unknown


def _glob(call: Call) -> Term:
    from pathspec import GitIgnoreSpec

    pattern, settings, span = string_of(call.first), call.contents(1), call.span
    is_eager = isinstance(settings, Obj) and truth(settings.get("eager"))
    if not pattern or not pattern.startswith(".") or not isinstance(settings, Obj) or not is_eager:
        return Unknown("its modules are loaded at run time", span)
    fixed = os.path.dirname(pattern.partition("*")[0])
    folder = os.path.normpath(os.path.join(os.path.dirname(span.file.path), fixed))
    wanted = GitIgnoreSpec.from_lines(["/" + pattern[len(fixed) + 1 :]])
    result = Obj({}, span)
    for path in call.at.machine.project.paths:
        inside = path[len(folder) + 1 :]
        if (
            path.startswith(folder + os.sep)
            and wanted.match_file(inside)
            and path != span.file.path
        ):
            module: Term = Module(path, span)
            if name := string_of(settings.get("import")):
                module = call.at.member(module, name)
            result.entries[f"{fixed}/{inside.replace(os.sep, '/')}"] = Entry.of(module, span)
    return result


MODELS = [Model(functions={"import.meta.glob": Function(_glob)})]
