// Sort and search the table of students, and open one of them.
"use strict";

const element = (selector) => document.querySelector(selector);
const body = element("#students tbody");
const search = element("#search");
const panel = element("dialog");
const rows = [...body.rows];
const collator = new Intl.Collator(undefined, { numeric: true });
let opened;

// Whoever types a name without its accents still finds it.
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = new Map(
  rows.map((row) => {
    const { words, mistakes } = row.dataset;
    return [row, plain(`${words} ${mistakes} ${row.lastElementChild.textContent}`)];
  }),
);

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const [row, text] of searchable) {
    // A mistake's whole name must not find those whose names start with it.
    row.hidden = !words.every((word) => text.includes(word.includes(":") ? ` ${word} ` : word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  element("#shown").textContent = `${shown} of ${rows.length}. Click one to read their feedback.`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  element("th[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = heading.matches(".number") ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => [row.cells[heading.cellIndex].textContent.trim(), row]);
  // An empty cell is no zero, so it comes last either way.
  keyed.sort(([a], [b]) => !a - !b || sign * compare(a, b));
  body.replaceChildren();
  body.append(...keyed.map(([, row]) => row));
}

function open(row) {
  if (!row) return;
  opened = row;
  element("#student").replaceChildren(row.querySelector("template").content.cloneNode(true));
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
}

function step(by) {
  const shown = [...body.rows].filter((row) => !row.hidden);
  open(shown[shown.indexOf(opened) + by]);
}

search.addEventListener("input", filter);
body.addEventListener("click", (event) => open(event.target.closest("tr")));
panel.addEventListener("click", (event) => event.target === panel && panel.close());
element("#close").addEventListener("click", () => panel.close());
element("#previous").addEventListener("click", () => step(-1));
element("#next").addEventListener("click", () => step(1));
for (const heading of document.querySelectorAll("#students th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const button of document.querySelectorAll("[data-find]")) {
  button.addEventListener("click", () => {
    search.value = button.dataset.find;
    filter();
    element("#students").scrollIntoView();
  });
}
filter();
sortBy(element("#students th"));
