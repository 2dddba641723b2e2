// The saved file. It has a row for every pair of the pool, so that it tells how much is left.

const COLUMNS = ["query", "candidate", "fine", "broad", "listener", "pool", "saved"];
const POOL_NAME = `pool-${test.id}`; // a spreadsheet could take the bare id for a number

/** A FINE grade as people type it, with a decimal point or comma. Null if empty, NaN if bad. */
function parseFine(text) {
  if (!text.trim()) return null;
  const value = /^\s*\d+([.,]\d{0,2})?\s*$/.test(text) ? Number(text.replace(",", ".")) : NaN;
  return value <= 100 ? value : NaN;
}

function parseBroad(text) {
  if (!text.trim()) return null;
  return /^\s*[012]\s*$/.test(text) ? Number(text) : NaN;
}

// The apostrophe keeps a spreadsheet from running a name as a formula.
const quoted = (text) => `"${text.replace(/^(?=[-=+@'])/, "'").replaceAll('"', '""')}"`;
const unguarded = (text) => text.replace(/^'(?=[-=+@'])/, "");

/** Hand the work to the browser as a download, and give the file's name. */
function download(work) {
  const saved = new Date(work.tick()).toISOString();
  work.keep();
  const rows = work.grades.map(({ fine, broad, time }, pair) => {
    const ids = test.pairs[pair].map((clip) => test.clips[clip].id);
    return [...ids, fine, broad, quoted(work.listener), POOL_NAME, time ? saved : ""];
  });
  const text = [COLUMNS, ...rows].map((cells) => `${cells.join(",")}\n`).join("");
  const link = document.createElement("a");
  // Without the byte-order mark, Excel garbles a name that is not ASCII.
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  const words = work.listener.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  link.download = `${["judgments", ...words].join("-")}.csv`;
  link.click();
  return link.download;
}

/** The rows below the header, as objects. A spreadsheet may have changed the separator. */
function parseRows(text) {
  const header = /^"?query"?([,;\t])"?candidate/im.exec(text);
  if (!header) throw new Error("it is not a file of grades that this page saved");
  const separator = header[1];
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  const split = (line) =>
    [...line.matchAll(cell)].map(([, inner, bare]) => inner?.replaceAll('""', '"') ?? bare);
  const [names, ...rows] = text.slice(header.index).split(/\r\n?|\n/).map(split);
  const headings = names.map((name) => name.trim().toLowerCase());
  const record = (cells) =>
    Object.fromEntries(COLUMNS.map((name) => [name, unguarded(cells[headings.indexOf(name)] ?? "")]));
  return rows.map(record).filter((row) => row.query);
}

/** The clip that a file means, by its id or, in a file that names tracks, by its name's digest. */
async function clipOf(name) {
  const clip = test.clips.findIndex(({ id }) => id === name);
  if (clip >= 0) return clip;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(test.id + name));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0"));
  return test.clips.findIndex(({ check }) => hex.join("").startsWith(check));
}

/** A saved file's listener, and its grades as [pair, grade]. Throws, in words, if any is wrong. */
async function readSaved(file) {
  const rows = parseRows(await file.text());
  const listeners = new Set(rows.map((row) => row.listener));
  if (listeners.size > 1) throw new Error("it holds the grades of several listeners");
  const pairs = new Map(test.pairs.map((clips, pair) => [String(clips), pair]));
  const entries = [];
  for (const row of rows) {
    const pair = pairs.get(String([await clipOf(row.query), await clipOf(row.candidate)]));
    if (pair === undefined || (row.pool && row.pool !== POOL_NAME)) {
      throw new Error("it belongs to another listening test");
    }
    const time = Date.parse(row.saved) || undefined;
    const grade = { fine: parseFine(row.fine), broad: parseBroad(row.broad), time };
    if (Number.isNaN(grade.fine) || Number.isNaN(grade.broad)) {
      throw new Error(`a grade of pair ${pair + 1} is not on its scale`);
    }
    if (time || isBegun(grade)) entries.push([pair, grade]);
  }
  if (!entries.length) throw new Error("it holds no grades");
  return { listener: rows[0].listener, entries };
}
