// Ruling on errors, adding missed ones, and the four questions. One cursor runs through all of them.

import { decide, request } from "./api.js";
import { $, ask, button, clamp, h, inTurn, newName, number, percent, put, state, t, when } from "./dom.js";
import { Marking, typeKeys, typeMenu } from "./marking.js";
import { at, column, counterpart, differences, display, emphasised, SIDES } from "./texts.js";

const YES_OR_NO = ["needs_correction", "can_validate"];

export function errorsTask({ draw, onward }) {
  let cursor = 0;
  let marking = null;
  let retyping = false;
  /** The difference at which the last error was marked, so that the next is looked for after it. */
  let resume = -1;
  let scores = { of: null, values: {} };
  const questions = Object.keys(state.session.scales);
  const places = () => state.view.places;
  const question = () => questions[cursor - places().length];

  function focus(position) {
    cursor = clamp(position, 0, places().length + questions.length);
    retyping = false;
    draw();
  }

  /** On to whatever is still to do, or else to the button that finishes the case. */
  function advance(from = cursor + 1) {
    const open = [...places().map((place) => place.needed), ...questions.map((name) => !(name in state.view.answers))];
    const next = [open.indexOf(true, from), open.indexOf(true), open.length].find((position) => position >= 0);
    focus(next);
  }

  async function rule(changes, stay = false) {
    const { name, type, critical, note } = places()[cursor].mark;
    await decide({ do: "rule", name, ruling: "error", type, critical, note, ...changes });
    if (stay)
      focus(
        Math.max(
          0,
          places().findIndex((place) => place.mark.name === name),
        ),
      );
    else advance();
  }

  const askWordings = (values) =>
    ask(
      t("equivalent.title"),
      t("equivalent.means"),
      SIDES.map((side, index) => [t(`text.${side}`), values[index]]),
    );

  async function equate() {
    const { mark, error } = places()[cursor];
    const changed = error?.changes.find((change) => change.reference && change.output) ?? mark;
    const wordings = await askWordings(mark.wordings ?? SIDES.map((side) => changed[side]?.text ?? ""));
    if (wordings) await rule({ ruling: "equivalent", wordings });
  }

  async function annotate() {
    const { mark, ruled } = places()[cursor];
    if (!ruled) throw new Error(t("errors.rule_first"));
    const given = await ask(t("key.note"), "", [[t("key.note"), mark.note]]);
    if (given) await rule({ ruling: mark.ruling, wordings: mark.wordings, note: given[0] }, true);
  }

  function startMarking() {
    const name = newName();
    const close = () => {
      marking = null;
      draw();
    };
    const add = async (ruling) => {
      const [reference, output] = SIDES.map((side) => marking.selection.offsets(side));
      const { difference } = marking.selection;
      await decide({ do: "rule", name, reference, output, ...ruling });
      [marking, resume] = [null, difference];
      advance(0);
    };
    const equateSelection = async () => {
      const wordings = await askWordings(SIDES.map((side) => marking.selection.text(side)));
      if (wordings) await add({ ruling: "equivalent", type: "ENTITY", critical: false, wordings });
    };
    const save = (critical) => add({ ruling: "error", type: marking.type, critical });
    marking = new Marking({ draw, close, save, equate: equateSelection });
  }

  function addByKeyboard() {
    startMarking();
    marking.selection.difference = resume;
    marking.selection.jump(1);
    draw();
  }

  function select(side, span) {
    if (!marking && span[0] === span[1]) return false;
    if (!marking) startMarking();
    marking.selection.take(side, span);
    marking.type = null;
    draw();
    return true;
  }

  async function answer(name, value) {
    await decide({ do: "rate", question: name, value });
    advance(places().length + questions.indexOf(name) + 1);
  }

  async function finish() {
    advance(0);
    await decide({ do: "finish" });
    await onward();
  }

  async function agree() {
    await decide({ do: "agree" });
    advance(0);
  }

  const retype = (type) => rule({ type }, true);
  const onPlace = () => ({
    y: () => rule({}),
    n: () => rule({ ruling: "rejected" }),
    e: equate,
    t: () => ((retyping = !retyping), draw()),
    c: () => rule({ critical: !places()[cursor].mark.critical }, true),
    m: annotate,
    u: () => rule({ ruling: "withdrawn" }, true),
  });
  const keyFor = (name, value) => (YES_OR_NO.includes(name) ? "ny"[value] : String(value));

  function keys() {
    if (marking) return marking.keys();
    if (retyping) return { ...typeKeys(retype), Escape: () => focus(cursor), t: () => focus(cursor) };
    const name = question();
    const answers = (state.session.scales[name] ?? []).map((value) => [keyFor(name, value), () => answer(name, value)]);
    const [down, up] = [() => focus(cursor + 1), () => focus(cursor - 1)];
    return {
      ...{ j: down, ArrowDown: down, k: up, ArrowUp: up, a: addByKeyboard, Enter: finish },
      d: () => ((display.differences = !display.differences), draw()),
      ...(state.session.gold && { g: agree }),
      ...(places()[cursor] ? onPlace() : Object.fromEntries(answers)),
    };
  }

  const standing = ({ mark, ruled }) => (!ruled ? "unruled" : mark.ruling === "error" ? "confirmed" : "rejected");
  const tone = (place) => (standing(place) === "rejected" ? "rejected" : place.mark.critical ? "critical" : "minor");
  const described = (mark) =>
    `${t(`type.${mark.type}.name`)}, ${t(mark.critical ? "key.critical" : "key.not_critical").toLowerCase()}`;

  function layers(side) {
    const marked = places().flatMap((place, index) => {
      const focused = index === cursor && !marking;
      const whole = {
        at: at(place.mark[side]),
        kind: `place.${tone(place)}.${when(focused, "current")}`,
        tag: index + 1,
        choose: () => focus(index),
      };
      return [
        whole,
        ...(focused ? (place.error?.changes ?? []) : []).map((change) => ({ at: at(change[side]), kind: "changed" })),
      ];
    });
    const doubts = state.view.doubts.map((doubt) => ({ at: at(doubt[side]), kind: "doubt" }));
    const pointed = (one) => (marking ? marking.selection.offsets(one) : at(places()[cursor]?.mark[one]));
    const lone = !pointed(side) && pointed(SIDES.find((other) => other !== side));
    const near = { at: lone && counterpart(side, lone[0]), kind: "near.current" };
    return [
      ...differences(side),
      ...doubts,
      ...marked,
      near,
      { at: marking?.selection.offsets(side), kind: "chosen.current" },
    ];
  }

  function opinion([rater, mark]) {
    const said = !mark ? t("ruling.unmarked") : mark.ruling === "error" ? described(mark) : t(`ruling.${mark.ruling}`);
    return h("li", h("b", rater), " ", said, mark?.note && h("q", mark.note));
  }

  function card(place, index) {
    const { mark, error, ruled, others, agreed } = place;
    const focused = index === cursor && !marking;
    const changed = (side) => (error?.changes ?? []).map((change) => change[side]);
    const quotes = SIDES.map((side) =>
      mark[side] ? emphasised(mark[side], changed(side)) : h("i", t("text.nothing")),
    );
    const action = (key, label, pressed = null) => button(t(`key.${label}`), onPlace()[key], { key, pressed });
    const is = (ruling) => ruled && mark.ruling === ruling;
    const actions = [
      h(
        "div.row",
        action("y", "confirm", is("error")),
        action("n", "reject", is("rejected")),
        action("e", "equivalent", is("equivalent")),
      ),
      h(
        "div.row.quiet",
        action("t", "type"),
        action("c", "critical", mark.critical),
        ruled && [action("m", "note"), action("u", "undo")],
      ),
    ];
    const disputed = !ruled && Object.keys(others).length > 1 && !agreed;
    return h(
      `div.card.place.${tone(place)}.${standing(place)}.${when(focused, "focused")}`,
      { onclick: () => !marking && inTurn(() => focus(index)) },
      h(
        "h3",
        h("span.count", index + 1),
        t(`type.${mark.type}.name`),
        tone(place) === "critical" && h("span.badge.critical", t("key.critical")),
        h(
          "span.standing",
          ruled
            ? t(`ruling.${mark.ruling}`)
            : disputed
              ? h("span.badge.disputed", t("status.disputed"))
              : error?.needs_review && t("errors.unsure"),
        ),
      ),
      h("p.pair", { lang: state.view.lang }, quotes[0], h("span.arrow", " → "), quotes[1]),
      focused && error && h("p.muted", error.message),
      ruled && mark.note && h("p", h("q", mark.note)),
      h("ul.opinions", Object.entries(others).map(opinion)),
      focused && (retyping ? typeMenu(retype, mark.type) : actions),
    );
  }

  function questionCard(name, index) {
    const option = (value) => {
      const chosenBy = Object.entries(state.view.opinions[name])
        .filter(([, given]) => given === value)
        .map(([rater]) => rater);
      const label = [t(`question.${name}.${value}`), chosenBy.length > 0 && h("small.who", chosenBy.join(", "))];
      return button(label, () => answer(name, value), {
        key: keyFor(name, value),
        pressed: state.view.answers[name] === value,
      });
    };
    const values = YES_OR_NO.includes(name) ? [1, 0] : state.session.scales[name];
    const focused = cursor === places().length + index && !marking;
    return h(
      `div.card.question.${name}.${when(focused, "focused")}`,
      h("h3", t(`question.${name}.asks`)),
      h("div.scale", values.map(option)),
    );
  }

  function scoreTable() {
    const shown = (name, value) => (name === "ccer_100" ? number(value, 1) : percent(value));
    const rows = Object.entries(scores.values).map(([name, pair]) =>
      h(
        "tr",
        h("th", t(`score.${name}.name`)),
        pair.map((value) => h("td", shown(name, value))),
      ),
    );
    return rows.length > 0 && h("table", h("tr", h("td"), h("th", t("machine")), h("th", t("you"))), rows);
  }

  /** Apart from the decisions, so that no key waits for the engine. */
  async function refreshScores() {
    const { view } = state;
    if (state.session.blind || scores.of === view) return;
    scores.of = view;
    const values = await request(`scores/${view.number}`, undefined, "GET").catch(() => ({}));
    if (state.view !== view) return;
    scores.values = values;
    if ($("#scores")) put("#scores", scoreTable());
  }

  function parts() {
    const { view, session } = state;
    const transcript =
      view.transcript !== null && h("details", h("summary", t("text.transcript")), h("div.body", view.transcript));
    const last = cursor === places().length + questions.length && !marking;
    refreshScores();
    return {
      columns: SIDES.map((side) =>
        column(side, view[side], layers(side), {
          select,
          active: marking?.selection.side === side,
          after: side === "output" && transcript,
        }),
      ),
      panel: [
        h(
          "div.row.spread",
          h("h2", t("task.errors.name")),
          session.gold && button(t("key.agree"), agree, { key: "g" }),
        ),
        !places().length &&
          !marking &&
          h("p.muted", t(session.blind && !session.gold ? "errors.blind" : "errors.none")),
        places().map(card),
        marking ? marking.card() : button(t("key.add"), addByKeyboard, { key: "a", kind: "add" }),
        view.doubts.map((doubt) =>
          h(
            "p.note",
            h("b", t("errors.look")),
            " ",
            (doubt.reference ?? doubt.output)?.text,
            h("small", doubt.message),
          ),
        ),
        h("h2", t("errors.overall")),
        questions.map(questionCard),
        button(t("key.finish"), finish, { key: "Enter", kind: `primary.wide.${when(last, "focused")}` }),
        h("div", { id: "scores" }, scoreTable()),
      ],
    };
  }

  function hints() {
    if (marking) return marking.hints();
    const ruling = [
      ["y", "confirm"],
      ["n", "reject"],
      ["e", "equivalent"],
      ["t", "type"],
      ["c", "critical"],
      ["u", "undo"],
    ];
    return [
      ["↑ ↓", "move"],
      ...(places()[cursor] ? ruling : []),
      ["a", "add"],
      ["d", "differences"],
      ["Enter", "finish"],
    ];
  }

  return { keys, hints, parts, start: () => advance(0) };
}
