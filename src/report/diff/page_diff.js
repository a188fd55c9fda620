/* Draws the page of `tally diff`, after page.js. Its data, from diff_html.c, is what
 * `tally diff --format json` writes, with these changes:
 *
 *   methods      also {old: counts, new: counts, old_file, lines: [[old line, new line, same code]]},
 *                where a line is [number, counts], or null on the side that lacks it
 *   changed      the indices of the methods whose counts differ
 *   frames       have [old counts, new counts, churn] as their counts; see diff_tree.h for churn
 *   churn        that of all frames
 *   old_sources  {file: text, or true if it is the same as in `sources`} */

const CONTEXT_LINES = 2;
const LONGEST_GAP_LINES = 8;

const signed = change => (change > 0 ? "+" : change < 0 ? "\u2212" : "") + figure(Math.abs(change));
const direction = change => change > 0 ? "grew" : change < 0 ? "shrank" : "zero";
const changeOf = method => valueOf(method.new) - valueOf(method.old);

function growth(before, after) {
  if (before === after) return "0%";
  if (!before) return "new";
  const percent = 100 * Math.abs(after - before) / before;
  return (after > before ? "+" : "\u2212") + (percent < 0.005 ? "<0.01" : percent.toFixed(2)) + "%";
}

function describeChange(before, after) {
  return `${figure(before)} \u2192 ${figure(after)} ${spaced(state.metric)}` +
    (before === after ? "" : ` \u00b7 ${signed(after - before)} \u00b7 ${growth(before, after)}`);
}

/* ---- Heading ---- */

function drawHeading() {
  const title = `${data.old.path} \u2192 ${data.new.path}`;
  drawTitle(title, [data.new.command, ...stampsOf(data.new)]);
  if (data.gates.length) {
    $("metrics").before(element("div", {id: "verdict", className: data.passed ? "shrank" : "grew"},
      element("b", {}, data.passed ? "Within the limits" : "Above a limit"),
      ...data.gates.map(gate => element("span", {className: gate.passed ? "zero" : "grew"},
        `${gate.name} ${growth(gate.old, gate.new)}, limit ${gate.limit}`))));
  }
  if (data.main_cost_part) {
    const {old: before, new: after} = data.totals[data.main_cost_part];
    $("stamps").prepend(`${spaced(data.main_cost_part)} moved most, by ${signed(after - before)} \u00b7 `);
  }
  drawNotes(data.warnings.length ? `Warning: ${data.warnings[0]}` : VARIATIONS_SUMMARY, [
    ...data.warnings,
    ...variationsOf(data.old).map(note => `old: ${note}`),
    ...variationsOf(data.new).map(note => `new: ${note}`),
  ]);
}

function metricFigures(metric) {
  const {old: before, new: after} = data.totals[metric];
  return [element("b", {className: direction(after - before)}, growth(before, after)),
    element("small", {title: `${figure(before)} \u2192 ${figure(after)}`},
      after === before ? `still ${figure(after)}` : signed(after - before))];
}

/* ---- Flame graph ---- */

/* With all work shown, each frame has the larger of its own two counts, so that code that is gone
 * still has a place. Summed over a subtree, that is half of old, new and churn together. */
function weightOf(node) {
  const [before, after, churn] = node.counts.map(valueOf);
  return state.showsAllWork ? (before + after + churn) / 2 : churn;
}

function describeFrame(node) {
  return describeChange(valueOf(node.counts[0]), valueOf(node.counts[1]));
}

/* The colour is deepest for a frame that is all new or all gone. */
function paintFrame(frame, node) {
  const [before, after] = node.counts.map(valueOf);
  frame.classList.add(direction(after - before));
  frame.classList.toggle("own", node.kind === "application");
  const part = Math.abs(after - before) / (Math.max(before, after) || 1);
  frame.style.setProperty("--depth", Math.sqrt(part).toFixed(3));
  if (frame.textContent && after !== before) frame.append(element("small", {}, signed(after - before)));
}

function chooseWidths(showsAllWork) {
  state.showsAllWork = showsAllWork;
  fill($("legend"), [
    element("span", {className: "key grew"}, "more"), element("span", {className: "key shrank"}, "less"),
    toggle(!showsAllWork, () => chooseWidths(false), "Changes"),
    toggle(showsAllWork, () => chooseWidths(true), "Everything")]);
  if (!weightOf(state.focus)) state.focus = tree;
  drawFlame();
}

/* ---- Table ---- */

const COLUMNS = {old: row => row.old, new: row => row.new, change: row => Math.abs(row.new - row.old)};

function changedMethods() {
  return data.changed.map(index => data.methods[index]).filter(changeOf)
    .sort((a, b) => Math.abs(changeOf(b)) - Math.abs(changeOf(a)) || changeOf(b) - changeOf(a));
}

function changeRow(row) {
  const change = row.new - row.old;
  return tableRow(row.name, row.method, element("td", {className: "zero"}, figure(row.old)),
    element("td", {}, figure(row.new)),
    element("td", {className: direction(change), title: growth(row.old, row.new)}, signed(change)));
}

function drawTable() {
  const rows = state.table === "counter" ? data.counters : changedMethods().map(
    method => ({method, name: method.name, old: valueOf(method.old), new: valueOf(method.new)}));
  const key = Object.values(COLUMNS)[state.sortColumn] ?? (row => row.name);
  fillTable(
    [headingCell(state.table, -1), ...Object.keys(COLUMNS).map(headingCell)],
    sorted(rows.filter(row => matches(row.name)), key), changeRow,
    `No method changed in ${spaced(state.metric)}.`);
}

