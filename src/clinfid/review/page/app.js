// The frame: tasks, moving between cases, and the keyboard.

import { link, request, takeToken } from "./api.js";
import { correctionTask } from "./correction.js";
import { $, ask, busy, button, h, inTurn, kbd, number, percent, put, state, t, when } from "./dom.js";
import { errorsTask } from "./errors.js";
import { gapsTask } from "./gaps.js";
import { drawQueue, loadQueue } from "./queue.js";
import { specificationTask } from "./specification.js";

const TASKS = { errors: errorsTask, correction: correctionTask, gaps: gapsTask, specification: specificationTask };
const MOVING = [
  ["[ ]", "cases"],
  ["/", "search"],
  ["h", "home"],
  ["?", "help"],
];
let task = null;

function drawTop() {
  const { name, gold, blind, run, tasks, labels } = state.session;
  const onchange = (event) => {
    localStorage.setItem("language", (state.language = event.target.value));
    inTurn(() => show(state.task, state.view?.number));
  };
  const languages = Object.entries(labels).map(([code, own]) =>
    h("option", { value: code, selected: code === state.language ? "" : null }, own.name),
  );
  document.documentElement.lang = state.language;
  put(
    "#top",
    button([h("b", "clinfid"), h("span.muted", run)], () => show(null), { kind: "brand" }),
    h(
      "nav",
      tasks.map((one) =>
        button(t(`task.${one}.name`), () => switchTo(one), { kind: "tab", pressed: one === state.task }),
      ),
    ),
    h("span", { id: "saved", role: "status" }),
    blind && h("span.badge", { title: t("blind_means") }, t("blind")),
    gold && h("span.badge.gold", t("adjudicator")),
    h("b", name),
    h("select", { "aria-label": t("language"), onchange }, languages),
  );
}

const drawHints = (hints) =>
  put(
    "#hints",
    hints.map(([key, name]) => h("span", kbd(key), t(`key.${name}`))),
  );

function draw() {
  const { view } = state;
  const scrolled = [...document.querySelectorAll("[data-keep]")].map((node) => [node.dataset.keep, node.scrollTop]);
  const { columns, panel } = task.parts();
  const facts = [view.system, view.risk !== undefined && t("queue.risk", { risk: percent(Math.min(view.risk, 0.99)) })];
  const title = h(
    "div.title",
    h("h1", view.id),
    h("span.muted", facts.filter(Boolean).join(" · ")),
    view.done && h("span.badge.good", t("status.done")),
  );
  put("#work", h("div.texts", title, h("div.columns", columns)), h("div.panel", { "data-keep": "panel" }, panel));
  for (const [name, top] of scrolled) $(`[data-keep=${name}]`)?.scrollTo(0, top);
  $(".panel .focused")?.scrollIntoView({ block: "nearest" });
  for (const scroll of document.querySelectorAll(".scroll"))
    scroll.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  drawHints([...task.hints(), ...MOVING]);
}

/** No case is opened unasked: seeing an output rules out specifying its source. */
async function drawHome() {
  const { tasks, name, gold, blind } = state.session;
  const queues = await Promise.all(tasks.map((one) => request(one, {})));
  const choice = (one, index) => {
    const { done, total } = queues[index];
    const progress = [
      h("progress", { value: done, max: total }),
      h("small", t("queue.done", { done: number(done), total: number(total) })),
    ];
    return button([h("h2", t(`task.${one}.name`)), h("p", t(`task.${one}.means`)), progress], () => show(one), {
      key: index + 1,
      kind: "choice",
    });
  };
  const role = [gold && t("home.adjudicator"), blind && !gold && t("blind_means"), t("home.saved")]
    .filter(Boolean)
    .join(" ");
  put(
    "#work",
    h(
      "div.home",
      h("h1", t("home.title", { name })),
      h("p.muted", role),
      h("div.choices", tasks.map(choice)),
      h("p.muted", t("notice")),
    ),
  );
  drawHints([
    ["1 … 4", "task"],
    ["?", "help"],
  ]);
}

