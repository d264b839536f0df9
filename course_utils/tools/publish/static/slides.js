// Initialize a reveal.js deck: its fragments, font sizes, and keyboard and mouse handling.
const slides = [...document.querySelectorAll(".slide")];
const queryParameters = new URLSearchParams(location.search);

// Turn the elements after each pause marker into a fragment, which the next click reveals.
for (const slide of slides) {
  let pauseCount = 0;
  for (const element of [...slide.children]) {
    if (element.matches(".pause")) {
      pauseCount++;
      element.remove();
    } else if (pauseCount) {
      element.classList.add("fragment");
      element.dataset.fragmentIndex = pauseCount;
    }
  }
}

// The speaker window numbers slides from 0, which would move the main window one slide back.
// Without a URL fragment, a preview waits for the main window's slide index.
if (queryParameters.has("receiver")) {
  history.replaceState(null, "", location.href.split("#")[0]);
  document.querySelector(".reveal > footer").remove(); // Its links would replace the preview.
}

const revealReady = Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  hash: true,
  hashOneBasedIndex: true,
  slideNumber: "c/t",
  navigationMode: "linear",
  controlsTutorial: false,
  controlsBackArrows: "visible",
  transition: "none",
  scrollActivationWidth: null,
  pdfMaxPagesPerSlide: 1,
  pdfSeparateFragments: false,
  plugins: [RevealNotes],
});

function isContentWithinBounds(slide) {
  const bounds = slide.getBoundingClientRect();
  const scale = bounds.width / slide.offsetWidth;
  const bottom = bounds.bottom - scale * parseFloat(getComputedStyle(slide).paddingBottom);
  const isTooWide = (element) => element.scrollWidth > element.clientWidth;
  return (
    (slide.lastElementChild?.getBoundingClientRect().bottom ?? 0) <= bottom + 0.5 &&
    ![...slide.querySelectorAll("pre, .output, .math.block")].some(isTooWide) &&
    ![...slide.querySelectorAll("table")].some((table) => table.offsetWidth > 1184)
  );
}

// Set the CSS `property` to the first of `sizes` (px, descending) at which the content fits.
function maximizeFontSize(slide, property, sizes) {
  for (const size of sizes) {
    slide.style.setProperty(property, `${size}px`);
    if (isContentWithinBounds(slide)) return;
  }
  slide.style.removeProperty(property);
}

function fitSlides() {
  Reveal.getRevealElement().classList.add("measuring");
  // Free space is reserved for a question's reasons and for figures.
  for (const slide of slides.filter((slide) => !slide.querySelector("details"))) {
    maximizeFontSize(slide, "--code", [28, 26, 24, 23, 22]);
    if (!slide.querySelector(".figure, .explorer")) maximizeFontSize(slide, "--prose", [32]);
  }
  for (const slide of slides) slide.classList.toggle("full", slide.scrollHeight > slide.clientHeight);
  Reveal.getRevealElement().classList.remove("measuring");
}

const deckReady = (async () => {
  const printLayoutReady = queryParameters.has("print-pdf")
    ? new Promise((resolve) => Reveal.on("pdf-ready", resolve))
    : null;
  const fontLoads = [...document.fonts].map((font) => font.load());
  await Promise.allSettled([revealReady, printLayoutReady, explorersReady, MathJax.startup.promise, ...fontLoads]);
  // The speaker window lacks the CSS that hides the MathML copy, so formulas would show twice.
  document.querySelectorAll(".notes mjx-assistive-mml").forEach((copy) => copy.remove());
  fitSlides();
})();

// A focused slider handles only its own keys. Others, such as a presentation remote's, go to the deck.
document.addEventListener("keydown", (event) => {
  const isSliderKey = /^(Arrow.*|Home|End|Tab|Shift)$/.test(event.key);
  if (event.target.type !== "range" || isSliderKey) return;
  event.target.blur();
  if (event.key.startsWith("Page")) event.preventDefault();
}, true);

document.addEventListener("click", (event) => {
  // After a click on an option or an arrow, Space must advance the deck and not activate it again.
  if (event.detail) event.target.closest("summary, button")?.blur();
  const guess = event.target.closest(".present .guess");
  const isAnswered = guess?.nextElementSibling?.matches(".visible");
  if (guess && !isAnswered && !event.target.closest("a") && !Reveal.isOverview()) Reveal.next();
});
