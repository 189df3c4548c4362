// The cases: their texts side by side, linked to what changed.

const errorsOf = (one) => one.findings.filter((finding) => finding.type && finding.stage !== "repaired");
const textOf = (one, name) => DATA.texts[one.texts[name]];
/** Longer texts would fill pages, so on paper their findings stand alone. */
const PRINTED_TEXT = 3000;
const SIGNS = { critical: "▲", other: "●", repaired: "✓", ambiguous: "?", undecided: "?" };
const LEVELS = {
  critical: (finding) => levelOf(finding) === "critical",
  firm: (finding) => levelOf(finding) === "critical" && !finding.needs_review,
  other: (finding) => levelOf(finding) === "other",
  review: (finding) => finding.needs_review || finding.doubt,
  blocks: (finding) => finding.blocks,
};

function levelOf(finding) {
  return finding.doubt ?? (finding.stage === "repaired" ? "repaired" : finding.critical ? "critical" : "other");
}

/** A repaired error quotes the transcript, where the others quote the output. */
const paneOf = (finding, side) => (side === "output" && finding.stage === "repaired" ? "transcript" : side);

function matching(one, { level, type, stage }) {
  return one.findings.filter(
    (f) => (!level || LEVELS[level](f)) && (!type || f.type === type) && (!stage || f.stage === stage),
  );
}

function quote(one, finding, side) {
  if (!finding[side]) return h("i.muted", t("text.nothing"));
  const cut = cutter(textOf(one, paneOf(finding, side)));
  return h("bdi", { lang: LOCALES[one.lang] }, emphasised(cut, finding[side], finding.words?.[side] ?? []));
}

function caseSummary(one) {
  const errors = errorsOf(one);
  const critical = errors.filter((error) => error.critical).length;
  const [worst] = matching(one, chosen.filters);
  return [
    h("span.risk", h("b", chance(one.risk)), h("small", t("risk"))),
    h("span.name", h("b", h("bdi", one.id)), one.system && badged(one.system)),
    worst
      ? h("span.preview", quote(one, worst, "reference"), " → ", quote(one, worst, "output"))
      : h("span.preview.muted", t("no_change")),
    h(
      "span.counts",
      one.findings.some(({ doubt }) => doubt === "undecided") && h("span.tag", `? ${t("level.undecided")}`),
      critical > 0 && h("span.tag.critical", `▲ ${t("count.critical", { n: critical })}`),
      errors.length > critical && h("span.tag.other", `● ${t("count.other", { n: errors.length - critical })}`),
    ),
  ];
}

function pane(one, name, findings, select) {
  const text = textOf(one, name);
  const spans = findings.flatMap((finding, index) =>
    ["reference", "output"]
      .filter((side) => paneOf(finding, side) === name)
      .flatMap((side) => [
        ...(finding[side] ? [{ at: finding[side], index }] : []),
        ...(finding.words?.[side] ?? []).filter(([start]) => start >= 0).map((at) => ({ at, index, word: true })),
      ]),
  );
  const cut = cutter(text);
  const pieces = stretches(0, text.length, spans).map(([from, to, over]) => {
    if (!over.length) return cut(from, to);
    const owner = (over.find((span) => span.word) ?? over[0]).index;
    const ending = over.filter((span) => !span.word && span.at[1] === to).map((span) => span.index + 1);
    const attributes = {
      "data-findings": over.map((span) => span.index).join(" "),
      "data-numbers": ending.join() || null,
      onclick: () => select(owner),
    };
    return h(
      `mark.${levelOf(findings[owner])}.${over.some((span) => span.word) ? "word" : ""}`,
      attributes,
      cut(from, to),
    );
  });
  const region = {
    tabindex: 0,
    role: "group",
    "aria-label": t(`text.${name}`),
    lang: LOCALES[one.lang],
    "data-text": name,
  };
  return h("div", h("h3", t(`text.${name}`)), h("div.pane", region, text ? pieces : h("i.muted", t("text.empty"))));
}

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function findingRow(one, finding, index, select) {
  const level = levelOf(finding);
  const tags = [
    h(`span.tag.${level}`, `${SIGNS[level]} ${t(`level.${level}`)}`),
    finding.needs_review && h("span.tag.review", t("level.review")),
    finding.blocks && h("span.tag.blocks", t("level.blocks")),
    finding.waiver && h("span.tag.review", t("level.waived")),
  ];
  const notes = [
    finding.stage && finding.stage !== "repaired" && t(`stage.${finding.stage}.name`),
    finding.seconds && finding.seconds.map(clock).join("–"),
    finding.speaker,
    finding.rule && `${t("rule")}: ${finding.rule}`,
    finding.critical && finding.id,
  ];
  // The engine words its messages in English only.
  const reason = language === "en" || !finding.type ? finding.message : t(`type.${finding.type}.means`);
  return h(
    "tr",
    { "data-findings": index, onclick: () => select(index) },
    h("td", h("button.number", { "aria-label": t("locate", { n: index + 1 }) }, index + 1)),
    h("th", { scope: "row" }, finding.type && h("div", t(`type.${finding.type}.name`)), tags),
    h("td", quote(one, finding, "reference")),
    h("td", quote(one, finding, "output")),
    h("td", reason, finding.waiver && h("div", h("q", finding.waiver)), h("small", notes.filter(Boolean).join(" · "))),
  );
}

