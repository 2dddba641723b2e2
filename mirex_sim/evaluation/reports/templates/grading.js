// Grading one pair after another.

const CLIP_FAULT =
  "This clip will not play, so the pair cannot be graded. Check that the folder “audio” is " +
  "beside this page, unzipped, and that your sound works.";
const NUDGE = 5;

const total = test.pairs.length;
const queries = [...new Set(test.pairs.map(([query]) => query))];
const broadChoices = [...element("broad").querySelectorAll("input")];
const fineControl = new FineControl((fine) => setGrade({ fine }));
const players = ["query", "candidate"].map(
  (label) => new Player(element(label), { label, loop: true, fault: CLIP_FAULT }),
);
const unplayable = new Set(); // addresses of the clips that have failed

let work = null; // while nobody is grading
let beforeClipsOpened = null; // the pair's grade as it was shown, until both clips have opened
let unsaved = false;

const sourcesOf = (pair) => test.pairs[pair].map((clip) => test.clips[clip].audio);
const canBeHeard = (pair) => !sourcesOf(pair).some((source) => unplayable.has(source));
const isDue = (pair) => !isGraded(work.grades[pair]) && canBeHeard(pair);
const duePairs = () => [...test.pairs.keys()].filter(isDue);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function say(text) {
  element("message").textContent = text;
  if (text) element("message").scrollIntoView({ block: "nearest" });
}

/** Take the focus off the controls, so that all keys are shortcuts again. */
const releaseFocus = () => element("question").focus({ preventScroll: true });

function showPair(pair, { newQuery }) {
  work.at = pair;
  work.keep();
  beforeClipsOpened = { ...work.grades[pair] };
  const [query] = test.pairs[pair];
  const first = test.pairs.findIndex(([other]) => other === query);
  const candidates = test.pairs.filter(([other]) => other === query).length;
  element("query-title").textContent = `Query ${queries.indexOf(query) + 1} of ${queries.length}`;
  element("candidate-title").textContent = `Candidate ${pair - first + 1} of ${candidates}`;
  element("new-query").hidden = !newQuery;
  element("query-card").classList.toggle("new", newQuery);
  element("previous").disabled = pair === 0;
  element("next").disabled = pair === total - 1;
  if (!document.activeElement.matches("nav :enabled")) releaseFocus();
  if (newQuery) element("query-card").scrollIntoView({ block: "nearest" });
  sourcesOf(pair).forEach((source, side) => players[side].load(source));
  fineControl.show(work.grades[pair].fine);
  say("");
  checkClips();
}

function showGrades() {
  element("position").textContent = `Pair ${work.at + 1} of ${total} · ${work.done} graded`;
  Object.assign(element("progress"), { max: total, value: work.done });
  broadChoices.forEach((choice, value) => (choice.checked = value === work.grades[work.at].broad));
}

/** Only a pair that can be heard takes a grade. One given before a clip failed to open goes. */
function checkClips() {
  if (!work) return;
  for (const player of players) {
    if (player.failed) unplayable.add(player.source);
    else if (player.ready) unplayable.delete(player.source);
  }
  if (players.every((player) => player.ready)) beforeClipsOpened = null;
  const blocked = !canBeHeard(work.at);
  if (blocked && beforeClipsOpened) {
    work.grades[work.at] = { ...beforeClipsOpened };
    work.keep();
    fineControl.show(beforeClipsOpened.fine);
  }
  if (blocked && element("grades").contains(document.activeElement)) releaseFocus();
  element("grades").disabled = blocked;
  showGrades();
}

function setGrade(change) {
  if (!canBeHeard(work.at)) return;
  work.set(work.at, change);
  unsaved = true;
  showGrades();
  element("message").textContent = duePairs().length ? "" : closingWords();
}

function setBroad(broad) {
  setGrade({ broad });
  if (broadChoices.includes(document.activeElement)) broadChoices[broad].focus();
}

function closingWords() {
  const unheard = total - work.done;
  const but = unheard ? `, but for ${unheard} whose clips will not play` : "";
  return `All pairs are graded${but}. Save the grades and send the file back.`;
}

function go(pair) {
  if (pair < 0 || pair >= total) return;
  const refusal = fineControl.refused && `What you typed for pair ${work.at + 1} was not stored.`;
  const listening = players.some((player) => player.playing);
  const newQuery = test.pairs[pair][0] !== test.pairs[work.at][0];
  players.forEach((player) => player.pause());
  showPair(pair, { newQuery });
  if (refusal) say(refusal);
  if (listening) players[newQuery ? 0 : 1].play();
}

function goOn() {
  if (fineControl.refused) {
    fineControl.select();
    return say("Correct the FINE grade first.");
  }
  if (isDue(work.at)) return say("Give both BROAD and FINE, or skip this pair with Next.");
  const due = duePairs();
  if (due.length) return go(due.find((pair) => pair > work.at) ?? due[0]);
  releaseFocus();
  say(closingWords());
}

function save() {
  if (!work.grades.some((grade) => grade.time)) return say("There are no grades to save yet.");
  const name = download(work);
  unsaved = false;
  const left = total - work.done;
  const halves = work.grades.filter(isBegun).length - work.done;
  const halfDone = halves ? ` (${halves} with only one of its two grades)` : "";
  if (!left) return say(`Saved all ${total} pairs as ${name}. Send that file back. Thank you.`);
  say(
    `Saved ${work.done} of ${total} pairs as ${name}. The test is not finished: ` +
      `${counted(left, "pair")} left${halfDone}. Go on here, or load that file on another computer.`,
  );
}

// Keys and controls

const actions = {
  q: () => players[0].toggle(),
  w: () => players[1].toggle(),
  z: () => setBroad(0),
  x: () => setBroad(1),
  c: () => setBroad(2),
  s: save,
  Enter: goOn,
  Escape: () => fineControl.takeBack(),
  Backspace: () => fineControl.backspace(),
  ArrowUp: () => fineControl.nudge(NUDGE),
  ArrowDown: () => fineControl.nudge(-NUDGE),
  ArrowLeft: () => go(work.at - 1),
  ArrowRight: () => go(work.at + 1),
};
// A sign or a point goes to the box too, or -5 and .5 would be taken for 5.
for (const key of "0123456789-.,") actions[key] = () => fineControl.type(key);
bindShortcuts(actions, () => work !== null);

const buttons = { previous: actions.ArrowLeft, next: actions.ArrowRight, continue: goOn, save };
for (const [id, action] of Object.entries(buttons)) element(id).addEventListener("click", action);
element("leave").addEventListener("click", () => mayLeave() && welcome());
element("fine").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  goOn();
});
broadChoices.forEach((choice, value) => choice.addEventListener("change", () => setBroad(value)));
players.forEach((player) => player.addEventListener("change", checkClips));

releaseAfterClicks("#fine, #slider", () => work && releaseFocus());

const atRisk = () => unsaved && !element("unkept").hidden;
const mayLeave = () => !atRisk() || confirm("Your grades are not saved. Leave them?");
window.addEventListener("beforeunload", (event) => atRisk() && event.preventDefault());
window.addEventListener("storage", ({ key }) => {
  if (key !== work?.key) return;
  work.refresh();
  beforeClipsOpened = null;
  fineControl.show(work.grades[work.at].fine);
  showGrades();
});

welcome();
