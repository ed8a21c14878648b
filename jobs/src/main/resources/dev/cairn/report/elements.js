// What every part of the page is built with. Users' text only ever becomes a text node or an
// attribute's value, never markup.

const DAY = 86400000;
const CELL = 13;

/** The mark on each state's square, so that colour is not all that tells them apart. */
const MARKS = {
  fresh: "",
  stale: "M6.5 3v4M6.5 9.8v.1",
  frozen: "M6.5 3v7M3.5 4.8l6 3.4M3.5 8.2l6-3.4",
  closed: "M3.5 5h6M3.5 8h6",
  waiting: "M6.5 3.5v3h2.5",
  missing: "M4.5 4.5l4 4M8.5 4.5l-4 4",
};

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function square(state, attributes = {}) {
  return svg(
    "g",
    { class: `day ${state}`, ...attributes },
    svg("rect", { x: 0.5, y: 0.5, width: CELL - 1, height: CELL - 1, rx: 3 }),
    MARKS[state] && svg("path", { d: MARKS[state] }),
  );
}

function key(state, label, kind = "") {
  const icon = svg("svg", { width: CELL, height: CELL, role: "img", "aria-label": state }, square(state));
  return html("span", { class: `key ${kind}` }, icon, label);
}

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumFractionDigits: 2, maximumSignificantDigits: 4, roundingPriority: "morePrecision" });
const shortMonth = new Intl.DateTimeFormat("en", { month: "short", timeZone: "UTC" });

/** Days are midnights in UTC, whatever the zone of the project or of the reader. */
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const minute = (iso) => iso.slice(0, 16).replace("T", " ");
const count = (number, noun) => `${whole.format(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Shows some text beside a point of the window, or hides the tip if there is none. */
function showTip(text, x, y) {
  const tip = document.getElementById("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  const left = Math.min(x + 12, document.documentElement.clientWidth - tip.offsetWidth - 8);
  const above = y - tip.offsetHeight - 10;
  tip.style.left = `${Math.max(0, left)}px`;
  tip.style.top = `${above > 0 ? above : y + 18}px`;
}

function showTipOf(element, place = element) {
  const box = place.getBoundingClientRect();
  showTip(element.getAttribute("data-tip"), box.left + box.width / 2, box.top);
}

/** Shows the data-tip of whatever is under the pointer, or has the keyboard's focus. */
function showTips() {
  document.body.append(html("div", { id: "tip", role: "status", hidden: "hidden" }));
  const follow = (event) => showTip(event.target.closest?.("[data-tip]")?.getAttribute("data-tip"), event.clientX, event.clientY);
  const focused = () => document.activeElement.matches(":focus-visible") && document.activeElement;
  document.addEventListener("pointermove", follow);
  document.addEventListener("pointerdown", follow);
  document.addEventListener("focusin", () => focused() && showTipOf(focused()));
  document.addEventListener("keydown", (event) => event.key === "Escape" && showTip(""));
  document.addEventListener("scroll", () => focused() || showTip(""));
}

/** Lets the keyboard walk through `length` things from the last. `steps` says how far each key goes. */
function walkByKeys(element, length, steps, visit) {
  let at = length - 1;
  element.setAttribute("tabindex", "0");
  element.addEventListener("focus", () => element.matches(":focus-visible") && queueMicrotask(() => visit(at)));
  element.addEventListener("keydown", (event) => {
    const step = { Home: -length, End: length, ...steps }[event.key];
    if (!step) return;
    event.preventDefault();
    at = Math.max(0, Math.min(length - 1, at + step));
    visit(at);
  });
}

/** Each column is its name, its class, and a function from an item to its cell. */
function cells(columns, item) {
  return html("tr", {}, columns.map(([, kind, cell]) => html("td", { class: kind }, cell(item))));
}

function listing(columns, rows) {
  const head = html("tr", {}, columns.map(([name, kind]) => html("th", { class: kind, scope: "col" }, name)));
  return html("div", { class: "card scroll listing", tabindex: "0" }, html("table", {}, html("thead", {}, head), html("tbody", {}, rows)));
}
