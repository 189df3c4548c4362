"""The release gate: whether a run meets the limits that its owner set."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from clinfid.metrics.scores import compute
from clinfid.metrics.totals import Total
from clinfid.model.faults import InputError
from clinfid.model.measures import MEASURES, Measure, measured
from clinfid.model.results import Error, Tally
from clinfid.runs.baseline import Baseline, load_baseline
from clinfid.runs.pairing import error_id
from clinfid.runs.spool import Spool
from clinfid.runs.store import Scored
from clinfid.runs.waivers import Waiver, read_waivers

LIMITABLE = MEASURES | {"risk": Measure("Highest risk of a case", "share")}
NAMED_CASES = 10


class Limit(Struct, frozen=True):
    score: str
    side: Literal["min", "max"]
    value: float


def limits(side: Literal["min", "max"], given: Mapping[str, float | str]) -> list[Limit]:
    """Limits from scores' names and values, such as 0.95 or "95%"."""
    found = []
    for score, written in given.items():
        if score not in LIMITABLE:
            raise InputError(f"no score is called {score!r}; choose from {', '.join(LIMITABLE)}")
        text, share = str(written).strip(), LIMITABLE[score].scale == "share"
        percent = share and text.endswith("%")
        try:
            # Read as one decimal: dividing by 100 would put 0.1% a hair beside the score 0.001.
            value = float(f"{text[:-1].strip()}e-2" if percent else text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"the limit on {score} must be a number, such as 0.95, not {text!r}")
        if share and abs(value) > 1 and not percent:
            raise InputError(f"{score} is a fraction: write {value / 100:g} or {value:g}%, not {text}")
        found.append(Limit(score, side, value))
    return found


class Gate(Struct, frozen=True):
    max_critical: int | None = None
    """Over the whole run. With a baseline it counts new errors only; with a baseline or waivers it defaults to 0."""
    limits: tuple[Limit, ...] = ()
    """Each system must meet each."""
    baseline: Path | None = None
    baseline_system: str | None = None
    waivers: Path | None = None

    def __post_init__(self) -> None:
        if self.max_critical is not None and self.max_critical < 0:
            raise InputError("the most critical errors to allow cannot be below 0")
        if self.baseline_system is not None and self.baseline is None:
            raise InputError("a baseline's system is named, but no baseline")


class Check(Struct, frozen=True):
    """One condition of the gate. Neither its name nor its detail holds a patient's text."""

    name: str
    passed: bool
    detail: str


class Finding(Struct, frozen=True):
    """A critical error that counts against the gate, or would without its waiver."""

    id: str
    system: str
    case: str
    error: Error
    waiver: Waiver | None = None


class Decision(Struct, frozen=True):
    passed: bool
    checks: list[Check]
    findings: Spool[Finding]
    waived: Spool[Finding]
    notes: list[str]
    totals: dict[str, Tally]
    signature: str


CRITICAL_CHECK = "critical errors"


class Gatekeeper:
    """Reads the gate's files at once, so that a mistake in them shows before any scoring."""

    def __init__(self, gate: Gate):
        self._gate = gate
        self._waivers = read_waivers(gate.waivers) if gate.waivers else {}

    def check(self, signature: str) -> None:
        """Refuses a baseline that no run of this signature could be held against."""
        if self._gate.baseline:
            load_baseline(self._gate.baseline, signature)

    def decide(self, cases: Iterable[Scored], signature: str) -> Decision:
        gate = self._gate
        baseline = Baseline(gate.baseline, signature, gate.baseline_system) if gate.baseline else None
        counts_errors = gate.max_critical is not None or gate.baseline or gate.waivers
        sums: defaultdict[str, Total] = defaultdict(Total)
        risks: defaultdict[str, float] = defaultdict(float)
        findings, waived, undecided, seen = Spool(Finding), Spool(Finding), [], set()
        for scored in cases:
            result = scored.result
            sums[result.system].add(result.counts)
            risks[result.system] = max(risks[result.system], result.risk)
            if result.counts.output.undecided:
                undecided.append(scored.key)
            critical = {error_id(scored, e) for e in result.errors if e.critical} if self._waivers else set()
            seen |= critical & self._waivers.keys()
            if counts_errors:
                for error in baseline.new_errors(scored) if baseline else (e for e in result.errors if e.critical):
                    name = error_id(scored, error)
                    waiver = self._waivers.get(name)
                    waiver = None if waiver and waiver.expired else waiver
                    (waived if waiver else findings).append(Finding(name, *scored.key, error, waiver))
        totals = {system: total.tally for system, total in sums.items()}
        checks = [_something_to_judge(totals), _none_of("decided", "undecided cases", undecided)]
        if baseline:
            checks.append(_none_of("complete", "cases of the baseline missing", baseline.missing()))
        if counts_errors:
            allowed = gate.max_critical or 0
            detail = f"{len(findings)} {'new' if baseline else 'found'}, {allowed} allowed"
            detail += f", {len(waived)} more waived" if waived else ""
            checks.append(Check(CRITICAL_CHECK, len(findings) <= allowed, detail))
        for system, total in totals.items():
            values = dict(zip(LIMITABLE, [*measured(compute(total)), risks[system]], strict=True))
            checks += [_within(limit, values[limit.score], system) for limit in gate.limits]
        notes = [
            f"The waiver for {name} {f'expired on {waiver.until}' if name in seen else 'matches no critical error'}."
            for name, waiver in self._waivers.items()
            if waiver.expired or name not in seen
        ]
        return Decision(all(check.passed for check in checks), checks, findings, waived, notes, totals, signature)


def case_name(system: str, case: str) -> str:
    return f"{system} {case}".strip()


def _something_to_judge(totals: Mapping[str, Tally]) -> Check:
    cases = sum(total.cases for total in totals.values())
    units = [total.output.reference_units for total in totals.values()]
    detail = f"cases: {cases}, reference units: {sum(units)}"
    if not units or not all(units):
        return Check("not empty", False, f"{detail}; a corpus or a system with nothing to judge never passes")
    return Check("not empty", True, detail)


def _none_of(name: str, what: str, keys: list[tuple[str, str]]) -> Check:
    listed = ", ".join(case_name(*key) for key in keys[:NAMED_CASES]) + (", …" if len(keys) > NAMED_CASES else "")
    return Check(name, not keys, f"{what}: {len(keys)}" + (f" ({listed})" if keys else ""))


def _within(limit: Limit, value: float | None, system: str) -> Check:
    name = f"{limit.score} at {'least' if limit.side == 'min' else 'most'} {limit.value:g}{system and f' ({system})'}"
    if value is None:
        return Check(name, False, "cannot be computed from these cases")
    margin = value - limit.value if limit.side == "min" else limit.value - value
    # A score that equals its limit passes, even where the arithmetic leaves it a rounding error short.
    return Check(name, margin >= -1e-12, f"{value:.6g}")
