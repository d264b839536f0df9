"""Open a deck in the browser, and measure its slides' overflow and font sizes."""

MIN_FONT_SIZE_PX = 20

_MEASURE_SLIDES_SCRIPT = """() => Reveal.getSlides().map((section, index) => {
  Reveal.slide(index);
  const slide = section.querySelector(".slide");
  const slideBounds = slide.getBoundingClientRect();
  const style = getComputedStyle(slide);
  const result = {number: index + 1, overflow_y: 0, overflow_x: 0, min_font_size: Infinity};
  result.excerpt = slide.innerText.trim().replace(/\\s+/g, " ").slice(0, 90);
  const recordOverflow = (bounds) => {
    const overflowY = bounds.bottom - slideBounds.bottom + parseFloat(style.paddingBottom);
    const overflowX = bounds.right - slideBounds.right + parseFloat(style.paddingRight);
    result.overflow_y = Math.max(result.overflow_y, Math.floor(overflowY));
    result.overflow_x = Math.max(result.overflow_x, Math.floor(overflowX));
  };
  const measureContent = () => {
    for (const element of slide.querySelectorAll(":scope > *, table, img, svg, input")) {
      if (!element.checkVisibility() || element.closest("mjx-assistive-mml")) continue;
      if (element.ownerSVGElement) continue;
      // A code block's background extends into the padding. Its text is measured below.
      const {bottom, right} = element.getBoundingClientRect();
      recordOverflow({bottom, right: element.matches(".highlight, pre") ? 0 : right});
    }
    const textWalker = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
    while (textWalker.nextNode()) {
      const textNode = textWalker.currentNode, parent = textNode.parentElement;
      if (!textNode.data.trim() || !parent.checkVisibility()) continue;
      if (parent.closest("mjx-container, svg, sub, sup")) continue;
      const range = document.createRange();
      range.selectNode(textNode);
      recordOverflow({bottom: 0, right: range.getBoundingClientRect().right});
      const fontSize = parseFloat(getComputedStyle(parent).fontSize);
      result.min_font_size = Math.min(result.min_font_size, fontSize);
    }
  };
  measureContent();
  for (const option of slide.querySelectorAll("details")) {
    option.open = true;
    measureContent();
    option.open = false;
  }
  return result;
})"""


def open_deck(page, url, *, hide_answers=False):
    """Load a deck at 1280 x 720 and wait until its layout is final."""
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(url)
    page.evaluate("deckReady")
    page.evaluate("fragments => Reveal.configure({fragments})", hide_answers)


def find_overflowing_slides(page):
    """Return the measurements, in px, of each slide that overflows or has too small a font.

    A question's options are opened in turn, and the worst case counts.
    """
    return [
        slide
        for slide in page.evaluate(_MEASURE_SLIDES_SCRIPT)
        if slide["overflow_y"] or slide["overflow_x"] or slide["min_font_size"] < MIN_FONT_SIZE_PX
    ]
