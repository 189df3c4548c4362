"""The formulas. A corpus pools counts, then divides."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from clinfid.model.criticality import ERROR_TYPES
from clinfid.model.results import Counts, Error, Ratio, Scores, Tally
from clinfid.model.verdicts import Assessment, Verdict

Summable = TypeVar("Summable", bound=Struct)


def by_requirement(verdicts: Iterable[Verdict]) -> list[list[Verdict]]:
    """The verdicts on each requirement's parts."""
    parts: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.requirement.id:
            parts.setdefault(verdict.requirement.id, []).append(verdict)
    return list(parts.values())


def satisfied(parts: Sequence[Verdict]) -> bool | None:
    """One failed part fails the requirement, whatever is undecided beside it."""
    if not all(part.satisfied or part.undecided for part in parts):
        return False
    return None if any(part.undecided for part in parts) else True


def count(assessment: Assessment, errors: Sequence[Error]) -> Counts:
    required = by_requirement(assessment.verdicts)
    outcomes = Counter((satisfied(parts), any(part.requirement.critical for part in parts)) for parts in required)
    units = {v.requirement.unit: v for v in assessment.verdicts if v.requirement.whole}.values()
    judged = [support for support in assessment.support if not support.undecided]
    undecided_output = len(assessment.support) - len(judged)
    return Counts(
        reference_units=len(units),
        requirements=len(required),
        satisfied=outcomes[True, True] + outcomes[True, False],
        critical_failures=outcomes[False, True],
        output_units=len(assessment.support),
        supported=sum(support.supported for support in judged),
        errors=dict(Counter(error.type for error in errors)),
        critical=dict(Counter(error.type for error in errors if error.critical)),
        needs_review=sum(error.needs_review for error in errors),
        undecided=sum(bool(verdict.undecided) for verdict in assessment.verdicts) + undecided_output,
        preserved=math.fsum(v.requirement.weight * (v.satisfied or v.credit) for v in units if not v.undecided),
        weight=math.fsum(verdict.requirement.weight for verdict in units),
        partly_supported=math.fsum(support.credit for support in judged),
        critical_requirements=sum(number for (_, critical), number in outcomes.items() if critical),
        undecided_requirements=outcomes[None, True] + outcomes[None, False],
        undecided_critical=outcomes[None, True],
        undecided_weight=math.fsum(verdict.requirement.weight for verdict in units if verdict.undecided),
        undecided_output=undecided_output,
    )


def add(one: Summable, other: Summable) -> Summable:
    """Two records of counts, summed field by field."""
    return type(one)(*map(_add, astuple(one), astuple(other)))


def _add(one: Any, other: Any) -> Any:
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, dict):
        return {kind: one.get(kind, 0) + other.get(kind, 0) for kind in ERROR_TYPES if kind in one or kind in other}
    return add(one, other) if isinstance(one, Struct) else one + other


def rate(part: float, total: float, per: int = 1) -> float | None:
    return per * part / total if total else None


def harmonic(cp: float | None, cpr: float | None) -> float | None:
    if cp == 0 or cpr == 0:
        return 0.0
    return None if cp is None or cpr is None else 2 * cp * cpr / (cp + cpr)


def _profile(counts: Counts, undecided_pass: bool) -> dict[str, float | None]:
    """The scores, were every undecided item to pass, or to fail with a critical error."""
    cp = rate(counts.preserved + undecided_pass * counts.undecided_weight, counts.weight)
    cpr = rate(
        counts.supported + counts.partly_supported + undecided_pass * counts.undecided_output, counts.output_units
    )
    critical = sum(counts.critical.values()) + (not undecided_pass) * (counts.undecided - counts.undecided_elsewhere)
    return {
        "cp": cp,
        "cpr": cpr,
        "cif_harmonic": harmonic(cp, cpr),
        "cif_strict": rate(counts.satisfied + undecided_pass * counts.undecided_requirements, counts.requirements),
        "ccer_100": rate(critical, counts.reference_units, 100),
        "critical_failures": counts.critical_failures + (not undecided_pass) * counts.undecided_critical,
    }


def _bounded(counts: Counts | None) -> tuple[dict[str, float | None], dict[str, tuple[float, float]]]:
    """The scores that undecided items cannot move, and the bounds of the others."""
    best = _profile(counts, True) if counts else {}
    if not counts or not counts.undecided:
        return best, {}
    worst = _profile(counts, False)
    ends = {name: (best[name] or 0.0, worst[name] or 0.0) for name in best if best[name] != worst[name]}
    return best | dict.fromkeys(ends), {name: (min(both), max(both)) for name, both in ends.items()}


def _ratio(ratio: Ratio | None, per: int = 1) -> float | None:
    return rate(ratio.count, ratio.total, per) if ratio else None


def compute(tally: Tally) -> Scores:
    counts = tally.output
    scores, bounds = _bounded(counts)
    before, after = _bounded(tally.transcript)[0], _bounded(tally.after_transcript)[0]
    stages = [(after.get(name), before.get(name)) for name in ("cif_harmonic", "cif_strict", "ccer_100")]
    delta_cif, delta_strict, delta_ccer = (None if a is None or b is None else a - b for a, b in stages)
    by_type = {kind: rate(counts.critical.get(kind, 0), counts.reference_units, 100) for kind in ERROR_TYPES}
    return Scores(
        wer=_ratio(tally.words),
        cp=scores["cp"],
        cpr=scores["cpr"],
        cif_harmonic=scores["cif_harmonic"],
        cif_strict=scores["cif_strict"],
        critical_failures=counts.critical_failures,
        ccer_100=scores["ccer_100"],
        ccer_100_by_type={kind: value for kind, value in by_type.items() if value},
        ccb_100=_ratio(tally.corrections, 100),
        editing_burden=_ratio(tally.edits),
        delta_cif=delta_cif,
        delta_cif_strict=delta_strict,
        delta_ccer=delta_ccer,
        counts=tally,
        bounds=bounds,
    )
