"""Which clinical facts changed on the way from speech to transcript to document."""

from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from clinfid.model import VERSION
from clinfid.model.faults import InputError
from clinfid.model.results import Case, Error, Result, Scores, Tally
from clinfid.model.units import Unit

if TYPE_CHECKING:
    from clinfid.pipeline import Scorer

__version__ = VERSION
__all__ = ["Case", "Error", "InputError", "Result", "Scores", "Unit", "pool", "score", "score_cases", "units"]


def _scorer(protocol: str, lang: str | None, terms: Sequence[str | Path]) -> "Scorer":
    from clinfid.pipeline import Scorer  # Loaded on first use, so that `clinfid --help` answers at once.

    return Scorer(protocol, lang, terms)


def score(
    reference: str,
    output: str,
    *,
    lang: str | None = None,
    transcript: str | None = None,
    validated: str | None = None,
    context: str = "",
    protocol: str = "transcription",
    terms: Sequence[str | Path] = (),
) -> Result:
    """Every changed clinical fact, and the profile of scores."""
    case = Case(reference, output, transcript=transcript, validated=validated, context=context)
    return _scorer(protocol, lang, terms).score(case)


def score_cases(
    cases: Iterable[Case], *, lang: str | None = None, protocol: str = "transcription", terms: Sequence[str | Path] = ()
) -> Iterable[Result]:
    """One result a case, lazily and in order."""
    return map(_scorer(protocol, lang, terms).score, cases)


def pool(results: Iterable[Scores]) -> Scores:
    """A corpus's scores: counts are added, then divided."""
    from clinfid.metrics.scores import add, compute

    return compute(reduce(add, (result.counts for result in results), Tally()))


def units(text: str, *, lang: str | None = None, context: str = "", terms: Sequence[str | Path] = ()) -> list[Unit]:
    """The clinical assertions of a text."""
    return _scorer("transcription", lang, terms).read(text, lang, context).counted
