"""Fit the weights in src/clinfid/assess/rules/evidence.toml to labelled pairs.

    python benchmarks/fit_evidence.py benchmarks/data/pairs/{development,round-{1..12}}/pairs-*.jsonl

Labels say only whether a pair holds an error and of which type, not which difference it is. So the likelihood is that
of a pair: every difference of an equivalent pair is harmless; in a pair with errors, at least one difference of each
planted type is real, and those of other types are harmless. Weights are pulled towards PRIORS.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from clinfid.assess.rules.evidence import WEIGHTS
from clinfid.assess.rules.slots import sort_of
from clinfid.classify.errors import typed_differences
from clinfid.model.terms import CLINICAL
from clinfid.pipeline import Scorer
from clinfid.specify import draft

PULL = 0.35
OTHER_TYPES = 0.4
"""A difference of another type than the planted one may be the same error, seen otherwise: it counts less."""
MISS = 1.5
MADE_UP = 0.4
SEEN_BY_LEXICON = {"development", *(f"round-{n}" for n in range(1, 6))}
UNSEEN = 2.5
"""The lexicon was grown on some sets, so they hold too few unknown synonyms. The others are more like new text."""
PRIORS = {
    "polarity": 3.0,
    "polarity, agrees nearby": -2.0,
    "polarity, claim says stop": -4.0,
    "alone, stop for a denial": -4.0,
    "alone, normal for a denial": -2.0,
    "value, same number in a code": -3.0,
    "value, duration for interval": -2.0,
    "written denial unmatched": 1.0,
    "written denial unmatched, of a clinical word": 1.5,
    "polarity, claim says resolved": -2.0,
    "polarity, of the very word": 1.5,
    "certainty": 2.0,
    "side, one of both": 2.0,
    "side, from a label": 1.5,
    "person": 2.0,
    "order turned": 1.0,
    "value": 3.5,
    "unit lost": 1.0,
    "contrast": 3.0,
    "contrast, converse": -5.0,
    "slot": -1.5,
    "slot, company": 4.0,
    "slot side": 1.5,
    "slot quantity": 1.0,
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
SET_BY_HAND = {
    # The pairs hold no conversations and no summaries. These few were tuned on the public sets.
    "answer": 1.2,
    "answer, a yes among other talk": -1.2,
    "answer, a yes to no finding": -1.0,
    "answer, more follows": -1.5,
    "denial unmatched": -0.3,
    "denial unmatched, of a clinical word": 2.8,
    "denial unmatched, far from its word": -1.5,
    "speech": -2.8,
    "speech, telling": 6.2,
    "polarity, in speech": -2.0,
    "stance": -0.5,
    "stance, contradicted": 1.0,
    "stance, only raised": -1.5,
    "person, in a summary": -2.5,
    "gist": -3.45,
    "gist, missing from its passage": 2.0,
    "gist, words apart": 0.8,
    "gist, sentence missing": 2.2,
    "gist, weightiest word gone": 1.7,
    "gist, decisive word gone": 2.0,
}


SCORER = Scorer()
EVERYTHING = replace(SCORER.protocol, matching=replace(SCORER.protocol.matching, report_from=0.0))


def assess(reference, output, lang):
    return SCORER.assess(draft(SCORER.read(reference, lang), EVERYTHING), SCORER.read(output, lang))[0]


def bags(case, weight=1.0):
    """Each bag is (the observations of its differences, whether one of them is real, its weight)."""
    assessment = assess(case["reference"], case["output"], case["lang"])
    found = list({id(d): (kind, d.grounds) for kind, d in typed_differences(assessment)}.values())
    planted = set(case["expect"])
    if not planted <= {kind for kind, _ in found} and case["kind"] == "short":
        yield [grounds for _, grounds in found], True, weight / 2
        return
    for kind in planted:
        yield [grounds for own, grounds in found if own == kind], True, weight * MISS
    yield [grounds for kind, grounds in found if kind not in planted], False, weight * (OTHER_TYPES if planted else 1)


def joined(cases, chance):
    """A document made of one short pair and several equivalent ones, so that length does not excuse an error."""
    equivalent = [case for case in cases if not case["expect"]]
    for case in chance.sample([case for case in cases if case["expect"]], len(cases) // 5):
        parts = [case, *chance.sample(equivalent, 4)]
        chance.shuffle(parts)
        texts = {text: "\n".join(part[text] for part in parts) for text in ("reference", "output")}
        yield from bags(case | texts | {"kind": "document"}, MADE_UP)


def truncated(cases, chance):
    """Equivalent pairs with a whole other text on one side only: each of its clinical units is a real error."""
    equivalent = [case for case in cases if not case["expect"]]
    for case in chance.sample(equivalent, len(equivalent) // 3):
        extra = "\n".join(
            other["reference"] for other in chance.sample(equivalent, chance.choice((1, 3))) if other is not case
        )
        start = len(case["reference"])
        lost = assess(f"{case['reference']}\n{extra}", case["output"], case["lang"]).verdicts
        added = assess(case["output"], f"{case['reference']}\n{extra}", case["lang"]).support
        for unit, judged in (
            [(v.requirement.unit, v) for v in lost] if chance.random() < 0.5 else [(s.unit, s) for s in added]
        ):
            if unit.span.start > start and unit.of_kind(*CLINICAL):
                yield [difference.grounds for difference in judged.differences], True, MADE_UP / 3


def substituted(cases, chance):
    """Equivalent pairs in whose output one clinical term gives way to any other."""
    terms = [
        (case, term) for case in cases if not case["expect"] for term in SCORER.read(case["output"], case["lang"]).terms
    ]
    terms = [
        (case, term) for case, term in terms if term.concept.kind in CLINICAL and "implied" not in term.concept.marks
    ]
    for (case, old), (donor, new) in zip(*(chance.sample(terms, len(cases) // 2) for _ in range(2)), strict=True):
        if old.concept.atoms.isdisjoint(new.concept.atoms):
            text = case["output"]
            output = text[: old.start] + donor["output"][new.start : new.end] + text[old.end :]
            found = typed_differences(assess(chance.choice((case["reference"], text)), output, case["lang"]))
            yield [difference.grounds for _, difference in found], True, MADE_UP


def muddled(cases, chance):
    """Equivalent documents in whose output a side, a value or a thing gives way to another that they also name."""
    for case in (case for case in cases if case["kind"] == "document" and not case["expect"]):
        text, terms = case["output"], SCORER.read(case["output"], case["lang"]).terms
        whole = [t for t in terms if sort_of(t) and sum(other.start == t.start for other in terms) == 1]
        for old in chance.sample(whole, min(12, len(whole))):
            rivals = [t for t in whole if sort_of(t) == sort_of(old) and t.concept.atoms.isdisjoint(old.concept.atoms)]
            if rivals and "implied" not in old.concept.marks:
                new = chance.choice(rivals)
                output = text[: old.start] + text[new.start : new.end] + text[old.end :]
                found = typed_differences(assess(case["reference"], output, case["lang"]))
                if slots := [d.grounds for _, d in found if "slot" in d.grounds]:
                    yield slots, True, MADE_UP / 2


def affirmed(cases, chance):
    """Equivalent pairs, documents among them, from one of whose texts a finding's negation is deleted."""
    for case in (case for case in cases if not case["expect"]):
        side = chance.choice(("reference", "output"))
        text = case[side]
        denials = [u for u in SCORER.read(text, case["lang"]).counted if u.cue and u.head.concept.kind == "finding"]
        if cues := [unit.cue for unit in denials if all(unit.cue.start != term.start for term in unit.terms)]:
            cue = chance.choice(cues)
            changed = case | {side: text[: cue.start] + text[cue.end :]}
            found = typed_differences(assess(changed["reference"], changed["output"], case["lang"]))
            yield [difference.grounds for kind, difference in found if kind == "POL"], True, MADE_UP


