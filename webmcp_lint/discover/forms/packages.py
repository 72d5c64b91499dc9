"""What the components of well-known packages render, as far as a form can tell."""

import re
from typing import NamedTuple

from webmcp_lint.discover.forms.elements import Attr, Element
from webmcp_lint.discover.forms.rendering import Spot, Tree
from webmcp_lint.evaluate import CancelsSubmit, Lazy, Outside, Prim
from webmcp_lint.model.spans import Span
from webmcp_lint.source.resolve.links import split_name


class Rendered(NamedTuple):
    # The element that gets its props and its children. With none, only the children are rendered.
    tag: str = ""
    shows_children: bool = True
    # It decides when its children are on the page.
    is_switched: bool = False
    # It hands its props to its one child.
    is_slot: bool = False
    # It is a button, beside which a control of this type carries the value.
    hides: str = ""
    # A prop of its own, or a component around it, may give it a label.
    may_label: bool = False
    # Unless it is given an `onSubmit`, it cancels each submission and hands the event to nobody.
    cancels: bool = False


# These props of a known component make it render another.
RENAMING_PROPS = ("as", "component")
_CHILDREN, _NOTHING = Rendered(), Rendered(shows_children=False)
_SWITCHED = Rendered(is_switched=True)
_ICON_PACKS = (
    r"(?:lucide(?:-[\w-]+)?|@lucide|react-icons|@heroicons|@tabler/icons[\w-]*|@phosphor-icons"
    r"|phosphor-\w+|@radix-ui/react-icons|@radix-icons|@mui/icons-material|@ant-design/icons[\w-]*"
    r"|@fortawesome|@iconify|@iconify-icon|react-feather|vue-feather|@remixicon|@hugeicons"
    r"|hugeicons-react|iconoir-react|@iconoir|react-bootstrap-icons|@primer/octicons-react"
    r"|@carbon/icons-\w+|@fluentui/react-icons|@chakra-ui/icons|@element-plus/icons-vue|@vicons"
    r"|@icons-pack|iconsax-react|~icons|virtual:icons|react-spinners|react-loader-spinner)(?:/.*)?"
)
_ROUTER = {"Link": "a", "NavLink": "a", "Form": "form"}
_REKA = {"Label": "label", "Primitive": "div", "Separator": "div"}
# The kits that have one of these names agree on it.
_LAYOUT = {
    **dict.fromkeys(("Box", "Stack", "HStack", "VStack", "Flex", "Grid", "SimpleGrid"), "div"),
    **dict.fromkeys(("Group", "Container", "Center", "Space", "Row", "Col", "Paper"), "div"),
    **dict.fromkeys(("Card", "Typography", "Text", "Heading", "Title", "Divider"), "div"),
    **dict.fromkeys(("Badge", "Loader", "CircularProgress"), "div"),
    **dict.fromkeys(("Button", "IconButton"), "button"),
}
_PLAIN = _LAYOUT | {"Input": "input", "Textarea": "textarea"}
_TAGS: dict[str, dict[str, str]] = {
    "next/link": {"default": "a"},
    "next/image": {"default": "img"},
    "next/form": {"default": "form"},
    "react-textarea-autosize": {"default": "textarea"},
    "react-hook-form": {"Form": "form"},
    "formik": {"ErrorMessage": "span"},
    "@hookform/error-message": {"ErrorMessage": "span"},
    "react-i18next": {"Trans": "span"},
    "react-intl": {"FormattedMessage": "span"},
    "@chakra-ui/react": _PLAIN,
    "@cloudflare/kumo": _PLAIN | {"InputArea": "textarea"},
    "@mantine/core": _PLAIN | {"TextInput": "input"},
    "@radix-ui/themes": _LAYOUT | {"TextField.Root": "input", "TextArea": "textarea"},
    "antd": _LAYOUT | {"Input": "input", "Input.TextArea": "textarea"},
    "flowbite-react": _LAYOUT | {"TextInput": "input", "Textarea": "textarea", "Select": "select"},
    "react-bootstrap": _LAYOUT
    | {"Form": "form", "Form.Group": "div", "Form.Text": "div", "Form.Label": "label"}
    | {"Form.Control": "input", "Form.Select": "select"},
    "vue-router": {"RouterLink": "a"},
    **dict.fromkeys(("reka-ui", "radix-vue"), _REKA),
    "bits-ui": {"Label.Root": "label", "Button.Root": "button", "Separator.Root": "div"},
    # Vue, its router and Nuxt give these to every component.
    "": {"RouterLink": "a", "NuxtLink": "a", "NuxtImg": "img", "I18nT": "span"},
    "@headlessui/react": {name: name.lower() for name in ("Input", "Textarea", "Select", "Button")},
    "@base-ui/react": {"Input": "input", "Button": "button", "Separator": "hr"},
    **dict.fromkeys(("react-router", "react-router-dom", "@remix-run/react", "gatsby"), _ROUTER),
    **dict.fromkeys(("@tanstack/react-router", "@inertiajs/react", "@inertiajs/vue3"), _ROUTER),
}
_OTHERS = {
    "react": {"Fragment": _CHILDREN, "StrictMode": _CHILDREN, "Suspense": _SWITCHED},
    "": {"Transition": _CHILDREN, "TransitionGroup": _CHILDREN, "ClientOnly": _SWITCHED},
    "preact": {"Fragment": _CHILDREN},
    "react-hook-form": {"FormProvider": _CHILDREN},
    "formik": {
        "Formik": _CHILDREN,
        "FormikProvider": _CHILDREN,
        "Form": Rendered("form", cancels=True),
    },
}
_MOTION = ("framer-motion", "motion")
_RADIX = r"@radix-ui/react-([\w-]+)|radix-ui"
_RADIX_PARTS = {
    ("Label", "Root"): Rendered("label"),
    ("Slot", "Root"): Rendered(is_slot=True),
    ("Checkbox", "Root"): Rendered("button", False, hides="checkbox"),
    ("Switch", "Root"): Rendered("button", False, hides="checkbox"),
    ("Select", "Root"): Rendered("button", False, hides="select"),
    ("RadioGroup", "Root"): Rendered("radiogroup"),
    ("RadioGroup", "Item"): Rendered("button", False, hides="radio"),
}
_RADIX_WITHOUT_FIELDS = (
    *("Accordion", "AlertDialog", "AspectRatio", "Avatar", "Collapsible", "Dialog", "DropdownMenu"),
    *("HoverCard", "Popover", "Progress", "ScrollArea", "Separator", "Tabs", "Tooltip"),
    "VisuallyHidden",
)
_CARRIED = ("name", "required", "disabled", "value", "form")


