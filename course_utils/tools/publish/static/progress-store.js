// Store a learner's answers in localStorage. The key prefix separates sites that share a host.
const progressStore = (() => {
  const keyPrefix = `course ${new URL("..", document.currentScript.src).pathname} `;
  // If the browser blocks storage, the pages work without saving progress.
  const suppressErrors = (operation) => (...args) => {
    try {
      return operation(...args);
    } catch {
      return null;
    }
  };
  const listKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(keyPrefix));
  return {
    loadStep: suppressErrors((stepId) => JSON.parse(localStorage.getItem(keyPrefix + stepId))),
    // Each step has a separate key, so that two open pages cannot overwrite each other's progress.
    updateStep: suppressErrors((stepId, changes) => {
      const state = { ...progressStore.loadStep(stepId), ...changes, time: Date.now() };
      localStorage.setItem(keyPrefix + stepId, JSON.stringify(state));
    }),
    clear: suppressErrors(() => listKeys().forEach((key) => localStorage.removeItem(key))),
  };
})();

function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}
