// Grade the answers typed into exercise boxes. answer_box.py supplies all values, tolerances and feedback.
const INCORRECT_OUTCOMES = ["mistake", "wrong"];

// Return, for each of `numbers`, whether it is within the tolerance of `target`.
const compareWithTarget = (target, numbers) =>
  numbers.map((number, index) => Math.abs(number - target.values[index]) <= target.margins[index]);

// Return the entry of `key` that matches `answerText`, and a note that shows the parsed numbers.
function gradeAnswer(key, answerText) {
  if (!answerText.trim()) throw new AnswerParseError(key.options ? "Choose an option." : "Type your answer.");
  if (key.options) return [key.options.find((option) => option.name === answerText), ""];
  const numbers = parseNumbers(answerText, key.targets[0].values.length, key.perCent);
  const verdict = key.targets.find((target) => compareWithTarget(target, numbers).every(Boolean)) ?? key.otherwise;
  const areCorrect = compareWithTarget(key.targets[0], numbers);
  const isPartlyCorrect = INCORRECT_OUTCOMES.includes(verdict.outcome) && areCorrect.includes(true);
  const formattedNumbers = numbers.map((number, index) =>
    Number(number.toPrecision(9)) + (isPartlyCorrect ? (areCorrect[index] ? "\u00a0(right)" : "\u00a0(not\u00a0right)") : ""));
  return [verdict, `You gave ${formattedNumbers.join(", ")}.`];
}

// Return a form that grades by `key`. It restores `savedAttempt`, and passes new ones to `saveAttempt`.
function createAnswerForm(box, key, savedAttempt, saveAttempt) {
  const form = box.querySelector("template").content.firstElementChild.cloneNode(true);
  const [label, fieldset, feedback] = ["label", "fieldset", ".reply"].map((selector) => form.querySelector(selector));
  (key.options ? label : fieldset).remove();
  for (const { name } of key.options ?? []) {
    const radioButton = createElement("input", { type: "radio", name: "answer", value: name });
    fieldset.append(createElement("label", {}, radioButton, name));
  }
  const numberCount = key.targets?.[0].values.length;
  label.firstChild.textContent = numberCount > 1 ? `Your ${numberCount} numbers` : "Your answer";

  let failureCount = 0;
  // Grade the current answer, show its feedback and return its outcome.
  function gradeForm() {
    let outcome = "unreadable";
    try {
      const [verdict, note] = gradeAnswer(key, form.elements.answer.value);
      outcome = verdict.outcome;
      if (outcome !== "unreadable") failureCount = outcome === "right" ? 0 : failureCount + 1;
      const messageHtml = verdict.messages.at(failureCount > 1 ? -1 : 0);
      feedback.replaceChildren(createElement("p", { innerHTML: messageHtml }), createElement("small", {}, note));
    } catch (error) {
      if (!(error instanceof AnswerParseError)) throw error;
      feedback.replaceChildren(createElement("p", {}, error.message));
    }
    feedback.dataset.outcome = outcome;
    form.querySelector(".read-again")?.toggleAttribute("hidden", !INCORRECT_OUTCOMES.includes(outcome));
    return outcome;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const attempt = { typed: form.elements.answer.value, tries: failureCount };
    const outcome = gradeForm();
    if (outcome !== "unreadable") saveAttempt(attempt, outcome === "right");
  });
  // An edit makes the feedback stale.
  form.addEventListener("input", () => {
    feedback.replaceChildren();
    delete feedback.dataset.outcome;
  });
  if (savedAttempt) {
    form.elements.answer.value = savedAttempt.typed;
    failureCount = savedAttempt.tries;
    gradeForm();
  }
  return form;
}

// Make the "Another one" button of `box` cycle through `variants`.
function enableVariants(box, variants) {
  const [panel, button] = [box.querySelector(".variant"), box.querySelector(".another")];
  const stepId = `${box.id} variant`;
  function showVariant(index, savedAttempt) {
    const { text, key, solution } = variants[index % variants.length];
    const repeatNote = index >= variants.length ? ", which you have seen before" : "";
    const title = `With other numbers: ${(index % variants.length) + 1} of ${variants.length}${repeatNote}`;
    panel.replaceChildren(
      createElement("p", { className: "variant-title" }, title),
      createElement("div", { innerHTML: text }),
      createAnswerForm(box, key, savedAttempt, (attempt) => progressStore.updateStep(stepId, { attempt })),
      createElement("details", { className: "worked" },
        createElement("summary", {}, "Show the worked solution"), createElement("div", { innerHTML: solution })),
    );
    panel.querySelectorAll("table").forEach((table) => {
      const container = createElement("div", { className: "pst-scrollable-table-container", tabIndex: 0 });
      table.classList.add("table");
      table.replaceWith(container);
      container.append(table);
      tableOverflowObserver.observe(container);
    });
    panel.querySelectorAll("code").forEach((code) => code.classList.add("literal"));
    panel.hidden = false;
    window.MathJax?.startup?.promise?.then(() => MathJax.typesetPromise([panel]));
  }
  const savedState = progressStore.loadStep(stepId);
  let variantIndex = savedState?.number ?? -1;
  if (savedState) showVariant(savedState.number, savedState.attempt);
  button.addEventListener("click", () => {
    progressStore.updateStep(stepId, { number: ++variantIndex, attempt: null });
    showVariant(variantIndex);
    panel.focus({ preventScroll: true });
    panel.scrollIntoView();
  });
}

for (const box of document.querySelectorAll(".exercise")) {
  const { key, variants } = JSON.parse(box.querySelector("script").textContent);
  const saveAttempt = (attempt, isCorrect) => progressStore.updateStep(box.id, { attempt, done: isCorrect });
  box.prepend(createAnswerForm(box, key, progressStore.loadStep(box.id)?.attempt, saveAttempt));
  if (variants.length) enableVariants(box, variants);
}
