"""No figure on the project's own labelled pairs may drop. After a gain, run benchmarks/accuracy.py --record."""

import json
import runpy
from pathlib import Path

import pytest

import clinfid

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
PAIRS = BENCHMARKS / "data" / "pairs"
accuracy = runpy.run_path(str(BENCHMARKS / "accuracy.py"))
TRAPS = [json.loads(line) for line in (PAIRS / "development" / "exact-traps.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("lang", accuracy["LANGUAGES"])
def test_no_figure_drops(lang):
    recorded = json.loads((PAIRS / "figures.json").read_text())[lang]
    measured = accuracy["figures"](accuracy["judge"](accuracy["all_sets"](), lang))
    worse = {
        name: (hits, recorded[name])
        for name, (hits, _) in measured.items()
        if (hits > recorded[name] if name in accuracy["FAULTS"] else hits < recorded[name])
    }
    assert worse == {}


@pytest.mark.parametrize("case", TRAPS, ids=[case["id"] for case in TRAPS])
def test_a_known_trap_is_scored_exactly(case):
    result = clinfid.score(case["reference"], case["output"], lang=case["lang"])
    critical = any(error.critical for error in result.errors)
    assert {error.type for error in result.errors} == set(case["expect"]), case["why"]
    assert (critical, len(result.errors)) == (case.get("critical", critical), case.get("count", len(result.errors)))
