// The controls of the explorer. Each changes the question that it is given, and calls `changed`.

const OPERATORS = { "=": "is", "<>": "is not", ">=": "is at least", "<=": "is at most", contains: "contains", null: "is empty" };
const VALUES_SUGGESTED = 200;

function field(label, ...controls) {
  return html("div", { class: "field", role: "group", "aria-label": label }, html("span", { class: "soft" }, label), html("div", { class: "row" }, controls));
}

/** `options` are pairs of a value and its label. `id` lets the focus come back after a redraw. */
function choice(id, label, options, value, pick) {
  const select = html("select", { id, "aria-label": label }, options.map(([, text]) => html("option", {}, text)));
  select.selectedIndex = Math.max(0, options.findIndex(([own]) => own === value));
  return on(select, "change", () => pick(options[select.selectedIndex][0]));
}

function entry(id, label, type, value, pick) {
  const input = html("input", { id, type, value, "aria-label": label });
  return on(input, "change", () => pick(input.value));
}

function several(label, chosen, options, changed) {
  const labels = new Map(options);
  const chips = chosen.map((name, i) => button(`${labels.get(name) ?? name} ×`, () => changed(chosen.splice(i, 1)), { class: "chip", "aria-label": `Remove ${name}` }));
  const rest = options.filter(([name]) => !chosen.includes(name));
  return field(label, chips, choice(`add-${label}`, `Add to ${label}`, [["", "Add…"], ...rest], "", (name) => changed(chosen.push(name))));
}

function filterRow(question, filter, i, names, changed) {
  const set = (part) => (value) => changed((filter[part] = value));
  const suggestions = html("datalist", { id: `values-${i}` });
  const value = fill(entry(`value-${i}`, "Value", "text", filter.value, set("value")), { list: suggestions.id, placeholder: "Value" }, []);
  const suggest = async () => {
    const { rows } = await askJson("v1/query", { group_by: [filter.name], order_by: [filter.name], limit: VALUES_SUGGESTED }).catch(() => ({ rows: [] }));
    suggestions.replaceChildren(...rows.filter(([own]) => own !== null).map(([own]) => html("option", { value: String(own) })));
  };
  value.addEventListener("focus", suggest, { once: true });
  return html(
    "div",
    { class: "row filter" },
    choice(`name-${i}`, "Dimension", names, filter.name, set("name")),
    choice(`operator-${i}`, "Comparison", Object.entries(OPERATORS), filter.operator, set("operator")),
    filter.operator !== "null" && [value, suggestions],
    button("×", () => changed(question.filters.splice(i, 1)), { "aria-label": `Remove the filter on ${filter.name}` }),
  );
}

function picker(question, metrics, dimensions, changed) {
  const set = (part) => (value) => changed((question[part] = value));
  const names = dimensions.filter((one) => one.name !== "metric_time").map((one) => [one.name, one.name]);
  const finest = dimensions.find((one) => one.name === "metric_time")?.grain ?? "day";
  const grains = GRAINS.slice(Math.max(0, GRAINS.indexOf(finest))).map((grain) => [grain, `by ${grain}`]);
  const addFilter = (name) => changed(question.filters.push({ name, operator: "=", value: "" }));
  return [
    several("Metrics", question.metrics, metrics.map((metric) => [metric.name, metric.label]), changed),
    several("Dimensions", question.dimensions, names, changed),
    field(
      "Time",
      choice("grain", "Grain", [["", "in total"], ...grains], question.grain, set("grain")),
      html("label", { class: "soft" }, "from ", entry("from", "From", "date", question.from, set("from"))),
      html("label", { class: "soft" }, "through ", entry("to", "Through", "date", question.to, set("to"))),
    ),
    field("Filters", question.filters.map((filter, i) => filterRow(question, filter, i, names, changed)), choice("add-filter", "Add a filter", [["", "Add…"], ...names], "", addFilter)),
  ];
}
