"""What must survive: from the source and the protocol alone."""

import hashlib
from collections.abc import Iterator, Sequence

import msgspec

from clinfid.model.protocol import Protocol, Requirement, Scope, Specification
from clinfid.model.terms import HEADS, Term
from clinfid.model.units import Reading, Unit
from clinfid.specify.conditions import details

DECISIVE = frozenset({"dose", "frequency", "size", "result", "side", "route", "action"})
"""A detail that stands apart is as critical as its thing only if it is one of these."""
SUBJECT_IN_SPEECH = 0.35


def draft(source: Reading, protocol: Protocol) -> Specification:
    requirements = []
    numbers: dict[object, int] = {}
    for unit, critical in _in_scope(source, protocol.require):
        if unit.polarity == "present" or protocol.negation == "required":
            whole = unit.sentence if protocol.decomposition == "sentence" else unit
            number = str(numbers.setdefault(whole, len(numbers) + 1))
            waived, weight = _waived(unit, protocol.require), weigh(unit, protocol)
            requirements.append(Requirement(unit.span, unit, critical, number, waived=waived, weight=weight))
    return specify(source, protocol, requirements)


def specify(source: Reading, protocol: Protocol, requirements: Sequence[Requirement]) -> Specification:
    """The requirements, with the rest of the source beside them."""
    held = {requirement.unit for requirement in requirements if requirement.whole}
    remainder = tuple(
        Requirement(unit.span, unit, critical=False, weight=weigh(unit, protocol))
        for unit in source.counted
        if unit not in held and (protocol.require.questions or unit.certainty != "asked")
    )
    return Specification(source, protocol, tuple(requirements), remainder)


def weigh(unit: Unit, protocol: Protocol) -> float:
    if not protocol.weights:
        return 1.0
    critical = _is_critical(unit, protocol.require)
    applies = (unit.head.concept.kind, "critical" if critical else "")
    return max((weight for name, weight in protocol.weights.items() if name in applies), default=1.0)


def digest(value: object, length: int = 8) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:length]


def fingerprint(specification: Specification) -> str:
    """Equal for two specifications that ask the same of an output, whether drafted or written."""
    asked = [
        (r.id, r.quote, r.critical, r.written and r.text, sorted(term.start for term in r.waived))
        for r in specification.requirements
    ]
    return digest([specification.source.lang, specification.source.text, specification.protocol, asked], 16)


def _in_scope(source: Reading, scope: Scope) -> Iterator[tuple[Unit, bool]]:
    """The units to require, and whether each is critical."""
    topic: Unit | None = None
    for unit in source.units:
        named = not scope.kinds or any(term.concept.kind in scope.kinds for term in (unit.head, *unit.terms))
        if named or unit.of_kind(*HEADS):
            topic = unit if named else None
        if not unit.counted or (unit.certainty == "asked" and not scope.questions):
            continue
        if named:
            yield unit, _is_critical(unit, scope)
        elif topic and unit.sentence - topic.sentence <= scope.details_within:
            given = {name for term, name in details(unit, with_anchor=True) if "implied" not in term.concept.marks}
            if not given.isdisjoint(scope.details) and not _has_own_subject(unit, source):
                yield unit, _names_critical(topic, scope) and not given.isdisjoint(DECISIVE)


def _has_own_subject(unit: Unit, source: Reading) -> bool:
    """ "Plays tennis twice a week" is no detail of the drug before it. Speech wraps its details in more light words."""
    least = SUBJECT_IN_SPEECH if source.conversation else 0.0
    subjects = (term.concept for term in unit.of_kind("plain", "unknown"))
    return any(concept.weight > least and "implied" not in concept.marks for concept in subjects)


def _waived(unit: Unit, scope: Scope) -> frozenset[Term]:
    return frozenset(term for term, name in details(unit) if name in scope.waive) if scope.waive else frozenset()


def _is_critical(unit: Unit, scope: Scope) -> bool:
    return unit.certainty != "asked" and _names_critical(unit, scope)


def _names_critical(unit: Unit, scope: Scope) -> bool:
    concepts = (term.concept for term in (unit.head, *unit.terms))
    return any(concept.kind in scope.critical_kinds and "minor" not in concept.marks for concept in concepts)
