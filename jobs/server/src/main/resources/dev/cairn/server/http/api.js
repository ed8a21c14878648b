// Asks the server that the page came from.

/** Returns the response, or throws the server's own message. A request with a body is a POST. */
async function ask(path, body, accept = "application/json") {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  // An address that was typed with a password in it cannot be fetched from.
  const response = await fetch(new URL(path, location.origin + location.pathname), { ...options, headers: { Accept: accept } }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
  return response;
}

/** Keeps the digits of a number that JavaScript would round, where the browser shows them. */
async function askJson(path, body) {
  const exact = (name, value, context) => (typeof value === "number" && /^-?[\d.]{17,}$/.test(context?.source) && Math.abs(value) > 1e12 ? context.source : value);
  return JSON.parse(await (await ask(path, body)).text(), exact);
}

function problem(error) {
  return html("p", { class: "card alerts message", role: "alert" }, error.message);
}

function on(element, kind, listener) {
  element.addEventListener(kind, listener);
  return element;
}

function button(label, click, attributes = {}) {
  return on(html("button", { type: "button", ...attributes }, label), "click", click);
}

/** Fills a place with what `draw` gives, unless a later call for that place has begun. */
async function show(place, draw) {
  const turn = (place.turn = {});
  place.setAttribute("aria-busy", "true");
  const parts = await draw().catch(problem);
  if (place.turn !== turn) return;
  place.removeAttribute("aria-busy");
  place.replaceChildren();
  fill(place, {}, [parts]);
}
