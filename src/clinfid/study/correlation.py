"""How well each score ranks the cases as the clinicians do."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import stats  # type: ignore[import-untyped]
from sklearn.calibration import calibration_curve  # type: ignore[import-untyped]
from sklearn.metrics import roc_curve  # type: ignore[import-untyped]

from clinfid.metrics.resampling import Matrix
from clinfid.report.records import Record
from clinfid.study.resampled import Rows, estimated
from clinfid.study.simpler import Method

FEWEST_CASES = 3
_CURVE_POINTS = 200
_RISK_BINS = 5


def spearman(scores: Matrix, harm: Matrix) -> Matrix:
    """Of each column. scipy's own matrix form gives NaN for all columns when one of the first two is constant."""
    if len(harm) < FEWEST_CASES:
        return np.full(scores.shape[1], math.nan)
    ranks = stats.rankdata(np.column_stack([harm, scores]), axis=0)
    return np.asarray(np.corrcoef(ranks, rowvar=False)[0, 1:])


def auroc(scores: Matrix, significant: Matrix) -> Matrix:
    """Of each column. It is Mann and Whitney's U over the number of pairs, which scipy finds for all at once."""
    harmful, harmless = scores[significant == 1], scores[significant == 0]
    if not len(harmful) or not len(harmless):
        return np.full(scores.shape[1], math.nan)
    u = stats.mannwhitneyu(harmful, harmless, method="asymptotic", axis=0).statistic
    return np.asarray(u / (len(harmful) * len(harmless)))


def ranking(
    scores: Matrix, truth: Matrix, methods: dict[str, Method], groups: Sequence[Hashable], binary: bool, resamples: int
) -> Record:
    """`scores` has a column a method, higher for worse, with NaN for null. Each is judged on the cases that it scores.

    `gain` is a method's lead over the best simpler method that scores every case, on the method's own cases.
    """
    rated = np.flatnonzero(~np.isnan(truth))
    scores, truth, names = scores[rated], truth[rated], list(methods)
    measure = auroc if binary else spearman
    known = ~np.isnan(scores)
    whole = [at for at, name in enumerate(names) if methods[name].source == "simpler" and known[:, at].all()]
    with np.errstate(all="ignore"):
        rival = whole[int(np.nan_to_num(measure(scores[:, whole], truth), nan=-1).argmax())]
    blocks: dict[bytes, list[int]] = {}
    for at in np.flatnonzero(known.any(axis=0)).tolist():
        blocks.setdefault(known[:, at].tobytes(), []).append(at)

    def statistics(rows: Rows) -> dict[tuple[str, str], float]:
        found = {}
        for columns in blocks.values():
            own = rows[known[rows, columns[0]]]
            *values, simpler = measure(scores[np.ix_(own, [*columns, rival])], truth[own])
            for at, value in zip(columns, values, strict=True):
                found[names[at], "value"] = value
                found[names[at], "gain"] = math.nan if at == rival else value - simpler
        return found

    found = estimated(statistics, [groups[at] for at in rated.tolist()], resamples)
    return {
        "cases": len(rated),
        "best_simpler": names[rival],
        "methods": {
            name: {"cases": int(known[:, at].sum()), "estimate": found[name, "value"], "gain": found[name, "gain"]}
            for at, name in enumerate(names)
            if known[:, at].any()
        },
    }


def roc_points(score: Matrix, significant: Matrix) -> list[list[float]]:
    """False alarm rate and recall, thinned to what a plot can show."""
    known = ~np.isnan(score) & ~np.isnan(significant)
    if len(set(significant[known])) < 2:
        return []
    points = np.column_stack(roc_curve(significant[known], score[known])[:2])
    kept = np.unique(np.linspace(0, len(points) - 1, _CURVE_POINTS).round().astype(int))
    return list(points[kept].round(4).tolist())


def reliability(risk: Matrix, significant: Matrix) -> list[Record]:
    """For each band of risk that holds cases, the share of them that clinicians found significant."""
    known = ~np.isnan(significant)
    if not known.any():
        return []
    observed, predicted = calibration_curve(significant[known], risk[known], n_bins=_RISK_BINS, pos_label=1)
    bands = np.bincount(np.searchsorted(np.linspace(0, 1, _RISK_BINS + 1)[1:-1], risk[known]))
    rows = zip(predicted.tolist(), observed.tolist(), bands[bands > 0].tolist(), strict=True)
    return [{"risk": said, "observed": seen, "cases": cases} for said, seen, cases in rows]
