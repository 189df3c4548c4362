"""Every score of a case that a study looks at: ours, and the simpler methods that ours must beat to be of use."""

from collections import Counter
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.chrf import CHRF

from clinfid.metrics.scores import rate
from clinfid.metrics.words import word_edits, words
from clinfid.model.measures import MEASURES
from clinfid.model.results import Case, Result
from clinfid.model.terms import CLINICAL
from clinfid.pipeline import Scorer


class Method(Struct, frozen=True):
    label: str
    source: Literal["clinfid", "simpler", "yours"]
    higher_is_better: bool | None
    """None where only the data can tell."""


_MEASURED = ("cp", "cpr", "cif_harmonic", "cif_strict", "ccer_100", "ccb_100")
METHODS = {
    "risk": Method("Risk", "clinfid", False),
    **{name: Method(MEASURES[name].label, "clinfid", MEASURES[name].higher_is_better) for name in _MEASURED},
    "wer": Method("WER", "simpler", False),
    "chrf": Method("chrF", "simpler", True),
    "term_error_rate": Method("Medical-term error rate", "simpler", False),
    "lost_words": Method("Lost words", "simpler", False),
}
_CHRF = CHRF()


def _medical_terms(text: str, lang: str, scorer: Scorer) -> list[str]:
    """As written, so that the method gets a word list from the engine and none of its understanding."""
    places = {(term.start, term.end) for term in scorer.read(text, lang).terms if term.concept.kind in CLINICAL}
    return [word for start, end in sorted(places) for word in words(text[start:end])]


def all_scores(case: Case, result: Result, scorer: Scorer) -> dict[str, float | None]:
    """By the names of METHODS. The simpler methods all judge the output, even where there is a transcript."""
    said, written = words(case.reference), words(case.output)
    expected, found = (_medical_terms(text, result.lang, scorer) for text in (case.reference, case.output))
    edits = word_edits(case.reference, case.output)
    return {name: getattr(result, name) for name in ("risk", *_MEASURED)} | {
        "wer": rate(edits.count, edits.total),
        "chrf": _CHRF.sentence_score(" ".join(written), [" ".join(said)]).score / 100 if said else None,
        "term_error_rate": rate(Levenshtein.distance(expected, found), len(expected)),
        "lost_words": (Counter(said) - Counter(written)).total(),
    }
