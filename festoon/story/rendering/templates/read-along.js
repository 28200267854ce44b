const TOLERANCE_SECONDS = 0.005;
const audio = document.querySelector("audio");
const chapterSelect = document.querySelector("select");
const footer = document.querySelector("footer"), speakerOutput = document.querySelector("output");
const words = [...document.querySelectorAll("[data-t]")];
const startTimes = words.map(word => Number(word.dataset.t));
let highlighted = [];  // the current word and its cast entry

function findWordIndex(time) {
  let low = 0, high = startTimes.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (startTimes[middle] <= time) low = middle; else high = middle;
  }
  return low;
}

function isInViewport(element) {
  const bounds = element.getBoundingClientRect();
  return bounds.top >= 0 && bounds.bottom <= footer.getBoundingClientRect().top;
}

function updateHighlight(isSeeking) {
  const time = audio.currentTime + TOLERANCE_SECONDS;
  const word = words[findWordIndex(time)];
  if (word === highlighted[0] && !isSeeking) return;
  // Do not scroll if the user has scrolled the previous word out of the viewport.
  const shouldScroll = isSeeking || !highlighted.length || isInViewport(highlighted[0]);
  highlighted.forEach(element => element.classList.remove("now"));
  highlighted = [word, document.querySelector(`li[data-role="${word.parentNode.dataset.role}"]`)];
  highlighted.forEach(element => element.classList.add("now"));
  speakerOutput.textContent = word.parentNode.title;
  speakerOutput.style.color = getComputedStyle(word).color;
  if (shouldScroll && !isInViewport(word)) word.scrollIntoView({block: "center"});
  const chapter = [...chapterSelect.options].findLast(option => option.value <= time);
  if (chapter) chapter.selected = true;
}

function playFromTime(time) {
  if (audio.error) return showError();
  audio.currentTime = time;
  updateHighlight(true);
  audio.play().catch(() => {});
}

function trackPlayback() {
  updateHighlight(false);
  if (!audio.paused) requestAnimationFrame(trackPlayback);
}

function showError() {
  const message = document.querySelector("[role=alert]");
  [message.hidden, footer.hidden] = [false, true];
  message.scrollIntoView();
}

audio.addEventListener("play", trackPlayback);
audio.addEventListener("seeking", () => updateHighlight(true));
audio.addEventListener("error", showError);
if (audio.error) showError();

document.querySelector("main").addEventListener("click", event => {
  if (event.target.dataset.t) playFromTime(event.target.dataset.t);
});
for (const entry of document.querySelectorAll("li")) {
  entry.querySelector("button").title = "Play the next line";
  entry.querySelector("button").addEventListener("click", () => {
    const firstWords = [...document.querySelectorAll(`main [data-role="${entry.dataset.role}"] > :first-child`)];
    const nextWord = firstWords.find(word => word.dataset.t > audio.currentTime + TOLERANCE_SECONDS) ?? firstWords[0];
    if (nextWord) playFromTime(nextWord.dataset.t);
  });
}
for (const word of document.querySelectorAll("main h2 [data-t]:first-child")) {
  chapterSelect.add(new Option(word.closest("h2").textContent, word.dataset.t));
  chapterSelect.hidden = false;
}
chapterSelect.addEventListener("change", () => playFromTime(chapterSelect.value));
// Space plays and pauses even on a focused button or menu, which Enter and the arrows still operate.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, event => {
    if (event.code !== "Space" || event.target === audio || audio.error) return;
    event.preventDefault();
    if (type === "keyup" || event.repeat) return;
    if (audio.paused) audio.play().catch(() => {}); else audio.pause();
  });
}
