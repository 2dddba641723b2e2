// The search box. Every word typed must occur in a track's name or labels.

class Search {
  static #SHOWN = 50;
  #box = byId("search");
  #entries;
  #matches = [];
  #active = 0;

  constructor() {
    this.#box.addEventListener("input", () => this.#find());
    this.#box.addEventListener("focus", () => this.#find());
    this.#box.addEventListener("blur", () => this.#open(false));
    this.#box.addEventListener("keydown", (event) => this.#press(event));
    // The box keeps the focus, or the list would close before the click arrives.
    byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  }

  focus() {
    this.#box.focus();
  }

  /** Without letter case and accents. */
  static #plain(text) {
    return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  }

  /** Those that have it earliest in their names come first. A whole path finds its track too. */
  #tracksWith(typed) {
    this.#entries ??= tracks.map((track) => ({
      track,
      name: Search.#plain(track.name),
      text: Search.#plain([track.name, track.genre, track.artist, track.album].join(" ")),
    }));
    const words = typed.split(/\s+/);
    const place = ({ name }) => (name.includes(typed) ? name.indexOf(typed) : Number.MAX_VALUE);
    return this.#entries
      .filter(
        ({ name, text }) =>
          words.every((word) => text.includes(word)) || typed.endsWith(`/${name}`),
      )
      .sort((one, other) => place(one) - place(other))
      .map(({ track }) => track);
  }

  #find() {
    const typed = Search.#plain(this.#box.value).trim();
    const found = this.#tracksWith(typed);
    this.#matches = found.slice(0, Search.#SHOWN);
    const option = (track, n) =>
      element(
        "div",
        { id: `match-${n}`, role: "option", onclick: () => this.#choose(track) },
        about(track),
      );
    byId("matches").replaceChildren(...this.#matches.map(option));
    const cut = found.length > Search.#SHOWN ? `The first ${Search.#SHOWN} of ` : "";
    byId("match-count").textContent = found.length
      ? cut + counted(found.length, "track")
      : "No track matches.";
    this.#open(typed !== "");
    this.#activate(0);
  }

  #open(open) {
    byId("found").hidden = !open;
    this.#box.ariaExpanded = open;
  }

  #activate(place) {
    const options = [...byId("matches").children];
    this.#active = (place + options.length) % options.length;
    options.forEach((option, n) => (option.ariaSelected = n === this.#active));
    options[this.#active]?.scrollIntoView({ block: "nearest" });
    this.#box.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
  }

  #press(event) {
    if (event.key === "Escape") this.#box.blur();
    if (event.isComposing || byId("found").hidden || !this.#matches.length) return;
    if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(this.#active - 1);
    else if (event.key === "Enter") this.#choose(this.#matches[this.#active]);
    else return;
    event.preventDefault();
  }

  #choose(track) {
    this.#box.value = "";
    this.#box.blur();
    go({ name: track.name });
  }
}
