/* Draws the report from the JSON that html.c writes:
 *
 *   totals   {metric: count}; its keys give the order of every `counts` array
 *   methods  [{name, class, package, file, jdk, lines: [[number, counts]]}]
 *   frames   [[parent's index or -1, a method's index or a name, counts with callees]], parents first
 *   tables   [{by, title, columns, rows: [[name, values]]}]
 *   sources  {file: text}
 *
 * An event changes `state` and redraws what depends on it. The program's names and sources enter
 * the document only through element(), as text. */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const metrics = Object.keys(data.totals);
const methodsByName = new Map(data.methods.map(method => [method.name, method]));
const sources = new Map(Object.entries(data.sources));

const PAGE_ROWS = 200;
const FRAME_HEIGHT_PX = 22;
const FRAME_MIN_WIDTH = 0.001;
const FRAME_LIMIT = 6000;
const ANCESTOR_LIMIT = 4;

const $ = id => document.getElementById(id);
const figure = count => count.toLocaleString("en-US");
const share = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(1) + "%";
const spaced = word => word.replaceAll("_", " ");
const lastPart = name => name.slice(name.lastIndexOf(".") + 1);
const matches = name => name.toLowerCase().includes(state.query);
const valueOf = counts => counts[metrics.indexOf(state.metric)];
const compare = (a, b) => (a > b) - (a < b);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function toggle(pressed, onclick, ...children) {
  const button = element("button", {onclick}, ...children);
  button.setAttribute("aria-pressed", pressed);
  return button;
}

/* Map$Entry.getKey */
function shortName(method) {
  const member = method.name.slice(method.class.length);
  const descriptorAt = member.lastIndexOf("(");
  return lastPart(method.class) + (descriptorAt > 0 ? member.slice(0, descriptorAt) : member);
}

/* ---- Heading ---- */

function drawHeading() {
  const {profile, variations} = data;
  document.title = `Tally: ${profile.command || profile.path}`;
  $("command").textContent = $("command").title = profile.command || profile.path;
  $("stamps").textContent = [
    profile.includes_vm ? "Exact counts, with the VM's own work" : "Exact counts",
    profile.only && `only ${profile.only}`,
    profile.files > 1 && `sum of ${profile.files} profiles`,
    profile.ending === "periodic" && "written while the program ran",
    ...new Set(profile.endings.filter(ending => ending !== "status 0").map(ending => `ended in ${ending}`)),
    profile.jdk && `JDK ${profile.jdk}`,
    `counting rules ${profile.rules}`,
  ].filter(Boolean).join(" \u00b7 ");

  const notes = [
    ...profile.overflows.map(name => `the counter ${name} overflowed`),
    ...variations.map(({description, count}) => `${description}, ${figure(count)}\u00d7`),
  ];
  $("notes").hidden = notes.length === 0;
  $("notes").firstChild.textContent = profile.overflows.length
    ? "A counter overflowed, so these counts are too low"
    : "These counts may differ between runs";
  fill($("notes").lastChild, notes.map(note => element("li", {}, note)));
}

function drawMetrics() {
  fill($("metrics"), metrics.map(metric => toggle(
    metric === state.metric, () => chooseMetric(metric),
    spaced(metric), element("b", {}, figure(data.totals[metric])))));
}

/* ---- Flame graph ---- */

function buildTree() {
  const root = {name: "all", label: "all", kind: "root", counts: metrics.map(() => 0), children: []};
  const nodes = [];
  for (const [parentIndex, subject, counts] of data.frames) {
    const parent = nodes[parentIndex] ?? root;
    const method = typeof subject === "number" ? data.methods[subject] : null;
    const name = method ? method.name : subject;
    const label = method ? shortName(method) : parent === root ? name : lastPart(name);
    const kind = method && !method.jdk ? "application" : "jdk";
    nodes.push({parent, method, name, label, kind, counts, children: []});
    parent.children.push(nodes.at(-1));
  }
  root.counts = Object.values(data.totals);
  for (const node of [root, ...nodes]) node.children.sort((a, b) => compare(a.name, b.name));
  /* A package or a class takes the colour of its methods. */
  for (const node of nodes.reverse()) {
    if (!node.method && node.children.length) node.kind = node.children[0].kind;
  }
  return root;
}

function showTip(event, node) {
  const tip = $("tip");
  const count = valueOf(node.counts);
  tip.replaceChildren(element("code", {}, node.name),
    `${figure(count)} ${spaced(state.metric)} \u00b7 ${share(count, data.totals[state.metric])}`);
  tip.hidden = false;
  tip.style.left = "0";
  tip.style.left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 12) + "px";
  tip.style.top = event.clientY + 18 + "px";
}

