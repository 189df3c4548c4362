"""One error per affected unit, typed by the worst of its changes."""

from msgspec import Struct

from clinfid.classify.criticality import Circumstances, decide
from clinfid.classify.messages import explain
from clinfid.languages import shared
from clinfid.model.criticality import ERROR_TYPES, ErrorType
from clinfid.model.protocol import Specification
from clinfid.model.results import Change, Error
from clinfid.model.terms import Span
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Assessment, Difference, combined

_TYPES: dict[str, ErrorType] = {"polarity": "POL", "certainty": "CERT", "owner": "REL", "value": "NUM", "unit": "UNIT"}
_ONE_SIDED: dict[str, ErrorType] = {"action:stop": "POL", "time:past": "TEMP"}
"""Words whose loss or addition changes the fact that they stand beside."""
STANDS_ALONE = 0.3
"""What is left of a unit's differences, once the rest is reported, is an error of its own from this evidence."""


class Affected(Struct):
    reference: Unit | None
    output: Unit | None
    quote: Span | None
    differences: list[Difference]


def classify(specification: Specification, output: Reading, assessment: Assessment) -> list[Error]:
    """Firm errors first, critical ones before the rest, then in the order of the text."""
    errors = [_error(one, specification, output) for one in _affected(assessment)]
    return sorted(errors, key=lambda error: (not error.critical, error.needs_review))


def typed_differences(assessment: Assessment) -> list[tuple[ErrorType, Difference]]:
    return [(_type(difference, one), difference) for one in _affected(assessment) for difference in one.differences]


def _affected(assessment: Assessment) -> list[Affected]:
    affected: dict[Unit, Affected] = {}
    for verdict in assessment.verdicts:
        if not verdict.satisfied:
            unit = verdict.requirement.unit
            affected[unit] = Affected(unit, verdict.evidence, verdict.requirement.quote, list(verdict.differences))
    changed = {one.output: one for one in affected.values() if any(d.output for d in one.differences)}
    reported = {difference for one in affected.values() for difference in one.differences}
    for support in assessment.support:
        further = [difference for difference in support.differences if difference not in reported]
        if further and support.unit in changed:
            changed[support.unit].differences += further
        elif further and (len(further) == len(support.differences) or combined(further) >= STANDS_ALONE):
            source = support.evidence
            affected[support.unit] = Affected(source, support.unit, source.span if source else None, further)
    return list(affected.values())


def _type(difference: Difference, affected: Affected) -> ErrorType:
    if difference.attribute in _TYPES:
        return _TYPES[difference.attribute]
    if difference.reference and difference.output:
        axis = shared().axes.get(difference.attribute)
        starts_or_continues = difference.attribute == "action" and "stop" not in (
            difference.reference.concept.value,
            difference.output.concept.value,
        )
        return "TEMP" if starts_or_continues else axis.type if axis else "ENTITY"
    term = difference.reference or difference.output
    if term and term.concept.key in _ONE_SIDED and _is_detail(affected):
        return _ONE_SIDED[term.concept.key]
    return "ADD" if difference.output else "OMI"


def _is_detail(affected: Affected) -> bool:
    """Whether the thing itself is in both texts."""
    lone = {d.reference or d.output for d in affected.differences if not (d.reference and d.output)}
    units = (affected.reference, affected.output)
    return all(unit is not None and unit.head not in lone for unit in units)


def _error(affected: Affected, specification: Specification, output: Reading) -> Error:
    source, matching = specification.source, specification.protocol.matching
    evidence = combined(affected.differences)
    strongest = max((difference.evidence for difference in affected.differences), default=1.0)
    listed = [d for d in affected.differences if d.evidence >= min(strongest / 3, matching.report_from)]
    typed = [(_type(d, affected), d) for d in listed or [Difference("wording", None, None)]]
    circumstances = Circumstances(affected.reference, affected.output, listed, source, output, evidence)
    judged = [
        (decide(specification.protocol.criticality, kind, difference, circumstances), kind, difference)
        for kind, difference in typed
        if difference.evidence >= strongest * 0.7
    ]
    rule, kind, worst = min(judged, key=lambda j: (not j[0].critical, ERROR_TYPES.index(j[1]), -j[2].evidence))
    changes = tuple(
        Change(own, d.attribute, source.quote(d.reference), output.quote(d.output))
        for own, d in sorted(typed, key=lambda pair: pair[1] is not worst)
    )
    whole = not _is_detail(affected)
    quotes = [affected.quote, affected.output.span if affected.output else None]
    if whole and kind in ("OMI", "ADD"):
        quotes[kind == "OMI"] = None
    reference, produced = (quote if quote and quote.start >= 0 else None for quote in quotes)
    message = explain(changes, affected.reference, affected.output, whole)
    return Error(
        kind, rule.critical, evidence < matching.firm_from, rule.name, message, reference, produced, changes, evidence
    )
