// One metric over time.

const PLOT = { width: 360, height: 104, left: 38, top: 6, bottom: 86 };
const LETTER_WIDTH = 6.5;
const LONGEST_PERIOD = { hour: 1 / 24, day: 1, week: 7, month: 31, quarter: 92, year: 366 };

/** Returns round values that enclose the data and zero. */
function ticksOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low < 0 ? 0 : 1);
  const rough = (high - low) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

/** Splits the points wherever a period has no value, so that no line suggests one. */
function stretchesOf(points, grain) {
  const stretches = [];
  points.forEach((point, i) => {
    if (i === 0 || point.time - points[i - 1].time > LONGEST_PERIOD[grain] * DAY) stretches.push([]);
    stretches.at(-1).push(point);
  });
  return stretches;
}

/** Returns the times that get a label: the first, the last, and those between that have room. */
function labelled(times, x, labelWidth) {
  const chosen = [times[0]];
  for (const time of times.slice(1)) {
    if (time === times.at(-1) || Math.min(x(time) - x(chosen.at(-1)), x(times.at(-1)) - x(time)) >= 2 * labelWidth) chosen.push(time);
  }
  return chosen;
}

/** Draws lines of points in the order of their times. Each line has a `name` and a `colour` if there are several. */
function plot(lines, grain, title, size = PLOT) {
  const points = lines.flatMap((line) => line.points);
  const times = [...new Set(points.map((point) => point.time))].sort((a, b) => a - b);
  const at = new Map(times.map((time) => [time, []]));
  lines.forEach((line) => line.points.forEach((point) => at.get(point.time).push({ ...point, name: line.name })));
  const ticks = ticksOf(points.map((point) => point.value));
  const x = (time) => size.left + (times.length === 1 ? 0.5 : (time - times[0]) / (times.at(-1) - times[0])) * (size.width - size.left);
  const y = (value) => size.bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (size.bottom - size.top);
  const drawn = (stretch) => {
    if (stretch.length === 1) return svg("circle", { class: "point", r: 1.5, cx: x(stretch[0].time), cy: y(stretch[0].value) });
    const path = `M${stretch.map((point) => `${x(point.time).toFixed(1)} ${y(point.value).toFixed(1)}`).join("L")}`;
    return [lines.length === 1 && svg("path", { class: "area", d: `${path}V${y(0)}H${x(stretch[0].time)}Z` }), svg("path", { class: "trend", d: path })];
  };
  const cursor = svg("g", {});
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": `${title} by ${grain}. The arrow keys go through the values.` },
    ticks.map((tick) => [
      svg("path", { class: "rule", d: `M${size.left} ${y(tick)}H${size.width}` }),
      svg("text", { x: size.left - 6, y: y(tick) + 3.5, "text-anchor": "end" }, compact.format(tick)),
    ]),
    lines.map((line) => svg("g", { class: `line-${line.colour ?? 0}` }, stretchesOf(line.points, grain).map(drawn))),
    labelled(times, x, at.get(times[0])[0].day.length * LETTER_WIDTH).map((time, i, all) =>
      svg("text", { x: x(time), y: size.height - 3, "text-anchor": all.length > 1 && i === 0 ? "start" : i > 0 && i === all.length - 1 ? "end" : "middle" }, at.get(time)[0].day),
    ),
    cursor,
  );
  const pick = (time) => {
    const own = at.get(time);
    cursor.replaceChildren(...own.map((point) => svg("circle", { class: "point cursor", r: 3, cx: x(time), cy: y(point.value) })));
    const values = own.map((point) => (point.name === undefined ? "" : `${point.name}: `) + precise.format(point.value));
    picture.setAttribute("data-tip", (lines.length === 1 ? [...values, own[0].day] : [own[0].day, ...values]).join("\n"));
  };
  const point = (event) => {
    const box = picture.getBoundingClientRect();
    const distance = (time) => Math.abs(x(time) - ((event.clientX - box.left) / box.width) * size.width);
    pick(times.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  };
  for (const kind of ["pointermove", "pointerdown"]) picture.addEventListener(kind, point);
  walkByKeys(picture, times.length, { ArrowLeft: -1, ArrowRight: 1, PageUp: -30, PageDown: 30 }, (i) => (pick(times[i]), showTipOf(picture, cursor)));
  pick(times.at(-1));
  return picture;
}

function chart(series) {
  const latest = series.points.at(-1);
  return html(
    "figure",
    { class: "chart" },
    html(
      "div",
      { class: "row spread" },
      html("h4", { class: "clip", "data-tip": `${series.metric}\n${series.description}` }, series.label, " ", html("span", { class: "soft" }, `by ${series.grain}`)),
      latest && html("strong", { "data-tip": `The latest ${series.grain}\n${latest.day}` }, precise.format(latest.value)),
    ),
    latest ? plot([{ points: series.points.map((point) => ({ ...point, time: Date.parse(point.day) })) }], series.grain, series.label) : html("p", { class: "soft" }, "No numbers to draw."),
  );
}
