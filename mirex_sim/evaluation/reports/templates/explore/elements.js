// The pieces that the views are built from. Text is only ever added as text, never as markup.

const byId = (id) => document.getElementById(id);

/** `element("p.soft", {title}, ...children)`. Children that are false or empty are skipped. */
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function dot(colour) {
  return element("span.dot", { style: `background: ${colour}` });
}

/** A track's name, as `name` if that element is given, above its labels. */
function about(track, name = element("span.name", {}, track.name)) {
  const labels = [track.genre, track.artist, track.album].filter(Boolean).join(" · ");
  const colour = track.genre && dot(genreColour(track.genre));
  return element("div.about", {}, name, element("div.labels", {}, colour, labels));
}

/** The page listens for clicks on these, and keeps their state. */
function playButton(track) {
  const label = track.audio ? `Play ${track.name}` : `No audio was found for ${track.name}`;
  const button = element("button.play", { ariaLabel: label, title: label, disabled: !track.audio });
  button.dataset.track = track.number;
  return button;
}

/** A row that plays a track, and links to its neighbours in the current view with `changes`. */
function trackRow(track, { rank, figures = [], changes = {} } = {}) {
  const link = element("a.name", { href: address({ name: track.name, ...changes }) }, track.name);
  const row = element(
    "li.track",
    {},
    rank && element("span.rank", {}, String(rank)),
    playButton(track),
    about(track, link),
    element("div.figure", {}, ...figures),
  );
  row.dataset.track = track.number;
  return row;
}

/** A list of `draw(item)` that starts with `first` items, and grows on request. */
function growingList(items, draw, first) {
  const step = 50;
  const list = element("ol", {}, ...items.slice(0, first).map(draw));
  const more = element("button.more", { hidden: items.length <= first }, "Show more");
  more.addEventListener("click", () => {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + step).map(draw));
    list.children[shown].querySelector("a").focus({ preventScroll: true });
    more.hidden = list.children.length === items.length;
  });
  return element("div", {}, list, more);
}
