/**
 * Runs apart from the page's own code, and writes its tool forms as plain HTML. Styles are as
 * computed, and a custom element becomes a <div>, so that the text can be read like any page.
 *
 * @param {number} count How many of the nodes are forms that the browser has made tools of.
 * @param {...(Element | null)} nodes Those forms, and then the node of each of Chromium's issues.
 */
export default function read(count, ...nodes) {
  const TELLING = ["toolname", "name", "id", "type", "placeholder"];
  const KEPT = new RegExp(
    "^(tool[\\w-]*|aria-\\w+|(data-)?netlify-honeypot|data-stripe|for|form|value|required|" +
      "disabled|readonly|multiple|autocomplete|tabindex|hidden|allow)$",
  );
  const VOID = /^(input|img|br|hr|area|col|embed|source|track|wbr|link|meta|base)$/;
  const LEFT_OUT = /^(script|style|svg|template|noscript|datalist|option|optgroup)$/;
  const HAS_MEANING = /^(form|fieldset|legend|label|input|select|textarea|button|output)$/;
  const STYLES = ["display", "opacity", "width", "height", "overflow", "left", "right", "top"];

  /** A form's fields hide its own members. @param {Node} node @param {string} key */
  const own = (node, key) => Reflect.get(HTMLFormElement.prototype, key, node);
  /** @param {Node} node @returns {string} */
  const tagOf = (node) => own(node, "localName");
  /** @param {Node} node @returns {Attr[]} */
  const attributesOf = (node) => [...own(node, "attributes")];
  /** @param {Node} node @param {string} name */
  const attribute = (node, name) => attributesOf(node).find((it) => it.name === name)?.value;
  /** @param {Node} node */
  const isMarked = (node) => attributesOf(node).some(({ name }) => name.startsWith("tool"));
  /** @param {Node} outer @param {Node} inner */
  const holds = (outer, inner) => Node.prototype.contains.call(outer, inner);
  /** Nothing is left that looks like a template's placeholder. @param {string} text */
  const escaped = (text) => text.replace(/["&<>{}%@$#[]/g, (mark) => `&#${mark.charCodeAt(0)};`);

  /** @param {Element} element */
  function styleOf(element) {
    const style = getComputedStyle(element);
    const parent = own(element, "parentElement");
    const isOwn = !parent || getComputedStyle(parent).visibility !== style.visibility;
    const names = [...STYLES, "margin-left", ...(isOwn ? ["visibility"] : [])];
    return names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";");
  }

  /** @param {Element} element @param {string} tag @param {string} content */
  function written(element, tag, content) {
    const all = attributesOf(element);
    const kept = [
      ...TELLING.flatMap((wanted) => all.filter(({ name }) => name === wanted)),
      ...all.filter(({ name }) => KEPT.test(name) && !TELLING.includes(name)),
    ];
    const attributes = kept.map(({ name, value }) => ` ${name}="${escaped(value)}"`).join("");
    const start = `\n<${tag}${attributes} style="${escaped(styleOf(element))}">`;
    return VOID.test(tag) ? start : `${start}${content}</${tag}>`;
  }

  /** @param {Node} node @returns {string} */
  function whole(node) {
    if (node instanceof Text) return escaped(node.data);
    if (!(node instanceof Element) || LEFT_OUT.test(tagOf(node))) return "";
    const tag = tagOf(node);
    const content = [...own(node, "childNodes")].map(whole).join("");
    // What a custom element does with an attribute is its own affair.
    if (tag.includes("-")) return `<div style="${escaped(styleOf(node))}">${content}</div>`;
    if (!content && !HAS_MEANING.test(tag) && !isMarked(node)) return "";
    const keepsTag = HAS_MEANING.test(tag) || (isMarked(node) && /^[a-z0-9]+$/.test(tag));
    return written(node, keepsTag ? tag : "div", content);
  }

  /** With the controls and labels that stand outside it. @param {Element} form */
  function partsOf(form) {
    /** @type {HTMLInputElement[]} */
    const controls = [...own(form, "elements")];
    const others = [...new Set(controls.flatMap((it) => [...(it.labels ?? []), it]))];
    const outside = others.filter((it) => !holds(form, it) && !holds(it, form));
    return [form, ...outside.filter((it) => !outside.some((o) => o !== it && holds(o, it)))];
  }

  // A closed shadow root can be reached only through a node that the browser has named.
  const named = nodes.map((node) => node && Node.prototype.getRootNode.call(node));
  const roots = new Set([document, ...named.filter((root) => root instanceof ShadowRoot)]);
  /** @type {Element[]} */
  const elements = [];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const isFrame = element instanceof HTMLIFrameElement && element.hasAttribute("allow");
      if (isFrame || isMarked(element)) elements.push(element);
      if (own(element, "shadowRoot")) roots.add(own(element, "shadowRoot"));
    }
  }

  const tools = new Set(nodes.slice(0, count));
  const forms = elements.filter((element) => element instanceof HTMLFormElement);
  const parts = forms.map(partsOf);
  const strays = elements.filter(
    (it) => /^[a-z0-9]+$/.test(tagOf(it)) && !parts.flat().some((part) => holds(part, it)),
  );
  return {
    markup: [
      ...forms.map((form, index) => ({
        html: parts[index].map(whole).join(""),
        isForm: true,
        tool: tools.has(form) ? attribute(form, "toolname") : null,
      })),
      { html: strays.map((it) => written(it, tagOf(it), "")).join(""), isForm: false },
    ],
    issues: nodes.slice(count).map((node) => {
      if (!node || !own(node, "isConnected")) return null;
      const names = TELLING.filter((name) => attribute(node, name));
      const attributes = names.map((name) => ` ${name}="${attribute(node, name)}"`);
      return `<${tagOf(node)}${attributes.join("")}>`;
    }),
  };
}
