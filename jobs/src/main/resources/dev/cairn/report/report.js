// Draws the report that the file holds.

const report = JSON.parse(document.getElementById("report").textContent);
document.title = `${report.title}: Cairn report`;
fill(document.body, {}, [header(report.title, `Cairn report of ${minute(report.written)} ${report.zone}, environment ${report.environment}`), reportBody(report)]);
showTips();
