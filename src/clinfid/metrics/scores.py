"""The formulas. A corpus pools counts, then divides."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from clinfid.model.criticality import ERROR_TYPES
from clinfid.model.results import Counts, Error, Ratio, Scores, Tally
from clinfid.model.verdicts import Assessment

Summable = TypeVar("Summable", bound=Struct)


def count(assessment: Assessment, errors: Sequence[Error]) -> Counts:
    verdicts = assessment.verdicts
    return Counts(
        reference_units=len(verdicts),
        requirements=len(verdicts),
        satisfied=sum(verdict.satisfied for verdict in verdicts),
        critical_failures=sum(verdict.requirement.critical and not verdict.satisfied for verdict in verdicts),
        output_units=len(assessment.support),
        supported=sum(support.supported for support in assessment.support),
        errors=dict(Counter(error.type for error in errors)),
        critical=dict(Counter(error.type for error in errors if error.critical)),
        needs_review=sum(error.needs_review for error in errors),
        preserved=sum(verdict.satisfied for verdict in verdicts),
        weight=len(verdicts),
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


def _strict(counts: Counts) -> float | None:
    return rate(counts.satisfied, counts.requirements)


def _cp(counts: Counts) -> float | None:
    return rate(counts.preserved, counts.weight)


def _cpr(counts: Counts) -> float | None:
    return rate(counts.supported, counts.output_units)


def _cif(counts: Counts) -> float | None:
    return harmonic(_cp(counts), _cpr(counts))


def _ccer(counts: Counts) -> float | None:
    return rate(sum(counts.critical.values()), counts.reference_units, 100)


def _ratio(ratio: Ratio | None, per: int = 1) -> float | None:
    return rate(ratio.count, ratio.total, per) if ratio else None


def compute(tally: Tally) -> Scores:
    counts, before, after = tally.output, tally.transcript, tally.after_transcript
    stages = [(score(after), score(before)) if before and after else (None, None) for score in (_cif, _strict, _ccer)]
    delta_cif, delta_strict, delta_ccer = (None if a is None or b is None else a - b for a, b in stages)
    by_type = {kind: rate(counts.critical.get(kind, 0), counts.reference_units, 100) for kind in ERROR_TYPES}
    return Scores(
        wer=_ratio(tally.words),
        cp=_cp(counts),
        cpr=_cpr(counts),
        cif_harmonic=_cif(counts),
        cif_strict=_strict(counts),
        critical_failures=counts.critical_failures,
        ccer_100=_ccer(counts),
        ccer_100_by_type={kind: value for kind, value in by_type.items() if value},
        ccb_100=_ratio(tally.corrections, 100),
        editing_burden=_ratio(tally.edits),
        delta_cif=delta_cif,
        delta_cif_strict=delta_strict,
        delta_ccer=delta_ccer,
        counts=tally,
    )
