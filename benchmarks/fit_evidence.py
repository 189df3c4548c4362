"""Fit the weights in src/clinfid/assess/rules/evidence.toml to labelled pairs.

    python benchmarks/fit_evidence.py benchmarks/data/pairs/tuned/*.jsonl

Labels say only whether a pair holds an error and of which type, not which difference it is. So the likelihood is that
of a pair: every difference of an equivalent pair is harmless; in a pair with errors, at least one difference of each
planted type is real, and those of other types are harmless. Weights are pulled towards PRIORS.
"""

import json
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from clinfid.assess.rules.evidence import WEIGHTS
from clinfid.classify.errors import typed_differences
from clinfid.pipeline import Scorer
from clinfid.specify import draft

PULL = 0.35
OTHER_TYPES = 0.4
"""A difference of another type than the planted one may be the same error, seen otherwise: it counts less."""
MISS = 1.5
PRIORS = {
    "answer": 1.0,
    "polarity": 3.0,
    "polarity, agrees nearby": -2.0,
    "certainty": 2.0,
    "side, one of both": 2.0,
    "side, from a label": 1.5,
    "person": 2.0,
    "order turned": 1.0,
    "value": 3.5,
    "unit lost": 1.0,
    "contrast": 3.0,
    "contrast, converse": -5.0,
    "swap": 2.0,
    "moved": -1.0,
    "alone": -2.5,
    "alone, weight": 3.0,
    "alone, implied": -3.0,
    "alone, elsewhere": -1.5,
    "alone, conventional": -5.0,
    "pair": -1.0,
    "pair, weight": 2.0,
    "pair, listed alike": 1.0,
}


def observe(paths):
    """Each bag is (the observations of its differences, whether one of them is real, its weight)."""
    scorer = Scorer()
    everything = replace(scorer.protocol, matching=replace(scorer.protocol.matching, report_from=0.0))
    for case in (json.loads(line) for path in paths for line in Path(path).read_text("utf-8").splitlines()):
        source, output = (
            scorer.read(case[text], case["lang"], case.get("context", "")) for text in ("reference", "output")
        )
        assessment, _ = scorer.assess(draft(source, everything), output)
        found = list({id(d): (kind, d.grounds) for kind, d in typed_differences(assessment)}.values())
        planted = set(case["expect"])
        if not planted <= {kind for kind, _ in found} and case["kind"] == "short":
            yield [grounds for _, grounds in found], True, 0.5
            continue
        for kind in planted:
            yield [grounds for own, grounds in found if own == kind], True, MISS
        yield [grounds for kind, grounds in found if kind not in planted], False, OTHER_TYPES if planted else 1.0


def fit(bags):
    bags = [bag for bag in bags if bag[0]]
    rows = [grounds for bag, _, _ in bags for grounds in bag]
    names = sorted({name for grounds in rows for name in grounds} | set(PRIORS))
    observed = csr_matrix([[grounds.get(name, 0.0) for name in names] for grounds in rows])
    owner = np.repeat(np.arange(len(bags)), [len(bag) for bag, _, _ in bags])
    real, weight = (np.array([bag[field] for bag in bags]) for field in (1, 2))
    prior = np.array([PRIORS.get(name, 0.0) for name in names])

    def loss(weights):
        odds = observed @ weights
        surprise = np.bincount(owner, np.logaddexp(0, odds)) + 1e-9
        value = np.where(real, -np.log(-np.expm1(-surprise)), surprise) @ weight
        slope = np.where(real, -1 / np.expm1(np.minimum(surprise, 50)), 1.0) * weight
        gradient = observed.T @ (slope[owner] / (1 + np.exp(-odds)))
        return value + PULL * np.sum((weights - prior) ** 2), gradient + 2 * PULL * (weights - prior)

    return dict(zip(names, minimize(loss, prior, jac=True, method="L-BFGS-B").x, strict=True))


if __name__ == "__main__":
    lines = [
        f'"{name}" = {weight:.2f}\n' for name, weight in fit(observe(sys.argv[1:])).items() if abs(weight) >= 0.005
    ]
    WEIGHTS.write_text(
        "# Log-odds that a difference is real. Written by benchmarks/fit_evidence.py.\n" + "".join(lines)
    )
