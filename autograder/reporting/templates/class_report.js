const table = document.getElementById("table");
const search = document.getElementById("search");
const clear = document.getElementById("clear");
const dialog = document.getElementById("feedback");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
const unaccented = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = new Map(
  rows.map((row) => [row, unaccented([...row.cells].map((cell) => cell.textContent).join(" "))]),
);
let tag = "";

function filter() {
  const wanted = unaccented(search.value.trim());
  for (const row of rows) {
    const tagged = !tag || row.dataset.tags.split(" ").includes(tag);
    row.hidden = !(tagged && texts.get(row).includes(wanted));
  }
  clear.hidden = !tag;
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent =
    `${shown} of ${rows.length}. Click a row for its feedback, or a heading to sort.`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = heading.classList.contains("number")
    ? (a, b) => (a.dataset.value || -1e9) - (b.dataset.value || -1e9)
    : (a, b) => collator.compare(a.textContent, b.textContent);
  const column = heading.cellIndex;
  rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  table.tBodies[0].replaceChildren(...rows);
}

function openFeedback(row) {
  const feedback = row.querySelector("template").content.cloneNode(true);
  dialog.querySelector("article").replaceChildren(feedback);
  dialog.showModal();
  dialog.scrollTop = 0;
}

for (const button of document.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => {
    tag = button.dataset.show;
    search.value = "";
    clear.textContent = `Only: ${button.dataset.label} ×`;
    filter();
    document.getElementById("students").scrollIntoView();
  });
}
clear.addEventListener("click", () => {
  tag = "";
  filter();
});
search.addEventListener("input", filter);
headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
rows.forEach((row) => row.addEventListener("click", () => openFeedback(row)));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
filter();
