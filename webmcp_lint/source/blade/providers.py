"""What the project's service providers tell Laravel: where views and texts are, and more."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.source.blade import php
from webmcp_lint.source.blade.scope import Framework, Scope
from webmcp_lint.source.blade.statements import Statements
from webmcp_lint.source.blade.values import Array, NotKnownError, Text, Value, string
from webmcp_lint.source.project import Project
from webmcp_lint.source.syntax import descendants, parts


def calls_of(
    project: Project, framework: Framework, words: tuple[str, ...], methods: tuple[str, ...] = ()
) -> Iterator[list[Value]]:
    """The arguments of each call of these methods, in the PHP files that have one of the words."""
    wanted = {name.lower() for name in methods or words}
    for path in project.paths:
        is_code = path.endswith(".php") and not path.endswith(".blade.php")
        is_wanted = is_code and any(project.has_text(path, word) for word in words)
        if file := project.store.file(path) if is_wanted else None:
            code = php.Code.of_file(file)
            for node in descendants(code.root) if code.is_valid else ():
                if node.type in php.CALLS[1:] and php.callee(node) in wanted:
                    yield _arguments(Statements(code, Scope(framework, {}, True)), node)


def _arguments(statements: Statements, call: Node) -> list[Value]:
    """Their values once the statements before the call, in its function, have run."""
    before: list[Node] = []
    node = call
    while (above := node.parent) and "function" not in node.type and "method" not in node.type:
        if above.type == "compound_statement":
            before[:0] = [s for s in parts(above) if s.end_byte <= node.start_byte]
        node = above
    statements.run(statement for statement in before if statements.code.written(statement))
    arguments = parts(php.field(call, "arguments"))
    return [statements.value(parts(a)[-1]) for a in arguments if parts(a)]


def strings(values: list[Value]) -> list[str | None]:
    """The first two, with None for one that is not known."""
    found: list[str | None] = []
    for value in [*values, None, None][:2]:
        try:
            found.append(string(value))
        except NotKnownError:
            found.append(None)
    return found


def shared_names(project: Project, framework: Framework) -> set[str]:
    """The variables that `View::share` or a view composer may give to any view."""
    names = {"errors", "app", "__env", "__livewire", "_instance", "component"}
    calls = (
        *calls_of(project, framework, ("View::share", "view()->share"), ("share",)),
        *calls_of(
            project,
            framework,
            ("View::composer", "view()->composer", "function compose"),
            ("with",),
        ),
    )
    for first in (given[0] for given in calls if given):
        if isinstance(first, Array):
            names.update(map(str, first.items))
        elif isinstance(first, Text) and first.known:
            names.add(first.known)
    return names
