// A question, which the page's address holds, and its answer.

const GRAINS = ["hour", "day", "week", "month", "quarter", "year"];

const dimensionsOf = async (metrics) => (await askJson(`v1/dimensions?${new URLSearchParams({ metrics })}`)).dimensions;
const defaultGrain = (metrics) => GRAINS[Math.max(1, ...metrics.map((metric) => GRAINS.indexOf(metric.grain)))];

function addressOf({ view, metrics = [], dimensions = [], grain, from, to, filters = [] }) {
  const parts = Object.entries({ view, metrics: metrics.join(), dimensions: dimensions.join(), grain, from, to }).filter(([, value]) => value);
  return `?${new URLSearchParams([...parts, ...filters.map(({ name, operator, value }) => ["filter", `${name} ${operator} ${value}`])])}`;
}

function questionOf(address) {
  const given = new URLSearchParams(address);
  const text = (name) => given.get(name) ?? "";
  const filters = given.getAll("filter").map((filter) => /^([\p{L}\p{N}_]+) (\S+) (.*)$/su.exec(filter)).filter((parts) => parts && Object.hasOwn(OPERATORS, parts[2]));
  return {
    view: "explore",
    metrics: text("metrics").split(",").filter(Boolean),
    dimensions: text("dimensions").split(",").filter(Boolean),
    grain: GRAINS.includes(text("grain")) ? text("grain") : "",
    from: text("from"),
    to: text("to"),
    filters: filters.map(([, name, operator, value]) => ({ name, operator, value })),
  };
}

/** A brace is escaped too, or the text could be taken for a template. */
function condition({ name, operator, value }) {
  const text = `'${value.replace(/['\\]/g, "\\$&").replaceAll("{", "\\u007B")}'`;
  const column = `\`${name}\``;
  return { null: `${column} IS NULL`, contains: `contains(lower(${column}), lower(${text}))`, "<>": `${column} IS DISTINCT FROM ${text}` }[operator] ?? `${column} ${operator} ${text}`;
}

function requestOf(question) {
  const groups = [...(question.grain ? [`metric_time__${question.grain}`] : []), ...question.dimensions];
  const where = question.filters.filter((filter) => filter.operator === "null" || filter.value).map(condition);
  return { metrics: question.metrics, group_by: groups, order_by: groups, where, start_time: question.from, end_time: question.to };
}

function explorerView(metrics) {
  const question = questionOf(location.search);
  const controls = html("div", { class: "card controls" });
  const answer = html("div", {});
  let width = 0;
  const answered = async () => {
    if (!question.metrics.length) return html("p", { class: "card tile soft" }, "Add a metric to begin.");
    const asked = structuredClone(question);
    const rows = await askJson("v1/query", requestOf(asked));
    width = answer.clientWidth;
    return result(rows, asked, requestOf(asked), metrics, Math.max(300, width - 42));
  };
  const draw = async () => {
    const focus = controls.contains(document.activeElement) && (document.activeElement.id || "add-Metrics");
    show(answer, answered);
    await show(controls, async () => picker(question, metrics, await dimensionsOf(question.metrics).catch(() => []), changed));
    if (focus) document.getElementById(focus)?.focus();
  };
  const changed = () => {
    history.pushState(null, "", addressOf(question));
    // A date that is being typed changes with each key, and would lose its place if it were drawn again.
    if (document.activeElement.type === "date") show(answer, answered);
    else setTimeout(draw);
  };
  // A chart's labels scale with it, so it is drawn again once they would be too small or too large.
  new ResizeObserver(() => {
    if (width && answer.isConnected && Math.abs(answer.clientWidth / width - 1) > 0.2) {
      width = 0;
      show(answer, answered);
    }
  }).observe(answer);
  draw();
  return [controls, answer];
}
