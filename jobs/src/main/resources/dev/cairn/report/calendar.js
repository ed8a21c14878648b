// A table's days: a column for each week, and in words why some are not fresh.

const PITCH = CELL + 2;
const WEEKS_A_ROW = 54;
const REASONS_LISTED = 8;

const lengthOf = (days) => (Date.parse(days.last) - Date.parse(days.first)) / DAY + 1;

function daysIn(tables, state) {
  return tables.flatMap((table) => table.days).reduce((sum, days) => sum + (days.state === state ? lengthOf(days) : 0), 0);
}

/** Returns the state that most needs attention. Frozen, closed and waiting days need none. */
function stateOf(tables) {
  return ["stale", "missing", "fresh", "waiting", "closed", "frozen"].find((state) => daysIn(tables, state) > 0) ?? "unknown";
}

/** Returns the first and the last of a table's `most` latest days. */
function windowOf(table, most) {
  const last = table.days.reduce((time, days) => Math.max(time, Date.parse(days.last)), -Infinity);
  const first = table.days.reduce((time, days) => Math.min(time, Date.parse(days.first)), Infinity);
  return { first: Math.max(first, last - (most - 1) * DAY), last };
}

function weeks(table, { first, last }) {
  const known = new Map();
  for (const days of table.days) {
    const end = Date.parse(days.last);
    for (let time = Math.max(first, Date.parse(days.first)); time <= end; time += DAY) known.set(time, days);
  }
  const [left, top] = [16, 16];
  const rowHeight = top + 7 * PITCH + 4;
  const offset = (new Date(first).getUTCDay() + 6) % 7;
  const parts = [];
  const squares = [];
  let week = 0;
  let width = 0;
  for (let time = first; time <= last; time += DAY) {
    const index = offset + (time - first) / DAY;
    week = Math.floor(index / 7);
    const x = left + (week % WEEKS_A_ROW) * PITCH;
    const y = Math.floor(week / WEEKS_A_ROW) * rowHeight + top;
    const date = new Date(time);
    width = Math.max(width, x + PITCH);
    // The first month has its label unless that of the next would run into it.
    const nextMonth = Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1);
    if (date.getUTCDate() === 1 || (time === first && (nextMonth > last || nextMonth - time > 20 * DAY))) {
      const year = date.getUTCMonth() === 0 ? ` ${date.getUTCFullYear()}` : "";
      parts.push(svg("text", { x, y: y - 5 }, shortMonth.format(date) + year));
      width = Math.max(width, x + (year ? 4 : 2) * PITCH);
    }
    if (time === first || index % (7 * WEEKS_A_ROW) === 0) {
      parts.push(["M", "W", "F"].map((name, i) => svg("text", { y: y + 2 * i * PITCH + 10 }, name)));
    }
    const { state, reason } = known.get(time) ?? { state: "none", reason: "The table does not cover this day." };
    const tip = `${isoDay(time)}${state === "none" ? "" : `, ${state}`}\n${reason}`;
    squares.push(square(state, { transform: `translate(${x} ${y + (index % 7) * PITCH})`, "data-tip": tip }));
  }
  const height = (Math.floor(week / WEEKS_A_ROW) + 1) * rowHeight;
  const picture = svg("svg", { width, height, role: "img", "aria-label": `The days of ${table.name}. The arrow keys go through them.` }, parts, squares);
  walkByKeys(picture, squares.length, { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 }, (at) => {
    squares.forEach((day, i) => day.classList.toggle("current", i === at));
    squares[at].scrollIntoView({ block: "nearest", inline: "nearest" });
    showTipOf(squares[at]);
  });
  return picture;
}

function calendar(table, most) {
  const counts = Object.keys(MARKS).map((state) => [state, daysIn([table], state)]);
  return html(
    "figure",
    { class: "calendar" },
    html("h4", {}, table.name),
    html("p", { class: "soft" }, table.detail),
    table.days.length > 0 && html("div", { class: "scroll latest" }, weeks(table, windowOf(table, most))),
    html("div", { class: "row" }, counts.map(([state, days]) => days > 0 && key(state, `${whole.format(days)} ${state}`))),
    reasons(table),
  );
}

/** Lists the days that are not fresh, also those before the calendar begins. */
function reasons(table) {
  const listed = table.days.filter((days) => days.state !== "fresh").reverse();
  const items = listed.slice(0, REASONS_LISTED).map(({ first, last, state, reason }) =>
    html("li", {}, key(state), html("span", {}, html("b", {}, first === last ? first : `${first} to ${last}`), " ", html("span", { class: "soft" }, reason))),
  );
  const more = listed.length - items.length;
  return items.length > 0 && html("ul", { class: "reasons" }, items, more > 0 && html("li", { class: "soft" }, `And ${count(more, "earlier range")}.`));
}

function calendars(tables, most) {
  return html("div", { class: "part" }, html("div", { class: "calendars" }, tables.map((table) => calendar(table, most))));
}
