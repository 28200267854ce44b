// Runs the trials of trials.py, and exports the answers as CSV.
const MULTI_DIGIT_TIMEOUT_MILLISECONDS = 1500;
const getElement = id => document.getElementById(id);
const plan = JSON.parse(getElement("plan").textContent);
const templates = document.querySelectorAll("template");
const form = getElement("trial"), content = getElement("content");
const queryContent = selector => [...content.querySelectorAll(selector)];

let rater, group, store, order;  // set by the first screen
let position = 0;
let hasUnsavedAnswers = false;
let previousKey = {};  // {number, question, time} of the last number key

const readAnswer = trialIndex => store.readRecord(`answer-${trialIndex}`);

function showStorageError() {
  getElement("storage-error").hidden = false;
}

function shuffleTrials() {
  const sortKeys = plan.trials.map(trial => trial.round + Math.random());
  return [...sortKeys.keys()].sort((a, b) => sortKeys[a] - sortKeys[b]);
}

function showTrial(newPosition) {
  stopPlayback();
  position = newPosition;
  const trialIndex = order[position], isFinished = trialIndex === undefined;
  getElement("welcome").hidden = true;
  form.hidden = isFinished;
  getElement("thanks").hidden = !isFinished;
  if (isFinished) return document.querySelector("#thanks .save").focus();

  content.replaceChildren(templates[trialIndex].content.cloneNode(true));
  const answer = readAnswer(trialIndex), draft = store.readRecord(`draft-${trialIndex}`);
  for (const [name, value] of Object.entries((answer ?? draft)?.cells ?? {})) form.elements[name].value = value;
  queryContent(".player").forEach((player, index) => {
    player.classList.toggle("heard", Boolean(answer ?? draft?.heardPlayers[index]));
  });
  const keys = queryContent("[data-key]").map(button => button.dataset.key.toUpperCase()).join(", ");
  getElement("keys").textContent = `Keys: ${keys} to listen, numbers or arrows to choose, Enter to go on.`;
  getElement("position").textContent = `${position + 1} of ${order.length}`;
  getElement("done").value = position / order.length;
  getElement("problem").textContent = "";
  getElement("back").disabled = position === 0;
  form.querySelector(".save").disabled = !order.some(readAnswer);
  getElement("position").focus();
  scrollTo(0, 0);
  if (findUnplayedPlayer()) startPlayback(findUnplayedPlayer());
}

const findUnansweredQuestions = () => queryContent("fieldset:not(:has(:checked))");
const findUnplayedPlayer = () => content.querySelector(".player:not(.heard)");

const isTrialComplete = () => !findUnplayedPlayer() && !findUnansweredQuestions().length;

// Called only when the listener changes the screen, so that an idle tab never stores a stale one.
function storeTrial() {
  const trialIndex = order[position], cells = Object.fromEntries(new FormData(form));
  if (!isTrialComplete()) {
    const heardPlayers = queryContent(".player").map(player => player.classList.contains("heard"));
    return store.writeRecord(`draft-${trialIndex}`, {cells, heardPlayers});
  }
  store.deleteRecord(`draft-${trialIndex}`);
  store.writeRecord(`answer-${trialIndex}`, {cells, group: readAnswer(trialIndex)?.group ?? group});
  hasUnsavedAnswers = true;
  form.querySelector(".save").disabled = false;
}

function showValidationError() {
  const questions = findUnansweredQuestions();
  questions.forEach(question => question.classList.add("missing"));
  questions[0]?.querySelector("input").focus();
  getElement("problem").textContent = !questions.length ? "Please listen to the end first."
    : questions.length === 1 ? "One question is still open." : `${questions.length} questions are still open.`;
}

