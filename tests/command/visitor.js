// Uses the page as a reader would, and leaves what it saw in the title. A fact is null if the page
// has nothing to try it on.
{
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const width = (element) => Math.round(element.getBoundingClientRect().width);
  const isOrdered = (numbers, sign) =>
    numbers.every((number, at) => at === 0 || (sign > 0 ? numbers[at - 1] <= number : numbers[at - 1] >= number));

  function zooms(chart) {
    const boxes = all("button", chart);
    const narrowest = boxes.toSorted((a, b) => width(a) - width(b))[0];
    const before = width(narrowest);
    const skipsThin = boxes.every((box) => width(box) >= 10 || box.tabIndex < 0);
    narrowest.click();
    const zoomsIn = width(narrowest) === width(boxes[0]) && narrowest.tabIndex === 0;
    boxes[0].click();
    return skipsThin && zoomsIn && width(narrowest) === before && all(".key i", chart).length > 0;
  }

  function sorts(table) {
    const rows = () => [...table.tBodies[0].rows];
    const totals = table.tFoot.textContent;
    return all("th.number[tabindex]", table).every((heading) => {
      const column = () => rows().map((row) => row.cells[heading.cellIndex]?.textContent ?? "");
      const exact = (text) => (/^\d+$/.test(text) ? BigInt(text) : parseFloat(text));
      const numbers = () => column().filter((text) => /\d/.test(text)).map(exact);
      const first = column().join();
      heading.click();
      const falls = isOrdered(numbers(), -1);
      const isFlat = new Set(rows().map((row) => getComputedStyle(row.cells[0]).paddingLeft)).size === 1;
      heading.click();
      const rises = isOrdered(numbers(), 1);
      heading.click();
      return falls && rises && isFlat && column().join() === first && table.tFoot.textContent === totals;
    });
  }

  function jumps(link) {
    link.click();
    const row = document.querySelector(".listing :target");
    const { top, bottom } = row.getBoundingClientRect();
    const frame = row.closest(".listing").getBoundingClientRect();
    const isInView = top >= Math.max(0, frame.top) && bottom <= Math.min(innerHeight, frame.bottom);
    return isInView && getComputedStyle(row).outlineStyle !== "none";
  }

  const ofAll = (things, holds) => (things.length ? things.every(holds) : null);
  const folded = all(".more:not([hidden])").length;
  all("details").forEach((part) => (part.open = true));
  all(".more:not([hidden])").forEach((button) => button.click());
  const links = all("td a");
  document.title = JSON.stringify({
    fits: document.documentElement.scrollWidth <= document.documentElement.clientWidth,
    loadsNothing: performance.getEntriesByType("resource").length + document.images.length === 0,
    unfolds: folded ? all("tr[hidden], .more:not([hidden])").length === 0 : null,
    zooms: ofAll(all(".icicle"), zooms),
    sorts: ofAll(all(".sortable"), sorts),
    jumps: ofAll([...links.slice(0, 8), ...links.slice(-8)], jumps),
    labels: all(".icicle button").map((box) => [...new TextEncoder().encode(box.textContent)]),
  });
}
