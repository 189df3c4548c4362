"use strict";
// Elements, wording, numbers, and the frame of the page.

const DATA = JSON.parse(document.getElementById("data").textContent);
const LOCALES = { en: "en", ro: "ro", zh: "zh-Hans" };
let language = DATA.language;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** h("p.note", {id: "a"}, "text"). A string always becomes a text node. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes.filter(Boolean));
  return node;
}

function t(key, values = {}) {
  const wording = key.split(".").reduce((table, part) => table[part], DATA.labels[language]);
  return wording.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

const formats = new Map();
function number(value, digits = 0, signed = false) {
  const key = [language, digits, signed].join();
  const options = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: signed ? "exceptZero" : "auto",
  };
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(LOCALES[language], options));
  return formats.get(key).format(value).replace("-", "−");
}

const percent = (value, digits = 1) => (value === null ? "–" : `${number(100 * value, digits)}%`);
const chance = (value) => (value > 0.99 ? ">99%" : percent(value, 0));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A function that cuts the text by code points, as offsets count, where JavaScript counts UTF-16 units. */
function cutter(text) {
  if (!/[\ud800-\udfff]/.test(text)) return (start, end) => text.slice(start, end);
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

/** The stretches of [start, end) within which no span begins or ends, each with the spans that cover it. */
function stretches(start, end, spans) {
  const edges = new Set([start, end, ...spans.flatMap((span) => span.at).filter((at) => start < at && at < end)]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => [cuts[i], to, spans.filter(({ at }) => at[0] <= cuts[i] && to <= at[1])]);
}

function emphasised(cut, [start, end], words) {
  const spans = words.map((at) => ({ at }));
  return stretches(start, end, spans).map(([from, to, over]) =>
    over.length ? h("b.word", cut(from, to)) : cut(from, to),
  );
}

function table(kind, header, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      header.map((cell) => (cell ? h("th", { scope: "col" }, cell) : h("td"))),
    ),
  );
  return h("div.scrolls", { tabindex: 0 }, h(`table.${kind}`, head, h("tbody", rows)));
}

const row = (name, cells) =>
  h(
    "tr",
    h("th", { scope: "row" }, name),
    cells.map((cell) => h("td", cell)),
  );
const explained = (name, explanation) => [name, h("small", explanation)];
const tile = (figure, caption, kind = "") => h(`div.tile.${kind}`, h("strong", figure), h("span", caption));

/** Draws the page, and again in each language chosen. `sections` gives [name, content] pairs. */
function start(title, subtitle, sections) {
  function draw() {
    const parts = sections().filter(([, content]) => content);
    const options = Object.entries(DATA.labels).map(([code, own]) =>
      h("option", { value: code, lang: LOCALES[code], selected: code === language }, own.name),
    );
    const onchange = (event) => {
      language = event.target.value;
      draw();
      document.getElementById("language").focus();
    };
    document.documentElement.lang = LOCALES[language];
    document.title = t(title);
    document.getElementById("page").replaceChildren(
      h(
        "header",
        h("div", h("h1", t(title)), h("p.muted", subtitle())),
        h(
          "div.controls",
          h("select", { id: "language", "aria-label": t("language"), onchange }, options),
          h("button", { onclick: () => print() }, t("print")),
        ),
      ),
      h(
        "nav",
        parts.map(([name]) => h("a", { href: `#${name}` }, t(`section.${name}`))),
      ),
      h(
        "main",
        parts.map(([name, content]) => h("section", { id: name }, h("h2", t(`section.${name}`)), content)),
      ),
      h("footer", h("p", t("notice")), h("p", t("confidential")), h("p.signature", DATA.signature)),
    );
  }
  draw();
}
