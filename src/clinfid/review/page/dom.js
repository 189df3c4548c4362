// Elements, wording and dialogs. A string only ever becomes a text node.

export const state = { session: null, language: "en", task: null, view: null, queue: null };
export const $ = (selector) => document.querySelector(selector);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("p.note", {id: "a"}, "text") */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.classList.add(...classes.filter(Boolean));
  for (const child of present(children)) node.append(child);
  return node;
}

export const put = (selector, ...children) => $(selector).replaceChildren(...present(children));
export const when = (condition, name) => (condition ? name : "");

export function t(key, values = {}) {
  const wording = key.split(".").reduce((table, part) => table[part], state.session.labels[state.language]);
  return wording.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const number = (value, digits = 0) =>
  value === null ? "–" : value.toLocaleString(state.language, { maximumFractionDigits: digits });
export const percent = (value) => (value === null ? "–" : `${number(100 * value)}%`);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const kbd = (key) => h("kbd", key);
export const newName = () => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("-");

let pending = Promise.resolve();
let waiting = 0;
export const busy = () => waiting > 0;

/** Runs work after all earlier work, so that keys typed ahead meet the page that the typist expects. */
export function inTurn(work) {
  waiting += 1;
  document.body.setAttribute("aria-busy", true);
  pending = pending
    .then(work)
    .catch((fault) => toast(fault.message))
    .finally(() => document.body.setAttribute("aria-busy", (waiting -= 1) > 0));
}

export function button(label, work, { key = null, kind = "", pressed = null, title = null } = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    inTurn(work);
  };
  return h(`button.${kind}`, { type: "button", onclick, title, "aria-pressed": pressed }, key && kbd(key), label);
}

let toastTimer;
export function toast(message, kind = "bad") {
  put("#toast", message && h(`p.${kind}`, message));
  clearTimeout(toastTimer);
  if (kind !== "lasting") toastTimer = setTimeout(() => put("#toast"), kind === "bad" ? 6000 : 2500);
}

/** Resolves to the values of the fields, given as [label, value], or to null if the person backs out. */
export function ask(title, explanation, fields = [], accept = t("ok")) {
  const dialog = $("#dialog");
  const inputs = fields.map(([, value]) => h("input", { value, autocomplete: "off", spellcheck: false }));
  const submit = h("button.primary", { type: "submit" }, kbd("Enter"), accept);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, kbd("Esc"), t("cancel"));
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close("accepted");
  };
  const labelled = fields.map(([label], at) => h("label", label, inputs[at]));
  put(
    "#dialog",
    h("form", { onsubmit }, h("h2", title), h("div", explanation), labelled, h("div.row.end", cancel, submit)),
  );
  dialog.returnValue = "";
  dialog.showModal();
  (inputs[0] ?? submit).focus();
  inputs[0]?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? inputs.map((input) => input.value) : null);
  });
}