function escapeCsvCell(value) {
  const text = String(value ?? "").replace(/^[-=+@]/, "'$&");  // prevents formula injection
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function downloadAnswers() {
  const rows = [plan.columns];
  for (const trialIndex of order.filter(readAnswer)) {
    const answer = readAnswer(trialIndex);
    plan.trials[trialIndex].rows.forEach((fixedCells, rowIndex) => {
      const cells = {...plan.cells, ...fixedCells, rater, group: answer.group};
      rows.push(plan.columns.map(column => answer.cells[`${rowIndex}.${column}`] ?? cells[column]));
    });
  }
  // The byte-order mark makes Excel decode UTF-8.
  const text = "\ufeff" + rows.map(row => row.map(escapeCsvCell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], {type: "text/csv"}));
  link.download = `${plan.file}-${rater.match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "answers"}.csv`;
  link.click();
  hasUnsavedAnswers = false;
}

// Select an option of the focused or else the first unanswered question, and focus the next.
// Among ten or more options, `digit` extends the number that was typed just before it.
function selectOption(digit, time) {
  const questions = queryContent("fieldset");
  const question = document.activeElement.closest("fieldset") ?? findUnansweredQuestions()[0] ?? questions[0];
  const inputs = question.querySelectorAll("input"), extended = 10 * previousKey.number + digit;
  const isContinued = previousKey.question === question && time - previousKey.time < MULTI_DIGIT_TIMEOUT_MILLISECONDS;
  const number = isContinued && extended <= inputs.length ? extended : digit;
  previousKey = {number, question, time};
  const input = inputs[number - 1];
  if (!input) return;
  input.click();
  const next = questions[questions.indexOf(question) + 1];
  (next ? next.querySelector(":checked") ?? next.querySelector("input") : input).focus();
}

getElement("welcome").addEventListener("submit", event => {
  event.preventDefault();
  rater = getElement("rater").value.trim().replace(/\s+/g, " ");
  group = new FormData(event.target).get("0.group");
  store = new ListenerStore(plan.key, rater, showStorageError);
  order = store.readRecord("order")?.trialIndices ?? shuffleTrials();
  store.writeRecord("order", {trialIndices: order});
  const firstUnanswered = order.findIndex(index => !readAnswer(index));
  showTrial(firstUnanswered < 0 ? order.length : firstUnanswered);
});

form.addEventListener("submit", event => {
  event.preventDefault();
  if (isTrialComplete()) showTrial(position + 1); else showValidationError();
});

form.addEventListener("change", event => {
  event.target.closest("fieldset").classList.remove("missing");
  getElement("problem").textContent = "";
  storeTrial();
});

form.addEventListener("clipended", event => {
  if (event.target.classList.contains("heard")) return;
  event.target.classList.add("heard");
  getElement("problem").textContent = "";
  storeTrial();
  if (findUnplayedPlayer()) startPlayback(findUnplayedPlayer());
});

form.addEventListener("timeupdate", ({target: audio}) => {
  const lines = queryContent("[data-t]");
  const currentLine = lines.findLast(line => !audio.ended && line.dataset.t <= audio.currentTime + 0.1);
  lines.forEach(line => line.classList.toggle("now", line === currentLine));
}, true);

form.addEventListener("click", event => {
  const line = event.target.closest("[data-t]");
  if (line && !findUnplayedPlayer()) startPlayback(content.querySelector(".player"), Number(line.dataset.t));
});

document.addEventListener("keydown", event => {
  if (form.hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const button = queryContent("[data-key]").find(button => button.dataset.key === event.key.toLowerCase());
  if (button) togglePlayback(button.parentNode);
  else if (/^\d$/.test(event.key)) selectOption(Number(event.key), event.timeStamp);
  else if (event.key === "Enter" && !event.target.matches("button")) form.requestSubmit();
  else return;
  event.preventDefault();
});

for (const button of [getElement("back"), getElement("review")]) {
  button.addEventListener("click", () => showTrial(position - 1));
}
document.querySelectorAll(".save").forEach(button => button.addEventListener("click", downloadAnswers));
addEventListener("beforeunload", event => hasUnsavedAnswers && event.preventDefault());
