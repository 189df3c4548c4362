"""The one place that wires the gap detector."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from clinfid.gaps.detector import Components, Detector, Evidence
from clinfid.gaps.tables import load_rules
from clinfid.model.faults import located
from clinfid.model.gaps import GapResult, GapSentence
from clinfid.pipeline import Scorer
from clinfid.read.cases import Text

_CONCERN = {"OK": 0, "TEL": 1, "REC": 2, "SEM": 3, "ENC": 3, "SYN": 3}


class GapFinder:
    """Finds gaps under one set of rules and one vocabulary. Keep one for many records."""

    def __init__(
        self,
        lang: str | None = None,
        terms: Sequence[str | Path] = (),
        rules: str | Path | None = None,
        components: Components | None = None,
    ) -> None:
        self._scorer = Scorer(lang=lang, terms=terms)
        self._rules = load_rules(Path(rules) if rules else None)
        self._components = components or Components()
        self._detectors: dict[str, Detector] = {}

    def _detector(self, lang: str) -> Detector:
        if lang not in self._detectors:
            read = partial(self._scorer.read, lang=lang)
            self._detectors[lang] = Detector(read, self._scorer.lexicon(lang), self._rules, self._components)
        return self._detectors[lang]

    def _examine(self, text: Text) -> tuple[str, Detector, Iterator[Evidence]]:
        lang = self._scorer.language(text.lang, f"{text.section}\n{text.context}\n{text.text}")
        detector = self._detector(lang)
        return lang, detector, detector.examine(text.text, text.section, text.context)

    def find(self, text: Text) -> GapResult:
        with located(text.origin):
            lang, detector, evidence = self._examine(text)
            sentences = [detector.sentence(seen, *detector.verdict(seen)) for seen in evidence]
        return _result(text, lang, sentences)


def _result(text: Text, lang: str, sentences: list[GapSentence]) -> GapResult:
    worst = max(sentences, key=lambda sentence: (_CONCERN[sentence.label], sentence.score), default=None)
    if worst is None:
        return GapResult(text.id, lang, "OK", (), 0.0, (), text.columns)
    return GapResult(text.id, lang, worst.label, worst.missing, worst.score, tuple(sentences), text.columns)


def find_gaps(
    text: str,
    *,
    lang: str | None = None,
    section: str = "",
    context: str = "",
    terms: Sequence[str | Path] = (),
    rules: str | Path | None = None,
) -> GapResult:
    """Every sentence of a record, with what it lacks and a question for its author."""
    return GapFinder(lang, terms, rules).find(Text(text, "", "", section=section, context=context))
