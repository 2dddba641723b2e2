// FINE's box and slider. The browser edits the text; this only reads what stands there.

const THUMB_PIXELS = 28; // the widest that browsers draw a slider's thumb

class FineControl {
  #box = element("fine");
  #slider = element("slider");
  #value = null;
  #beforeTyping = null;
  #beforeSliding = null;
  #store;

  /** `store` is called with each new grade, or with null when it is cleared. */
  constructor(store) {
    this.#store = store;
    this.#box.addEventListener("input", () => this.#read());
    this.#box.addEventListener("blur", () => (this.#beforeTyping = this.#value));
    this.#box.addEventListener("beforeinput", () => {
      const replaces = this.#box.selectionStart !== this.#box.selectionEnd;
      if (replaces) this.#beforeTyping = this.#value;
    });
    this.#box.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (event.key === "Escape") this.takeBack();
      if (!step) return;
      event.preventDefault();
      this.nudge(step);
    });

    const slide = () => this.#set(this.#slider.valueAsNumber);
    this.#slider.addEventListener("input", slide);
    // A finger that lands on the slider moves it, even if it goes on to scroll the page.
    this.#slider.addEventListener("pointerdown", () => (this.#beforeSliding = this.#value));
    this.#slider.addEventListener("pointercancel", () => this.#set(this.#beforeSliding));
    // Without a grade the thumb rests at 0, so choosing 0 moves nothing and sends no "input".
    this.#slider.addEventListener("pointerup", ({ button, offsetX }) => {
      if (button === 0 && offsetX < THUMB_PIXELS) slide();
    });
    this.#slider.addEventListener("keydown", ({ key }) => {
      if (this.#value === null && ["Home", "ArrowLeft", "ArrowDown"].includes(key)) slide();
    });
  }

  /** Whether the box holds something that is no grade. */
  get refused() {
    return !this.#box.validity.valid;
  }

  /** Show a pair's grade, in place of whatever was typed. */
  show(value) {
    this.#beforeTyping = value;
    this.#box.value = value ?? "";
    this.#display(value);
  }

  /** Go on in the box, as if this had been typed there. */
  type(text) {
    if (this.#box.matches(":disabled")) return;
    this.#box.focus();
    this.#box.value = text;
    this.#read();
  }

  /** Select the box's text, so that what is typed next replaces it. */
  select() {
    this.#box.focus();
    this.#box.select();
  }

  /** Return to the grade from before the typing. */
  takeBack() {
    if (this.refused || this.#value !== this.#beforeTyping) this.#set(this.#beforeTyping);
  }

  backspace() {
    this.type(this.#box.value.slice(0, -1));
  }

  nudge(step) {
    if (this.#box.matches(":disabled")) return;
    this.#set(Math.min(100, Math.max(0, Math.round(this.#value ?? 50) + step)));
  }

  #set(value) {
    this.show(value);
    this.#store(value);
  }

  #read() {
    const typed = parseFine(this.#box.value);
    if (Number.isNaN(typed)) {
      // The 15 on the way to 150 was never meant, so the grade from before the typing stands.
      const kept = this.#beforeTyping;
      const outcome = kept === null ? "This pair has no FINE yet." : `The grade is still ${kept}.`;
      this.#display(kept, `“${this.#box.value}” is not a number from 0 to 100. ${outcome}`);
    } else {
      this.#display(typed);
    }
    this.#store(this.#value);
  }

  #display(value, fault = "") {
    this.#value = value;
    this.#slider.value = value ?? 0;
    this.#slider.ariaValueText = value ?? "No grade";
    this.#slider.classList.toggle("unset", value === null);
    this.#box.setCustomValidity(fault);
    this.#box.ariaInvalid = Boolean(fault);
    element("fine-fault").textContent = fault;
  }
}
