/* What the pages of `tally report` and `tally diff` share. Their data is JSON, and both have:
 *
 *   metric   the one to show first
 *   totals   by metric; its keys give the order of every `counts` array
 *   methods  [{name, class, package, file, jdk}]
 *   frames   [[parent's index or -1, a method's index or a name, counts with callees]], parents first
 *   stacks   whether the frames are calling contexts
 *   sources  {file: text or null}
 *   missing  the files of the program whose source was not found
 *
 * A page's own script follows this one. It defines `tree`, and the functions metricFigures, weightOf,
 * describeFrame, paintFrame, chooseTable, drawTable and drawSource.
 *
 * An event changes `state` and redraws what depends on it. The program's names and sources enter
 * the document only through element(), as text. */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const metrics = Object.keys(data.totals);
const sources = new Map(Object.entries(data.sources));
const state = {metric: data.metric, query: ""};

const PAGE_ROWS = 200;
const FRAME_HEIGHT_PX = 22;
const FRAME_MIN_WIDTH = 0.001;
const FRAME_LIMIT = 6000;
const ANCESTOR_LIMIT = 4;
const VARIATIONS_SUMMARY = "These counts may differ between runs";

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

function stampsOf(profile) {
  return [
    profile.includes_vm ? "Exact counts, with the VM's own work" : "Exact counts",
    profile.only && `only ${profile.only}`,
    profile.files > 1 && `sum of ${profile.files} profiles`,
    profile.ending === "periodic" && "written while the program ran",
    ...new Set(profile.endings.filter(ending => ending !== "status 0").map(ending => `ended in ${ending}`)),
    profile.jdk && `JDK ${profile.jdk}`,
    `counting rules ${profile.rules}`,
    profile.cost_model && `cost model ${profile.cost_model}`,
  ];
}

function variationsOf({variations}) {
  return variations.map(({description, count}) => `${description}, ${figure(count)}\u00d7`);
}

function drawTitle(title, stamps) {
  document.title = `Tally: ${title}`;
  $("command").textContent = $("command").title = title;
  $("stamps").textContent = stamps.filter(Boolean).join(" \u00b7 ");
}

function drawList(details, summary, items) {
  details.hidden = items.length === 0;
  details.firstChild.textContent = summary;
  fill(details.lastChild, items.map(item => element("li", {}, item)));
}

function drawNotes(summary, notes) {
  const {length} = data.missing;
  drawList($("notes"), summary, notes);
  drawList($("missing"), `No source was found for ${figure(length)} file${length > 1 ? "s" : ""}`,
    data.missing);
}

function drawMetrics() {
  fill($("metrics"), metrics.map(metric => toggle(
    metric === state.metric, () => chooseMetric(metric), spaced(metric), ...metricFigures(metric))));
}

/* ---- Flame graph ---- */

function buildTree(totals) {
  const root = {name: "all", label: "all", kind: "root", counts: totals, children: []};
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
  for (const node of [root, ...nodes]) node.children.sort((a, b) => compare(a.name, b.name));
  /* A package or a class takes the colour of its methods. */
  for (const node of nodes.reverse()) {
    if (!node.method && node.children.length) node.kind = node.children[0].kind;
  }
  return root;
}

function showTip(event, node) {
  const tip = $("tip");
  tip.replaceChildren(element("code", {}, node.name), describeFrame(node));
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
  paintFrame(frame, node);
  return frame;
}

function drawFlame() {
  const ancestors = [];
  for (let node = state.focus.parent; node; node = node.parent) ancestors.push(node);
  ancestors.reverse().splice(1, ancestors.length - ANCESTOR_LIMIT);
  const frames = ancestors.map((node, depth) => frameElement(node, depth, 0, 1));
  for (const frame of frames) frame.classList.add("outside");

  /* Breadth first, so that the limit cuts only the deepest frames, which zooming brings back. */
  const whole = weightOf(state.focus) || Infinity;
  const queue = [[state.focus, ancestors.length, 0, 1]];
  for (const [node, depth, left, width] of queue) {
    frames.push(frameElement(node, depth, left, width));
    let next = left;
    for (const child of node.children) {
      const childWidth = weightOf(child) / whole;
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

function headingCell(title, column) {
  const button = element("button", {onclick: () => sortBy(column)}, spaced(title));
  const cell = element("th", {className: column < 0 ? "name" : ""}, button);
  if (column === state.sortColumn) {
    cell.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
  }
  return cell;
}

function tableRow(name, method, ...cells) {
  const label = method ? [shortName(method), element("small", {}, method.package)] : [name];
  const row = element("tr", {}, element("td", {className: "name", title: name}, ...label), ...cells);
  if (method) {
    row.tabIndex = 0;
    row.classList.toggle("selected", method === state.method);
    row.onclick = () => chooseMethod(method);
    row.onkeydown = event => { if (event.key === "Enter") chooseMethod(method); };
  }
  return row;
}

function sorted(rows, key) {
  return rows.sort((a, b) => compare(key(a), key(b)) * (state.descending ? -1 : 1));
}

function fillTable(headings, rows, rowElement, whyEmpty) {
  $("table").tHead.replaceChildren(element("tr", {}, ...headings));
  const nothing = element("td", {className: "empty", colSpan: headings.length},
    state.query ? "Nothing matches." : whyEmpty);
  fill($("table").tBodies[0], rows.length
    ? rows.slice(0, state.rowLimit).map(rowElement)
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

/* One cell for each line of `source`, which may be absent. */
function highlight(source) {
  if (!source) return [];
  const text = source.replace(/\r\n?/g, "\n").replace(/\n$/, "");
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

function showSource(method, heading, rows, centralRow, note) {
  const body = element("tbody", {});
  fill(body, rows);
  $("source").replaceChildren(element("table", {}, heading, body));
  $("source-name").textContent = method.file?.split("/").at(-1) ?? "No source file";
  $("source-note").textContent = `${shortName(method)}: ${note}`;
  $("source").scrollTop = centralRow ? centralRow.offsetTop - $("source").clientHeight / 2 : 0;
}

/* The first of `ranked` that has its source, the user's own if possible. */
function firstToShow(ranked) {
  const readable = ranked.filter(method => sources.get(method.file));
  return readable.find(method => !method.jdk) ?? readable[0] ?? ranked[0];
}

/* ---- Events ---- */

function chooseMetric(metric) {
  state.metric = metric;
  if (!weightOf(state.focus)) state.focus = tree;
  drawMetrics();
  drawFlame();
  chooseTable(state.table);
  drawSource();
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
