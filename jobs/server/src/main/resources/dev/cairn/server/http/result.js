// An answer: its charts, its rows, and where it came from.

const ROWS_SHOWN = 500;
const LINES_DRAWN = 8;
const BARS_DRAWN = 20;

const cellText = (value) => (value === null ? "(null)" : value === "" ? "(empty)" : typeof value === "object" ? JSON.stringify(value) : String(value));
const isNumber = (type) => /^(TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL)\b/.test(type);

/** Gives all numbers of a column as many decimals as the one that needs most, so that they line up. */
function formatOf(values) {
  const decimalsOf = (value) => precise.formatToParts(value).find((part) => part.type === "fraction")?.value.length ?? 0;
  const decimals = Math.min(20, Math.max(0, ...values.filter((value) => typeof value === "number").map(decimalsOf)));
  const numbers = new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return (value) => (typeof value === "number" ? numbers.format(value) : value === null ? "–" : cellText(value));
}

/** `groups` has the label of each row and its value. */
function bars(groups) {
  const largest = groups.reduce((most, { value }) => Math.max(most, Math.abs(value)), 0) || 1;
  const bar = ({ name, value }) => [
    html("span", { class: "clip", title: name }, name),
    html("span", { class: "bar" }, html("span", { class: value < 0 && "negative", style: { width: `${(100 * Math.abs(value)) / largest}%` } })),
    html("span", { class: "number" }, precise.format(value)),
  ];
  const shown = groups.toSorted((a, b) => b.value - a.value).slice(0, BARS_DRAWN);
  return [html("div", { class: "bars" }, shown.map(bar)), groups.length > BARS_DRAWN && html("p", { class: "soft" }, `The largest ${BARS_DRAWN} of ${whole.format(groups.length)}.`)];
}

/** Gives each name a colour of its own, and the one that it has in the charts before wherever that is free. */
function coloured(lines, known) {
  const taken = new Set();
  const claim = (line, colour) => (taken.add(colour), known.has(line.name) || known.set(line.name, colour), { ...line, colour });
  const kept = lines.map((line) => (known.has(line.name) && !taken.has(known.get(line.name)) ? claim(line, known.get(line.name)) : line));
  const free = (used) => [...Array(LINES_DRAWN).keys()].find((colour) => !used.has(colour));
  return kept.map((line) => ("colour" in line ? line : claim(line, free(new Set([...taken, ...known.values()])) ?? free(taken))));
}

function trends(groups, grain, title, { width, colours }) {
  const size = (line) => line.points.reduce((sum, point) => sum + Math.abs(point.value), 0);
  const all = [...Map.groupBy(groups.filter((group) => group.day !== null), (group) => group.name)].map(([name, own]) => ({
    name: name || undefined,
    points: own.map(({ day, value }) => ({ day, value, time: Date.parse(day) })),
  }));
  const lines = coloured(all.toSorted((a, b) => size(b) - size(a)).slice(0, LINES_DRAWN), colours);
  const legend = lines.map((line) => html("span", { class: `key line-${line.colour}` }, html("span", { class: "swatch" }), line.name));
  return [
    lines.length > 0 && plot(lines, grain, title, { ...PLOT, width, height: 220, bottom: 200 }),
    lines[0]?.name && html("div", { class: "row" }, legend, all.length > LINES_DRAWN && html("span", { class: "soft" }, `The largest ${LINES_DRAWN} of ${whole.format(all.length)}.`)),
  ];
}

function figure(answer, column, question, metric, canvas) {
  const keys = answer.columns.length - question.metrics.length;
  const groups = answer.rows
    .filter((row) => row[column] !== null && Number.isFinite(Number(row[column])))
    .map((row) => ({ day: row[0], name: row.slice(question.grain ? 1 : 0, keys).map(cellText).join(", "), value: Number(row[column]) }));
  const drawn = () => (question.grain ? trends(groups, question.grain, metric.label, canvas) : keys > 0 ? bars(groups) : html("strong", { class: "total" }, precise.format(groups[0].value)));
  return html("figure", { class: "chart" }, html("h4", { title: metric.description }, metric.label), groups.length ? drawn() : html("p", { class: "soft" }, "No numbers to draw."));
}

async function download(request) {
  const address = URL.createObjectURL(await (await ask("v1/query", request, "text/csv")).blob());
  html("a", { href: address, download: `${request.metrics.join("_")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function origin(answer, request) {
  const why = html("div", { class: "part" });
  const explain = async () => {
    const { tables, sql } = await askJson("v1/explain", request);
    return [html("ul", { class: "reasons" }, tables.map((one) => html("li", {}, one))), html("pre", { class: "scroll", tabindex: "0" }, sql)];
  };
  const complete = answer.complete_through ? ` The sources are complete through ${answer.complete_through}.` : "";
  const summary = html("summary", { class: "row" }, html("h3", {}, "Where it came from, and the SQL"), html("p", { class: "soft" }, `Read from ${answer.read.join(", ")}.${complete}`));
  const card = html("details", { class: "card subject" }, summary, why);
  return on(card, "toggle", () => card.open && show(why, explain));
}

function result(answer, question, request, metrics, width) {
  const first = answer.columns.length - question.metrics.length;
  const metricAt = (column) => metrics.find((metric) => metric.name === answer.columns[column]);
  const said = html("span", { class: "soft", role: "status" });
  const attempt = (work, done) => () => work().then(() => (said.textContent = done), (error) => (said.textContent = error.message));
  const shown = answer.rows.slice(0, ROWS_SHOWN);
  const metricColumn = (i) => {
    const text = formatOf(shown.map((row) => row[i]));
    return [metricAt(i).label, "number", (row) => text(row[i])];
  };
  const columns = answer.columns.map((name, i) => (i < first ? [name, "", (row) => cellText(row[i])] : metricColumn(i)));
  const canvas = { width, colours: new Map() };
  const charts = answer.columns.map((name, i) => i >= first && isNumber(answer.types[i]) && figure(answer, i, question, metricAt(i), canvas));
  return [
    html("div", { class: `card figures${first ? "" : " totals"}` }, charts),
    html(
      "div",
      { class: "row actions" },
      html("span", { class: "soft" }, count(answer.rows.length, "row") + (answer.rows.length > ROWS_SHOWN ? `, of which the first ${ROWS_SHOWN} are shown` : "")),
      (question.from || question.to) && GRAINS.indexOf(question.grain) > GRAINS.indexOf("day") && html("span", { class: "soft" }, `The dates are widened to whole ${question.grain}s.`),
      button("Download CSV", attempt(() => download(request), "")),
      button("Copy the address", attempt(async () => navigator.clipboard.writeText(location.origin + location.pathname + location.search), "Copied.")),
      said,
    ),
    listing(columns, shown.map((row) => cells(columns, row))),
    origin(answer, request),
  ];
}
