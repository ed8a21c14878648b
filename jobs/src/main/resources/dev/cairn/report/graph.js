// The graph, in columns from the sources on the left to what reads them on the right.

const NODE = { width: 216, height: 66, gap: 12, lane: 8 };

const NAME_LENGTH = 40;

/** The padding of the page and the card, and room for scroll bars. */
const MARGINS = 112;

/** Puts each node one column after its last input, and a source just before its first reader. */
function columnsOf(nodes, edges) {
  const slots = new Map(nodes.map((node) => [node.name, { node, inputs: [], readers: [], before: [], after: [] }]));
  for (const { from, to } of edges) {
    slots.get(to).inputs.push(slots.get(from));
    slots.get(from).readers.push(slots.get(to));
  }
  const columnOf = (slot) => (slot.column ??= Math.max(-1, ...slot.inputs.map(columnOf)) + 1);
  slots.forEach(columnOf);
  const columns = [];
  const place = (slot) => ((columns[slot.column] ??= []).push(slot), slot);
  for (const slot of slots.values()) {
    if (!slot.inputs.length && slot.readers.length) slot.column = Math.min(...slot.readers.map(columnOf)) - 1;
    place(slot);
  }
  // An edge that skips a column gets a lane there, so that it passes between the nodes.
  const routes = edges.map(({ from, to }) => {
    const route = [slots.get(from)];
    route[0].lanes ??= [];
    for (let column = route[0].column + 1; column < slots.get(to).column; column++) {
      route.push((route[0].lanes[column] ??= place({ column, before: [], after: [] })));
    }
    route.push(slots.get(to));
    route.slice(1).forEach((slot, i) => (slot.before.push(route[i]), route[i].after.push(slot)));
    return route;
  });
  return { columns, routes };
}

/** Sorts each column by where its neighbours are, which undoes most crossings. Returns the height. */
function arrange(columns) {
  const room = (slot) => (slot.node ? NODE.height : NODE.lane) + NODE.gap;
  const heightOf = (column) => column.reduce((sum, slot) => sum + room(slot), 0);
  const height = Math.max(...columns.map(heightOf));
  const stack = (column) => {
    let top = (height - heightOf(column)) / 2;
    for (const slot of column) {
      slot.y = top + room(slot) / 2;
      top += room(slot);
    }
  };
  columns.forEach(stack);
  for (const side of ["before", "after", "before", "after", "before"]) {
    const pull = (slot) => (slot[side].length ? slot[side].reduce((sum, other) => sum + other.y, 0) / slot[side].length : slot.y);
    for (const column of side === "before" ? columns : [...columns].reverse()) {
      stack(column.sort((a, b) => pull(a) - pull(b)));
    }
  }
  return height;
}

/** Returns a slot with all that it is computed from and all that is computed from it. */
function lineage(slot) {
  const reach = (side) => {
    const found = new Set([slot]);
    for (const each of found) each[side].forEach((next) => found.add(next));
    return [...found];
  };
  return new Set([...reach("inputs"), ...reach("readers")]);
}

/** Two lines hold most names. Of a longer one the end stays, since that is where names differ. */
function shortened(name) {
  return name.length <= NAME_LENGTH ? name : `${name.slice(0, 10)}…${name.slice(11 - NAME_LENGTH)}`;
}

/** `links` maps the name of a materialization or a view to its state and its anchor. */
function graph(nodes, edges, links) {
  const { columns, routes } = columnsOf(nodes, edges);
  const height = arrange(columns);
  const spare = document.body.clientWidth - MARGINS - columns.length * NODE.width;
  const step = NODE.width + Math.max(56, Math.min(240, spare / Math.max(1, columns.length - 1)));
  const width = (columns.length - 1) * step + NODE.width;
  const bend = (step - NODE.width) / 2;
  const lines = routes.map((route) => {
    const curves = route.slice(1).map((slot, i) => {
      const x = slot.column * step;
      return `H${x - 2 * bend}C${x - bend} ${route[i].y} ${x - bend} ${slot.y} ${x - 6} ${slot.y}h5`;
    });
    return svg("path", { class: "edge", d: `M${route[0].column * step + NODE.width} ${route[0].y}${curves.join("")}m-5-4l5 4-5 4` });
  });
  const canvas = html("div", { class: "canvas", style: { width: `${width}px` } }, svg("svg", { width, height }, lines));
  const slots = columns.flat().filter((slot) => slot.node);
  const trace = (lit) => {
    canvas.classList.toggle("tracing", lit.size > 0);
    slots.forEach((slot) => slot.box.classList.toggle("lit", lit.has(slot)));
    routes.forEach((route, i) => lines[i].classList.toggle("lit", lit.has(route[0]) && lit.has(route.at(-1))));
  };
  for (const slot of slots) {
    const { kind, name, detail, problem } = slot.node;
    const link = kind === "source" ? undefined : links.get(name);
    const style = { left: `${slot.column * step}px`, top: `${slot.y - NODE.height / 2}px`, width: `${NODE.width}px`, height: `${NODE.height}px` };
    slot.box = html(
      "a",
      { class: `node ${kind}${problem ? " broken" : ""}`, href: link && `#${link.anchor}`, tabindex: "0", "data-tip": `${name}\n${problem || detail}`, style },
      html("div", { class: "row" }, html("h4", {}, shortened(name)), link && key(link.state), problem && html("span", { class: "bad" }, "✕")),
      html("p", { class: "soft clip" }, detail),
    );
    for (const start of ["pointerenter", "focus"]) slot.box.addEventListener(start, () => trace(lineage(slot)));
    slot.box.addEventListener("blur", () => trace(new Set()));
    slot.box.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && trace(new Set()));
    canvas.append(slot.box);
  }
  return html("div", { class: "card graph scroll" }, canvas);
}