function frameElement(node, depth, left, width) {
  const frame = element("div", {
    className: `frame ${node.kind}`,
    onclick: () => zoom(node),
    onmousemove: event => showTip(event, node),
  }, width > 0.03 ? node.label : "");
  frame.classList.toggle("unmatched", !matches(node.name));
  Object.assign(frame.style,
    {top: depth * FRAME_HEIGHT_PX + "px", left: 100 * left + "%", width: 100 * width + "%"});
  const hash = [...node.label].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  frame.style.setProperty("--shift", hash % 28);
  return frame;
}

function drawFlame() {
  const ancestors = [];
  for (let node = state.focus.parent; node; node = node.parent) ancestors.push(node);
  ancestors.reverse().splice(1, ancestors.length - ANCESTOR_LIMIT);
  const frames = ancestors.map((node, depth) => frameElement(node, depth, 0, 1));
  for (const frame of frames) frame.classList.add("outside");

  /* Breadth first, so that the limit cuts only the deepest frames, which zooming brings back. */
  const whole = valueOf(state.focus.counts) || Infinity;
  const queue = [[state.focus, ancestors.length, 0, 1]];
  for (const [node, depth, left, width] of queue) {
    frames.push(frameElement(node, depth, left, width));
    let next = left;
    for (const child of node.children) {
      const childWidth = valueOf(child.counts) / whole;
      if (childWidth >= FRAME_MIN_WIDTH && queue.length < FRAME_LIMIT) {
        queue.push([child, depth + 1, next, childWidth]);
      }
      next += childWidth;
    }
  }
  fill($("flame"), frames);
  $("flame").style.height = (queue.at(-1)[1] + 1) * FRAME_HEIGHT_PX + "px";
  $("flame-note").textContent = data.stacks
    ? `${spaced(state.metric)} by calling context; click to zoom`
    : `${spaced(state.metric)} by package, class and method; count with --stacks to see callers`;
}

/* ---- Table ---- */

function drawTabs() {
  const tables = data.tables.filter(table => table.rows.length || table.by === "method");
  fill($("tabs"), tables.map(
    table => toggle(table === state.table, () => chooseTable(table), table.title)));
}

function headingCell(title, column) {
  const button = element("button", {onclick: () => sortBy(column)}, spaced(title));
  const cell = element("th", {className: column < 0 ? "name" : ""}, button);
  if (column === state.sortColumn) {
    cell.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
  }
  return cell;
}

function rowElement([name, values], columns, total) {
  const method = state.table.by === "method" ? methodsByName.get(name) : null;
  const label = method ? [shortName(method), element("small", {}, method.package)] : [name];
  const portion = share(values[columns[0]], total);
  const shareCell = element("td", {className: "share"}, portion);
  shareCell.style.setProperty("--share", portion);
  const row = element("tr", {}, element("td", {className: "name", title: name}, ...label), shareCell,
    ...columns.map(i => element("td", {className: values[i] ? "" : "zero"}, figure(values[i]))));
  if (method) {
    row.tabIndex = 0;
    row.classList.toggle("selected", method === state.method);
    row.onclick = () => chooseMethod(method);
    row.onkeydown = event => { if (event.key === "Enter") chooseMethod(method); };
  }
  return row;
}

/* The chosen metric comes first, and the shares are of it. */
function leadingColumn() {
  return Math.max(state.table.columns.indexOf(state.metric), 0);
}

function drawTable() {
  const {table, sortColumn, descending} = state;
  const first = leadingColumn();
  const columns = [first, ...[...table.columns.keys()].filter(column => column !== first)];
  const total = table.rows.reduce((sum, [, values]) => sum + values[first], 0);
  const key = ([name, values]) => sortColumn < 0 ? name : values[sortColumn];
  const rows = table.rows.filter(([name]) => matches(name))
    .sort((a, b) => compare(key(a), key(b)) * (descending ? -1 : 1));

  $("table").tHead.replaceChildren(element("tr", {}, headingCell(table.by, -1),
    element("th", {}, "share"), ...columns.map(i => headingCell(table.columns[i], i))));
  const nothing = element("td", {className: "empty", colSpan: columns.length + 2},
    state.query ? "Nothing matches." : "Nothing was counted.");
  fill($("table").tBodies[0], rows.length
    ? rows.slice(0, state.rowLimit).map(row => rowElement(row, columns, total))
    : [element("tr", {}, nothing)]);
  $("more").hidden = rows.length <= state.rowLimit;
  $("more").textContent = `Show more of ${figure(rows.length)}`;
}

/* ---- Source ---- */

