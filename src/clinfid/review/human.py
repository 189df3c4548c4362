"""The `human` assessor: a rater's marks as verdicts, and the scores that follow from them.

A mark quotes words, and scores count units. The engine's units are the denominators, so that a rater's scores and the
machine's differ only by what each holds to be wrong.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import asdict, replace

from clinfid.assess import Assessor, check
from clinfid.assess.quoted import difference
from clinfid.classify.risk import risk
from clinfid.classify.stages import place_in_recording
from clinfid.metrics.scores import by_requirement, compute, count, satisfied
from clinfid.model.criticality import ERROR_TYPES
from clinfid.model.protocol import Specification
from clinfid.model.results import Change, Error, Result
from clinfid.model.review import Mark
from clinfid.model.terms import Span, Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Assessment, Support, Verdict
from clinfid.runs.places import overlap
from clinfid.runs.store import Scored
from clinfid.text.lexicon import Lexicon

Judged = TypeVar("Judged", Verdict, Support)
NAME = "human"


def signature(machine: str) -> str:
    """Equal for all raters of one run, so that their runs compare."""
    return f"{machine.rpartition('|assessor:')[0]}|assessor:{NAME}"


def _unit(judged: Verdict | Support) -> Unit:
    return judged.requirement.unit if isinstance(judged, Verdict) else judged.unit


def _quote(judged: Verdict | Support) -> Span | None:
    return judged.requirement.quote if isinstance(judged, Verdict) else judged.unit.span


def _holds(judged: Verdict | Support) -> bool:
    return judged.satisfied if isinstance(judged, Verdict) else judged.supported


def _inside(term: Term | None, place: Span | None) -> bool:
    return bool(term and place and term.start < place.end and place.start < term.end)


def _selected(place: Span | None, judged: Sequence[Judged], several: bool) -> list[Judged]:
    """What a selection is about: all the units that it leaves out or adds whole, else the one that it fits best."""
    quoted = [(one, quote) for one in judged if (quote := _quote(one))]
    if not place or not quoted:
        return []
    if several and (whole := [one for one, q in quoted if overlap(q, place) and _inside(_unit(one).head, place)]):
        return whole

    def fit(pair: tuple[Judged, Span]) -> tuple[bool, bool, float, int]:
        unit, shared = _unit(pair[0]), overlap(pair[1], place)
        touched = bool(shared) or any(_inside(term, place) for term in (unit.cue, unit.side, unit.hedge))
        distance = max(pair[1].start - place.end, place.start - pair[1].end)
        return touched, touched and not _holds(pair[0]), shared, -distance

    best = _unit(max(quoted, key=fit)[0])
    return [one for one in judged if _unit(one) is best]


def _behind(error: Error, judged: Iterable[Judged]) -> list[Judged]:
    """The failed verdicts that one of the machine's errors reports."""

    def reported(one: Judged) -> bool:
        if isinstance(one, Verdict):
            return one.requirement.quote == error.reference
        changed = [change.output for change in error.changes]
        return one.unit.span == error.output or any(_inside(d.output, at) for d in one.differences for at in changed)

    return [one for one in judged if not _holds(one) and reported(one)]


