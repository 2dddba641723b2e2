// What the pages that play audio share: a player, and keyboard shortcuts.

/**
 * Play, pause and seek, drawn inside `root`. Only one player on a page sounds at a time.
 *
 * A browser's own controls swallow keys once they are clicked, so these are a plain button and
 * slider. The player sends "change" when it starts, stops, loads a clip or fails.
 */
class Player extends EventTarget {
  static #all = new Set();
  #audio = new Audio();
  #button = Object.assign(document.createElement("button"), { type: "button" });
  #seek = Object.assign(document.createElement("input"), { type: "range", step: "any" });
  #time = document.createElement("span");
  #fault = Object.assign(document.createElement("p"), { role: "alert" });
  #label;

  /** `label` names the clip for screen readers. `fault` stays on show while it will not play. */
  constructor(root, { label = "clip", loop = false, fault = "This clip will not play." } = {}) {
    super();
    this.#label = label;
    this.#audio.loop = loop;
    this.#fault.textContent = fault;
    this.#seek.ariaLabel = `Position in the ${label}`;
    root.classList.add("player");
    root.append(this.#button, this.#seek, this.#time, this.#fault, this.#audio);

    this.#button.addEventListener("click", () => this.toggle());
    this.#seek.addEventListener("input", () => (this.#audio.currentTime = this.#seek.value));
    // A keyboard's own play key starts the audio without a call of `play`.
    this.#audio.addEventListener("play", () => this.playing && this.#silenceOthers());
    for (const name of ["play", "pause", "emptied", "loadedmetadata", "error"]) {
      this.#audio.addEventListener(name, () => {
        this.#show();
        this.dispatchEvent(new Event("change"));
      });
    }
    this.#audio.addEventListener("timeupdate", () => this.#show());
    Player.#all.add(this);
    this.#show();
  }

  /** The address of the clip, as it was given, or null. */
  get source() {
    return this.#audio.getAttribute("src");
  }

  get playing() {
    return !this.#audio.paused && !this.failed;
  }

  /** Whether the browser has opened the clip, and has found no fault in it so far. */
  get ready() {
    return this.#audio.readyState >= HTMLMediaElement.HAVE_METADATA && !this.failed;
  }

  get failed() {
    return this.#audio.error !== null;
  }

  /** Take this clip, paused. The clip that is already there keeps its place. */
  load(source) {
    if (source !== this.source) this.#audio.src = source;
    this.#show();
  }

  /** Play the clip that is there, or `source`. One that failed is tried again. */
  play(source = this.source) {
    this.load(source);
    if (this.failed) this.#audio.load();
    this.#silenceOthers();
    this.#audio.play().catch(() => {}); // the error event reports a bad clip
  }

  pause() {
    this.#audio.pause();
  }

  /** Pause if this clip is playing, and else play it. */
  toggle(source = this.source) {
    if (this.playing && source === this.source) this.pause();
    else this.play(source);
  }

  #silenceOthers() {
    for (const other of Player.#all) if (other !== this) other.pause();
  }

  #show() {
    const length = this.ready && Number.isFinite(this.#audio.duration) ? this.#audio.duration : 0;
    const position = length && this.#audio.currentTime;
    const action = this.playing ? "Pause" : "Play";
    // Safari loses a click if the text under it is replaced between press and release.
    if (this.#button.textContent !== action) this.#button.textContent = action;
    this.#button.ariaLabel = `${action} the ${this.#label}`;
    this.#button.disabled = this.source === null;
    Object.assign(this.#seek, { max: length, value: position, disabled: !length });
    this.#time.textContent = `${minutes(position)} / ${minutes(length)}`;
    this.#seek.ariaValueText = this.#time.textContent;
    this.#fault.hidden = !this.failed;
  }
}

function minutes(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/**
 * Run `actions[key]` when a key is pressed, unless the focused control has a use for that key.
 * Only arrows repeat while they are held.
 *
 * Keys are named as in `KeyboardEvent.key`, with letters in lower case. On a layout without Latin
 * letters, a key goes by the letter that it has on a US keyboard. A box marked
 * `inputmode="decimal"` has no use for letters, so those stay shortcuts while it holds a number.
 */
function bindShortcuts(actions, isActive = () => true) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !isActive()) return;
    const key = keyName(event);
    if (!Object.hasOwn(actions, key) || usesKey(event.target, key)) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) actions[key](event);
  });
}

/**
 * Call `release` after a click by mouse or finger, unless the focus is on a control that `keeps`
 * selects. Otherwise the control that was clicked would take the next key for itself.
 */
function releaseAfterClicks(keeps, release) {
  let byPointer = false;
  document.addEventListener("pointerdown", () => (byPointer = true));
  document.addEventListener("keydown", () => (byPointer = false), true);
  document.addEventListener("click", () => {
    if (byPointer && !document.activeElement.matches(keeps)) release();
  });
}

function keyName({ key = "", code = "" }) {
  if (/^[a-z0-9.,]$/i.test(key)) return key.toLowerCase();
  const letter = key.length === 1 && /^Key(.)$/.exec(code);
  return letter ? letter[1].toLowerCase() : key;
}

function usesKey(control, key) {
  if (control.matches("button, summary, [type=checkbox]")) return key === "Enter" || key === " ";
  if (control.matches("a[href]")) return key === "Enter";
  if (control.matches("[type=range], [type=radio]")) return /^(Arrow|Page|Home|End| )/.test(key);
  if (control.matches("[inputmode=decimal]:valid")) return !/^[a-z]$/.test(key);
  return control.matches("input, textarea, select");
}
