"""Lines up the errors that several judges of one case found, by where they lie.

A blind rater selects words freely, so two marks of one error seldom have equal offsets.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from clinfid.model.results import Error
from clinfid.model.review import Mark
from clinfid.model.terms import Span

Found = TypeVar("Found", bound=Error | Mark)


def overlap(one: Span | None, other: Span | None) -> float:
    """The shared characters, as a share of the stretch that the two cover."""
    if not one or not other:
        return 0.0
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared / (max(one.end, other.end) - min(one.start, other.start)) if shared > 0 else 0.0


def _likeness(one: Error | Mark, other: Error | Mark) -> float:
    if isinstance(one, Mark) and isinstance(other, Mark) and None not in (one.machine, other.machine):
        # Rulings on the machine's errors are known by their index, even where two errors share a quote.
        return 4.0 if one.machine == other.machine else 0.0
    shared = overlap(one.reference, other.reference) + overlap(one.output, other.output)
    return shared + (one.type == other.type) if shared else 0.0


def line_up(found: Mapping[str, Sequence[Found]]) -> list[dict[str, Found]]:
    """One row a place, with at most one error of each judge. The likest pairs are joined first."""
    rows: list[dict[str, Found]] = []
    for judge, errors in found.items():
        pairs = [
            (-likeness, row, at)
            for row, held in enumerate(rows)
            for at, error in enumerate(errors)
            if (likeness := max(_likeness(error, other) for other in held.values()))
        ]
        left = dict(enumerate(errors))
        for _, row, at in sorted(pairs):
            if at in left and judge not in rows[row]:
                rows[row][judge] = left.pop(at)
        rows += ({judge: error} for error in left.values())
    return rows
