// The address holds the whole state, as in #show=late&q=ann&sort=-score&student=submission_7.
const byId = (id) => document.getElementById(id);
const [table, search, clear, dialog] = ["table", "search", "clear", "feedback"].map(byId);
const selections = new Map(Object.entries(JSON.parse(byId("selections").textContent)));
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
const state = () => new URLSearchParams(location.hash.slice(1));
let drawn = new URLSearchParams();

// These letters have no accent that Unicode can take off.
const LETTERS = { ł: "l", ø: "o", đ: "d", ð: "d", ı: "i", ħ: "h", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[^ -~]/g, (c) => LETTERS[c] ?? c).replace(/\p{M}/gu, "");
const texts = rows.map((row) => {
  const cells = [...row.cells].filter((cell) => !cell.matches(".number"));
  const text = [row.dataset.text, ...cells.map((cell) => cell.textContent)].join(" ");
  return plain(text).replace(/[^\p{L}\p{N}\s]/gu, "");
});

function filter(show, query) {
  const [label, members] = selections.get(show) ?? (show ? [show, []] : ["", rows.keys()]);
  const chosen = new Set(members);
  const words = plain(query).match(/[\p{L}\p{N}]+/gu) ?? [];
  rows.forEach((row, n) => {
    row.hidden = !(chosen.has(n) && words.every((word) => texts[n].includes(word)));
  });
  if (search.value !== query) search.value = query;
  clear.hidden = !label;
  clear.textContent = `Only: ${label} ×`;
  const shown = rows.filter((row) => !row.hidden).length;
  byId("shown").textContent = `${shown} of ${rows.length}. Choose a name for its feedback.`;
}

function sort(order) {
  const sign = order.startsWith("-") ? -1 : 1;
  const heading = headings.find((each) => each.dataset.sort === order.replace("-", ""));
  headings.forEach((each) => each.removeAttribute("aria-sort"));
  heading?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map((row) => [row.cells[heading?.cellIndex]?.textContent ?? "", row]);
  const blank = heading?.dataset.sort === "change" ? 0 : -1e9;
  const compare = heading?.matches(".number") ? (a, b) => (a || blank) - (b || blank) : collator.compare;
  keyed.sort(([a], [b]) => sign * compare(a, b));
  table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
}

function open(name) {
  const n = rows.findIndex((row) => row.dataset.name === name);
  if (n < 0) return dialog.close();
  byId("who").textContent = rows[n].querySelector("a").textContent;
  dialog.querySelector("article").innerHTML = byId(`feedback-${n}`).textContent;
  // Closing gives the focus back to what had it, which after a reload is nothing.
  if (document.activeElement === document.body) rows[n].querySelector("a").focus({ preventScroll: true });
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function draw() {
  const now = state();
  if (now.get("sort") !== drawn.get("sort")) sort(now.get("sort") ?? "");
  filter(now.get("show"), now.get("q") ?? "");
  open(now.get("student"));
  drawn = now;
}

function go(changes, method = "pushState") {
  const next = state();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  history[method]({ opened: Boolean(changes.student) }, "", `#${next}`);
  draw();
}

function showListing() {
  byId("listing").scrollIntoView();
  if (!dialog.open) byId("listing").focus();
}

function close() {
  if (history.state?.opened) history.back();
  else go({ student: "" }, "replaceState"); // it was opened by a link from elsewhere
}

document.querySelector("body").addEventListener("click", (event) => {
  const target = event.target;
  const row = getSelection().isCollapsed ? target.closest("#table tbody tr") : null;
  const link = target.closest("a[href^='#']") ?? row?.querySelector("a");
  const heading = target.closest("[data-sort]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const { show, student } = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
    go(student ? { student } : { show, q: "" });
    if (show) showListing();
  } else if (heading) {
    const column = heading.dataset.sort;
    go({ sort: state().get("sort") === column ? `-${column}` : column });
  } else if (target === clear) {
    go({ show: "" });
    search.focus();
  } else if (target === dialog || target.id === "close") {
    close();
  }
});
// Escape closes the dialog by itself, and the address follows.
dialog.addEventListener("close", () => !dialog.open && state().has("student") && close());
// A search is one step of the history, however many letters it has.
search.addEventListener("input", () => go({ q: search.value }, drawn.has("q") ? "replaceState" : "pushState"));
addEventListener("popstate", draw);
draw();
const isVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (isVisit && ["show", "q", "sort"].some((key) => drawn.has(key))) showListing();
