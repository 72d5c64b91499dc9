"""Which views are rendered to read one file's forms: itself, or those that use it."""

from webmcp_lint.discover.forms.blade.rendered import Rendered
from webmcp_lint.discover.forms.elements import Element
from webmcp_lint.discover.forms.markup_elements import from_markup
from webmcp_lint.evaluate import Machine, Prim
from webmcp_lint.source.blade.application import SUFFIX, TooCostlyError, application_of
from webmcp_lint.source.blade.page import Page
from webmcp_lint.source.blade.render import render
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Markup

_MOST_PAGES = 300


def elements_of(machine: Machine, document: Document, markup: Markup) -> list[Element]:
    own = _rendered(machine, document, 0)
    if own is None:
        return from_markup(machine, document, markup)
    path = document.file.path
    pages: dict[str, Rendered | None] = {path: own}
    # The forms that are read as tools, and those of them that a user's page may tell more about.
    kept = set(own.forms_of(path))
    pending = [(path, own, own.forms_of(path))]
    for view, page, forms in pending:
        if not (forms and _is_component(machine, view) and len(users_of(machine, view)) == 1):
            forms = [form for form in forms if not _is_named(form)]
        wanted = {page.written_at[form] for form in forms}
        users = users_of(machine, view) if wanted else []
        for user in (user for user in users if user not in pages):
            found = machine.project.document(user) if len(pages) < _MOST_PAGES else None
            outer = pages[user] = found and _rendered(machine, found, len(pages))
            if outer:
                again = [f for f in outer.forms_of(path) if outer.written_at[f] in wanted]
                kept.update(again)
                pending.append((user, outer, again))
        outers = [pages[user] for user in users]
        if all(outers):
            seen = {span for outer in filter(None, outers) for span in outer.written_at.values()}
            kept -= {form for form in forms if page.written_at[form] in seen}
    rendered = list(filter(None, pages.values()))
    for form in (form for page in rendered for form in page.forms if form not in kept):
        form.attributes = {k: v for k, v in form.attributes.items() if not k.startswith("tool")}
    return [element for page in rendered for element in page.all]


def _rendered(machine: Machine, document: Document, number: int) -> Rendered | None:
    path = document.file.path
    try:
        pieces = render(application_of(machine.project, path, machine.root.memo), document.file)
    except TooCostlyError:
        return None
    return Rendered(machine, document, Page(path, pieces), number)


def _is_named(form: Element) -> bool:
    name = form.attributes.get("toolname")
    return bool(name and not name.code and isinstance(name.lazy.get(), Prim))


def _name(machine: Machine, path: str) -> str:
    return application_of(machine.project, path, machine.root.memo).name_of(path) or ""


def _is_component(machine: Machine, path: str) -> bool:
    """Any other view may also be rendered by a controller."""
    return _name(machine, path).startswith("components.")


def users_of(machine: Machine, path: str) -> list[str]:
    """The views that may use or include this one, by a search of their text."""
    name = _name(machine, path)
    words = [name]
    if name.startswith("components."):
        *folders, last = name.split(".")[1:]
        tag = ".".join(folders if folders and last in ("index", folders[-1]) else [*folders, last])
        words.append(f"x-{tag}")
    found = {other for word in words if word for other in machine.project.mentioning(word)}
    return sorted(other for other in found - {path} if other.endswith(SUFFIX))
