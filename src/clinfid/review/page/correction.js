// Correcting the output into the text that the physician would sign, against the clock.

import { decide } from "./api.js";
import { $, button, h, inTurn, number, percent, state, t, toast } from "./dom.js";
import { at, column, differences } from "./texts.js";

const IDLE_MS = 60_000;
const DRAFT_AFTER_MS = 2000;
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export function correctionTask({ draw, onward }) {
  const { view } = state;
  // Browsers' spelling services may send what is typed to their makers.
  const editor = h("textarea.body", {
    id: "editor",
    lang: view.lang,
    spellcheck: false,
    autocomplete: "off",
    "aria-label": t("correction.yours"),
  });
  editor.value = view.correction?.validated ?? view.output;
  let saved = editor.value;
  let seconds = view.correction?.seconds ?? 0;
  let [ticked, active] = [performance.now(), performance.now()];
  let draftTimer;
  const unsaved = () => editor.value !== saved;

  /** Time counts while the page is in view and someone has lately touched it. Rereading a signed text is free. */
  function tick() {
    const now = performance.now();
    if (!document.hidden && now - active < IDLE_MS && (!state.view.done || unsaved()))
      seconds += Math.min(now - ticked, 2000) / 1000;
    ticked = now;
    $("#clock")?.replaceChildren(clock(seconds));
  }
  const ticking = setInterval(tick, 500);
  const watching = new AbortController();
  for (const name of ["keydown", "pointermove", "wheel"])
    addEventListener(name, () => (active = performance.now()), { signal: watching.signal });

  async function save(signed) {
    const validated = editor.value;
    if (watching.signal.aborted || (!signed && !unsaved())) return;
    tick();
    await decide({ do: "correct", validated, seconds: Math.round(10 * seconds) / 10, signed });
    saved = validated;
  }

  editor.addEventListener("input", () => {
    clearTimeout(draftTimer);
    draftTimer = setTimeout(() => inTurn(() => save(false)), DRAFT_AFTER_MS);
  });

  const figures = ({ ccb_100, editing_burden, seconds }) =>
    [
      ccb_100 !== null && `CCB ${number(ccb_100, 1)}`,
      `${t("score.editing_burden.name")} ${percent(editing_burden)}`,
      clock(seconds),
    ]
      .filter(Boolean)
      .join(" · ");

  async function sign() {
    await save(true);
    const { id, correction } = state.view;
    toast(`${id}: ${figures(correction)}`, "good");
    await onward();
  }

  function replaceText(text) {
    editor.focus();
    editor.select();
    // Unlike setting the value, this can be undone.
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  function parts() {
    const { reference, errors, others, correction, done } = state.view;
    const marked = errors.map((mark) => ({
      at: at(mark.reference),
      kind: `place.${mark.critical ? "critical" : "minor"}`,
    }));
    const found = (mark) =>
      h(
        `div.card.place.${mark.critical ? "critical" : "minor"}`,
        h("h3", t(`type.${mark.type}.name`)),
        h("p.pair", mark.reference?.text, h("span.arrow", " → "), mark.output?.text),
      );
    const theirs = ([rater, one]) =>
      h(
        "div.card",
        h("h3", rater),
        h("p.muted", figures(one)),
        h("p.excerpt", one.validated),
        button(t("correction.take"), () => replaceText(one.validated)),
      );
    return {
      columns: [
        column("reference", reference, [...differences("reference"), ...marked]),
        h("section.column", h("h2", t("correction.yours")), editor),
      ],
      panel: [
        h(
          "div.row.spread",
          h("h2", t("task.correction.name")),
          h("span.clock", { id: "clock", title: t("correction.clock") }, clock(seconds)),
        ),
        h("p.muted", t("correction.how")),
        done && h("p.note.good", t("correction.signed"), h("small", figures(correction))),
        errors.map(found),
        Object.entries(others).map(theirs),
        button(t("key.sign"), sign, { key: "Ctrl Enter", kind: "primary.wide" }),
        button(t("correction.reset"), () => replaceText(view.output), { kind: "wide" }),
      ],
    };
  }

  function stop() {
    clearInterval(ticking);
    watching.abort();
  }

  function start() {
    draw();
    editor.setSelectionRange(0, 0);
    editor.focus();
  }

  return {
    keys: () => ({ "Ctrl+Enter": sign, i: () => editor.focus() }),
    hints: () => [
      ["Ctrl Enter", "sign"],
      ["Esc", "leave"],
      ["i", "edit"],
    ],
    ...{ parts, start, stop, unsaved, save: () => save(false) },
  };
}