const KEYWORDS = `abstract assert boolean break byte case catch char class continue default do
  double else enum extends final finally float for if implements import instanceof int interface
  long native new package private protected public record return short static super switch
  synchronized this throw throws transient try var void volatile while yield`.split(/\s+/);
const TOKEN = new RegExp([
  /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/.source,
  /(?<literal>"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\b(?:\d[\w.]*|true|false|null)\b)/.source,
  `(?<keyword>\\b(?:${KEYWORDS.join("|")})\\b)`,
].join("|"), "g");

/* One cell for each line of `text`. */
function highlight(text) {
  const cells = [element("td", {className: "code"})];
  const add = (piece, className) => piece.split("\n").forEach((part, index) => {
    if (index > 0) cells.push(element("td", {className: "code"}));
    if (part) cells.at(-1).append(className ? element("span", {className}, part) : part);
  });
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    add(text.slice(done, match.index));
    add(match[0], Object.keys(match.groups).find(kind => match.groups[kind]));
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return cells;
}

function countsByLine(methods) {
  const counts = new Map();
  for (const [number, lineCounts] of methods.flatMap(method => method.lines)) {
    counts.set(number, (counts.get(number) ?? 0) + valueOf(lineCounts));
  }
  return counts;
}

function hottestLine(counts) {
  return [...counts].reduce((best, line) => line[1] > best[1] ? line : best, [0, 0]);
}

function drawSource() {
  const {method} = state;
  if (!method) return;
  const text = sources.get(method.file)?.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const own = countsByLine([method]);
  const counts = text ? countsByLine(data.methods.filter(({file}) => file === method.file)) : own;
  const [, highest] = hottestLine(counts);
  const lines = text
    ? highlight(text).map((cell, index) => [index + 1, cell])
    : [...own.keys()].map(number => [number, element("td", {className: "code"})]);

  const rows = new Map(lines.map(([number, cell]) => {
    const count = counts.get(number);
    const row = element("tr", {className: own.has(number) ? "own" : ""},
      element("td", {className: "count"}, count ? figure(count) : ""),
      element("td", {className: "number"}, number || "?"), cell);
    if (count) row.style.setProperty("--weight", 0.04 + 0.46 * Math.sqrt(count / highest));
    return [number, row];
  }));
  const body = element("tbody", {});
  fill(body, rows.values());
  $("source").replaceChildren(element("table", {}, body));
  if (!text) {
    $("source").prepend(element("p", {className: "empty"},
      "The source is not in this page; tally report --source-path says where to find it."));
  }
  $("source-name").textContent = method.file?.split("/").at(-1) ?? "No source file";
  $("source-note").textContent = `${shortName(method)}: ${spaced(state.metric)} by line`;
  const hottest = rows.get(hottestLine(own)[0] || own.keys().next().value);
  $("source").scrollTop = hottest ? hottest.offsetTop - $("source").clientHeight / 2 : 0;
}

/* ---- Events ---- */

function chooseMetric(metric) {
  state.metric = metric;
  if (!valueOf(state.focus.counts)) state.focus = tree;
  drawMetrics();
  drawFlame();
  chooseTable(state.table);
  drawSource();
}

function chooseTable(table) {
  state.table = table;
  Object.assign(state, {sortColumn: leadingColumn(), descending: true, rowLimit: PAGE_ROWS});
  drawTabs();
  drawTable();
}

function chooseMethod(method) {
  state.method = method;
  for (const row of $("table").tBodies[0].rows) {
    row.classList.toggle("selected", row.cells[0].title === method.name);
  }
  drawSource();
}

function sortBy(column) {
  state.descending = column === state.sortColumn ? !state.descending : column >= 0;
  state.sortColumn = column;
  drawTable();
}

function zoom(node) {
  state.focus = node;
  drawFlame();
  $("flame").scrollTop = 0;
  if (node.method) chooseMethod(node.method);
}

$("search").oninput = () => {
  state.query = $("search").value.trim().toLowerCase();
  drawFlame();
  drawTable();
};
$("more").onclick = () => {
  state.rowLimit *= 4;
  drawTable();
};
$("flame").onmouseleave = () => { $("tip").hidden = true; };
document.onkeydown = event => {
  if (event.key === "Escape") zoom(tree);
  if (event.key === "/" && event.target !== $("search")) {
    event.preventDefault();
    $("search").focus();
  }
};

/* The page opens on the hottest method that has its source, the user's own if possible. */
const tree = buildTree();
const ranked = data.tables[0].rows.map(([name]) => methodsByName.get(name));
const readable = ranked.filter(method => sources.has(method.file));
const state = {
  focus: tree,
  table: data.tables[0],
  method: readable.find(method => !method.jdk) ?? readable[0] ?? ranked[0],
  query: "",
};
drawHeading();
chooseMetric(data.metric);
