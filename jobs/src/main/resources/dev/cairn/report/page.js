// Puts the page together from the report's data.

/** Further sections are drawn when they are opened, so a large project loads quickly. */
const SECTIONS_OPEN = 10;

function header(title, about, ...more) {
  const stones = [[16, 27, 14, 5], [15, 16.5, 10, 4.5], [17, 7, 6, 4]];
  const logo = svg("svg", { class: "logo", width: 32, height: 33, "aria-hidden": "true" }, stones.map(([cx, cy, rx, ry]) => svg("ellipse", { cx, cy, rx, ry })));
  return html("header", { class: "row" }, logo, html("div", {}, html("h1", {}, title), html("p", { class: "soft" }, about)), more);
}

/** Returns the entries of the latest run, with those that did not end well first. */
function lastRun(report) {
  const entries = report.runs.filter((run) => run.id === report.runs[0].id);
  const rank = (run) => ({ skipped: 1, running: 2, done: 3 })[run.outcome] ?? 0;
  return entries.sort((a, b) => rank(a) - rank(b));
}

/** Says first of all what is broken, since the counts below cannot show it. */
function alerts(report, links) {
  const named = (name) => (links.has(name) ? html("a", { href: `#${links.get(name).anchor}` }, name) : name);
  const blocked = (data) => (data.tables.length ? " cannot be refreshed. " : " cannot be checked, and is left out of the counts. ");
  const failed = lastRun(report).filter((run) => !["done", "running", "skipped"].includes(run.outcome));
  const lines = [
    ...report.nodes.filter((node) => node.problem).map((node) => ["The source ", node.name, " cannot be read."]),
    ...report.sections.filter((data) => data.blocked).map((data) => [named(data.name), blocked(data), data.notes[0]]),
    ...failed.map((run) => ["The last run did not finish ", named(run.name), ". ", html("a", { href: "#runs" }, "See why.")]),
  ];
  return lines.length > 0 && html("div", { class: "card alerts", role: "alert" }, lines.map((line) => html("p", {}, html("span", { class: "bad" }, "✕ "), line)));
}

function tiles(report) {
  const tables = report.sections.flatMap((section) => section.tables);
  const unknown = report.sections.filter((section) => !section.tables.length).length;
  const tile = (label, value, detail) => html("div", { class: "card tile" }, label, html("strong", {}, value), html("p", { class: "soft" }, detail));
  const stateTile = (state) =>
    tile(
      key(state, `Days ${state}`),
      whole.format(daysIn(tables, state)),
      `in ${tables.filter((table) => daysIn([table], state) > 0).length} of ${count(tables.length, "table")}${unknown ? `, ${unknown} unchecked` : ""}`,
    );
  const [last] = lastRun(report);
  return html(
    "div",
    { class: "tiles" },
    Object.keys(MARKS).filter((state) => !["closed", "waiting"].includes(state) || daysIn(tables, state) > 0).map(stateTile),
    tile(html("span", { class: "key" }, "Last run"), last ? outcome(last) : "none", last && [last.outcome !== "done" && [html("a", { href: "#runs" }, last.name), ", "], `${minute(last.started)}, ${duration(last.seconds)}`]),
  );
}

function section(data, link, days, open) {
  const summary = html("summary", { class: "row" }, html("h3", {}, data.name), html("p", { class: "soft" }, data.description), key(link.state, link.state, "badge"));
  const card = html("details", { class: "card subject", id: link.anchor }, summary);
  const draw = () => {
    if (!card.open || card.children.length > 1) return;
    fill(card, {}, [
      data.notes.length > 0 && html("div", { class: "part" }, data.notes.map((note) => html("p", { class: "note" }, note))),
      data.tables.length > 0 && calendars(data.tables, days),
      data.series.length > 0 && html("div", { class: "part charts" }, data.series.map(chart)),
    ]);
  };
  card.addEventListener("toggle", draw);
  card.open = open;
  draw();
  return card;
}

/** Returns all of a report below its header. */
function reportBody(report) {
  const links = new Map(report.sections.map((data, i) => [data.name, { anchor: `section-${i}`, state: stateOf(data.tables) }]));
  const body = html(
    "div",
    {},
    alerts(report, links),
    tiles(report),
    report.nodes.length > 0 && [html("h2", {}, "What reads what"), graph(report.nodes, report.edges, links)],
    report.sections.length > 0 && html("h2", {}, "Tables"),
    report.sections.map((data, i) => section(data, links.get(data.name), report.days, i < SECTIONS_OPEN)),
    report.changes.length > 0 && [html("h2", { id: "changes" }, "Recent changes"), changes(report.changes)],
    html("h2", { id: "runs" }, "Runs"),
    runs(report.runs),
  );
  body.addEventListener("click", (event) => document.getElementById(event.target.closest("a[href^='#']")?.hash.slice(1))?.setAttribute("open", ""));
  return body;
}
