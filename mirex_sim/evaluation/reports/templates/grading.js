"use strict";

const element = (id) => document.getElementById(id);
const test = JSON.parse(element("test").textContent);
const players = [element("query"), element("candidate")];
const broadButtons = [...element("broad").children];
const storageKey = `mirex-sim:${test.id}`;

let state = { at: 0, grades: test.pairs.map(() => ({ fine: null, broad: null })) };
let typed = ""; // the digits of FINE so far

const say = (text) => (element("message").textContent = text);
const isGraded = (grade) => grade.fine !== null && grade.broad !== null;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    say("This browser does not keep your work. Save before you close the page.");
  }
}

function restore() {
  withStorage((storage) => (state = JSON.parse(storage.getItem(storageKey)) ?? state));
}

function show() {
  const grade = state.grades[state.at];
  const done = state.grades.filter(isGraded).length;
  const total = test.pairs.length;
  element("position").textContent = `Pair ${state.at + 1} of ${total} · ${done} graded`;
  Object.assign(element("progress"), { max: total, value: done });
  broadButtons.forEach((button, n) => button.setAttribute("aria-pressed", n === grade.broad));
  element("fine").value = grade.fine ?? "";
  element("slider").value = grade.fine ?? 0;
  element("previous").disabled = state.at === 0;
  element("next").disabled = state.at === total - 1;
  players.forEach((player, side) => {
    const source = test.clips[test.pairs[state.at][side]].audio;
    if (player.getAttribute("src") !== source) player.src = source;
  });
  if (done === total) say("All pairs are graded. Save the grades and send the file back.");
}

function update(change) {
  say("");
  change();
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(state)));
  show();
}

const setBroad = (value) => update(() => (state.grades[state.at].broad = value));

function setFine(value) {
  const fine = Number.isFinite(value) ? Math.min(100, Math.max(0, Math.round(value))) : null;
  update(() => (state.grades[state.at].fine = fine));
}

function typeDigits(digits) {
  typed = digits;
  setFine(parseInt(typed, 10));
}

function nudge(step) {
  typed = "";
  setFine((state.grades[state.at].fine ?? 50) + step);
}

function go(position) {
  if (position < 0 || position >= test.pairs.length) return;
  const listening = players.some((player) => !player.paused);
  const sameQuery = test.pairs[position][0] === test.pairs[state.at][0];
  players.forEach((player) => player.pause());
  typed = "";
  update(() => (state.at = position));
  if (listening) toggle(players[sameQuery ? 1 : 0]);
}

function goOn() {
  if (!isGraded(state.grades[state.at])) return say("Give both BROAD and FINE, or skip with →.");
  const later = state.grades.findIndex((grade, n) => n > state.at && !isGraded(grade));
  go(later >= 0 ? later : state.grades.findIndex((grade) => !isGraded(grade)));
}

function toggle(player) {
  // A clip that cannot be played is reported by its error event.
  if (player.paused) player.play().catch(() => {});
  else player.pause();
}

function save() {
  // The apostrophe keeps a spreadsheet from running a name as a formula.
  const cell = (clip) =>
    `"${test.clips[clip].name.replace(/^(?=[-=+@'])/, "'").replaceAll('"', '""')}"`;
  const lines = state.grades.flatMap(({ fine, broad }, n) =>
    fine === null && broad === null ? [] : [[...test.pairs[n].map(cell), fine, broad].join(",")],
  );
  if (!lines.length) return say("There are no grades to save yet.");
  const text = ["query,candidate,fine,broad", ...lines, ""].join("\n");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "judgments.csv" }).click();
}

const keys = {
  q: () => toggle(players[0]),
  w: () => toggle(players[1]),
  z: () => setBroad(0),
  x: () => setBroad(1),
  c: () => setBroad(2),
  s: save,
  enter: goOn,
  backspace: () => typeDigits(String(state.grades[state.at].fine ?? "").slice(0, -1)),
  arrowup: () => nudge(5),
  arrowdown: () => nudge(-5),
  arrowleft: () => go(state.at - 1),
  arrowright: () => go(state.at + 1),
};
for (const digit of "0123456789") {
  keys[digit] = () => typeDigits(Number(typed + digit) > 100 ? digit : typed + digit);
}

function onKey(event) {
  const action = keys[event.key.toLowerCase()];
  const pressesButton = event.key === "Enter" && event.target.matches("button");
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function onClick(button, action) {
  button.addEventListener("click", (event) => {
    if (event.detail) button.blur(); // after the mouse, Enter goes on to the next pair
    action();
  });
}

document.addEventListener("keydown", onKey, true);
broadButtons.forEach((button, value) => onClick(button, () => setBroad(value)));
onClick(element("previous"), keys.arrowleft);
onClick(element("next"), keys.arrowright);
onClick(element("continue"), goOn);
onClick(element("save"), save);
for (const input of [element("fine"), element("slider")]) {
  input.addEventListener("input", () => setFine(input.valueAsNumber));
}
players.forEach((player, side) => {
  player.addEventListener("play", () => players[1 - side].pause());
  player.addEventListener("error", () => say("A clip is missing. Keep the audio folder here."));
});
// A second tab must not overwrite the grades of the first with older ones.
window.addEventListener("storage", () => {
  const at = state.at;
  restore();
  state.at = at;
  show();
});

restore();
show();