class Human(Assessor):
    """The verdicts of one rater on one case."""

    signature = NAME

    def __init__(self, marks: Iterable[Mark], machine: Sequence[Error], engine: Assessment) -> None:
        """`engine` is the rules' assessment. It locates the machine's errors, and decides what is not required."""
        self._machine, self._engine = machine, engine
        self._failed: dict[Verdict | Support, Error] = {}
        self._errors: dict[object, Error] = {}
        for mark in marks:
            if mark.machine is None:
                self._add_selected(mark)
            else:
                self._add_confirmed(mark, machine[mark.machine])

    @property
    def errors(self) -> list[Error]:
        return sorted(self._errors.values(), key=lambda error: not error.critical)

    def _places(self, mark: Mark, several: bool) -> tuple[list[Verdict], list[Support]]:
        """A loss fails preservation, an addition fails support, and a change fails both."""
        lost = _selected(None if mark.type == "ADD" else mark.reference, self._engine.verdicts, several)
        return lost, _selected(None if mark.type == "OMI" else mark.output, self._engine.support, several)

    def _add_confirmed(self, mark: Mark, found: Error) -> None:
        error = replace(found, type=mark.type, critical=mark.critical, needs_review=False, evidence=1.0)
        if (mark.type, mark.critical) != (found.type, found.critical):
            changes = tuple(replace(c, type=mark.type) if c.type == found.type else c for c in found.changes)
            error = replace(error, rule=NAME, changes=changes)
        self._errors[mark.name] = error = replace(error, message=mark.note or error.message)
        behind: list[Verdict | Support] = []
        if mark.type == found.type:
            verdicts = _behind(found, (one for one in self._engine.verdicts if one not in self._failed))
            # The units of "bilateral" share a quote, and each has an error of its own.
            twins = sum(other.reference == found.reference for other in self._machine) > 1
            behind += [one for one in verdicts if not twins or _unit(one) is _unit(verdicts[0])]
            behind += _behind(found, self._engine.support)
        for one in behind or [one for side in self._places(mark, several=False) for one in side]:
            self._failed.setdefault(one, error)

    def _add_selected(self, mark: Mark) -> None:
        """One error an affected unit, as the machine counts them: of two marks on a unit, the worse stands."""
        lost, added = self._places(mark, several=mark.type in ("OMI", "ADD"))
        change = Change(mark.type, "wording", mark.reference, mark.output)
        message = mark.note or "Marked by a clinician."
        error = Error(mark.type, mark.critical, False, NAME, message, mark.reference, mark.output, (change,))
        units: list[object] = [*dict.fromkeys(map(_unit, lost or added))]
        for affected in units or [mark.name]:
            both = (error, self._errors.get(affected, error))
            self._errors[affected] = min(both, key=lambda e: (not e.critical, ERROR_TYPES.index(e.type)))
        for verdict in lost:
            terms = {term for term in _unit(verdict).terms if _inside(term, mark.reference)}
            if not (mark.type == "OMI" and terms and terms <= verdict.requirement.waived):
                self._failed.setdefault(verdict, error)
        for support in added:
            self._failed.setdefault(support, error)

    def assess(self, specification: Specification, output: Reading, lexicon: Lexicon) -> Assessment:
        def credit(judged: Verdict | Support) -> float:
            error, credits = self._failed[judged], specification.protocol.partial_credit
            changed = error.reference and error.output
            return min(credits.get(c.type, 0.0) for c in error.changes) if changed and error.changes else 0.0

        ruled_on = {error.reference for error in self._machine}
        verdicts, support = [], []
        for verdict in self._engine.verdicts:
            if verdict in self._failed:
                verdicts.append(replace(verdict, satisfied=False, credit=credit(verdict)))
            elif verdict.requirement.id or verdict.requirement.quote in ruled_on:
                verdicts.append(Verdict(verdict.requirement, True, verdict.evidence))
            else:
                verdicts.append(verdict)
        for one in self._engine.support:
            if one in self._failed:
                differences = one.differences or (difference("wording", None, one.unit),)
                support.append(replace(one, supported=False, differences=differences, credit=credit(one)))
            else:
                support.append(Support(one.unit, True, one.evidence))
        assessment = Assessment(tuple(verdicts), tuple(support))
        check(specification, output, assessment)
        return assessment

    def result(self, scored: Scored, assessment: Assessment) -> Result:
        """Nobody judged the transcript, and a delta between two assessors would mean nothing, so there is none."""
        machine, errors = scored.result, self.errors
        tally = replace(machine.counts, output=count(assessment, errors), transcript=None, after_transcript=None)
        met = {parts[0].requirement.id: satisfied(parts) for parts in by_requirement(assessment.verdicts)}
        outcomes = (
            one if met.get(one.id) == one.satisfied else replace(one, satisfied=met.get(one.id), message="")
            for one in machine.requirements
        )
        return replace(
            machine,
            **asdict(compute(tally)),
            risk=risk(errors),
            errors=tuple(place_in_recording(error, scored.case) for error in errors),
            repaired=(),
            ambiguities=(),
            undecided=(),
            requirements=tuple(outcomes),
            signature=signature(machine.signature),
        )
