// Show each lesson's progress on the front page, and link to the next incomplete step.
const lessons = [...document.querySelectorAll(".lessons > li")].map((card) => ({
  card,
  number: card.querySelector(".number").textContent,
  pageUrl: card.querySelector(".title").href,
  exercisesUrl: card.querySelector(".exercises")?.href,
  steps: JSON.parse(card.dataset.steps),
}));
const startLink = document.querySelector(".way-in.learner");
const initialStartLink = startLink?.cloneNode(true);
const isComplete = (step) => progressStore.loadStep(step.id)?.done;
// Return the timestamp of the last answer in `lesson`, or 0 if it has none.
const getLastActivity = (lesson) =>
  Math.max(0, ...lesson.steps.map((step) => progressStore.loadStep(step.id)?.time ?? 0));
const formatProgress = (steps, noun) =>
  steps.length ? `${steps.filter(isComplete).length} of ${steps.length} ${noun}` : "";

function showLessonProgress(lesson) {
  const { card, steps } = lesson;
  const summary = [
    formatProgress(steps.filter((step) => step.kind === "lesson"), "guesses and questions"),
    formatProgress(steps.filter((step) => step.kind !== "lesson"), "exercises"),
  ].filter(Boolean).join(" · ");
  const progressBar = createElement("progress", { max: steps.length, value: steps.filter(isComplete).length, ariaHidden: true });
  card.querySelector(".done").replaceChildren(...(getLastActivity(lesson) ? [progressBar, summary] : []));
}

// Exercises that need Python are skipped, since they cannot be solved on a phone.
const findIncompleteStep = (lesson) => lesson.steps.find((step) => step.kind !== "code" && !isComplete(step));

// Return the URL, label and subtitle of the next step, searching from `latestLesson` onwards.
function buildResumeLink(latestLesson) {
  const searchOrder = [...lessons.slice(lessons.indexOf(latestLesson)), ...lessons];
  const lesson = searchOrder.find((candidate) => findIncompleteStep(candidate) || !getLastActivity(candidate));
  if (!lesson) return ["#more", "You have been through every lesson", "See what else there is"];
  const title = lesson.card.querySelector(".title").textContent;
  if (!getLastActivity(lesson)) return [lesson.pageUrl, `Go on to lesson ${lesson.number}`, title];
  const step = findIncompleteStep(lesson);
  return step.kind === "hand" && lesson.exercisesUrl
    ? [`${lesson.exercisesUrl}#${step.id}`, `Go on with exercises ${lesson.number}`, title]
    : [`${lesson.pageUrl}#${step.id}`, `Go on with lesson ${lesson.number}`, title];
}

function showCourseProgress() {
  lessons.forEach(showLessonProgress);
  const latestLesson = lessons.filter(getLastActivity).sort((a, b) => getLastActivity(b) - getLastActivity(a))[0];
  if (!startLink) return;
  const initialLines = [...initialStartLink.children].map((line) => line.textContent);
  const [url, ...lines] = latestLesson ? buildResumeLink(latestLesson) : [initialStartLink.href, ...initialLines];
  startLink.href = url;
  lines.forEach((line, index) => (startLink.children[index].textContent = line));
}

document.querySelector("#forget").addEventListener("click", () => {
  if (!confirm("Clear all your answers and your progress in this browser?")) return;
  progressStore.clear();
  showCourseProgress();
  document.querySelector("#forgotten").textContent = "Cleared.";
});
// The Back button can restore a cached page, and another tab can change the stored progress.
for (const eventType of ["pageshow", "storage"]) addEventListener(eventType, showCourseProgress);
showCourseProgress();