/** Without a number, the first case that is still to do; with null, none. */
async function show(name, number) {
  await task?.save?.();
  const view = name && Number.isInteger(number) ? await request(`${name}/${number}`) : null;
  task?.stop?.();
  [task, state.task, state.view] = [null, name, view];
  drawTop();
  drawQueue((other) => show(name, other));
  history.replaceState(null, "", view ? `/#task=${name}&case=${number}` : "/");
  if (!name) return drawHome();
  await loadQueue();
  if (number === undefined) return show(name, state.queue.to_do);
  put(
    "#work",
    !view &&
      h("div.home", h("h1", t("home.nothing")), h("p.muted", t(state.session.gold ? "home.waiting" : "home.thanks"))),
  );
  if (!view) return drawHints(MOVING);
  task = TASKS[name]({ draw, onward });
  task.start();
}

/** The three tasks on an output keep to the open case. */
const switchTo = (name) => show(name, [name, state.task].includes("specification") ? undefined : state.view?.number);

async function onward() {
  await loadQueue();
  await show(state.task, state.queue.to_do);
}

function help() {
  const hints = [...(task?.hints() ?? []), ...MOVING].map(([key, name]) => h("span", kbd(key), t(`key.${name}`)));
  const types = state.session.types.map((type) => h("p", h("b", t(`type.${type}.name`)), " ", t(`type.${type}.means`)));
  return ask(t("key.help"), [h("div.keys", hints), h("p", t("marking.critical")), types]);
}

function keys() {
  const { tasks } = state.session;
  if (!state.task) return { ...Object.fromEntries(tasks.map((one, index) => [index + 1, () => show(one)])), "?": help };
  const step = (way) => async () => {
    await loadQueue();
    if (state.queue[way] !== null) await show(state.task, state.queue[way]);
  };
  return {
    "[": step("previous"),
    "]": step("next"),
    "/": () => $("#search").focus(),
    h: () => show(null),
    "?": help,
    ...task?.keys(),
  };
}

function onKey(event) {
  if (!state.session || $("#dialog").open || event.isComposing) return;
  const letter = event.key.length === 1;
  // AltGr, which some layouts need for brackets, reads as Ctrl with Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  const key =
    when(control, "Ctrl+") + when(event.shiftKey && !letter, "Shift+") + (letter ? event.key.toLowerCase() : event.key);
  if (event.target.matches("input, textarea, select") && key !== "Ctrl+Enter")
    return key === "Escape" && event.target.blur();
  if (event.target.matches("button, summary") && (key === "Enter" || key === " ")) return;
  if (!(key in keys()) && !(busy() && !control && /^(.|Enter|Escape|(Shift\+)?Arrow.*)$/.test(key))) return;
  event.preventDefault();
  // A held key would rule on errors that nobody has read, and so would keys pressed at a page that stands still.
  if (link.lost || (event.repeat && !/Arrow|Page|^[jk]$/.test(key))) return;
  inTurn(() => keys()[key]?.());
}

async function begin() {
  takeToken();
  try {
    state.session = await request("session", undefined, "GET");
  } catch (fault) {
    return put("#work", h("div.home", h("h1", "clinfid review"), h("p", `${fault.message}.`)));
  }
  const wanted = [localStorage.getItem("language"), state.session.language];
  state.language = wanted.find((code) => code in state.session.labels);
  const place = new URLSearchParams(location.hash.slice(1));
  await (place.get("task") in TASKS ? show(place.get("task"), Number(place.get("case"))) : show(null));
}

addEventListener("keydown", onKey);
addEventListener("hashchange", () => takeToken() && location.reload());
addEventListener("beforeunload", (event) => (link.lost || task?.unsaved?.()) && event.preventDefault());
document.addEventListener("decided", () => {
  put("#saved", h("span", t("saved")));
  $("#rows .here .dot.open")?.classList.replace("open", "begun");
});
inTurn(begin);
