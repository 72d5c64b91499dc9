"""The attributes about tools that an element has."""

from collections.abc import Iterator

from webmcp_lint.discover.forms.elements import Attr, Element, Elements
from webmcp_lint.evaluate import Prim, terms
from webmcp_lint.model.forms import Attribute
from webmcp_lint.source.components import is_component

AUTOSUBMIT = "toolautosubmit"


def attributes_of(elements: Elements, element: Element) -> Iterator[Attribute]:
    tag = "form" if element.is_component else element.tag
    for name, attribute in element.attributes.items() if _reaches_page(element) else ():
        if name.startswith("tool") or (name == "allow" and element.tag == "iframe"):
            term = elements.value(element, name)
            text = term.text if isinstance(term, Prim) and attribute.is_literal else None
            found = Attribute(name, attribute.name_span, tag, text, frozenset(element.attributes))
            if term and name == AUTOSUBMIT and is_dropped(elements, element):
                found = found._replace(is_dropped=True)
            elif name == AUTOSUBMIT and _renders_false(elements, attribute):
                found = found._replace(text="false")
            yield found


def is_dropped(elements: Elements, element: Element) -> bool:
    """Its `toolautosubmit` is a boolean, which React renders only for attributes that it knows."""
    term = (
        elements.value(element, AUTOSUBMIT)
        if element.renderer == "react" and _reaches_page(element)
        else None
    )
    options = terms.present(term) if term else []
    values = [option.value if isinstance(option, Prim) else "" for option in options]
    return True in values and all(isinstance(value, bool) for value in values)


def _reaches_page(element: Element) -> bool:
    """A component's props are its own affair, unless it is known to hand them to a `<form>`."""
    return not element.is_component or element.is_wrapped


def _renders_false(elements: Elements, attribute: Attr) -> bool:
    """Svelte and Vue 3 take `false` for text, unless they know the attribute to be a boolean."""
    machine, path = elements.machine, attribute.span.file.path
    is_old_vue = path.endswith(".vue") and machine.project.version_of("vue", path).major == 2
    term = machine.attempt(attribute.lazy.get) if is_component(path) and not is_old_vue else None
    return isinstance(term, Prim) and term.value is False
