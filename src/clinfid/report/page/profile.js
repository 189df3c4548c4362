// The figures of a run: what they come to, the profile, the comparison, and where the errors lie.

const COMPARISON = DATA.comparison;
const SYSTEMS = COMPARISON.systems;
const SEVERAL = SYSTEMS.length > 1;
const seriesOf = (system) => SYSTEMS.findIndex((profile) => profile.system === system);
const nameOf = (system) => system || t("text.output");
const badged = (system) => h("span.system", SEVERAL && swatch(seriesOf(system)), h("bdi", nameOf(system)));
const counted = (profile, kind) => sum(Object.values(profile.counts.output[kind]));
const byCharacter = COMPARISON.languages.join() === "zh";

function measureName(name) {
  const type = name.split(".")[1];
  return type ? t(`type.${type}.name`) : t(`score.${name === "wer" && byCharacter ? "cer" : name}.name`);
}

function figure(name, value, difference = false) {
  const { scale, signed } = DATA.measures[name];
  if (scale !== "share") return number(value, scale === "count" ? 0 : 2, signed || difference);
  return signed || difference ? t("points", { n: number(100 * value, 1, true) }) : percent(value);
}

function estimate(name, found, difference = false) {
  if (!found) return "–";
  const [low, high] = [found.low, found.high].map((end) => end !== null && figure(name, end, difference));
  return [h("b", figure(name, found.value, difference)), high && h("small", t("interval", { low, high }))];
}

const pValue = (p) => (p < 0.001 ? `p < ${number(0.001, 3)}` : `p = ${number(p, 3)}`);

function conclusions() {
  const groups = Math.min(...SYSTEMS.map((profile) => profile.groups));
  return [
    COMPARISON.contrasts.map(({ first, second, distinguishable, differences }) => {
      const gap = differences[COMPARISON.rank_by];
      const values = gap && { first: nameOf(first), second: nameOf(second), p: pValue(gap.p_adjusted) };
      return gap && t(distinguishable ? "brief.better" : "brief.alike", values);
    }),
    SYSTEMS.map(({ system, bound, counts }) => [
      bound &&
        t("brief.bound", { system: nameOf(system), rate: number(bound.ccer_100, 2), share: percent(bound.groups) }),
      counts.output.undecided && t("brief.undecided", { system: nameOf(system), n: counts.output.undecided }),
    ]),
    COMPARISON.unpaired && t("brief.unpaired"),
    COMPARISON.left_out && t("brief.left_out", { n: COMPARISON.left_out }),
    groups < DATA.limits.enough && t(groups < DATA.limits.fewest ? "brief.no_intervals" : "brief.few"),
  ]
    .flat(2)
    .filter(Boolean);
}

function gateBanner({ passed, checks, notes }) {
  const lines = checks.map((check) => h("li", `${check.passed ? "✓" : "✗"} ${check.name}: ${check.detail}`));
  return h(
    `div.gate.${passed ? "passed" : "failed"}`,
    h("strong", passed ? `✓ ${t("gate.passed")}` : `✗ ${t("gate.failed")}`),
    h(
      "ul",
      { lang: "en" },
      lines,
      notes.map((note) => h("li", note)),
    ),
  );
}

function tiles(profile) {
  const critical = counted(profile, "critical");
  return h(
    "div.tiles",
    tile(
      t("of", { n: profile.cases_with_critical, all: profile.counts.cases }),
      t("brief.affected"),
      critical ? "alarm" : "",
    ),
    tile(number(critical), t("brief.critical", { n: critical - profile.firm_critical }), critical ? "alarm" : ""),
    tile(percent(profile.scores.cp?.value ?? null), t("brief.kept")),
    tile(percent(profile.scores.cpr?.value ?? null), t("brief.supported")),
  );
}

function ranking() {
  const rates = SYSTEMS.map((profile) => profile.scores.ccer_100);
  const most = Math.max(...rates.map((rate) => rate?.high ?? rate?.value ?? 0));
  const rows = SYSTEMS.map((profile, i) =>
    row(
      [`${i + 1}. `, badged(profile.system)],
      [
        h("div.ranged", rates[i] && whiskers(i, rates[i], most), h("div", estimate("ccer_100", rates[i]))),
        t("of", { n: profile.cases_with_critical, all: profile.counts.cases }),
        explained(
          number(counted(profile, "critical")),
          t("brief.to_review", { n: counted(profile, "critical") - profile.firm_critical }),
        ),
        percent(profile.scores.cp?.value ?? null),
      ],
    ),
  );
  const header = [
    t("filter.system"),
    t("score.ccer_100.name"),
    t("affected"),
    t("critical_errors"),
    t("score.cp.name"),
  ];
  return table("ranking", header, rows);
}

function brief() {
  if (!SYSTEMS.length) return [DATA.gate && gateBanner(DATA.gate), h("p.note", t("brief.empty"))];
  return [
    h("p", t("brief.intro")),
    DATA.gate && gateBanner(DATA.gate),
    SEVERAL ? ranking() : tiles(SYSTEMS[0]),
    SEVERAL && h("p.muted", t("brief.ranked", { score: measureName(COMPARISON.rank_by) })),
    h(
      "ul.conclusions",
      conclusions().map((sentence) => h("li", sentence)),
    ),
  ];
}

