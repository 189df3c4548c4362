"""The functions that `import clinfid` offers."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clinfid.assess import Assessor
from clinfid.metrics.scores import compute
from clinfid.metrics.totals import Total
from clinfid.model.results import Case, Result, Scores
from clinfid.model.units import Unit
from clinfid.pipeline import Scorer


def score(
    reference: str,
    output: str,
    *,
    lang: str | None = None,
    transcript: str | None = None,
    validated: str | None = None,
    context: str = "",
    protocol: str | Path | None = None,
    terms: Sequence[str | Path] = (),
    spec: str | Path | None = None,
    assessor: str | Assessor = "rules",
) -> Result:
    """Every changed clinical fact, and the profile of scores."""
    case = Case(reference, output, transcript=transcript, validated=validated, context=context)
    return Scorer(protocol, lang, terms, spec, assessor).score(case)


def score_cases(
    cases: Iterable[Case],
    *,
    lang: str | None = None,
    protocol: str | Path | None = None,
    terms: Sequence[str | Path] = (),
    spec: str | Path | None = None,
    assessor: str | Assessor = "rules",
) -> Iterator[Result]:
    """One result a case, lazily and in order. Terms and specifications are read once."""
    return Scorer(protocol, lang, terms, spec, assessor).score_all(cases)


def pool(results: Iterable[Scores]) -> Scores:
    """A corpus's scores: counts are added, then divided."""
    return compute(Total(result.counts for result in results).tally)


def units(text: str, *, lang: str | None = None, context: str = "", terms: Sequence[str | Path] = ()) -> list[Unit]:
    """The clinical assertions of a text."""
    return Scorer(lang=lang, terms=terms).read(text, context=context).counted
