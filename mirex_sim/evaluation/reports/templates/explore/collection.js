// The collection as Python wrote it, and the view of it that the address names.

const { tracks, systems, genres, differing, duplicates, depth, hubDepth } = JSON.parse(
  document.getElementById("data").textContent,
);
const tracksByName = new Map(tracks.map((track) => [track.name, track]));
const hasArtists = tracks.some((track) => track.artist);
tracks.forEach((track, number) => (track.number = number));

/** The nearest tracks to `query`, each with its distance. */
function nearest(system, query, filtered) {
  const distances = system.distances[query.number];
  return system.results[query.number]
    .map((number, place) => ({ track: tracks[number], distance: distances[place] }))
    .filter(({ track }) => !(filtered && query.artist && track.artist === query.artist))
    .slice(0, depth);
}

/** The tracks that have `track` among their first few: a hub has many, and an orphan none. */
function listers(system, track) {
  return tracks.filter(({ number }) => {
    const place = system.results[number].indexOf(track.number);
    return place >= 0 && place < hubDepth;
  });
}

/** What the address says: `#track=NAME&filter=off&list=hubs`, with every part optional. */
function currentView() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return {
    name: parts.get("track"),
    filtered: hasArtists && parts.get("filter") !== "off",
    list: parts.get("list"),
  };
}

/** The address of the current view, with these changes. */
function address(changes) {
  const { name, filtered, list } = { ...currentView(), ...changes };
  const parts = { track: name, filter: hasArtists && !filtered && "off", list };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

function go(changes) {
  location.hash = address(changes);
}

// Hues go round the colour wheel; where there are many, neighbours also differ in lightness.
const genreColours = new Map(
  genres.map((genre, place) => {
    const lightness = genres.length > 6 ? [0.56, 0.68, 0.8][place % 3] : 0.67;
    return [genre, `oklch(${lightness} 0.16 ${255 + (360 * place) / genres.length})`];
  }),
);

function genreColour(genre) {
  return genreColours.get(genre) ?? "#8391a7";
}

function systemColour(system) {
  return `--series-${systems.indexOf(system) % 8}`;
}
