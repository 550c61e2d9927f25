/** A narrower box cannot show that it has the focus, so the keyboard skips it. In pixels. */
const MIN_FOCUS_WIDTH = 12;
/** A tree opens as deep as it can within this many rows. */
const MAX_OPEN_ROWS = 60;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function activateChart(chart) {
  const boxes = [...chart.querySelectorAll("button")];
  const skipThinBoxes = () => {
    const widths = boxes.map((box) => box.offsetWidth);
    boxes.forEach((box, at) => (box.tabIndex = widths[at] < MIN_FOCUS_WIDTH ? -1 : 0));
  };
  chart.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    for (const level of chart.querySelectorAll(".level")) {
      level.classList.toggle("zoomed", level.contains(target));
    }
    const { place, row } = target.dataset;
    const where = row ? element("a", { href: `#${row}`, textContent: place }) : place;
    chart.querySelector("output").replaceChildren(target.title, ...(place ? [", at ", where] : []));
    skipThinBoxes();
  });
  skipThinBoxes();
  new ResizeObserver(skipThinBoxes).observe(chart);
}

/** Whole numbers become BigInts, as a Number would take two totals above 2^53 for equal. */
function numberIn(text) {
  if (/^-?\d+$/.test(text)) return BigInt(text);
  const number = parseFloat(text);
  return Number.isNaN(number) ? null : number;
}

/** The rows in the order of a column, with those that have no value there last. */
function sortedBy(rows, heading, sign) {
  const isNumeric = heading.matches(".number");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = isNumeric ? (a, b) => (a > b) - (a < b) : collator.compare;
  const keyed = rows.map((row) => {
    const text = row.cells[heading.cellIndex]?.textContent.trim() ?? "";
    return { row, key: isNumeric ? numberIn(text) : text || null };
  });
  const filled = keyed.filter(({ key }) => key !== null).sort((a, b) => sign * compare(a.key, b.key));
  return [...filled, ...keyed.filter(({ key }) => key === null)].map(({ row }) => row);
}

const depthOf = (row) => Number(row?.dataset.depth ?? 0);

/** Gives each row that has children a button that folds them. A large tree starts folded. */
function addFolds(rows, refresh) {
  const closedFrom = Math.max(1, rows.map(depthOf).sort((a, b) => a - b)[MAX_OPEN_ROWS] - 1);
  rows.forEach((row, at) => {
    if (depthOf(rows[at + 1]) <= depthOf(row)) return;
    const fold = element("button", { className: "fold", ariaLabel: "Show the levels within" });
    fold.ariaExpanded = !(depthOf(row) >= closedFrom);
    fold.onclick = () => {
      fold.ariaExpanded = fold.ariaExpanded !== "true";
      refresh();
    };
    row.cells[0].prepend(fold);
  });
}

function activateTable(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  let rest = table.nextElementSibling;
  const count = rows.length + Number(rest?.dataset.rows ?? 0);
  const loadTheRest = () => {
    if (!rest) return;
    const loaded = element("tbody", { innerHTML: rest.textContent }).rows;
    rows.push(...loaded);
    body.append(...loaded);
    rest = null;
  };
  const more = element("button", { className: "more", textContent: `Show all ${count} rows` });
  let shown = Number(table.dataset.first);
  const refresh = () => {
    const isTree = !table.matches(".sorted");
    let closedAt = Infinity;
    [...body.rows].forEach((row, at) => {
      const isInsideClosed = isTree && depthOf(row) > closedAt;
      row.hidden = isInsideClosed || at >= shown;
      if (isInsideClosed) return;
      closedAt = row.querySelector(".fold[aria-expanded=false]") ? depthOf(row) : Infinity;
    });
    more.hidden = !rest && !rows.some((row) => row.hidden);
  };
  more.onclick = () => {
    loadTheRest();
    shown = Infinity;
    for (const fold of table.querySelectorAll(".fold")) fold.ariaExpanded = true;
    refresh();
  };
  table.parentElement.after(more);
  addFolds(rows, refresh);
  refresh();

  // A heading sorts its column down, then up, and then puts the rows back in their first order.
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of count > 1 ? headings : []) {
    const sort = () => {
      loadTheRest();
      const order = { null: "descending", descending: "ascending" }[heading.ariaSort] ?? null;
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      table.classList.toggle("sorted", order !== null);
      body.append(...(order ? sortedBy(rows, heading, order === "ascending" ? 1 : -1) : rows));
      refresh();
    };
    heading.tabIndex = 0;
    heading.addEventListener("click", sort);
    heading.addEventListener("keydown", ({ key }) => key === "Enter" && sort());
  }
}

document.querySelectorAll(".sortable").forEach(activateTable);
document.querySelectorAll(".icicle").forEach(activateChart);
