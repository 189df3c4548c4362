"""The differences that a protocol allows."""

from decimal import Decimal
from functools import cache

from clinfid import extract, languages
from clinfid.model.faults import InputError
from clinfid.model.protocol import Protocol, Tolerance
from clinfid.model.terms import CONTENT, Quantity
from clinfid.model.units import Unit, role
from clinfid.model.verdicts import Difference
from clinfid.specify.conditions import atoms
from clinfid.text.lexicon import Lexicon

SYMBOLS_LANGUAGE = "en"
"""One protocol serves every language, so its amounts are written one way."""


@cache
def _symbols() -> Lexicon:
    return Lexicon(languages.load(SYMBOLS_LANGUAGE))


@cache
def allowance(within: str) -> Quantity:
    terms = extract.read(within, _symbols()).terms
    stated = [term.quantity for term in terms if term.concept.kind in CONTENT]
    if len(stated) != 1 or not stated[0] or stated[0].shape != "single" or stated[0].values[0] <= 0:
        raise InputError(f"{within!r} is not an amount; write it like 1 mm, 0.2 °C or 5 mg/dL")
    return stated[0]


def allowed(difference: Difference, unit: Unit | None, protocol: Protocol, lexicon: Lexicon) -> bool:
    """`unit` is the source's or the requirement's."""
    if difference.attribute == "certainty":
        return protocol.uncertainty == "optional"
    old, new = difference.reference, difference.output
    if difference.attribute != "value" or not (unit and old and new and old.quantity and new.quantity):
        return False
    return any(
        tolerance.of == role(old, unit)
        and _is_about(tolerance.about, unit, lexicon)
        and _within(tolerance, old.quantity, new.quantity)
        for tolerance in protocol.tolerances
    )


def _is_about(name: str, unit: Unit, lexicon: Lexicon) -> bool:
    named = [concept for concept in lexicon.read(name) if concept.kind in CONTENT] if name else []
    offered = atoms(unit)
    return bool(named or not name) and all(any(reading <= offered for reading in c.readings) for c in named)


def _within(tolerance: Tolerance, old: Quantity, new: Quantity) -> bool:
    if (old.shape, old.dimension, len(old.values)) != (new.shape, new.dimension, len(new.values)):
        return False
    converts = bool(old.base and new.base)
    if not converts and old.unit != new.unit:
        return False
    pairs = list(zip(old.base, new.base, strict=True) if converts else zip(old.values, new.values, strict=True))
    if not tolerance.within:
        return all(abs(a - b) * 100 <= abs(a) * Decimal(str(tolerance.percent)) for a, b in pairs)
    limit = allowance(tolerance.within)
    if limit.dimension != old.dimension:
        return False
    return all(abs(a - b) <= (limit.base if converts and limit.base else limit.values)[0] for a, b in pairs)
