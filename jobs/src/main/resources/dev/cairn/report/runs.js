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
  const columns = [
    ["Started", "", (run) => html("span", { "data-tip": `${run.id}\n${run.who}` }, minute(run.started))],
    ["Name", "", (run) => run.name],
    ["Outcome", "", outcome],
    ["Why", "", (run) => run.reasons.replaceAll("_", " ")],
    ["Days", "number", (run) => whole.format(run.days)],
    ["Rows read", "number", (run) => (run.rowsRead === null ? "–" : whole.format(run.rowsRead))],
    ["Data read", "number", (run) => bytes(run.bytesRead)],
    ["Rows written", "number", (run) => whole.format(run.rowsWritten)],
    ["Time", "number", (run) => [duration(run.seconds), bar(run)]],
  ];
  const rows = all.map((run) => [
    cells(columns, run),
    run.message && html("tr", { class: "message" }, html("td", {}), html("td", { colspan: columns.length - 1 }, run.message)),
  ]);
  return listing(columns, rows);
}
