// Draws the report from its JSON. Text enters the page only as text nodes, never as markup.

const PAGE_SIZE = 25;
const FEW_TILES = 12;
const MOST_TILES = 400;
const MOST_SQUARES = 50;
const MOST_OPTIONS = 300;
const RING_RADIUS = 52;

// Worst first.
const STATES = {
  broken: { label: "Broken", meaning: "the code breaks a rule", needsLook: true },
  stale: { label: "Stale", meaning: "hidden from agents", needsLook: true },
  check: { label: "Check", meaning: "served with a doubt", needsLook: true },
  moved: { label: "Moved", meaning: "holds in a new place" },
  unanchored: { label: "No evidence", meaning: "taken on trust" },
  lesson: { label: "Lesson", meaning: "from experience" },
  agreed: { label: "Agreed", meaning: "rules and decisions" },
  ok: { label: "Holds", meaning: "evidence intact" },
};
const STATE_NAMES = Object.keys(STATES);
const NO_MEMORY = "none";
const ANCHOR_LABELS = { stale: "Fails", check: "In doubt", moved: "Moved", ok: "Holds" };
const STATEMENT_LABELS = { false: "False", stale: "Stale", check: "In doubt", unprovable: "Unprovable", true: "True" };
const LINE_TAGS = new Map([["-", "del"], ["+", "ins"]]);
const ORDERS = {
  served: (a, b) => b.served - a.served,
  newest: (a, b) => b.day.localeCompare(a.day),
};

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const memories = data.memories.map((memory) => ({
  claim: "", day: "", served: 0, change: {},
  tags: [], paths: [], formerPaths: [], lines: [], scopes: [], globs: [], reasons: [], evidence: [], commands: [],
  ...memory,
}));
const reach = new Map(Object.entries(data.reach));

// A folder is "" for all, "a/" for everything below a, "a/*" for a's own files, or one file.
const NO_FILTERS = { search: "", state: "", kind: "", tag: "", folder: "", order: "" };
const filters = { ...NO_FILTERS };
const openIds = new Set();
let matches = [];
let page = 0;

// Small tools

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children.filter(Boolean));
  return made;
}

function button(classes, onClick, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", onClick);
  return made;
}

const badge = (state, label) => element("span", `badge ${state}`, label);
const number = (count) => count.toLocaleString("en");
const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** As in Markdown, a run of backticks is closed by the next run of the same length. */
function withCodeSpans(text) {
  const parts = text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/);
  return parts.map((part, index) => {
    if (index % 3 === 2) return element("code", "", part.replace(/^ (.+) $/, "$1"));
    return index % 3 ? "" : part;
  });
}

// Folders

function isInFolder(path, folder) {
  if (folder.endsWith("*")) {
    const parent = folder.slice(0, -1);
    return path.startsWith(parent) && !path.includes("/", parent.length);
  }
  if (folder === "" || folder.endsWith("/")) return `${path}/`.startsWith(folder);
  return path === folder;
}

/** Tells whether a memory has or had evidence in the folder, or is a rule for any file there. */
function bearsOn(memory, folder) {
  const ruled = memory.globs.flatMap((glob) => reach.get(glob) ?? []);
  if (ruled.some((place) => place.endsWith("/") && folder.startsWith(place))) return true;
  return [...memory.paths, ...memory.formerPaths, ...ruled].some((path) => isInFolder(path, folder));
}

const plainPath = (typed) => typed.replaceAll("\\", "/").replace(/^(\.?\/)+/, "");

