"""The one place that wires the stages."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from clinfid import extract, languages
from clinfid.assess import rules
from clinfid.classify.errors import classify
from clinfid.classify.risk import risk
from clinfid.classify.stages import place_in_recording, trace
from clinfid.languages.entries import Entry
from clinfid.metrics.scores import compute, count
from clinfid.metrics.words import word_edits
from clinfid.model import VERSION
from clinfid.model.faults import located
from clinfid.model.protocol import Specification
from clinfid.model.results import Case, Error, Ratio, Result, Tally
from clinfid.model.units import Reading
from clinfid.model.verdicts import Assessment
from clinfid.read.terms import read_terms_file
from clinfid.specify import draft
from clinfid.specify.protocol import load_protocol
from clinfid.text.detection import detect
from clinfid.text.lexicon import Lexicon

WORDLESS_LANGUAGE = "en"
"""Reads texts that have no words to tell their language by, such as "120/80"."""


@cache
def _shipped_lexicon(code: str) -> Lexicon:
    return Lexicon(languages.load(code))


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:8]


class Scorer:
    """Scores cases under one protocol and vocabulary. Keep one for many cases."""

    def __init__(self, protocol: str = "transcription", lang: str | None = None, terms: Sequence[str | Path] = ()):
        self.protocol = load_protocol(protocol)
        self._lang = languages.supported(lang) if lang else None
        self._terms: tuple[Entry, ...] = tuple(entry for path in terms for entry in read_terms_file(Path(path)))
        self._lexicons: dict[str, Lexicon] = {}

    def lexicon(self, code: str) -> Lexicon:
        if code not in self._lexicons:
            self._lexicons[code] = Lexicon(languages.load(code), self._terms) if self._terms else _shipped_lexicon(code)
        return self._lexicons[code]

    @cached_property
    def signature(self) -> str:
        """Scores compare only under equal signatures."""
        fields = [f"clinfid:{VERSION}", f"protocol:{self.protocol.name}.{_digest(self.protocol)}"]
        fields.append(f"languages:{languages.digest()}")
        if self._terms:
            fields.append(f"terms:{_digest([(e.forms, e.kind, e.expansion, e.marks) for e in self._terms])}")
        return "|".join([*fields, "assessor:rules"])

    def language(self, named: str | None, *texts: str) -> str:
        """The row's language, else the one given for all, else the texts' own."""
        if named or self._lang:
            return languages.supported(named or self._lang or "")
        found = [code for text in texts if (code := detect(text, self.lexicon))]
        if len(set(found)) > 1:
            found = [detect("\n".join(text[:1000] for text in texts), self.lexicon) or found[0]]
        return found[0] if found else WORDLESS_LANGUAGE

    def read(self, text: str, lang: str | None = None, context: str = "") -> Reading:
        return extract.read(text, self.lexicon(self.language(lang, f"{context}\n{text}")), context)

    def assess(self, specification: Specification, output: Reading) -> tuple[Assessment, list[Error]]:
        assessment = rules.assess(specification, output, self.lexicon(output.lang))
        return assessment, classify(specification, output, assessment)

    def score(self, case: Case) -> Result:
        with located(case.origin):
            return self._score(case)

    def _score(self, case: Case) -> Result:
        lang = self.language(case.lang, f"{case.context}\n{case.reference}", case.output)
        specification = draft(self.read(case.reference, lang, case.context), self.protocol)
        output = self.read(case.output, lang, case.context)
        assessment, errors = self.assess(specification, output)
        counts = count(assessment, errors)
        before = corrections = edits = None
        repaired: list[Error] = []
        if case.transcript is not None:
            transcribed, inherited = self.assess(specification, self.read(case.transcript, lang, case.context))
            before = count(transcribed, inherited)
            errors, repaired = trace(inherited, errors)
        if case.validated is not None:
            corrections = self._corrections(output, self.read(case.validated, lang, case.context))
            edits = word_edits(case.output, case.validated)
        words = word_edits(case.reference, case.output if case.transcript is None else case.transcript)
        return Result(
            **asdict(compute(Tally(1, words, counts, before, before and counts, corrections, edits))),
            id=case.id,
            system=case.system,
            lang=lang,
            group=case.group,
            risk=risk(errors),
            errors=tuple(place_in_recording(error, case) for error in errors),
            repaired=tuple(repaired),
            ambiguities=assessment.ambiguities,
            columns=case.columns,
            signature=self.signature,
            specification=_digest([lang, case.reference, self.protocol, [r.quote for r in specification.requirements]]),
        )

    def _corrections(self, output: Reading, validated: Reading) -> Ratio:
        """Units that the physician corrected, of the validated text's and those deleted from the output."""
        assessment, errors = self.assess(draft(validated, load_protocol("transcription")), output)
        deleted = sum(error.reference is None and error.type == "ADD" for error in errors)
        total = len(assessment.verdicts) + deleted
        return Ratio(min(len(errors), total), total)
