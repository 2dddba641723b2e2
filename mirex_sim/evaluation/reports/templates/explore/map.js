// The map: a dot for each track, on a canvas that zooms and pans.

class CollectionMap {
  static #MARGIN = 14; // pixels, as are the next two
  static #REACH = 14;
  static #DRAG = 5;
  static #MAX_ZOOM = 32;
  #canvas = byId("map");
  #zoom = 1;
  #centre = { x: 0.5, y: 0.5 };
  #size = { x: 0, y: 0 };
  #marks = {};
  #press = null;

  /** `play` is called with a track that is clicked. */
  constructor(play) {
    const on = (name, listener) => this.#canvas.addEventListener(name, listener);
    const withTrack = (act) => (event) => {
      const track = !this.#press?.dragged && this.#trackAt(event);
      if (track) act(track, event);
    };
    on(
      "click",
      withTrack((track, event) => event.detail < 2 && play(track)),
    );
    on(
      "dblclick",
      withTrack((track) => go({ name: track.name })),
    );
    on("pointerdown", (event) => {
      this.#press = { x: event.offsetX, y: event.offsetY, centre: this.#centre, dragged: false };
      this.#canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => (event.buttons ? this.#drag(event) : this.#hover(event)));
    on("pointerleave", () => this.#hover(null));
    on("wheel", (event) => {
      if (!event.ctrlKey) return; // a pinch has it too; the plain wheel scrolls the page
      event.preventDefault();
      this.#zoomBy(event.deltaY < 0 ? 1.2 : 1 / 1.2, { x: event.offsetX, y: event.offsetY });
    });
    byId("zoom-in").addEventListener("click", () => this.#zoomBy(2));
    byId("zoom-out").addEventListener("click", () => this.#zoomBy(0.5));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = { x: contentRect.width, y: contentRect.height };
      this.#draw();
    }).observe(this.#canvas);
    this.#fillLegend();
  }

  /** Change what stands out: `query` and `filtered`, `sounding`, `pointedAt` or `genre`. */
  mark(changes) {
    Object.assign(this.#marks, changes);
    if (changes.query) this.#moveTo(changes.query);
    else this.#draw();
  }

  #fillLegend() {
    const unlabelled = genres.length && tracks.some((track) => !track.genre) ? [""] : [];
    const buttons = [...genres, ...unlabelled].map((genre) => {
      const button = element(
        "button",
        { ariaPressed: false },
        dot(genreColour(genre)),
        genre || "no genre",
      );
      button.addEventListener("click", () => {
        const chosen = this.#marks.genre !== genre;
        for (const other of buttons) other.ariaPressed = chosen && other === button;
        this.mark({ genre: chosen ? genre : undefined });
      });
      return button;
    });
    byId("legend").replaceChildren(...buttons);
  }

  /** Pixels for one unit of the layout, which runs from 0 to 1. */
  #scale(axis) {
    return (this.#size[axis] - 2 * CollectionMap.#MARGIN) * this.#zoom;
  }

  #pixels(track) {
    const along = (axis) =>
      this.#size[axis] / 2 + (track[axis] - this.#centre[axis]) * this.#scale(axis);
    return [along("x"), along("y")];
  }

  #trackAt({ offsetX, offsetY }) {
    let [best, least] = [null, CollectionMap.#REACH];
    for (const track of tracks.filter((each) => this.#inGenre(each))) {
      const [x, y] = this.#pixels(track);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [track, distance];
    }
    return best;
  }

  #inGenre(track) {
    return this.#marks.genre === undefined || track.genre === this.#marks.genre;
  }

  #moveTo({ x, y }) {
    const half = 0.5 / this.#zoom;
    const within = (value) => Math.min(Math.max(value, half), 1 - half);
    this.#centre = { x: within(x), y: within(y) };
    this.#draw();
  }

  /** The place under the pixel `fixed` stays where it is. */
  #zoomBy(factor, fixed = { x: this.#size.x / 2, y: this.#size.y / 2 }) {
    const offset = (axis) => (fixed[axis] - this.#size[axis] / 2) / this.#scale(axis);
    const place = { x: this.#centre.x + offset("x"), y: this.#centre.y + offset("y") };
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 1), CollectionMap.#MAX_ZOOM);
    this.#canvas.classList.toggle("zoomed", this.#zoom > 1);
    this.#moveTo({ x: place.x - offset("x"), y: place.y - offset("y") });
  }

  #drag({ offsetX, offsetY }) {
    if (!this.#press) return;
    const { x, y, centre } = this.#press;
    this.#press.dragged ||= Math.hypot(offsetX - x, offsetY - y) > CollectionMap.#DRAG;
    if (!this.#press.dragged) return;
    byId("map-tip").hidden = true;
    this.#moveTo({
      x: centre.x - (offsetX - x) / this.#scale("x"),
      y: centre.y - (offsetY - y) / this.#scale("y"),
    });
  }

  #hover(event) {
    const track = event && this.#trackAt(event);
    const tip = byId("map-tip");
    tip.hidden = !track;
    this.#canvas.classList.toggle("on-track", Boolean(track));
    if (track) {
      const [x, y] = this.#pixels(track);
      const shift = x > this.#size.x / 2 ? "calc(-100% - 10px)" : "10px";
      tip.replaceChildren(about(track));
      tip.style = `left: ${x}px; top: ${y}px; translate: ${shift} 10px`;
    }
    if (track !== this.#marks.pointedAt) this.mark({ pointedAt: track });
  }

  #draw() {
    const { query, filtered, sounding, pointedAt } = this.#marks;
    const theme = getComputedStyle(this.#canvas);
    const pen = this.#canvas.getContext("2d");
    this.#canvas.width = this.#size.x * devicePixelRatio;
    this.#canvas.height = this.#size.y * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);

    const room = Math.sqrt((this.#size.x * this.#size.y) / tracks.length) * this.#zoom;
    const radius = Math.min(Math.max(room / 5, 1.2), 5.5);
    const circle = (track, size) => {
      pen.beginPath();
      pen.arc(...this.#pixels(track), size, 0, 2 * Math.PI);
    };
    for (const track of tracks) {
      pen.globalAlpha = this.#inGenre(track) ? 0.85 : 0.1;
      pen.fillStyle = genreColour(track.genre);
      circle(track, radius);
      pen.fill();
    }

    pen.globalAlpha = 0.6;
    for (const system of query ? systems : []) {
      pen.strokeStyle = theme.getPropertyValue(systemColour(system));
      pen.beginPath();
      for (const { track } of nearest(system, query, filtered)) {
        pen.moveTo(...this.#pixels(query));
        pen.lineTo(...this.#pixels(track));
      }
      pen.stroke();
    }

    Object.assign(pen, { globalAlpha: 1, lineWidth: 2 });
    for (const [track, ring] of [
      [query, "--ink"],
      [pointedAt, "--ink"],
      [sounding, "--accent"],
    ]) {
      if (!track) continue;
      pen.fillStyle = genreColour(track.genre);
      pen.strokeStyle = theme.getPropertyValue(ring);
      circle(track, radius + 4);
      pen.fill();
      pen.stroke();
    }
  }
}
