// The history of runs.

function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds.toFixed(1)} s`;
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function bytes(size) {
  const power = Math.floor(Math.log10(Math.max(1, size)) / 3);
  return `${(size / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB", "PB", "EB"][power]}`;
}

function outcome(run) {
  const [kind, sign] = { done: ["good", "✓"], running: ["soft", "…"] }[run.outcome] ?? ["bad", "✕"];
  return html("span", {}, html("span", { class: kind }, sign), " ", run.outcome.replace("_", " "));
}

function runs(all) {
  if (!all.length) return html("p", { class: "card tile soft" }, "No run has had work to do yet.");
  const longest = Math.max(0.001, ...all.map((run) => run.seconds));
  const bar = (run) => html("span", { class: "bar" }, html("span", { style: { width: `${(100 * run.seconds) / longest}%` } }));
  const known = (value, format) => (value === null ? "–" : format(value));
  const columns = [
    ["Started", "", (run) => html("span", { "data-tip": `${run.id}\n${run.who}` }, minute(run.started))],
    ["Name", "", (run) => run.name],
    ["Outcome", "", outcome],
    ["Why", "", (run) => run.reasons.replaceAll("_", " ")],
    ["Days", "number", (run) => whole.format(run.days)],
    ["Rows read", "number", (run) => known(run.rowsRead, whole.format)],
    ["Data read", "number", (run) => known(run.bytesRead, bytes)],
    ["Rows written", "number", (run) => known(run.rowsWritten, whole.format)],
    ["Time of the run", "number", (run) => all.find((other) => other.id === run.id) === run && [duration(run.seconds), bar(run)]],
  ];
  const rows = all.map((run) => [
    cells(columns, run),
    run.message && html("tr", { class: "message" }, html("td", { colspan: columns.length }, html("p", {}, run.message))),
  ]);
  return listing(columns, rows);
}
