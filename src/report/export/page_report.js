/* Draws the page of `tally report`, after page.js. Its data, from html.c, also has:
 *
 *   profile, variations  as in `tally report --format json`
 *   methods              also {lines: [[number, counts]]}
 *   tables               [{by, title, columns, rows: [[name, values]]}] */

const methodsByName = new Map(data.methods.map(method => [method.name, method]));

/* ---- Heading ---- */

function drawHeading() {
  const {profile} = data;
  drawTitle(profile.command || profile.path, stampsOf(profile));
  drawNotes(
    profile.overflows.length ? "A counter overflowed, so these counts are too low" : VARIATIONS_SUMMARY,
    [...profile.overflows.map(name => `the counter ${name} overflowed`), ...variationsOf(data)]);
}

function metricFigures(metric) {
  return [element("b", {}, figure(data.totals[metric]))];
}

/* ---- Flame graph ---- */

function weightOf(node) {
  return valueOf(node.counts);
}

function describeFrame(node) {
  const count = weightOf(node);
  return `${figure(count)} ${spaced(state.metric)} \u00b7 ${share(count, data.totals[state.metric])}`;
}

function paintFrame(frame, node) {
  const hash = [...node.label].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  frame.style.setProperty("--shift", hash % 28);
}

/* ---- Table ---- */

function drawTabs() {
  const tables = data.tables.filter(table => table.rows.length || table.by === "method");
  fill($("tabs"), tables.map(
    table => toggle(table === state.table, () => chooseTable(table), table.title)));
}

function rowElement([name, values], columns, total) {
  const portion = share(values[columns[0]], total);
  const shareCell = element("td", {className: "share"}, portion);
  shareCell.style.setProperty("--share", portion);
  return tableRow(name, state.table.by === "method" ? methodsByName.get(name) : null, shareCell,
    ...columns.map(i => element("td", {className: values[i] ? "" : "zero"}, figure(values[i]))));
}

/* The chosen metric comes first, and the shares are of it. */
function leadingColumn() {
  return Math.max(state.table.columns.indexOf(state.metric), 0);
}

function drawTable() {
  const {table, sortColumn} = state;
  const first = leadingColumn();
  const columns = [first, ...[...table.columns.keys()].filter(column => column !== first)];
  const total = table.rows.reduce((sum, [, values]) => sum + values[first], 0);
  const key = ([name, values]) => sortColumn < 0 ? name : values[sortColumn];
  fillTable(
    [headingCell(table.by, -1), element("th", {}, "share"),
      ...columns.map(i => headingCell(table.columns[i], i))],
    sorted(table.rows.filter(([name]) => matches(name)), key),
    row => rowElement(row, columns, total), "Nothing was counted.");
}

function chooseTable(table) {
  state.table = table;
  Object.assign(state, {sortColumn: leadingColumn(), descending: true, rowLimit: PAGE_ROWS});
  drawTabs();
  drawTable();
}

/* ---- Source ---- */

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
  const text = sources.get(method.file);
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
  const hottest = rows.get(hottestLine(own)[0] || own.keys().next().value);
  showSource(method, "", rows.values(), hottest, `${spaced(state.metric)} by line`);
  if (!text) {
    $("source").prepend(element("p", {className: "empty"},
      "The source is not in this page; tally report --source-path says where to find it."));
  }
}

const tree = buildTree(Object.values(data.totals));
Object.assign(state, {focus: tree, table: data.tables[0]});
state.method = firstToShow(data.tables[0].rows.map(([name]) => methodsByName.get(name)));
drawHeading();
chooseMetric(data.metric);
