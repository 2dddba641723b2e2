// Ties the views to the address, the player and the keyboard.

const player = new Player(byId("player"), {
  label: "track",
  fault:
    "This file will not play: it has moved, or the browser lacks its format. Try explore --excerpts.",
});
const map = new CollectionMap(play);
const search = new Search();
let shown = {}; // the view that is on the page
let query; // the track whose neighbours are shown
let sounding; // the track in the player

function play(track) {
  sounding = track;
  byId("now").hidden = false;
  byId("player").hidden = !track.audio;
  if (track.audio) player.toggle(track.audio);
  else player.pause();
  map.mark({ sounding });
  showSounding();
}

function showSounding() {
  if (!sounding) return;
  const link = element("a", { href: address({ name: sounding.name }) }, "Show neighbours");
  const lack = !sounding.audio && element("span", {}, "No audio was found.");
  byId("now-track").replaceChildren(...[about(sounding), lack, link].filter(Boolean));
}

function showPlayButtons() {
  for (const button of document.querySelectorAll(".play")) {
    button.ariaPressed = player.playing && tracks[button.dataset.track] === sounding;
  }
}

/** Light up a track in every list that has it, and on the map. */
function pointAt(track) {
  for (const row of document.querySelectorAll(".track")) {
    row.classList.toggle("pointed-at", tracks[row.dataset.track] === track);
  }
  map.mark({ pointedAt: track });
}

function show() {
  const view = currentView();
  const earlier = shown;
  shown = view;
  query = tracksByName.get(view.name);
  document.title = query ? `${query.name} - Explore` : "Explore";
  byId("unknown").hidden = Boolean(query) || !view.name;
  byId("unknown").textContent = `This collection has no track named ${view.name}.`;
  byId("filter").checked = view.filtered;
  byId("home").href = address({ name: null });
  byId("neighbours").hidden = !query;
  if (query) showNeighbours(query, view.filtered);
  showWays(view, earlier);
  showSounding();
  showPlayButtons();
  map.mark({ query, filtered: view.filtered, pointedAt: null });
  if (query && view.name !== earlier.name) {
    byId("query").querySelector("h2").focus({ preventScroll: true });
    byId("query").scrollIntoView({ block: "nearest" });
  }
}

function surprise() {
  const others = tracks.filter((track) => track !== query);
  if (others.length) go({ name: others[Math.floor(Math.random() * others.length)].name });
}

for (const pane of [byId("neighbours"), byId("ways")]) {
  const trackOf = (event, selector) => tracks[event.target.closest(selector)?.dataset.track];
  pane.addEventListener("click", (event) => {
    const track = trackOf(event, ".play");
    if (track) play(track);
    else showPlayButtons(); // a list may have grown
  });
  pane.addEventListener("mouseover", (event) => pointAt(trackOf(event, ".track")));
  pane.addEventListener("mouseleave", () => pointAt(undefined));
}
if (!hasArtists) {
  byId("filter").disabled = true;
  byId("filter-label").title = "The artist filter needs labels that name artists";
  byId("filter-key").hidden = true;
}
byId("filter").addEventListener("change", (event) => go({ filtered: event.target.checked }));
byId("surprise").addEventListener("click", surprise);
player.addEventListener("change", showPlayButtons);
addEventListener("hashchange", show);
releaseAfterClicks("a, #search, [type=range]", () => document.activeElement.blur());
bindShortcuts({
  "/": () => search.focus(),
  ".": () => search.focus(), // what that key gives on a Russian layout
  " ": () => (sounding ?? query) && play(sounding ?? query),
  q: () => query && play(query),
  f: () => byId("filter").click(),
  r: surprise,
});
show();