function profileTable() {
  const rows = Object.entries(DATA.measures).map(([name, measure]) => {
    const key = name === "wer" && byCharacter ? "cer" : name;
    const direction = t(measure.higher_is_better ? "higher" : "lower");
    const title = name.includes(".")
      ? measureName(name)
      : explained(measureName(name), `${t(`score.${key}.means`)} ${direction}`);
    return fill(
      row(
        title,
        SYSTEMS.map((profile) => estimate(name, profile.scores[name])),
      ),
      { class: name.includes(".") && "part" },
      [],
    );
  });
  const ranged = SYSTEMS.some((profile) => Object.values(profile.scores).some(({ high }) => high !== null));
  const sizes = row(
    t("facts"),
    SYSTEMS.map((profile) => number(profile.counts.output.reference_units)),
  );
  const header = ["", ...SYSTEMS.map((profile) => badged(profile.system))];
  return [table("figures", header, [sizes, rows]), ranged && h("p.muted", t("intervals"))];
}

function contrasts() {
  const names = [...new Set([COMPARISON.rank_by, "ccer_100", "cif_harmonic", "wer"])];
  const rows = COMPARISON.contrasts.map(({ first, second, differences, cases }) => {
    const cells = names.map((name) => {
      const gap = differences[name];
      if (!gap) return "–";
      const ahead = gap.value > 0 === DATA.measures[name].higher_is_better ? first : second;
      const verdict =
        gap.p_adjusted < DATA.limits.alpha ? t("compare.ahead", { system: nameOf(ahead) }) : t("compare.alike");
      return [estimate(name, gap, true), h("small.verdict", verdict), h("small", pValue(gap.p_adjusted))];
    });
    const links = cases.map(({ id, critical }) =>
      h(
        "small",
        link(id, () => showCase(id, [first, second])),
        ` ${critical.join(" : ")}`,
      ),
    );
    return row([badged(first), h("small", t("compare.minus")), badged(second)], [...cells, links]);
  });
  return [h("p", t("compare.intro")), table("figures", ["", ...names.map(measureName), t("compare.cases")], rows)];
}

function slices() {
  const names = ["ccer_100", "cif_harmonic", "wer"];
  const rows = Object.entries(COMPARISON.slices).flatMap(([value, profiles]) =>
    profiles.map(({ system, counts, scores }) => {
      const name = link(value, () => browser.show("", { slice: value, system }));
      return row(
        [name, SEVERAL && [" ", badged(system)]],
        [number(counts.cases), ...names.map((n) => estimate(n, scores[n]))],
      );
    }),
  );
  return table("figures", [COMPARISON.by, t("section.cases"), ...names.map(measureName)], rows);
}

function typeChart() {
  const rate = ({ counts: { output } }, kind, type) => (output[kind][type] ?? 0) / (output.reference_units || 1);
  const types = DATA.types.filter((type) => SYSTEMS.some((profile) => profile.counts.output.errors[type]));
  const most = Math.max(...types.flatMap((type) => SYSTEMS.map((profile) => rate(profile, "errors", type))));
  const rows = types.map((type) => {
    const bars = SYSTEMS.map((profile) => {
      const [all, critical] = ["errors", "critical"].map((kind) => profile.counts.output[kind][type] ?? 0);
      const [whole, solid] = ["errors", "critical"].map((kind) => rate(profile, kind, type) / most);
      return bar(
        [
          ["solid", solid],
          ["hatched", whole - solid],
        ],
        [h("b", number(critical)), ` + ${number(all - critical)}`],
      );
    });
    return row(
      explained(
        link(t(`type.${type}.name`), () => browser.show("", { type })),
        t(`type.${type}.means`),
      ),
      bars,
    );
  });
  const legend = h("p.legend", barKey("solid", t("level.critical")), barKey("hatched", t("level.other")));
  const header = ["", ...SYSTEMS.map((profile) => badged(profile.system))];
  return types.length && h("figure", h("h3", t("chart.types")), legend, table("bars", header, rows));
}

function wordChart() {
  const points = DATA.cases
    .filter((one) => one.wer !== null && one.cif_harmonic !== null)
    .map((one) => ({
      x: one.wer,
      y: one.cif_harmonic,
      series: seriesOf(one.system),
      filled: errorsOf(one).some((error) => error.critical),
      title: `${one.system} ${one.id}: ${percent(one.wer)}, ${percent(one.cif_harmonic)}`,
      onclick: () => showCase(one.id, [one.system]),
    }));
  const legend = [
    SEVERAL &&
      h(
        "p.legend",
        SYSTEMS.map((profile) => badged(profile.system)),
      ),
    h("p.legend", h("span", swatch(0), t("chart.filled")), h("span", swatch(0, false), t("chart.hollow"))),
  ];
  const chart = points.length > 1 && scatter(points, measureName("wer"), measureName("cif_harmonic"), t("chart.words"));
  return (
    chart &&
    h("figure", h("h3", t("chart.words")), h("div.beside", chart, h("figcaption", h("p", t("chart.reading")), legend)))
  );
}

function stageChart() {
  const most = Math.max(1, ...SYSTEMS.flatMap((profile) => Object.values(profile.stages).map(([all]) => all)));
  const rows = ["inherited", "introduced", "repaired"].map((stage) => {
    const bars = SYSTEMS.map(({ stages: { [stage]: counts } }) => {
      const [all, critical] = counts ?? [];
      const parts = [
        ["solid", critical / most],
        ["hatched", (all - critical) / most],
      ];
      return counts ? bar(parts, [h("b", number(critical)), ` + ${number(all - critical)}`]) : "–";
    });
    return row(
      explained(
        link(t(`stage.${stage}.name`), () => browser.show("", { stage })),
        t(`stage.${stage}.means`),
      ),
      bars,
    );
  });
  const header = ["", ...SYSTEMS.map((profile) => badged(profile.system))];
  return (
    SYSTEMS.some((profile) => profile.counts.transcript) &&
    h("figure", h("h3", t("chart.stages")), table("bars", header, rows))
  );
}
