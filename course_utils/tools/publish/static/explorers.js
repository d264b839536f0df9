// Replace each explorer's static image with its interactive Vega chart.
const explorersReady = Promise.all([...document.querySelectorAll(".explorer")].map(async (explorer) => {
  const spec = JSON.parse(explorer.querySelector("script").textContent);
  const sliders = Object.assign(document.createElement("div"), { className: "sliders" });
  const chart = Object.assign(document.createElement("div"), { className: "drawing" });
  await vegaEmbed(chart, spec, { renderer: "svg", actions: false, bind: sliders });
  // The inline styles are for JupyterLab, where the course has no style sheet.
  sliders.querySelectorAll("input").forEach((input) => input.removeAttribute("style"));
  explorer.replaceChildren(chart, sliders);
}));