function reveal(frame, node) {
  const [outer, inner] = [frame, node].map((element) => element.getBoundingClientRect());
  frame.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}

function caseBody(one, filters) {
  const findings = matching(one, filters);
  const body = h("div.body");

  function select(index) {
    const own = `[data-findings~="${index}"]`;
    for (const node of body.querySelectorAll("[data-findings]")) node.classList.toggle("active", node.matches(own));
    const frames = [...body.querySelectorAll(".pane, .scrolls")];
    for (const frame of frames) if (frame.querySelector(own)) reveal(frame, frame.querySelector(own));
    // A lost fact has no place in the other text, which is brought to about the same depth.
    const guide = frames.find((frame) => frame.querySelector(`mark${own}`));
    for (const frame of body.querySelectorAll(".pane")) {
      if (guide && !frame.querySelector(own))
        frame.scrollTop = (guide.scrollTop / guide.scrollHeight) * frame.scrollHeight;
    }
  }

  const names = ["reference", "transcript", "output", "validated"].filter((name) => name in one.texts);
  const header = ["", t("what"), t("text.reference"), t("text.output"), t("why")];
  const requirements = one.requirements.map(([text, critical, met]) => {
    const state = met === null ? `? ${t("level.undecided")}` : met ? `✓ ${t("met")}` : `✗ ${t("unmet")}`;
    return h("li", h("b", state), " ", h("bdi", text), critical && [" ", h("span.tag.review", t("level.critical"))]);
  });
  // Long texts open at their worst finding, once they have been laid out.
  if (findings.length) requestAnimationFrame(() => select(0));
  return fill(body, {}, [
    textOf(one, "context") && h("p.muted.context", `${t("text.context")}: `, h("bdi", textOf(one, "context"))),
    h(
      textOf(one, "reference").length > PRINTED_TEXT ? "div.panes.long" : "div.panes",
      names.map((name) => pane(one, name, findings, select)),
    ),
    findings.length > 0 &&
      table(
        "findings",
        header,
        findings.map((finding, i) => findingRow(one, finding, i, select)),
      ),
    requirements.length > 0 && [h("h3", t("requirements")), h("ul.requirements", requirements)],
    h("p.muted", ["wer", "cif_harmonic"].map((name) => `${measureName(name)}: ${percent(one[name])}`).join(" · ")),
  ]);
}

function showCase(id, systems) {
  const wanted = DATA.cases.filter((one) => one.id === id && systems.includes(one.system));
  browser.show(id, {}, wanted);
}

function caseList() {
  const findings = DATA.cases.flatMap((one) => one.findings);
  const present = (field, values) => values.filter((value) => findings.some((finding) => finding[field] === value));
  return browser({
    items: DATA.cases,
    total: sum(SYSTEMS.map((profile) => profile.counts.cases)),
    filters: () => ({
      system: choices(DATA.cases.map((one) => one.system)),
      level: Object.keys(LEVELS)
        .filter((level) => findings.some(LEVELS[level]))
        .map((level) => [level, t(`level.${level}`)]),
      type: present("type", DATA.types).map((type) => [type, t(`type.${type}.name`)]),
      stage: present("stage", ["inherited", "introduced", "repaired"]).map((stage) => [
        stage,
        t(`stage.${stage}.name`),
      ]),
      slice: choices(DATA.cases.map((one) => one.slice)),
      lang: choices(COMPARISON.languages, (code) => DATA.labels[code]?.name ?? code),
    }),
    keeps: (one, filters) =>
      ["system", "slice", "lang"].every((name) => !filters[name] || one[name] === filters[name]) &&
      (!(filters.level || filters.type || filters.stage) || matching(one, filters).length > 0),
    haystack: (one) =>
      [one.id, ...one.findings.map((f) => f.id), ...Object.keys(one.texts).map((name) => textOf(one, name))].join("\n"),
    summary: caseSummary,
    body: caseBody,
  });
}
