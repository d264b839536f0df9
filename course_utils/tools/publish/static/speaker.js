// Synchronize the speaker window's two previews with the main (projected) window.

// The speaker window outlives the main window's page, and sends it a heartbeat every second.
// If the main window was reloaded or shows another deck, the previews must load that deck too.
addEventListener("message", ({ data, source }) => {
  if (!queryParameters.has("receiver")) {
    if (source?.opener !== window || !String(data).includes('"heartbeat"')) return;
    const currentDeck = { deckUrl: location.href.split(/[?#]/)[0], loadTime: performance.timeOrigin };
    for (let index = 0; index < source.length; index++) source[index].postMessage(currentDeck, "*");
  } else if (source === parent.opener && data.deckUrl) {
    if (data.loadTime < performance.timeOrigin && location.href.startsWith(data.deckUrl)) return;
    Reveal.configure({ postMessageEvents: false }); // The old deck's events must not navigate the new one.
    if (!queryParameters.has("navigating")) location.replace(data.deckUrl + location.search);
    queryParameters.set("navigating", "");
  }
});

// reveal.js synchronizes the current slide. This synchronizes its sliders and question options.
deckReady.then(() => {
  const controls = [...document.querySelectorAll(".slide :is(input, details)")];
  const getStateProperty = (control) => (control.matches("details") ? "open" : "value");
  // Only the preview of the current slide has the parameter postMessageEvents.
  let peerWindow = queryParameters.has("postMessageEvents") ? parent.opener : null;

  function sendControlStates() {
    peerWindow?.postMessage({ controlStates: controls.map((control) => control[getStateProperty(control)]) }, "*");
  }

  addEventListener("message", ({ data, source }) => {
    if (source !== peerWindow && source?.parent?.opener !== window) return;
    if (data.requestsControlStates || data.controlStates) peerWindow = source;
    if (data.requestsControlStates) sendControlStates();
    // This event makes reveal.js send the current slide's index to the speaker window.
    if (data.requestsSlideIndex) Reveal.dispatchEvent({ type: "closeoverlay" });
    data.controlStates?.forEach((state, index) => {
      const control = controls[index];
      if (control[getStateProperty(control)] === state) return;
      control[getStateProperty(control)] = state;
      control.dispatchEvent(new Event("input", { bubbles: true }));
    });
  });
  for (const eventType of ["input", "click"]) {
    // A <details> element opens only after its click event has been handled.
    document.addEventListener(eventType, (event) => event.isTrusted && setTimeout(sendControlStates));
  }
  peerWindow?.postMessage({ requestsControlStates: true }, "*");
  if (queryParameters.has("receiver")) parent.opener?.postMessage({ requestsSlideIndex: true }, "*");
});
