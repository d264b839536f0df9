// Fit explorers to a phone's width: the title becomes text that can wrap, and the two halves of
// the chart are stacked vertically, as live views of the same SVG.
const CHART_TITLE_HEIGHT = 30;

// Return an x coordinate in the middle half of `svg` that no element except `title` overlaps.
function findGutter(svg, title) {
  const { width } = svg.viewBox.baseVal;
  const svgBounds = svg.getBoundingClientRect();
  const occupiedRanges = [...svg.querySelectorAll(".role-axis, text, line, g > path:not(.background, .foreground)")]
    .filter((element) => element !== title)
    .map((element) => element.getBoundingClientRect())
    .map((bounds) => [bounds.left, bounds.right].map((x) => ((x - svgBounds.left) * width) / svgBounds.width));
  return Array.from({ length: width / 2 }, (_, offset) => width / 4 + offset)
    .findLast((x) => !occupiedRanges.some(([left, right]) => left - 3 < x && x < right + 3));
}

function stackChart(chart, index) {
  const svg = chart.querySelector("svg");
  const title = svg.querySelector("text");
  const { width, height } = svg.viewBox.baseVal;
  const gutterX = findGutter(svg, title);
  svg.querySelector(":scope > g").id = `explorer-${index}`;
  const views = (gutterX ? [[0, gutterX], [gutterX, width]] : [[0, width]]).map(([left, right]) => {
    const size = `width="${right - left}" height="${height - CHART_TITLE_HEIGHT}"`;
    // The inner svg crops the chart, and the outer one scales it.
    return `<svg viewBox="0 0 ${right - left} ${height - CHART_TITLE_HEIGHT}"><svg ${size}>
      <use href="#explorer-${index}" x="${-left}" y="${-CHART_TITLE_HEIGHT}"/></svg></svg>`;
  });
  chart.insertAdjacentHTML("beforebegin", `<div class="stacked"><p></p>${views.join("")}</div>`);
  const copyTitle = () => (chart.previousSibling.firstChild.textContent = title.textContent);
  new MutationObserver(copyTitle).observe(title, { childList: true });
  copyTitle();
}

// The extra views slow down the sliders, so they are created only on narrow screens.
const narrowScreenQuery = matchMedia("(max-width: 600px)");
function stackVisibleCharts() {
  if (!narrowScreenQuery.matches) return;
  document.querySelectorAll(".explorer .drawing").forEach((chart, index) => {
    // A chart inside a closed <details> has no layout to measure.
    if (!chart.closest("details:not([open]), .explorer:has(.stacked)")) stackChart(chart, index);
  });
}
explorersReady.then(() => {
  stackVisibleCharts();
  narrowScreenQuery.addEventListener("change", stackVisibleCharts);
  document.addEventListener("toggle", stackVisibleCharts, true);
});
