"""Intervals for any statistic of a study's rows."""

import math
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from clinfid.metrics.intervals import ALPHA, FEWEST_GROUPS, Estimate
from clinfid.metrics.resampling import SEED

Rows = NDArray[np.intp]
Name = TypeVar("Name", bound=Hashable)


def _estimate(value: float, draws: Sequence[float]) -> Estimate | None:
    if not math.isfinite(value):
        return None
    defined = [draw for draw in draws if math.isfinite(draw)]
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2]).tolist() if defined else (0, 0)
    # Raters who never differ show no spread, which is not the same as certainty.
    return Estimate(float(value), low, high) if high - low > 1e-12 else Estimate(float(value))


def estimated(
    statistics: Callable[[Rows], Mapping[Name, float]], groups: Sequence[Hashable], resamples: int
) -> dict[Name, Estimate | None]:
    """Percentile intervals from drawing whole groups with replacement. A statistic that is NaN on the data is None."""
    numbers: dict[Hashable, int] = {}
    member = np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=np.intp)
    rows, size, random = np.arange(len(groups)), len(numbers), np.random.default_rng(SEED)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # A small sample may hold one rating only; the libraries then warn and give NaN, which is dealt with here.
        warnings.simplefilter("ignore", RuntimeWarning)
        values = statistics(rows)
        draws = [
            statistics(rows.repeat(np.bincount(random.integers(size, size=size), minlength=size)[member]))
            for _ in range(resamples if size >= FEWEST_GROUPS else 0)
        ]
    return {name: _estimate(value, [draw[name] for draw in draws]) for name, value in values.items()}


def mean(values: Sequence[float]) -> float:
    """Of those that are defined."""
    defined = [value for value in values if math.isfinite(value)]
    return math.fsum(defined) / len(defined) if defined else math.nan