def rendered_by(component: Outside) -> Rendered | None:
    module = component.module
    path = component.path[1:] if component.path[:1] == ("default",) else component.path
    package, _ = split_name(module)
    name = ".".join(path) or "default"
    if re.fullmatch(_ICON_PACKS, module):
        return Rendered("svg")
    if radix := re.fullmatch(_RADIX, module):
        return _radix((radix[1].title().replace("-", ""), *path) if radix[1] else path)
    if package in _MOTION and path:
        is_tag = path[-1].islower() and (path[0] in ("motion", "m") or module.endswith("-client"))
        return Rendered(path[-1]) if is_tag else _SWITCHED if name == "AnimatePresence" else None
    if tag := _TAGS.get(module, _TAGS.get(package, {})).get(name):
        return Rendered(tag, shows_children=tag != "input", may_label=True)
    return _OTHERS.get(package, {}).get(name)


def _radix(path: tuple[str, ...]) -> Rendered | None:
    """Each part has two names, as in `Root` and `Select`, or `Item` and `SelectItem`."""
    if len(path) != 2:
        return None
    primitive, part = path[0], path[1].removeprefix(path[0]) or "Root"
    if path[1] == "Slottable":
        return _CHILDREN
    if primitive in _RADIX_WITHOUT_FIELDS:
        return _NOTHING if part == "Portal" else _SWITCHED
    return _RADIX_PARTS.get((primitive, part))


def add(
    tree: Tree, known: Rendered, span: Span, spot: Spot, given: dict[str, Attr], has_spread: bool
) -> Spot:
    """Put the component's own elements into the tree, and give the spot for its children."""
    if not known.tag:
        return spot.under(object()) if known.is_switched else spot
    element = tree.add(known.tag, span, spot)
    element.attributes, element.has_spread = given, has_spread
    # Some kits have names of their own for these attributes.
    element.has_spread |= bool(given.keys() & {"isrequired", "isdisabled", "isreadonly"})
    element.may_be_labelled, element.is_wrapped = known.may_label, True
    add_own_handler(known, element)
    if known.tag == "span":
        tree.add_unknown_text("a component renders it", span, spot.inside(element))
    if known.hides:
        element.attributes = {key: given[key] for key in given.keys() - _CARRIED}
        _add_hidden(tree, known.hides, element, spot, given)
    return spot.inside(element)


def add_own_handler(known: Rendered, form: Element) -> None:
    if known.cancels and not form.has_spread:
        handler = Lazy.of(CancelsSubmit("handler", form.span))
        form.attributes.setdefault("onsubmit", Attr(form.span.at_start(), handler, form.span))


def _add_hidden(tree: Tree, kind: str, button: Element, spot: Spot, given: dict[str, Attr]) -> None:
    span = button.span
    control = tree.add("select" if kind == "select" else "input", span, spot)
    # A select's options are collected once the page runs.
    control.is_open = kind == "select"
    control.has_spread = button.has_spread
    if kind == "radio":
        group = next((above for above in button.ancestors() if above.tag == "radiogroup"), None)
        control.has_spread |= group is None or group.has_spread
        given = (group.attributes if group else {}) | given
    control.attributes = {key: given[key] for key in _CARRIED if key in given}
    control.attributes["type"] = Attr(span, Lazy.of(Prim(kind, span)), span)
