"""Tallies as rows of numbers, so that thousands of resampled corpora are pooled in one matrix product.

Each pooled row becomes a tally again and goes through `compute`, so no formula is written twice.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from clinfid.metrics.scores import compute
from clinfid.model.measures import measured
from clinfid.model.results import Tally

Matrix = NDArray[np.float64]
SEED = 0
"""Fixed, so that the same run always gives the same report."""
_CELLS_AT_ONCE = 2_000_000


def _flatten(value: Any, shape: Any, into: list[float]) -> list[float]:
    if isinstance(shape, Struct):
        for field, inner in zip(shape.__struct_fields__, astuple(shape), strict=True):
            _flatten(getattr(value, field, None), inner, into)
    elif isinstance(shape, dict):
        into.extend([value.get(key, 0) if value else 0 for key in shape])
    elif shape is not None:
        into.append(value or 0)
    return into


def _rebuild(shape: Any, numbers: Iterator[float]) -> Any:
    if isinstance(shape, Struct):
        return type(shape)(*[_rebuild(inner, numbers) for inner in astuple(shape)])
    if isinstance(shape, dict):
        return dict(zip(shape, numbers, strict=False))
    return None if shape is None else next(numbers)


def as_rows(groups: Sequence[Sequence[Tally]], shape: Tally) -> Matrix:
    """One row a group. `shape` is a tally that has every field which any of them has, such as their sum."""
    rows = np.zeros((len(groups), len(_flatten(shape, shape, []))))
    for row, tallies in zip(rows, groups, strict=True):
        for tally in tallies:
            row += _flatten(tally, shape, [])
    return rows


def score_rows(rows: Matrix, shape: Tally) -> Matrix:
    """Every measure of every row, with NaN where it is undefined."""
    return np.array([measured(compute(_rebuild(shape, iter(row)))) for row in rows.tolist()], dtype=float)


def batches(rounds: int, groups: int) -> list[int]:
    """How many rounds to draw at a time, so that memory does not grow with rounds times groups."""
    size = max(1, _CELLS_AT_ONCE // max(1, groups))
    return [min(size, rounds - done) for done in range(0, rounds, size)]
