// A listener's grades, as the browser keeps them: apart for each pool and listener.

const element = (id) => document.getElementById(id);
const test = JSON.parse(element("test").textContent);
const POOL_KEY = `mirex-sim:${test.id}`;

const isGraded = (grade) => grade.fine !== null && grade.broad !== null;
const isBegun = (grade) => grade.fine !== null || grade.broad !== null;

/** What `use` gives for the browser's storage, or null, with a lasting warning, if it has none. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    element("unkept").hidden = false;
    return null;
  }
}

const stored = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

class Work {
  at = 0;
  // `time` is that of the last change, in ms, or 0 for a pair that was never touched.
  grades = test.pairs.map(() => ({ fine: null, broad: null, time: 0 }));
  clock = 0;

  /** The work of this listener so far. Letter case and spacing make no other listener. */
  constructor(name) {
    this.listener = name.normalize().trim().replace(/\s+/g, " ");
    this.key = `${POOL_KEY}:${this.listener.toLowerCase()}`;
    Object.assign(this, stored(this.key));
  }

  static ofAllListeners() {
    const keys = withStorage(Object.keys) ?? [];
    const ours = keys.filter((key) => key.startsWith(`${POOL_KEY}:`)).sort();
    return ours.map((key) => new Work(stored(key).listener));
  }

  /** The grades that a page which asked for no name left in this browser. */
  static unnamedGrades() {
    return stored(POOL_KEY)?.grades ?? [];
  }

  get done() {
    return this.grades.filter(isGraded).length;
  }

  /** The time, later than any that this work has seen, even if the computer's clock is behind. */
  tick() {
    return (this.clock = Math.max(Date.now(), this.clock + 1));
  }

  /** Whether the browser took it. */
  keep() {
    return withStorage((storage) => {
      storage.setItem(this.key, JSON.stringify(this));
      return true;
    });
  }

  /** Take up what another tab has stored, so that older grades are not written over it. */
  refresh() {
    Object.assign(this, stored(this.key), { at: this.at });
  }

  set(pair, change) {
    Object.assign(this.grades[pair], change, { time: this.tick() });
    this.keep();
  }

  /**
   * Take grades, given as [pair, grade], but for pairs that were changed here since. A grade with
   * no time is older than any with one. Gives the number that were passed over and differ.
   */
  merge(entries) {
    let passedOver = 0;
    for (const [pair, { fine, broad, time = 1 }] of entries) {
      const own = this.grades[pair];
      if (time >= own.time) this.grades[pair] = { fine, broad, time };
      else if (fine !== own.fine || broad !== own.broad) passedOver += 1;
      this.clock = Math.max(this.clock, time);
    }
    const ungraded = this.grades.findIndex((grade) => !isGraded(grade));
    this.at = Math.max(ungraded, 0);
    return passedOver;
  }

  adoptUnnamedGrades() {
    this.merge([...Work.unnamedGrades().entries()].filter(([, grade]) => isBegun(grade)));
    if (this.keep()) localStorage.removeItem(POOL_KEY);
  }
}