function folderNamed(typed) {
  const path = plainPath(typed).replace(/(^|\/)(\*\*|\.)$/, "$1");
  return /(^|[/*])$/.test(path) || data.files.includes(path) ? path : `${path}/`;
}

const parentOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/** Returns a folder's files by the subfolder that they are in, or singly if it has none. */
function partsOf(folder, files) {
  const parent = parentOf(folder);
  const parts = new Map();
  for (const path of files) {
    const slash = path.indexOf("/", parent.length);
    const part = slash < 0 ? `${parent}*` : path.slice(0, slash + 1);
    if (!parts.has(part)) parts.set(part, []);
    parts.get(part).push(path);
  }
  if (parts.size === 1 && parts.has(`${parent}*`)) return files.map((path) => [path, [path]]);
  return [...parts];
}

/** Returns the parts to draw. One such as `src`, which holds most of the files, is opened. */
function tilesOf(folder, files) {
  let parts = partsOf(folder, files);
  for (;;) {
    const bulk = parts.find(([name, own]) => name.endsWith("/") && own.length > files.length * 0.6);
    if (!bulk) return parts;
    const inner = partsOf(...bulk);
    if (parts.length > 1 && !inner.some(([name]) => name.endsWith("/"))) return parts;
    parts = parts.filter((part) => part !== bulk).concat(inner);
  }
}

// Health

function drawHealth() {
  const counts = tally(memories.map((memory) => memory.state));
  const waiting = memories.filter((memory) => STATES[memory.state].needsLook).length;
  const all = plural(memories.length, "memory", "memories");
  byId("health-summary").textContent = waiting
    ? `${number(waiting)} of ${all} ${waiting === 1 ? "needs" : "need"} a look.`
    : `${all}, and the code speaks against none.`;
  byId("share").textContent = `${Math.floor((100 * (memories.length - waiting)) / memories.length)}%`;

  const present = STATE_NAMES.filter((state) => counts.has(state)).reverse();
  const gap = present.length > 1 ? 0.6 : 0;
  const least = 1.5; // so that one stale memory among thousands can be seen
  let start = 0;
  for (const state of present) {
    const choose = () => setFilters({ state: filters.state === state ? "" : state });
    const length = least + ((100 - least * present.length) * counts.get(state)) / memories.length;
    byId("ring").append(arc(state, start, length - gap, choose));
    start += length;

    const { label, meaning } = STATES[state];
    const row = button(
      state, choose,
      element("i"), label, " ", element("span", "quiet", meaning), " ",
      element("strong", "", number(counts.get(state))),
    );
    row.dataset.state = state;
    byId("legend").append(row);
  }
}

function arc(state, start, length, onClick) {
  const circle = document.createElementNS(byId("ring").namespaceURI, "circle");
  const attributes = {
    class: state, "data-state": state, cx: 60, cy: 60, r: RING_RADIUS, pathLength: 100,
    transform: "rotate(-90 60 60)",
    "stroke-dasharray": `${length} ${100 - length}`,
    "stroke-dashoffset": -start,
  };
  for (const [name, value] of Object.entries(attributes)) circle.setAttribute(name, value);
  circle.addEventListener("click", onClick);
  return circle;
}

function markChosenState() {
  for (const row of document.querySelectorAll("#legend button")) {
    row.setAttribute("aria-pressed", row.dataset.state === filters.state);
  }
  for (const circle of document.querySelectorAll("#ring circle")) {
    circle.classList.toggle("dimmed", !hasChosenState(circle.dataset.state));
  }
}

// Coverage

const worstStates = new Map();
for (const memory of memories) {
  // The memories come worst first.
  for (const path of memory.paths) if (!worstStates.has(path)) worstStates.set(path, memory.state);
}
const covered = (files) => files.filter((path) => worstStates.has(path)).length;

/** Returns a number that is lowest for the files whose memories most need a look. */
function urgency(files) {
  const states = new Set(files.map((path) => worstStates.get(path)));
  return STATE_NAMES.findIndex((state) => states.has(state) || !STATES[state].needsLook);
}

function drawCoverage(mostTiles = FEW_TILES) {
  const files = data.files.filter((path) => isInFolder(path, filters.folder));
  const parts = tilesOf(filters.folder, files).sort(
    ([, a], [, b]) => urgency(a) - urgency(b) || b.length - a.length || covered(b) - covered(a),
  );
  const largest = parts.reduce((most, [, own]) => Math.max(most, own.length), 1);
  const filesPerSquare = Math.ceil(largest / MOST_SQUARES);
  const square = filesPerSquare > 1 ? `about ${filesPerSquare} files, coloured by their` : "a file, coloured by its";
  byId("coverage-summary").textContent = files.length
    ? `Memories cover ${number(covered(files))} of ${plural(files.length, "source file")}. A square is ${square} worst memory.`
    : "There are no source files here.";
  const tiles = parts.slice(0, mostTiles).map(([folder, own]) => tile(folder, own, filesPerSquare));
  byId("tiles").replaceChildren(...tiles);
  const more = Math.min(parts.length, MOST_TILES) - tiles.length;
  byId("more-tiles").hidden = more <= 0;
  byId("more-tiles").textContent = `Show ${number(more)} more`;
  drawCrumbs();
}

function tile(folder, files, filesPerSquare) {
  const counts = tally(files.map((path) => worstStates.get(path) ?? NO_MEMORY));
  const squares = element("span", "squares");
  const spoken = [];
  for (const state of [...STATE_NAMES, NO_MEMORY].filter((each) => counts.has(each))) {
    const count = counts.get(state);
    for (let drawn = 0; drawn < count; drawn += filesPerSquare) squares.append(element("i", state));
    spoken.push(`${number(count)} ${STATES[state]?.label.toLowerCase() ?? "with no memory"}`);
  }
  const name = folder.slice(parentOf(filters.folder).length);
  const heading = element(
    "span", "spread",
    element("b", "", name === "*" ? "./*" : name), " ",
    element("span", "quiet", `${number(covered(files))}/${number(files.length)}`),
    element("span", "unseen", " files covered"),
  );
  const made = button("tile", () => openFolder(folder), heading, squares);
  made.title = `${folder}: ${spoken.join(", ")}`; // which screen readers take as its description
  return made;
}

function drawCrumbs() {
  const crumbs = [button("link", () => openFolder(""), "all")];
  let reached = "";
  for (const step of filters.folder.match(/[^/]+\/?/g) ?? []) {
    const folder = (reached += step);
    crumbs.push(button("link", () => openFolder(folder), step.replace("/", "")));
  }
  crumbs.at(-1).setAttribute("aria-current", "location");
  byId("crumbs").replaceChildren(...crumbs);
  byId("crumbs").hidden = !filters.folder;
}

function openFolder(folder) {
  setFilters({ folder });
  // What was pressed has been redrawn, and the keyboard needs somewhere to go on from.
  (folder ? byId("crumbs").lastChild : byId("tiles").firstChild)?.focus();
}

/** A click on a picture redraws it, so the second of a double click would land on something else. */
function ignoreDoubleClicks() {
  let isInPicture = false;
  const onClick = (event) => {
    if (event.detail < 2) {
      isInPicture = Boolean(event.target.closest(".pictures"));
    } else if (isInPicture) {
      event.stopPropagation();
      event.preventDefault();
    }
  };
  document.addEventListener("click", onClick, { capture: true });
}

// Instruction files

function documentRow([file, statements]) {
  const counts = tally(statements.map((each) => each.state));
  const states = Object.keys(STATEMENT_LABELS).filter((state) => counts.has(state));
  const badges = states.map((state) => badge(state, `${number(counts.get(state))} ${STATEMENT_LABELS[state].toLowerCase()}`));
  const details = element("details", "document", element("summary", "", element("code", "", file), " ", ...badges));
  const worstFirst = states.flatMap((state) => statements.filter((each) => each.state === state));
  details.addEventListener("toggle", () => details.append(element("ul", "", ...worstFirst.map(statementRow))), { once: true });
  return details;
}

function statementRow({ id, state, line, claim, corrects }) {
  const text = element("span", "claim", element("span", "quiet", `Line ${line}${corrects ? " should say" : ""}: `), ...withCodeSpans(claim));
  if (state !== "unprovable") text.append(" ", button("link", () => showMemory(id), "Evidence"));
  return element("li", "", badge(state, STATEMENT_LABELS[state]), text);
}

function showMemory(id) {
  show({ ...NO_FILTERS, search: id }, 0, [id]);
  writeAddress("pushState");
  goToList();
}

// Filters

function offerChoices() {
  const present = new Set(memories.map((memory) => memory.state));
  for (const state of STATE_NAMES.filter((each) => present.has(each))) {
    byId("state").append(new Option(STATES[state].label, state));
  }
  offer("kind", memories.map((memory) => memory.kind));
  offer("tag", memories.flatMap((memory) => memory.tags));
  byId("folder").append(new Option("Any", ""));
  offer("folder", memories.flatMap((memory) => [...new Set(memory.paths.flatMap(foldersAbove))]));
}

function foldersAbove(path) {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index + 1));
}

function offer(filter, values) {
  const commonest = [...tally(values)].sort((a, b) => b[1] - a[1]).slice(0, MOST_OPTIONS);
  byId(filter).append(...commonest.map(([value]) => value).sort().map((value) => new Option(value)));
}

function setFilters(changes) {
  // A search is one step for Back, however many keys it took.
  const isTyping = Boolean(filters.search && changes.search);
  show(changes, 0, []);
  writeAddress(isTyping ? "replaceState" : "pushState");
}

/** Draws the list for these filters, at the first open memory or else at the wanted page. */
function show(changes, wantedPage, ids) {
  const oldFolder = filters.folder;
  Object.assign(filters, changes);
  for (const [name, value] of Object.entries(filters)) {
    const control = byId(name);
    if (control.value !== value) control.value = value;
    // A picture or an address can name what the menu does not offer.
    if (control.value !== value) control.append(new Option(value, value, false, true));
  }
  byId("clear").hidden = byId("jump").hidden = !Object.values(filters).some(Boolean);
  markChosenState();
  if (filters.folder !== oldFolder) drawCoverage();
  findMatches();
  byId("jump").textContent = `Show ${plural(matches.length, "memory", "memories")} ↓`;
  const firstOpen = matches.findIndex((memory) => ids.includes(memory.id));
  showPage(firstOpen < 0 ? wantedPage : Math.floor(firstOpen / PAGE_SIZE), ids);
}

function writeAddress(method) {
  const address = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  if (page) address.set("page", page + 1);
  for (const id of openIds) address.append("open", id);
  const isSame = location.hash.slice(1) === String(address);
  try {
    history[isSame ? "replaceState" : method]({ seen: true }, "", `#${address}`);
  } catch {
    // A preview in a sandboxed frame may not change its address.
  }
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const chosen = Object.fromEntries(Object.keys(filters).map((name) => [name, given.get(name) ?? ""]));
  show({ ...chosen, folder: folderNamed(chosen.folder) }, (parseInt(given.get("page")) || 1) - 1, given.getAll("open"));
  // After Back or a reload, the browser itself knows where the reader was.
  if (location.hash && !history.state) goToList();
  writeAddress("replaceState");
}

function goToList() {
  const opened = document.querySelector(".memory[open] > summary");
  (opened ?? byId("list-title")).focus({ preventScroll: true });
  (opened ?? byId("list")).scrollIntoView();
}

function hasChosenState(state) {
  if (filters.state === "attention") return Boolean(STATES[state].needsLook);
  return !filters.state || filters.state === state;
}

function searchText(memory) {
  memory.searchText ??= [
    memory.id, memory.claim, memory.body, memory.author, memory.statement, memory.change.author, memory.change.commit,
    ...memory.tags.map((tag) => `#${tag}`), ...memory.paths, ...memory.formerPaths, ...memory.scopes, ...memory.reasons,
    ...memory.evidence.flatMap((exhibit) => [exhibit.name, exhibit.says]),
  ].join(" ").toLowerCase();
  return memory.searchText;
}

/** A word such as `a.ts:10-12` also finds the memories that are about any of those lines. */
function hasWord(memory, word) {
  const plain = plainPath(word.replaceAll("`", ""));
  if (searchText(memory).includes(word) || searchText(memory).includes(plain)) return true;
  const [, path, first, last = first] = plain.match(/^(.+?)(?::|#l)(\d+)(?:-l?(\d+)|:\d+)?$/) ?? [];
  if (!path) return false;
  const own = memory.lines.filter(([file]) => file.toLowerCase().endsWith(path));
  // Evidence that is gone has no lines, and may be what is sought.
  if (!own.length) return memory.paths.some((file) => file.toLowerCase().endsWith(path));
  return own.some(([, start, end]) => start <= Number(last) && Number(first) <= Math.max(start, end));
}

function findMatches() {
  const words = filters.search.toLowerCase().split(/\s+/).filter(Boolean);
  matches = memories.filter((memory) => {
    if (!hasChosenState(memory.state)) return false;
    if (filters.kind && memory.kind !== filters.kind) return false;
    if (filters.tag && !memory.tags.includes(filters.tag)) return false;
    if (filters.folder && !bearsOn(memory, filters.folder)) return false;
    return words.every((word) => hasWord(memory, word));
  });
  if (Object.hasOwn(ORDERS, filters.order)) matches.sort(ORDERS[filters.order]);
  const all = plural(memories.length, "memory", "memories");
  byId("count").textContent = matches.length < memories.length ? `${number(matches.length)} of ${all}` : all;
}

// The list

const pageCount = () => Math.ceil(matches.length / PAGE_SIZE);

function showPage(wanted, ids) {
  page = Math.max(0, Math.min(wanted, pageCount() - 1));
  openIds.clear();
  const shown = matches.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("memories").replaceChildren(...shown.map((memory) => row(memory, ids.includes(memory.id))));
  byId("no-match").hidden = matches.length > 0;
  byId("pager").hidden = pageCount() < 2;
  byId("page-number").textContent = `Page ${number(page + 1)} of ${number(pageCount())}`;
  byId("previous").setAttribute("aria-disabled", page === 0);
  byId("next").setAttribute("aria-disabled", page + 1 >= pageCount());
}

function turnPage(step) {
  if (page + step < 0 || page + step >= pageCount()) return;
  showPage(page + step, []);
  writeAddress("pushState");
  summaries()[0].focus();
  byId("announcement").textContent = byId("page-number").textContent;
}

const summaries = () => [...document.querySelectorAll(".memory > summary")];

function row(memory, isOpen) {
  const claim = element("span", "claim", ...withCodeSpans(memory.claim || "This file cannot be read."));
  const why = memory.reasons.length && element("span", "why", ...withCodeSpans(memory.reasons[0]));
  const summary = element(
    "summary", "",
    badge(memory.state, STATES[memory.state].label),
    element("span", "gist", claim, why, about(memory)),
    element("span", "served quiet", memory.served && `served ${number(memory.served)}×`),
  );
  const details = element("details", `memory ${memory.state}`, summary);
  const noteOpening = () => {
    if (!details.open) return openIds.delete(memory.id);
    if (details.lastChild === summary) details.append(detail(memory));
    return openIds.add(memory.id);
  };
  details.open = isOpen;
  noteOpening();
  details.addEventListener("toggle", () => {
    if (!details.isConnected) return;
    noteOpening();
    writeAddress("replaceState");
  });
  return element("li", "", details);
}

function about(memory) {
  const places = memory.scopes.length ? memory.scopes : memory.paths;
  return element(
    "span", "about quiet",
    memory.kind !== "fact" && element("b", "", memory.kind),
    memory.local && element("b", "", "local"),
    element("code", "", memory.id),
    memory.statement && element("span", "", `${memory.corrects ? "corrects" : "from"} ${memory.statement}`),
    places.length && element("code", "", places[0] + (places.length > 1 ? ` +${places.length - 1}` : "")),
    memory.change.author && element("span", "changer", `code changed by ${memory.change.author}`),
    memory.author && element("span", "", `added by ${memory.author}`),
    ...memory.tags.map((tag) => element("span", "", `#${tag}`)),
  );
}

function detail(memory) {
  const reasons = memory.reasons.map((reason) => element("li", "", ...withCodeSpans(reason)));
  const framed = (block) => element("div", "exhibit", codeBlock(block, true));
  return element(
    "div", "detail",
    reasons.length && element("ul", "reasons", ...reasons),
    whoChanged(memory.change),
    ...(memory.change.blocks ?? []).map(framed),
    memory.body && element("p", "body", memory.body),
    ...section("Where the code breaks it", memory.violations ? [framed(memory.violations)] : []),
    ...section("Evidence", exhibits(memory.evidence)),
    ...section("Settle it", memory.commands.map(command)),
    element("p", "quiet", `${origin(memory)} ${use(memory)} `, element("code", "", memory.file)),
  );
}

function whoChanged({ author, commit, day, subject, uncommitted, remark }) {
  if (uncommitted) return element("p", "change", "The code was changed by an edit that is not committed.");
  if (!commit) return remark && element("p", "change", ...withCodeSpans(`No commit can be named: ${remark}.`));
  return element(
    "p", "change",
    "The code was changed by ", element("b", "", author), ` on ${day}, in `, element("code", "", commit), " ",
    element("q", "", subject),
  );
}

const section = (title, parts) => (parts.length ? [element("h3", "", title), ...parts] : []);

function origin(memory) {
  const through = memory.source ? ` through ${memory.source}` : "";
  if (memory.commit) return `Added by ${memory.author ?? "somebody"}${through} on ${memory.day}, in ${memory.commit}.`;
  const saved = `Saved${through}${memory.day && ` on ${memory.day}`}`;
  if (memory.local) return `${saved}, for this clone only.`;
  return memory.committed ? `${saved}, before this clone's history starts.` : `${saved}, and not committed.`;
}

function use(memory) {
  return memory.served ? `Served ${plural(memory.served, "time")} here.` : "Never served here.";
}

/** Beside evidence that is in trouble, what still holds is folded away. */
function exhibits(evidence) {
  const holding = evidence.filter((each) => each.state === "ok");
  const troubled = evidence.filter((each) => each.state !== "ok");
  if (!holding.length || !troubled.length) return evidence.map(exhibit);
  const summary = element("summary", "link", plural(holding.length, "more that holds", "more that hold"));
  return [...troubled.map(exhibit), element("details", "holding", summary, ...holding.map(exhibit))];
}

function exhibit({ kind, place, name, says, state, diffs = [], code }) {
  const heading = element(
    "p", "",
    element("b", "", kind === "uses" ? "What the quote uses" : kind),
    name && element("code", "", name),
    says && element("code", "f", says),
    place && element("code", "quiet", place),
    badge(state, ANCHOR_LABELS[state]),
  );
  const changes = diffs.map((diff) => codeBlock(diff, true));
  return element("div", "exhibit", heading, ...changes, code && codeBlock(code, !diffs.length));
}

function codeLine(margin, runs) {
  const line = element(LINE_TAGS.get(margin) ?? "span", "", element("span", "gutter", margin || " "));
  for (let at = 0; at < runs.length; at += 2) line.append(element("span", runs[at], runs[at + 1]));
  return line;
}

function codeBlock({ title, margins, code, more }, isOpen) {
  const lines = element("pre", "", ...data.snippets[code].map((runs, index) => codeLine(margins[index], runs)));
  if (more) lines.append(codeLine("…", ["c", `${number(more)} more`]));
  lines.tabIndex = 0; // to be scrolled by keyboard
  const block = element("details", "", element("summary", "", title), lines);
  block.open = isOpen;
  return block;
}

function command([when, text]) {
  const code = element("code", "", text);
  const copy = button("button", () => copyText(code, copy), "Copy");
  copy.setAttribute("aria-label", `Copy ${text}`);
  return element("div", "command", element("span", "quiet", when), code, copy);
}

async function copyText(code, pressed) {
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    getSelection().selectAllChildren(code);
    outcome = "Selected";
  }
  pressed.textContent = byId("announcement").textContent = outcome;
  setTimeout(() => (pressed.textContent = "Copy"), 1500);
}

// Theme and keys

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", isDark);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = summaries();
  const at = rows.indexOf(event.target);
  const isInList = at >= 0 || event.target === byId("search");
  let target = null;
  if (event.key === "/" && !event.target.matches("input, select")) target = byId("search");
  else if (event.key === "ArrowDown" && isInList) target = rows[at + 1];
  else if (event.key === "ArrowUp" && at >= 0) target = rows[at - 1] ?? byId("search");
  if (target) {
    event.preventDefault();
    target.focus();
    if (event.key === "/") target.select();
  }
}

function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));

  for (const name of Object.keys(filters)) {
    byId(name).addEventListener("input", () => setFilters({ [name]: byId(name).value }));
  }
  byId("clear").addEventListener("click", () => {
    setFilters(NO_FILTERS);
    byId("search").focus();
  });
  byId("more-tiles").addEventListener("click", () => {
    drawCoverage(MOST_TILES);
    byId("tiles").children[FEW_TILES].focus();
  });
  for (const id of ["skip", "jump"]) byId(id)?.addEventListener("click", goToList);
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("next").addEventListener("click", () => turnPage(1));
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", readAddress);
  ignoreDoubleClicks();

  if (memories.length) drawHealth();
  drawCoverage();
  byId("documents")?.append(...[...Map.groupBy(data.statements, (each) => each.file)].map(documentRow));
  offerChoices();
  readAddress();
}

start();
