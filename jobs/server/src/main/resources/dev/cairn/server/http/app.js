// Shows the view that the address names.

const VIEWS = { catalog: ["Catalog", catalogView], explore: ["Explore", explorerView], status: ["Status", statusView] };

const tabs = Object.entries(VIEWS).map(([view, [label]]) => html("a", { href: addressOf({ view }) }, label));
const main = html("main", {});
let shown;

function route() {
  const named = new URLSearchParams(location.search).get("view");
  const view = Object.hasOwn(VIEWS, named) ? named : "catalog";
  const [label, draw] = VIEWS[view];
  // A link within the status only changes what follows the #.
  if (view === "status" && shown === view) return;
  shown = view;
  document.title = `${label}: Cairn`;
  tabs.forEach((tab) => tab.setAttribute("aria-current", tab.textContent === label ? "page" : "false"));
  show(main, async () => draw((await askJson("v1/metrics")).metrics));
}

fill(document.body, {}, [header("Cairn", "Exact metrics, as fresh as their sources", html("nav", { class: "row" }, tabs)), main]);
window.addEventListener("popstate", route);
showTips();
route();
