// Saying what must survive of a source, before any output is seen.

import { decide } from "./api.js";
import { ask, button, clamp, h, inTurn, newName, state, t, when } from "./dom.js";
import { at, column, cut } from "./texts.js";

const STANCE = ["polarity", "certainty", "person"];

export function specificationTask({ draw, onward }) {
  let cursor = 0;
  const offered = () => state.view.offered;
  const kept = (entry) => state.view.kept.find((one) => one.id === entry.id);
  const locked = () => state.view.done || state.view.seen;
  const listed = (entry) =>
    Object.entries(entry.conditions ?? {}).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const details = (entry) => listed(entry).filter(([name]) => !STANCE.includes(name));
  const holds = (entry, [name, value]) => Boolean(entry) && [entry.conditions?.[name]].flat().includes(value);

  function focus(position) {
    cursor = clamp(position, 0, Math.max(0, offered().length - 1));
    draw();
  }

  /** Puts `entry` in the place of the one under the cursor; null strikes that one out. */
  async function change(entry, steps = 0) {
    const requirements = offered().map((one, index) => (index === cursor ? entry : kept(one)));
    await decide({ do: "specify", requirements: requirements.filter(Boolean) });
    focus(cursor + steps);
  }

  const current = () => kept(offered()[cursor]) ?? offered()[cursor];
  const strike = () => change(kept(offered()[cursor]) ? null : offered()[cursor], 1);
  const weigh = () => change({ ...current(), critical: !current().critical });

  function toggle(condition) {
    const entry = current();
    const wanted = listed(offered()[cursor]).filter((one) => holds(entry, one) !== (String(one) === String(condition)));
    const conditions = {};
    for (const [name, value] of wanted)
      conditions[name] = name in conditions ? [conditions[name], value].flat() : value;
    return change({ ...entry, conditions });
  }

  const askWording = (text) =>
    ask(t("specification.wording"), t("specification.example"), [[t("specification.requirement"), text]]);

  async function reword() {
    const { id, quote, critical, text } = current();
    const given = await askWording(text ?? quote);
    if (given) await change({ id, quote, at: current().at, critical, text: given[0] });
  }

  async function add(span) {
    const quote = span ? cut(state.view.reference, span).trim() : "";
    const given = await askWording(quote);
    if (!given) return;
    const entry = { id: newName(), text: given[0], ...(quote && { quote, at: span[0] }) };
    await decide({ do: "specify", requirements: [...state.view.kept, entry] });
    focus(offered().findIndex((one) => one.id === entry.id));
  }

  /** For a long source of which little must survive, keeping is less work than dropping. */
  async function clear() {
    if (!(await ask(t("specification.clear"), t("specification.clearing")))) return;
    await decide({ do: "specify", requirements: state.view.kept.filter((entry) => entry.text) });
    focus(0);
  }

  async function freeze() {
    const counts = { n: state.view.kept.length, critical: state.view.kept.filter((entry) => entry.critical).length };
    if (!(await ask(t("key.freeze"), t("specification.final", counts), [], t("key.freeze")))) return;
    await decide({ do: "specify", requirements: state.view.kept, frozen: true });
    await onward();
  }

  function keys() {
    const [down, up] = [() => focus(cursor + 1), () => focus(cursor - 1)];
    const moving = { j: down, ArrowDown: down, k: up, ArrowUp: up };
    if (locked()) return { ...moving, Enter: onward };
    const entry = offered()[cursor];
    const toggles = entry ? details(entry).map((condition, index) => [index + 1, () => toggle(condition)]) : [];
    return {
      ...moving,
      ...(entry && { x: strike, c: weigh, e: reword }),
      ...Object.fromEntries(toggles),
      a: () => add(null),
      Enter: freeze,
    };
  }

  function card(entry, index) {
    const [own, focused] = [kept(entry), index === cursor];
    const shown = own ?? entry;
    const chip = (condition, number) => {
      const pressed = holds(own, condition);
      if (!focused || locked()) return h(`span.chip.${when(!pressed, "struck")}`, condition[1]);
      return button(condition[1], () => toggle(condition), {
        key: number < 9 && String(number + 1),
        pressed,
        kind: when(!pressed, "struck"),
      });
    };
    const stance = listed(shown).filter(([name, value]) => STANCE.includes(name) && value !== "present");
    const opinion = ([rater, entries]) => {
      const theirs = entries[entry.id];
      const said = theirs
        ? [
            theirs.text ?? theirs.anchor,
            ...details(theirs).map(([, value]) => value),
            theirs.critical && t("key.critical"),
          ]
        : [t("specification.dropped")];
      return h("li", h("b", rater), " ", said.filter(Boolean).join(", "));
    };
    return h(
      `div.card.place.${!own ? "rejected" : when(own.critical, "critical")}.${when(focused, "focused")}`,
      { onclick: () => inTurn(() => focus(index)) },
      h(
        "h3",
        h("span.count", index + 1),
        shown.text ?? shown.anchor,
        own?.critical && h("span.badge.critical", t("key.critical")),
        !own && h("span.standing", t("specification.dropped")),
      ),
      shown.anchor &&
        h(
          "div.row.quiet",
          stance.map(([name, value]) => h("span.chip.fixed", name === "person" ? value : t(`stance.${value}`))),
          details(entry).map(chip),
        ),
      h("ul.opinions", Object.entries(state.view.others).map(opinion)),
      focused &&
        !locked() &&
        h(
          "div.row.quiet",
          button(t(own ? "key.drop" : "key.keep"), strike, { key: "x" }),
          button(t("key.critical"), weigh, { key: "c", pressed: Boolean(own?.critical) }),
          button(t("key.reword"), reword, { key: "e" }),
        ),
    );
  }

  function layer(entry, index) {
    const tone = !kept(entry) ? "rejected" : kept(entry).critical ? "critical" : "required";
    return {
      at: at(state.view.quotes[index]),
      kind: `place.${tone}.${when(index === cursor, "current")}`,
      tag: index + 1,
      choose: () => focus(index),
    };
  }

  function select(side, span) {
    if (locked() || span[0] === span[1]) return false;
    return add(span);
  }

  function parts() {
    const { reference, done, seen, warnings } = state.view;
    return {
      columns: [column("reference", reference, offered().map(layer), { select })],
      panel: [
        h(
          "div.row.spread",
          h("h2", t("task.specification.name")),
          !locked() && button(t("specification.clear"), clear),
        ),
        h(
          `p.${done ? "note.good" : seen ? "note" : "muted"}`,
          t(`specification.${done ? "frozen" : seen ? "seen" : "how"}`),
        ),
        offered().map(card),
        warnings.map((warning) => h("p.note", warning)),
        !locked() && [
          button(t("key.require"), () => add(null), { key: "a", kind: "add" }),
          button(t("key.freeze"), freeze, { key: "Enter", kind: "primary.wide" }),
        ],
      ],
    };
  }

  const editing = [
    ["x", "drop"],
    ["c", "critical"],
    ["1 … 9", "detail"],
    ["e", "reword"],
    ["a", "require"],
    ["Enter", "freeze"],
  ];
  return { keys, parts, start: draw, hints: () => [["↑ ↓", "move"], ...(locked() ? [] : editing)] };
}
