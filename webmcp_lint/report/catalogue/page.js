// Search and filters for the catalogue. It only hides and shows what the page already holds.

// The linted text of a tool, without the labels that every tool has.
const SEARCHED = "h3, .badge.hint, .prose, tbody th, .type, .keyword, .notes, dd:not(.size)";

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(text: string | undefined) => string[]} */
const wordsOf = (text) => text?.match(/\S+/g) ?? [];
/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
/** @type {(elements: HTMLElement[]) => string} */
const textOf = (elements) => folded(elements.map((element) => element.textContent).join("\n"));
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const form = /** @type {HTMLFormElement} */ (byId("filters"));
const search = /** @type {HTMLInputElement} */ (form.elements.namedItem("words"));
const folds = /** @type {HTMLDetailsElement[]} */ (all(".tool > details"));
const chart = byId("costliest");
const tools = new Map(
  all(".tool[id]").map((card) => [
    card.dataset.tool,
    {
      text: textOf(all(SEARCHED, card)),
      tokens: Number(card.dataset.tokens),
      severity: wordsOf(card.dataset.severity),
      hint: wordsOf(card.dataset.hint),
    },
  ]),
);
const groups = all(".group").map((section) => ({
  section,
  places: textOf(all(":scope > header code", section)),
  rows: all(".tool", section),
}));

function filter() {
  const chosen = new FormData(form);
  const words = wordsOf(folded(search.value));
  /** @type {(name: string, own: string[]) => boolean} */
  const isChosen = (name, own) =>
    !chosen.has(name) || chosen.getAll(name).some((value) => own.includes(String(value)));
  /** @type {Map<string | undefined, number>} */
  const costs = new Map();
  for (const { section, places, rows } of groups) {
    for (const row of rows) {
      const tool = tools.get(row.dataset.tool);
      const matches =
        tool &&
        isChosen("severity", tool.severity) &&
        isChosen("hint", tool.hint) &&
        words.every((word) => tool.text.includes(word) || places.includes(word));
      row.hidden = !matches;
      if (matches) costs.set(row.dataset.tool, tool.tokens);
    }
    section.hidden = rows.every((row) => row.hidden);
  }
  let room = Number(chart.dataset.rows);
  for (const bar of all("li", chart)) bar.hidden = !(costs.has(bar.dataset.tool) && room-- > 0);
  const tokens = [...costs.values()].reduce((sum, cost) => sum + cost, 0);
  const share = costs.size < tools.size ? `${costs.size.toLocaleString("en")} of ` : "";
  byId("count").textContent = `${share}${counted(tools.size, "tool")}, ${counted(tokens, "token")}`;
  byId("empty").hidden = costs.size > 0;
}

function clear() {
  form.reset();
  filter();
}

const areAllOpen = () => folds.every((fold) => fold.open);

function nameFoldButton() {
  byId("fold").textContent = areAllOpen() ? "Collapse all" : "Expand all";
}

/** Unfold what a link leads to, and bring it back if a filter has hidden it.
 * @param {string} hash */
function reveal(hash) {
  const target = hash ? document.getElementById(hash.slice(1)) : null;
  if (target?.closest("[hidden]")) clear();
  target?.querySelector(":scope > details")?.setAttribute("open", "");
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", clear);
byId("fold").addEventListener("click", () => {
  const open = !areAllOpen();
  for (const fold of folds) fold.open = open;
  nameFoldButton();
});
// `toggle` does not bubble.
byId("tools").addEventListener("toggle", nameFoldButton, { capture: true });
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement) reveal(target.hash);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

form.hidden = false;
// In one column, the charts would stand between the search and its results.
if (!matchMedia("(min-width: 60rem)").matches) byId("charts").removeAttribute("open");
filter();
reveal(location.hash);
nameFoldButton();