function chooseTable(table) {
  Object.assign(state, {table, sortColumn: 2, descending: true, rowLimit: PAGE_ROWS});
  fill($("tabs"), (data.counters.length ? ["method", "counter"] : ["method"]).map(
    name => toggle(name === table, () => chooseTable(name), `${name}s`)));
  drawTable();
}

/* ---- Lines side by side ---- */

const range = (from, to) => Array.from({length: Math.max(to - from, 0)}, (_, i) => from + i);

/* The method's pairs of lines, with the lines without code between and around them. A row is
 * [old line, new line, same code], or null where many lines are left out. */
function withContext(pairs, lineCounts) {
  const taken = [0, 1].map(side => new Set(pairs.map(pair => pair[side]?.[0])));
  const last = [0, 0];
  const rows = [];
  const addPlain = (gaps, alignsAtEnd) => {
    const lists = gaps.map((gap, side) => gap.filter(
      number => number > 0 && number <= lineCounts[side] && !taken[side].has(number)));
    const length = Math.max(lists[0].length, lists[1].length);
    if (length > LONGEST_GAP_LINES) return rows.push(null);
    for (const i of range(0, length)) {
      rows.push(lists.map(list => list[alignsAtEnd ? i - length + list.length : i])
        .map(number => number ? [number] : null));
    }
  };
  for (const pair of pairs) {
    addPlain([0, 1].map(side => {
      const number = Math.min(pair[side]?.[0] ?? 0, lineCounts[side]);
      const gap = range(last[side] ? last[side] + 1 : number - CONTEXT_LINES, number);
      last[side] = Math.max(last[side], number);
      return gap;
    }), true);
    rows.push(pair);
  }
  addPlain(last.map(number => number ? range(number + 1, number + 1 + CONTEXT_LINES) : []), false);
  return rows;
}

function sideCells(line, code) {
  if (!line) return [element("td", {className: "absent", colSpan: 3})];
  const count = line[1] ? valueOf(line[1]) : 0;
  return [element("td", {className: "count"}, count ? figure(count) : ""),
    element("td", {className: "number"}, line[0] || "?"),
    code?.cloneNode(true) ?? element("td", {className: "code"})];
}

/* Without the old source, the new text stands in for a line whose instructions are the same. */
function oldCode([before, after, isSameCode], oldCells, newCells) {
  if (oldCells.length) return oldCells[before?.[0] - 1];
  if (isSameCode) return newCells[after[0] - 1];
  return element("td", {className: "code comment"}, newCells.length && before?.[1] ? "\u2026" : "");
}

function pairRow(pair, oldCells, newCells, largest) {
  if (!pair) return element("tr", {}, element("td", {className: "gap", colSpan: 7}, "\u22ef"));
  const change = lineChange(pair);
  const codes = [oldCode(pair, oldCells, newCells), newCells[pair[1]?.[0] - 1]];
  const row = element("tr", {className: change ? direction(change) : ""},
    ...sideCells(pair[0], codes[0]),
    element("td", {className: "change"}, change ? signed(change) : ""),
    ...sideCells(pair[1], codes[1]));
  /* An edit may leave the line's own counts as they were, and change those of what it calls. */
  const [oldText, newText] = codes.map(code => code?.textContent.trim() ?? "");
  row.classList.toggle("edited", newCells.length > 0 && oldText !== newText);
  if (change) row.style.setProperty("--weight", 0.08 + 0.22 * Math.sqrt(Math.abs(change) / largest));
  return row;
}

function lineChange(pair) {
  const [before, after] = [0, 1].map(side => pair[side]?.[1] ? valueOf(pair[side][1]) : 0);
  return after - before;
}

function drawSource() {
  const {method} = state;
  if (!method) return;
  const oldText = oldSources.get(method.old_file);
  const oldCells = highlight(oldText === true ? sources.get(method.old_file) : oldText);
  const newCells = highlight(sources.get(method.file));
  const pairs = withContext(method.lines, [oldCells.length, newCells.length]);
  const largest = pairs.reduce((most, pair) => Math.max(most, pair ? Math.abs(lineChange(pair)) : 0), 0);
  const rows = pairs.map(pair => pairRow(pair, oldCells, newCells, largest));
  const heading = element("tr", {}, element("th", {colSpan: 3}, "old"),
    element("th", {className: "change"}, "change"), element("th", {colSpan: 3}, "new"));
  showSource(method, element("thead", {}, heading), rows,
    rows[pairs.findIndex(pair => pair && Math.abs(lineChange(pair)) === largest)],
    describeChange(valueOf(method.old), valueOf(method.new)));
  const lacksSource = !oldCells.length && !newCells.length;
  if (lacksSource || (method.old_file && !oldCells.length)) {
    $("source").append(element("p", {className: "empty"}, lacksSource
      ? "The source is not in this page; tally diff --source-path says where to find it."
      : "The old source is not in this page, so the left shows the new text of the lines whose " +
        "instructions are the same; tally diff --old-source-path says where to find it."));
  }
}

/* The page opens on the largest change in the user's own code, if it has the source of one. */
const oldSources = new Map(Object.entries(data.old_sources));
const tree = buildTree([...["old", "new"].map(
  side => metrics.map(metric => data.totals[metric][side])), data.churn]);
Object.assign(state, {focus: tree, table: "method"});
if (!metrics.includes(state.metric)) state.metric = metrics[0];
state.method = firstToShow(changedMethods());
drawHeading();
chooseWidths(!valueOf(data.churn));
chooseMetric(state.metric);
