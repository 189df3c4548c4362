"""What an assessor returns."""

import math
from collections.abc import Iterable

from msgspec import Struct

from clinfid.model.protocol import Requirement
from clinfid.model.terms import Span, Term
from clinfid.model.units import Unit


class Difference(Struct, frozen=True, eq=False, gc=False):
    """One attribute in which two units differ. A missing term means that its text says nothing there."""

    attribute: str
    """polarity, answer, certainty, side, person, owner, value, unit, wording, or the name of a contrast set."""
    reference: Term | None
    output: Term | None
    evidence: float = 1.0
    """How sure the assessor is that meaning changed, from 0 to 1."""
    grounds: dict[str, float] = {}
    """The observations that the evidence was computed from."""


def combined(differences: Iterable[Difference]) -> float:
    """The chance that at least one of the differences is real."""
    return 1 - math.prod(1 - difference.evidence for difference in differences)


class Verdict(Struct, frozen=True, eq=False):
    """Whether a requirement is satisfied, with the output's unit that bears on it."""

    requirement: Requirement
    satisfied: bool
    evidence: Unit | None
    differences: tuple[Difference, ...] = ()
    undecided: str = ""
    """Why the assessor could not judge. The verdict then counts neither way."""
    credit: float = 0.0
    """The protocol's partial credit for a failed verdict. Assessors leave it alone."""


class Support(Struct, frozen=True, eq=False):
    """Whether the source supports a unit of the output."""

    unit: Unit
    supported: bool
    evidence: Unit | None
    differences: tuple[Difference, ...] = ()
    undecided: str = ""
    credit: float = 0.0


class Ambiguity(Struct, frozen=True):
    """A place with two plausible readings. It is no error, and a person should look."""

    message: str
    reference: Span | None
    output: Span | None


class Assessment(Struct, frozen=True, eq=False):
    verdicts: tuple[Verdict, ...]
    """One for each of `Specification.sought`."""
    support: tuple[Support, ...]
    """One for each counted unit of the output."""
    ambiguities: tuple[Ambiguity, ...] = ()
