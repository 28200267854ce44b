const filterForm = document.querySelector("form"), playAllButton = document.getElementById("tour");
const cards = [...document.querySelectorAll("li")];
const voices = cards.map(card => ({
  card,
  name: card.querySelector("h2").textContent.toLowerCase(),
  attributes: JSON.parse(card.dataset.attributes),
  keywords: splitWords(card.dataset.words),
}));
let isPlayingAll = false;

function applyFilters() {
  const filters = Object.fromEntries(new FormData(filterForm));
  const candidates = voices.filter(
    ({attributes}) => ["sex", "age"].every(name => ["", attributes[name]].includes(filters[`0.${name}`])));
  const {matches, isPartial} = searchVoices(candidates, filters.words);
  voices.forEach(voice => voice.card.hidden = !matches.includes(voice));
  document.getElementById("count").textContent =
    `${matches.length} of ${cards.length} voices${isPartial ? ": the closest, as none matches every word" : ""}`;
  const activeCard = activePlayer?.closest("li");
  if (activeCard?.hidden) {
    stopPlayback();
    if (isPlayingAll) playNextCard(activeCard);
  }
  history.replaceState(filters, "");
}

// The filters are history state, because browsers restore form controls without an input event.
function restoreFilters() {
  for (const input of filterForm.querySelectorAll("input")) {
    const value = history.state?.[input.name] ?? "";
    if (input.type === "radio") input.checked = input.value === value; else input.value = value;
  }
  applyFilters();
}

// Play the first visible card after `previousCard`; end "Play all" if there is none.
function playNextCard(previousCard) {
  const nextCard = cards.slice(cards.indexOf(previousCard) + 1).find(card => !card.hidden);
  setPlayingAll(Boolean(nextCard));
  nextCard?.scrollIntoView({block: "nearest"});
  if (nextCard) startPlayback(nextCard.querySelector(".player"));
}

function setPlayingAll(isEnabled) {
  isPlayingAll = isEnabled;
  playAllButton.textContent = isEnabled ? "Stop" : "Play all";
}

playAllButton.addEventListener("click", () => {
  if (!isPlayingAll) return playNextCard(null);
  stopPlayback();
  setPlayingAll(false);
});
document.querySelector("ul").addEventListener("click", event => {
  if (event.target.closest(".player button")) setPlayingAll(false);
});
document.addEventListener("clipended", event => isPlayingAll && playNextCard(event.target.closest("li")));
filterForm.addEventListener("input", applyFilters);
filterForm.addEventListener("submit", event => event.preventDefault());
addEventListener("pagehide", () => setPlayingAll(false));
addEventListener("pageshow", restoreFilters);
restoreFilters();
