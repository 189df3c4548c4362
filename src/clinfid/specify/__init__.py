"""What must survive: from the source and the protocol alone."""

from clinfid.model.protocol import Protocol, Requirement, Specification
from clinfid.model.units import Reading, Unit


def draft(source: Reading, protocol: Protocol) -> Specification:
    scope = protocol.require
    requirements = tuple(
        Requirement(unit.span, unit, _is_critical(unit, scope.critical_kinds))
        for unit in source.counted
        if (scope.questions or unit.certainty != "asked") and (not scope.kinds or unit.of_kind(*scope.kinds))
    )
    return Specification(source, protocol, requirements)


def _is_critical(unit: Unit, kinds: tuple[str, ...]) -> bool:
    return unit.certainty != "asked" and any("minor" not in term.concept.marks for term in unit.of_kind(*kinds))
