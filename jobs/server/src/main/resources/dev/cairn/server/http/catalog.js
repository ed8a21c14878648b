// The metrics, to search and to read about.

/** Further metrics show as the search narrows. */
const METRICS_LISTED = 100;

function freshnessOf(metric, status) {
  const tables = status.sections.filter((data) => metric.tables.includes(data.name)).flatMap((data) => data.tables);
  const state = stateOf(tables);
  return tables.length ? key(state, state === "fresh" ? "stored and fresh" : `${state} days come from the source`, "badge") : html("span", { class: "key badge" }, "from the source");
}

function metricCard(metric, status) {
  const badge = html("span", {});
  status.then((known) => badge.append(freshnessOf(metric, known)), () => {});
  const names = html("dd", {});
  const fact = (name, value) => value && [html("dt", {}, name), html("dd", {}, value)];
  const card = html(
    "details",
    { class: "card subject" },
    html("summary", { class: "row" }, html("h3", {}, metric.label), html("p", { class: "soft" }, metric.description), badge),
    html(
      "div",
      { class: "part" },
      html(
        "dl",
        {},
        fact("Name", html("code", {}, metric.name)),
        fact("Formula", html("code", {}, metric.formula)),
        fact("Kind", `${metric.type}, by ${metric.grain}. Its groups ${metric.additive ? "add" : "do not add"} up to the total.`),
        fact("Owner", metric.owners.join(", ")),
        fact("Sources", metric.sources.join(", ")),
        fact("Stored in", metric.tables.join(", ")),
        html("dt", {}, "Dimensions"),
        names,
      ),
      html("a", { class: "button primary", href: addressOf({ view: "explore", metrics: [metric.name], grain: defaultGrain([metric]) }) }, "Explore"),
    ),
  );
  const list = async () => (await dimensionsOf([metric.name])).map((one) => html("code", { class: "tag", title: one.description }, one.name));
  return on(card, "toggle", () => card.open && show(names, list));
}

function catalogView(metrics) {
  const status = askJson("v1/status");
  const list = html("div", {});
  const found = html("p", { class: "soft", role: "status" });
  const search = html("input", { type: "search", placeholder: "Search names, descriptions, owners and formulas", "aria-label": "Search the metrics" });
  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const text = (metric) => [metric.name, metric.label, metric.description, metric.formula, metric.owners, metric.sources].join(" ").toLowerCase();
    const matching = metrics.filter((metric) => words.every((word) => text(metric).includes(word)));
    found.textContent = count(matching.length, "metric") + (matching.length > METRICS_LISTED ? `, of which the first ${METRICS_LISTED} are shown` : "");
    list.replaceChildren(...matching.slice(0, METRICS_LISTED).map((metric) => metricCard(metric, status)));
  };
  draw();
  return [html("div", { class: "row search" }, on(search, "input", draw), found), list];
}
