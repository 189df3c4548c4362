"""A quantity as a term, so that 1.4 cm and 14 mm state the same thing."""

from decimal import Context, Decimal

from msgspec import Struct

from clinfid.languages import shared
from clinfid.model.terms import Concept, Quantity, Term
from clinfid.text.tokens import spell

FREQUENCY = "frequency"
_ROUNDING = Context(prec=12)


class Scale(Struct, frozen=True, gc=False):
    """A unit of measurement, simple or compound."""

    unit: str = ""
    dimension: str = ""
    factor: Decimal = Decimal(1)

    def per(self, other: "Scale") -> "Scale":
        dimension = f"{self.dimension or 'count'}/{other.dimension}"
        return Scale(f"{self.unit}/{other.unit}", dimension, self.factor / other.factor)


def scale(unit: str) -> Scale:
    measure = shared().measures[unit]
    return Scale(unit, measure.dimension, measure.factor)


def amount(values: list[Decimal], unit: Scale, shape: str, first: Term, last: Term) -> Term:
    base = tuple(_ROUNDING.multiply(value, unit.factor) for value in values)
    return as_term(Quantity(tuple(values), unit.unit, shape, unit.dimension, base), first, last)


def frequency(times: tuple[Decimal, ...], periods: tuple[Decimal, ...], unit: str, first: Term, last: Term) -> Term:
    """So many times in a period of `unit`s."""
    seconds = shared().measures[unit].factor
    base = tuple(_ROUNDING.divide(period * seconds, count or 1) for count in times for period in periods)
    written = unit if periods == (Decimal(1),) else f"({'-'.join(map(spell, periods))}.{unit})"
    return as_term(Quantity(times, f"/{written}", "range" if len(base) > 1 else "single", FREQUENCY, base), first, last)


def as_term(quantity: Quantity, first: Term, last: Term) -> Term:
    written = [spell(value) for value in quantity.values]
    numbers = frozenset(f"#{value}" for value in written)
    bare = frozenset(f"bare {value}" for value in written)
    if quantity.dimension:
        exact = [f"{spell(value)} {quantity.dimension}" for value in quantity.base]
        # A unit that one text leaves unsaid is no wrong unit.
        key, readings, atoms = "|".join(exact), [frozenset(exact), bare], numbers.union(exact)
        if len(exact) > 1:
            readings.append(frozenset({*(f"bare {value}" for value in written[:-1]), exact[-1]}))
        if quantity.dimension == FREQUENCY:
            readings, atoms = readings[:1], (numbers - {"#1"}).union(exact)
    else:
        key, readings, atoms = (
            "#" + "|".join(written),
            [numbers],
            numbers if quantity.unit in ("{time}", "{count}") else numbers | bare,
        )
    if quantity.shape == "code":
        key = "|".join(f"={quantity.unit}{value}" for value in written)
        readings, atoms = [frozenset(key.split("|")), bare], numbers.union(key.split("|"), [f"={quantity.unit}"])
    concept = Concept(key, "quantity", tuple(readings), atoms, shared().weights["quantity"], value="|".join(written))
    return Term(concept, first.start, last.end, key, quantity)
