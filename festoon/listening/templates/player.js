// Plays one clip at a time. Players are inserted dynamically, so events are delegated to the document.
let activePlayer = null;

function startPlayback(player, startSeconds = 0) {
  stopPlayback();
  setPlaying(player, true);
  const audio = player.querySelector("audio");
  audio.currentTime = startSeconds;
  audio.play().then(() => updateProgress(player, audio), error => {
    if (error.name === "AbortError") return;  // interrupted by another clip
    player.classList.toggle("broken", error.name === "NotSupportedError");
    if (activePlayer === player) stopPlayback();
  });
}

function stopPlayback() {
  activePlayer?.querySelector("audio").pause();
  if (activePlayer) setPlaying(activePlayer, false);
}

function setPlaying(player, isPlaying) {
  activePlayer = isPlaying ? player : null;
  player.classList.toggle("playing", isPlaying);
  const button = player.querySelector("button"), verb = isPlaying ? "Stop" : "Play";
  // A named clip, such as "A", keeps its label; its icon and color show the state.
  button.firstChild.textContent = button.textContent.replace(/^(Play|Stop)$/, verb);
  button.ariaLabel = button.ariaLabel.replace(/^\w+/, verb);
}

function togglePlayback(player) {
  if (player === activePlayer) stopPlayback(); else startPlayback(player);
}

function updateProgress(player, audio) {
  if (player !== activePlayer) return;
  player.querySelector("progress").value = audio.currentTime / audio.duration || 0;
  requestAnimationFrame(() => updateProgress(player, audio));
}

document.addEventListener("click", event => {
  const button = event.target.closest(".player button");
  if (button) togglePlayback(button.parentNode);
});

// Media keys and the system also pause and resume clips.
for (const type of ["play", "pause"]) {
  document.addEventListener(type, ({target: audio}) => {
    const player = audio.parentNode;
    if (audio.paused && player === activePlayer) stopPlayback();
    else if (!audio.paused && player !== activePlayer) startPlayback(player, audio.currentTime);
  }, true);
}
addEventListener("pagehide", stopPlayback);

document.addEventListener("ended", event => {
  const player = event.target.parentNode;
  if (player === activePlayer) stopPlayback();
  player.querySelector("progress").value = 1;
  player.dispatchEvent(new Event("clipended", {bubbles: true}));
}, true);
