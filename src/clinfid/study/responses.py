"""How each score responds to variants whose answer is known."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from clinfid.model.faults import located
from clinfid.model.results import Case
from clinfid.pipeline import Scorer
from clinfid.read.cases import Text
from clinfid.report.records import Record
from clinfid.study.correlation import auroc
from clinfid.study.perturbations import KINDS, perturb
from clinfid.study.resampled import mean
from clinfid.study.simpler import METHODS, all_scores
from clinfid.study.wordings import wordings

SCORES = {name: method for name, method in METHODS.items() if name != "ccb_100"}
"""CCB needs a text that a physician has signed."""


def scored_variants(text: Text, scorer: Scorer, kinds: list[str], per_kind: int, seed: int) -> Iterator[Record]:
    """Rows of a table that `score` and `study calibrate` read."""
    with located(text.origin):
        reading = scorer.read(text.text, text.lang, text.context)
    made: dict[str, int] = {}
    for variant in perturb(reading, wordings(scorer.lexicon(reading.lang)), kinds, per_kind, seed):
        made[variant.kind] = made.get(variant.kind, 0) + 1
        name = f"{text.id}/{variant.kind}/{made[variant.kind]}"
        case = Case(text.text, variant.text, name, lang=reading.lang, context=text.context, origin=text.origin)
        result = scorer.score(case)
        scores, found = all_scores(case, result, scorer), sorted({error.type for error in result.errors})
        yield {
            "id": name,
            "lang": reading.lang,
            "group": text.columns.get("group") or text.id,
            "document": text.id,
            "kind": variant.kind,
            "changed": variant.expect is not None,
            "expect": [variant.expect] if variant.expect else [],
            "found": found,
            "right": variant.expect in found if variant.expect else not found,
            "critical": any(error.critical for error in result.errors),
            **{score: scores[score] for score in SCORES},
            "edits": [
                {"start": e.start, "end": e.end, "was": text.text[e.start : e.end], "now": e.text}
                for e in variant.edits
            ],
            "context": text.context,
            "reference": text.text,
            "output": variant.text,
        }


def _mean(variants: Sequence[Record], field: str) -> float | None:
    known = [float(variant[field]) for variant in variants if variant[field] is not None]
    return mean(known) if known else None


def _separation(variants: Sequence[Record], name: str) -> float | None:
    known = np.array([(v[name], v["changed"]) for v in variants if v[name] is not None], dtype=float).reshape(-1, 2)
    value = auroc(known[:, :1] * (-1 if SCORES[name].higher_is_better else 1), known[:, 1])[0]
    return None if np.isnan(value) else float(value)


def responses(variants: Sequence[Record], kinds: Sequence[str], documents: int) -> Record:
    """`auroc` is the chance that a score ranks a variant of changed meaning below one that is only reworded."""
    by_kind = {kind: [variant for variant in variants if variant["kind"] == kind] for kind in kinds}
    return {
        "documents": documents,
        "variants": len(variants),
        "missed": sum(not variant["right"] for variant in variants),
        "methods": msgspec.to_builtins(SCORES),
        "kinds": {
            kind: {
                "expect": KINDS[kind],
                "variants": len(own),
                "documents": len({variant["document"] for variant in own}),
                "flagged": sum(bool(variant["found"]) for variant in own),
                "critical": sum(variant["critical"] for variant in own),
                "right": sum(variant["right"] for variant in own),
                "means": {name: _mean(own, name) for name in SCORES},
            }
            for kind, own in by_kind.items()
        },
        "auroc": {name: _separation(variants, name) for name in SCORES},
    }
