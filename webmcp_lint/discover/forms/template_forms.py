"""The forms of a Vue or Svelte file, each as it is rendered."""

from collections.abc import Iterator
from functools import partial

from webmcp_lint.discover.forms.elements import Element, Elements, ElementsWithRendering
from webmcp_lint.discover.forms.rendering import Tree
from webmcp_lint.discover.forms.template_elements import TemplateRenderer
from webmcp_lint.evaluate import LimitError, Template
from webmcp_lint.model import limits
from webmcp_lint.source.components import is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Tag

_DIRECTIVES = ("v-", "use:")
_NAMING = ("toolname", "tooldescription")


def rendered_forms(
    written: Elements, document: Document, form: Element, tag: Tag
) -> Iterator[tuple[Elements, Element]]:
    """`written` are the file's elements as they stand, of which `form` is the one of `tag`."""
    is_named = any(name in form.attributes for name in _NAMING)
    if not (is_named or form.has_spread) or not (
        form.tag == "form" or (form.is_component and is_named)
    ):
        return
    machine = written.machine
    whole = Template.of(machine, document)
    try:
        found = machine.on_budget(limits.STEPS_PER_VALUE, partial(whole.renderings, tag, _NAMING))
    except LimitError:
        found = [whole.in_any_round(tag.span)]
    is_literal = "toolname" in form.attributes and form.attributes["toolname"].is_literal
    for template in found:
        tree = Tree(machine, tag.span)
        TemplateRenderer(tree).tag(template, tag, tree.top)
        for made in tree.all:
            if made.tag.endswith("form") and _is_named_here(made, tag):
                if made.span == tag.span:
                    # With the directives, such as `@submit.prevent`, that are no attributes.
                    made.attributes |= {
                        k: a
                        for k, a in form.attributes.items()
                        if ("submit" in k and k != "toolautosubmit") or k.startswith(_DIRECTIVES)
                    }
                made.span, made.parent = tag.span, form.parent
                made.is_repeated, made.is_wrapped = form.is_repeated, form.is_component
                made.is_doubtful = not template.is_exact and not is_literal
                # A component decides when it shows its form, and its users when they show it.
                is_direct = template == whole and not form.is_component
                made.branch = form.branch if is_direct else object()
                yield ElementsWithRendering(written, form, tree.all), made


def _is_named_here(form: Element, tag: Tag) -> bool:
    """If another component writes the attribute, the form is found from that one."""
    files = [form.attributes[name].name_span.file for name in _NAMING if name in form.attributes]
    if not files or files[0] is tag.span.file:
        return bool(files)
    return form.span == tag.span and not is_component(files[0].path)
