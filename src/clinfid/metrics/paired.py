"""Whether two systems differ by more than chance, on the same patients or visits."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from clinfid.metrics.resampling import SEED, as_rows, batches, score_rows
from clinfid.model.measures import MEASURES
from clinfid.model.results import Tally

PERMUTATIONS = 2000


def permutation_test(
    one: Sequence[Sequence[Tally]], other: Sequence[Sequence[Tally]], both: Tally, rounds: int = PERMUTATIONS
) -> dict[str, float]:
    """For each measure, how often swapping the systems within groups gives a difference as large as the real one.

    Where few groups differ, every way of swapping them is tried, and the p-value is exact.
    """
    first, second = as_rows(one, both), as_rows(other, both)
    moves = (second - first)[(first != second).any(axis=1)]
    size = len(moves)
    if size < rounds.bit_length():
        shifts = np.array(list(product((0, 1), repeat=size))) @ moves
    else:
        random = np.random.default_rng(SEED)
        drawn = [random.integers(2, size=(count, size), dtype=bool) @ moves for count in batches(rounds, size)]
        shifts = np.vstack([np.zeros(moves.shape[1]), *drawn])
    # The first row swaps nothing: it is the real difference, and counting it keeps p above 0.
    gaps = np.abs(score_rows(first.sum(axis=0) + shifts, both) - score_rows(second.sum(axis=0) - shifts, both))
    smaller = gaps < gaps[0] - 1e-12
    return dict(zip(MEASURES, (~smaller).mean(axis=0).tolist(), strict=True))


def holm(p_values: Sequence[float], family: int) -> list[float]:
    """P-values adjusted for a family of so many tests, of which some may not have been run."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (family - rank) * p_values[index]))
    return adjusted
