// The query, and a column of its neighbours for each system.

function showNeighbours(query, filtered) {
  const lists = systems.map((system) => nearest(system, query, filtered));
  const systemsWith = (track) => lists.filter((list) => list.some((n) => n.track === track)).length;
  const column = (system, n) => systemColumn(system, query, lists[n], systemsWith);
  const name = element("h2.name", { tabIndex: -1 }, query.name);
  const hint = element(
    "p.soft.small",
    { hidden: !filtered || !query.artist },
    "Its artist's other tracks are left out.",
  );
  byId("query").replaceChildren(playButton(query), about(query, name), hint);
  byId("columns").replaceChildren(...systems.map(column));
}

function systemColumn(system, query, neighbours, systemsWith) {
  const rows = neighbours.map(({ track, distance }, place) => {
    const rounded = Math.abs(distance) < 1000 ? distance.toPrecision(4) : distance.toFixed();
    const shown = element("div", { title: `Distance ${distance}` }, rounded);
    return trackRow(track, { rank: place + 1, figures: [shown, sharedMark(systemsWith(track))] });
  });
  const listed = [query, ...neighbours.map(({ track }) => track)];
  const save = element(
    "button.save",
    {
      disabled: !listed.some((track) => track.audio),
      onclick: () => savePlaylist(`${query.name.split(/[/\\]/).pop()} - ${system.name}`, listed),
    },
    "Save playlist",
  );
  const shortfall = `Only ${counted(rows.length, "track")} to show: the matrix gives no more.`;
  return element(
    "section.card",
    { ariaLabel: system.name, style: `--system: var(${systemColour(system)})` },
    element(
      "div.heading",
      {},
      element("h3", {}, system.name),
      element("span.figure", {}, "distance"),
    ),
    element(
      "div",
      {},
      element("ol.results", {}, ...rows),
      rows.length < depth && element("p.soft.small", {}, shortfall),
      save,
      listedBy(system, query),
      system.file && element("p.source", {}, `${system.file}: ${system.nameLine}`),
    ),
  );
}

function sharedMark(count) {
  const title = `${count} of the ${systems.length} systems list this track`;
  return (
    count > 1 &&
    element("div.shared", { title }, `in ${count} of ${systems.length}`)
  );
}

function listedBy(system, query) {
  const others = listers(system, query);
  if (!others.length) return element("p.soft.small", {}, `It is in no track's top ${hubDepth}.`);
  const summary = `It is in the top ${hubDepth} of ${counted(others.length, "track")}`;
  const list = growingList(others, (track) => trackRow(track), depth);
  return element("details", {}, element("summary", {}, summary), list);
}
