// A column of numbers is aligned to the right and any other to the left, heading and all.
// A last column of verdicts is marked for the theme, which keeps it in view.

const NUMBER = /^[-+−]?[\d.,]*\d(e[-+]?\d+)?\s?(%|×|[a-zµ]{1,3})?$/i;
const BLANK = /^(|\.\.\.|-|–|—|NaN|<NA>|None|-?inf)$/;

/** A table's columns, counted from the right: pandas leaves out cells on the left, where an index repeats. */
function columnsOf(table) {
  const columns = [];
  for (const row of table.rows) {
    let place = 0;
    for (const cell of [...row.cells].reverse()) {
      (columns[place] ??= []).push(cell);
      place += cell.colSpan;
    }
  }
  return columns;
}

for (const table of document.querySelectorAll("main table")) {
  table.classList.toggle("judged", table.querySelector("thead th:last-child")?.textContent === "Verdict");
  for (const cells of columnsOf(table).filter(Boolean)) {
    const texts = cells.filter((cell) => cell.matches("td")).map((cell) => cell.textContent.trim());
    const filled = texts.filter((text) => !BLANK.test(text));
    const side = filled.length && filled.every((text) => NUMBER.test(text)) ? "right" : "left";
    for (const cell of cells) cell.style.textAlign = cell.colSpan > 1 ? "center" : side;
  }
}