def observe(paths):
    cases = [
        json.loads(line) | {"set": Path(path).parent.name}
        for path in paths
        for line in Path(path).read_text("utf-8").splitlines()
    ]
    chance = random.Random(0)
    for lang in sorted({case["lang"] for case in cases}):
        own = [case for case in cases if case["lang"] == lang]
        yield from (bag for case in own for bag in bags(case, 1 if case["set"] in SEEN_BY_LEXICON else UNSEEN))
        punctuated = [case for case in own if case["kind"] == "short" and case["reference"][-1] in ".。"]
        yield from joined(punctuated, chance)
        yield from affirmed(own, chance)
        yield from muddled(own, chance)
        yield from truncated(punctuated, chance)
        yield from substituted(punctuated, chance)


def bounds(name):
    """What can only make an error likelier may not learn to excuse one, and dictation excuses only so much."""
    if (
        any(
            word in name for word in ("gone", "weight", "major", "whole unit", "sentence lost", "in return", "affirmed")
        )
        and "weighty," not in name
    ):
        return 0, None
    return (-1.5 if name.endswith("dictated") else None), None


def fit(observations):
    bags = [bag for bag in observations if bag[0]]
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

    return dict(
        zip(names, minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=list(map(bounds, names))).x, strict=True)
    )


if __name__ == "__main__":
    lines = [
        f'"{name}" = {weight:.2f}\n'
        for name, weight in (fit(observe(sys.argv[1:])) | SET_BY_HAND).items()
        if abs(weight) >= 0.005
    ]
    WEIGHTS.write_text(
        "# Log-odds that a difference is real. Written by benchmarks/fit_evidence.py.\n" + "".join(lines)
    )
