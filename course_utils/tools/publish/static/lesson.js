// Store and restore which answers to guesses are open, and each question's selected option.
for (const answer of document.querySelectorAll("details.answer")) {
  if (progressStore.loadStep(answer.id)?.done) answer.open = true;
  answer.firstElementChild.addEventListener("click", () => progressStore.updateStep(answer.id, { done: true }));
}

document.querySelectorAll("details[data-right]").forEach((option) => {
  const questionId = option.getAttribute("name");
  const summary = option.firstElementChild;
  const isCorrect = option.dataset.right === "true";
  const optionIndex = [...document.getElementsByName(questionId)].indexOf(option);
  if (progressStore.loadStep(questionId)?.chosen === optionIndex) option.open = true;
  summary.prepend(createElement("span", { className: "verdict" }, isCorrect ? "Right" : "Not right"));
  summary.addEventListener("click", () => {
    progressStore.updateStep(questionId, { chosen: optionIndex, ...(isCorrect && { done: true }) });
  });
});
