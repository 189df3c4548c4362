// The report of a run.

if (DATA.gate?.passed === false && DATA.cases.some((one) => one.findings.some(LEVELS.blocks)))
  chosen.filters.level = "blocks";

start(
  "title.fidelity",
  () =>
    [
      SYSTEMS.map((profile) => profile.system)
        .filter(Boolean)
        .join(", "),
      t("count.cases", { n: sum(SYSTEMS.map((profile) => profile.counts.cases)) }),
    ]
      .filter(Boolean)
      .join(" · "),
  () => {
    const some = SYSTEMS.length > 0;
    const charts = some && [typeChart(), stageChart(), wordChart()].filter(Boolean);
    const cases = ["cases", some && [h("p.muted", t("cases_intro")), caseList()]];
    const figures = [
      ["errors", charts.length > 0 && charts],
      ["profile", some && profileTable()],
      ["compare", COMPARISON.contrasts.length > 0 && contrasts()],
      ["slices", some && COMPARISON.by && slices()],
    ];
    const terms = ["fact", "critical", "review", "risk"].map((term) => [
      h("dt", t(`term.${term}.name`)),
      h("dd", t(`term.${term}.means`)),
    ]);
    // A few cases, or a failed gate, are read for their errors; a corpus is read for its figures.
    const casesFirst = DATA.cases.length <= OPEN_ALL_UP_TO || DATA.gate?.passed === false;
    return [["brief", brief()], ...(casesFirst ? [cases, ...figures] : [...figures, cases]), ["terms", h("dl", terms)]];
  },
);
