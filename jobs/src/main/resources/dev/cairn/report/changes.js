// The published values that runs have changed lately.

function changes(all) {
  const group = (change) => Object.values(JSON.parse(change.dimensions)).map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(", ");
  const columns = [
    ["Changed", "", (change) => html("span", { "data-tip": change.run }, minute(change.at))],
    ["Table", "", (change) => change.table],
    ["Row", "", group],
    ["Metric", "", (change) => change.metric],
    ["Old", "number", (change) => change.old || "–"],
    ["New", "number", (change) => change.now || "–"],
    ["Why", "", (change) => change.reason.replaceAll("_", " ")],
  ];
  return listing(columns, all.map((change) => cells(columns, change)));
}
