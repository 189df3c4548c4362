"""What must survive, fixed before any output is seen."""

from typing import Literal

from msgspec import Struct

from clinfid.model.criticality import Rule
from clinfid.model.terms import Span
from clinfid.model.units import Reading, Unit


class Scope(Struct, frozen=True, forbid_unknown_fields=True):
    """Which units of a source become requirements, and which of those are critical."""

    kinds: tuple[str, ...] = ()
    """A unit needs a term of one of these kinds; empty means every unit."""
    questions: bool = True
    critical_kinds: tuple[str, ...] = ()


class Matching(Struct, frozen=True, forbid_unknown_fields=True):
    """How freely an output may reword its source."""

    reach: Literal["sentence", "document"] = "sentence"
    """How far from a fact its details may be found."""
    report_from: float = 0.3
    """Evidence below this is rewording, not an error."""
    firm_from: float = 0.7
    """Evidence below this needs review."""


class Protocol(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    task: str
    require: Scope
    matching: Matching
    criticality: tuple[Rule, ...]
    """Tried in order; the first that applies decides."""


class Requirement(Struct, frozen=True, eq=False):
    quote: Span
    unit: Unit
    critical: bool


class Specification(Struct, frozen=True, eq=False):
    """The requirements for one source under one protocol."""

    source: Reading
    protocol: Protocol
    requirements: tuple[Requirement, ...]
