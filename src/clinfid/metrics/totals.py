"""The sum of many tallies. It is exact, so the order of the cases cannot move the last digit of a score."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from clinfid.model.criticality import ERROR_TYPES
from clinfid.model.results import Tally

AT_ONCE = 1000


def _sum(values: Sequence[Any], rounded: bool) -> Any:
    """Field by field over all the records at once, which is several times as fast as adding them in pairs."""
    given = [value for value in values if value is not None]
    if not given:
        return None
    if isinstance(given[0], Struct):
        return type(given[0])(*(_sum(field, rounded) for field in zip(*map(astuple, given), strict=True)))
    if isinstance(given[0], dict):
        given = list(filter(None, given))
        return {kind: sum(one.get(kind, 0) for one in given) for kind in ERROR_TYPES if any(kind in o for o in given)}
    if isinstance(given[0], int):
        return sum(given)
    # The first may be an earlier exact sum, which is slow to compare.
    exact = Fraction(given[0]) + sum(Fraction(value) * times for value, times in Counter(given[1:]).items())
    return float(exact) if rounded else exact


class Total:
    def __init__(self, tallies: Iterable[Tally] = ()):
        self._held = [Tally()]
        for tally in tallies:
            self.add(tally)

    def add(self, tally: Tally) -> None:
        self._held.append(tally)
        if len(self._held) > AT_ONCE:
            self._held = [_sum(self._held, rounded=False)]

    @property
    def tally(self) -> Tally:
        total: Tally = _sum(self._held, rounded=True)
        return total
