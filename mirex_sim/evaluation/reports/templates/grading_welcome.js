// The first screen: who is grading, and from which earlier work.

function welcome() {
  work = null;
  players.forEach((player) => player.pause());
  element("sign-in").reset();
  element("load-fault").textContent = "";
  element("known").replaceChildren(...Work.ofAllListeners().map(resumeButton));
  const unnamed = Work.unnamedGrades().filter(isBegun).length;
  element("unnamed").hidden = !unnamed;
  element("unnamed").querySelector("span").textContent =
    `This browser holds grades for ${counted(unnamed, "pair")} under no name. They are mine.`;
  element("grading").hidden = true;
  element("welcome").hidden = false;
  element("name").focus();
}

function resumeButton({ listener, done }) {
  const textContent = `Go on as ${listener} (${done} of ${total})`;
  const button = Object.assign(document.createElement("button"), { type: "button", textContent });
  button.addEventListener("click", () => begin(new Work(listener)));
  return button;
}

function begin(chosen) {
  work = chosen;
  if (element("adopt").checked) work.adoptUnnamedGrades();
  element("listener").textContent = work.listener;
  element("welcome").hidden = true;
  element("grading").hidden = false;
  showPair(work.at, { newQuery: true });
}

async function load(file) {
  try {
    const { listener, entries } = await readSaved(file);
    const name = listener || element("name").value.trim();
    if (!name) throw new Error("it names no listener. Type your name, then choose it again");
    const loaded = new Work(name);
    const newer = loaded.merge(entries);
    begin(loaded);
    const kept = newer ? ` This browser had newer grades for ${counted(newer, "pair")}.` : "";
    say(`Loaded ${file.name}: ${work.done} of ${total} pairs are graded.${kept}`);
  } catch (error) {
    element("load-fault").textContent = `${file.name} was not loaded: ${error.message}.`;
  }
  element("file").value = "";
}

element("file").addEventListener("change", ({ target }) => target.files[0] && load(target.files[0]));
element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  begin(new Work(element("name").value));
});
