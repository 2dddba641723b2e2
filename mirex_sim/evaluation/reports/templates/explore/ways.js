// The ways in: lists of tracks that are worth hearing first.

const FIRST_SHOWN = systems.length > 1 ? 4 : 10;

const WAYS = {
  hubs: {
    title: "Worst hubs",
    note: `A hub is in the top ${hubDepth} of far more tracks than the average, which is ${hubDepth}.
      These counts ignore the artist filter.`,
    draw: () => systems.flatMap(hubList),
  },
  orphans: {
    title: "Never similar",
    note: `These are in no track's top ${hubDepth}, even without the artist filter, so a listener
      would never be offered them.`,
    draw: () => systems.flatMap(orphanList),
  },
  ...(systems.length > 1 && {
    differences: {
      title: "Systems differ",
      note: `The queries whose top ${depth} have least in common from system to system, with the
        number of tracks that two systems share on average.`,
      draw: differenceList,
    },
  }),
  duplicates: {
    title: "Likely duplicates",
    note: `Tracks that lie far nearer to each other than neighbours usually do. Copies of one
      recording find each other, and so flatter every system. Listen before you remove one.`,
    draw: duplicateList,
  },
};

function showWays({ list, filtered }, earlier) {
  const chosen = Object.hasOwn(WAYS, list) ? list : "hubs";
  const links = Object.entries(WAYS).map(([key, { title }]) =>
    element(
      "a",
      { id: `way-${key}`, href: address({ list: key }), ariaCurrent: key === chosen },
      title,
    ),
  );
  const hadFocus = byId("way-links").contains(document.activeElement);
  byId("way-links").replaceChildren(...links);
  if (hadFocus) byId(`way-${chosen}`).focus();
  // A list that has been unfolded stays so, while one goes through its tracks.
  if (list === earlier.list && filtered === earlier.filtered) return;
  byId("way-note").textContent = WAYS[chosen].note;
  byId("way").replaceChildren(...WAYS[chosen].draw(filtered));
}

function systemHeading(system, detail = "") {
  return element("h3", {}, system.name, detail);
}

function hubList(system) {
  const row = ([number, lists]) => trackRow(tracks[number], { figures: [counted(lists, "list")] });
  return [systemHeading(system), growingList(system.hubs, row, FIRST_SHOWN)];
}

function orphanList(system) {
  return [
    systemHeading(system, `: ${counted(system.orphans.length, "track")}`),
    growingList(system.orphans, (number) => trackRow(tracks[number]), FIRST_SHOWN),
  ];
}

function differenceList(filtered) {
  const row = ([number, shared]) => trackRow(tracks[number], { figures: [`${shared} shared`] });
  return [growingList(differing[filtered ? "filtered" : "unfiltered"], row, 10)];
}

function duplicateList() {
  // With the filter on, a copy by the same artist would not be among the neighbours.
  const row = (number) => trackRow(tracks[number], { changes: { filtered: false } });
  const pair = ({ numbers, foundBy }) =>
    element(
      "li.pair",
      {},
      element("ol", {}, ...numbers.map(row)),
      systems.length > 1 && element("p.source", {}, `Found by ${foundBy.join(", ")}`),
    );
  return [
    duplicates.length ? growingList(duplicates, pair, 5) : element("p", {}, "None were found."),
  ];
}
