// The report, kept up to date.

const LOOK_MILLIS = { idle: 10_000, running: 1_500 };

function statusView() {
  const place = html("div", {}, html("p", { class: "soft" }, "Looking at the tables…"));
  const said = html("span", { class: "soft", role: "status" });
  const refresh = button("Refresh the tables", () => ask("v1/refresh", {}).then(look, (error) => (said.textContent = error.message)), { class: "primary", hidden: "hidden" });
  let timer;
  let drawn;
  async function look() {
    clearTimeout(timer);
    let running = false;
    try {
      const status = await askJson("v1/status");
      running = status.refreshing;
      refresh.hidden = !status.may_refresh;
      said.textContent = running ? "A run is going on…" : `As of ${minute(status.written)} ${status.zone}, environment ${status.environment}`;
      // Drawing it again would close its sections and lose the focus.
      const now = JSON.stringify({ ...status, written: "", refreshing: "" });
      if (now !== drawn) {
        const problems = [status.definitions_problem && `The last valid definitions are in use. ${status.definitions_problem}`, status.refresh_problem];
        place.replaceChildren(...problems.filter(Boolean).map((message) => problem({ message })), reportBody(status));
      }
      drawn = now;
    } catch (error) {
      drawn = "";
      place.replaceChildren(problem(error));
    }
    clearTimeout(timer);
    timer = setTimeout(() => place.isConnected && look(), running ? LOOK_MILLIS.running : LOOK_MILLIS.idle);
  }
  look();
  return [html("div", { class: "row actions" }, refresh, said), place];
}
