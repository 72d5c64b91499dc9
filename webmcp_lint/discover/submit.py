"""Whether a tool form's submit handler cancels the submission and never answers the agent."""

import re
from collections.abc import Iterator

from webmcp_lint.discover.elements import Element, Elements
from webmcp_lint.discover.parameter_use import ParameterUse, called_by_browser
from webmcp_lint.evaluate.terms import Func, Host, Term, present
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax

_HANDLER_ATTRIBUTE = re.compile(r"(?:@|v-on:|on:?)submit(.*)")
_LISTENS_TO_ALL = re.compile(rb"(?:document|window)\.addEventListener\(.submit|querySelectorAll")
_ANSWER = "respondWith"


def unanswered(elements: Elements, form: Element) -> Span | None:
    project, path = elements.machine.project, form.span.file.path
    nearby = sorted({path, *project.pages.companions(path)})
    cancels: list[Span] = []
    # A listener that cannot be tied to this form may be the one that answers.
    if any(_may_answer(project.data(other)) for other in nearby):
        return None
    handlers = list(_listeners(elements, form, nearby))
    for name, attribute in form.attributes.items():
        found = _HANDLER_ATTRIBUTE.fullmatch(name)
        if not found:
            continue
        code, term = attribute.lazy.span.text, elements.machine.attempt(attribute.lazy.get)
        if "prevent" in found[1]:
            cancels.append(attribute.name_span)
        if isinstance(term, Func) and "(" not in code.partition("=>")[0].partition("function")[
            0
        ].strip("{( "):
            handlers.append(term)
        elif _ANSWER in code or re.search(r"[(,]\s*\$?event\s*[,)]", code):
            return None
        elif "preventDefault" in code or "return false" in code:
            cancels.append(attribute.span.first_line())
        elif attribute.lazy.span != attribute.name_span and "(" not in code:
            return None
    for handler in handlers:
        if not isinstance(handler, Func):
            return None
        use = ParameterUse(called_by_browser(handler), handler.node, 0)
        keys = {read.key for read in use.reads}
        if use.escapes or keys & {_ANSWER, "nativeEvent", "agentInvoked"}:
            return None
        cancels += [r.frame.span(r.node) for r in use.reads if r.key == "preventDefault"]
        if re.search(r"\.(?:requestS|s)ubmit\(\)", handler.span.text):
            return None
    return next(iter(cancels), None)


def _may_answer(data: bytes) -> bool:
    if _ANSWER.encode() not in data or b"defineProperty" in data:  # the latter is a polyfill
        return False
    return data.count(b"<form") < 2 or bool(_LISTENS_TO_ALL.search(data))


def _listeners(elements: Elements, form: Element, paths: list[str]) -> Iterator[Term]:
    machine = elements.machine
    for path in paths:
        wanted = re.search(rb"""["'`]submit["'`]|onsubmit\s*=""", machine.project.data(path))
        document = machine.project.document(path) if wanted else None
        for script in document.scripts if document else []:
            frame = machine.at(script)
            for member in syntax.members_named(script, "addEventListener"):
                call = syntax.call_of(script, member)
                given = syntax.arguments(call) if call else []
                if len(given) > 1 and syntax.string_value(script, given[0]) == "submit":
                    targets = present(frame.attempt(syntax.member_object(member)))
                    if any(_selects(elements, form, target) for target in targets):
                        yield frame.attempt(given[1])


def _selects(elements: Elements, form: Element, target: Term) -> bool:
    if not (isinstance(target, Host) and target.kind == "element"):
        return False
    selector = target.detail.removeprefix("form")
    names = [f"#{elements.text(form, key)}" for key in ("id", "name")]
    classes = [f".{name}" for name in (elements.text(form, "class") or "").split()]
    if selector in (*names, *classes) or f"={elements.text(form, 'toolname')}]" in re.sub(
        "[\"']", "", selector
    ):
        return True
    is_only_form = sum(element.tag == "form" for element in elements.all) == 1
    return is_only_form and target.detail in ("form", "form[toolname]")
