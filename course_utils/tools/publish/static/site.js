// Adjust the Sphinx theme: notebook downloads, search summaries, wide tables and printing.

// A file: page can load scripts, but can neither fetch nor download other files.
if (location.protocol === "file:") {
  DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[download][href$='.ipynb']");
    if (!link) return;
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}

// Each notebook's .ipynb.js script calls this function.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// Search summaries quote the <main> element, which also contains the theme's menus.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const originalHtmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    article.querySelectorAll(".lesson-links, .run-elsewhere, .exercise").forEach((menu) => menu.remove());
    return originalHtmlToText(`<main role="main">${article.innerHTML}</main>`, anchor);
  };
});

// Add the class "wide" to a container whose table overflows. site.css then shows a scroll hint.
const tableOverflowObserver = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) target.classList.toggle("wide", target.scrollWidth > target.clientWidth + 1);
}));
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".pst-scrollable-table-container").forEach((container) => tableOverflowObserver.observe(container));
});

const PRINTABLE_WIDTH_PX = 660; // The width inside the margins of A4, which is narrower than Letter.

addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll(".cell_output table")) {
    // The printed font size is 13/16 of the screen font size.
    table.style.setProperty("--print-zoom", Math.min(1, PRINTABLE_WIDTH_PX / (table.offsetWidth * 0.82)));
  }
  // Always print with the light theme.
  const rootDataset = document.documentElement.dataset;
  const screenTheme = rootDataset.theme;
  rootDataset.theme = "light";
  addEventListener("afterprint", () => (rootDataset.theme = screenTheme), { once: true });
});
