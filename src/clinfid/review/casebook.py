"""The cases of a run by their number, and what the engine makes of each."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from clinfid.assess import ENGINE
from clinfid.gap_pipeline import GapFinder
from clinfid.metrics.scores import compute
from clinfid.model.faults import InputError
from clinfid.model.gaps import GapSentence
from clinfid.model.protocol import Protocol, Specification
from clinfid.model.results import Case, Result, Tally
from clinfid.model.review import Mark
from clinfid.model.units import Reading
from clinfid.model.verdicts import Assessment
from clinfid.model.written import Filed, WrittenRequirement, WrittenSpecification
from clinfid.pipeline import Scorer
from clinfid.read.cases import Text
from clinfid.review.human import Human
from clinfid.runs.store import Key, Run, Scored
from clinfid.specify import digest
from clinfid.specify.protocol import shipped
from clinfid.specify.written import write_out

CACHED_CASES = 32
_SAMPLE = "Paracetamol 500 mg."
_NAMED_FILES = {"terms": "--terms", "specification": "--spec"}


class Listed(Struct, frozen=True):
    """What the queue needs of a case. The texts stay on disk."""

    number: int
    key: Key
    offset: int
    lang: str
    risk: float
    critical: int
    errors: int


class Casebook:
    def __init__(
        self, run: Run, terms: Sequence[Path] = (), spec: Path | None = None, gap_rules: Path | None = None
    ) -> None:
        self.run, self._stamp = run, self._stamped(run)
        self.listed: list[Listed] = []
        for number, (offset, scored) in enumerate(run.with_offsets()):
            result = scored.result
            critical = sum(error.critical for error in result.errors)
            self.listed.append(
                Listed(number, scored.key, offset, result.lang, result.risk, critical, len(result.errors))
            )
        if not self.listed:
            raise InputError(f"{run.path} holds no case")
        # Risk saturates in long cases, where the count of critical errors still tells them apart.
        self.by_risk = sorted(self.listed, key=lambda one: (-min(one.risk, 0.99), -one.critical))
        self.shuffled = sorted(self.listed, key=lambda one: digest(one.key))
        """An order that gives nothing away, and is the same for all raters, so that their first cases overlap."""
        self.sources = sorted({one.key[1]: one for one in reversed(self.listed)}.values(), key=lambda one: one.number)
        self._scorer = Scorer("transcription", terms=terms, spec=spec)
        try:
            self._scorer.protocol = msgspec.convert(run.header.protocol, Protocol)
        except msgspec.ValidationError as fault:
            raise InputError(f"{run.path}: its protocol is not one that this clinfid reads: {fault}") from None
        self._gaps = GapFinder(terms=terms, rules=gap_rules)
        self.source = lru_cache(CACHED_CASES)(self._source)
        self.sentences = lru_cache(CACHED_CASES)(self._sentences)
        self._assessed = lru_cache(CACHED_CASES)(self._assess)

    @staticmethod
    def _stamped(run: Run) -> tuple[int, int]:
        status = run.path.stat()
        return status.st_size, status.st_mtime_ns

    def case(self, number: int) -> Scored:
        if not 0 <= number < len(self.listed):
            raise InputError(f"there is no case {number}")
        if not self.run.path.exists() or self._stamped(self.run) != self._stamp:
            raise InputError(f"{self.run.path} changed during the review; put it back, and start clinfid review again")
        return self.run.at(self.listed[number].offset)

    def warm(self) -> None:
        """Loads each language, so that no page waits for it."""
        for lang in {one.lang for one in self.listed}:
            self._scorer.score(Case(_SAMPLE, _SAMPLE.upper(), lang=lang))
            next(self._gaps.find([Text(_SAMPLE, "", "", lang=lang)]))

    @property
    def lacking(self) -> list[str]:
        """The options that differ from the run's. A run names its terms and specifications, and does not hold them."""
        ours, theirs = (
            dict(field.partition(":")[::2] for field in signature.split("|"))
            for signature in (self._scorer.signature, self.run.header.signature)
        )
        return [option for field, option in _NAMED_FILES.items() if ours.get(field) != theirs.get(field)]

    @property
    def protocol(self) -> str:
        """As a written specification would name it; a file's path is not kept in a run."""
        return self._scorer.protocol.name if self._scorer.protocol.name in shipped() else ""

    def _source(self, number: int) -> Reading:
        scored = self.case(number)
        return self._scorer.read(scored.case.reference, scored.result.lang, scored.case.context)

    def _sentences(self, number: int) -> tuple[GapSentence, ...]:
        scored = self.case(number)
        with ENGINE:
            return next(self._gaps.find([Text(scored.case.output, "", "", lang=scored.result.lang)])).sentences

    def _written(self, number: int) -> Filed | None:
        return self._scorer.written_for(self.case(number).case) if self._scorer.written else None

    def _assess(self, number: int) -> tuple[Specification, Reading, Assessment]:
        scored = self.case(number)
        specification = self._scorer.specify(self.source(number), self._written(number))
        output = self._scorer.read(scored.case.output, scored.result.lang, scored.case.context)
        return specification, output, self._scorer.assess(specification, output)[0]

    def draft(self, number: int) -> list[WrittenRequirement]:
        if filed := self._written(number):
            entries = filed.written.entries
        else:
            drafted = self._scorer.specify(self.source(number))
            both = zip(write_out(drafted), drafted.requirements, strict=True)
            entries = [replace(entry, at=requirement.unit.span.start) for entry, requirement in both]
        return [replace(entry, id=entry.id or str(at)) for at, entry in enumerate(entries, 1)]

    def doubts(self, number: int, written: WrittenSpecification) -> list[str]:
        """Refuses a specification that `clinfid score --spec` would, and gives the warnings that it would."""
        origins = tuple(f"“{(entry.text or entry.quote)[:40]}”" for entry in written.entries)
        with ENGINE:
            self._scorer.doubts.clear()
            self._scorer.specify(self.source(number), Filed(written, "", origins))
            return list(self._scorer.doubts)

    def corrected(self, number: int, validated: str) -> Tally:
        """The counts behind CCB and the editing burden."""
        scored = self.case(number)
        case = replace(scored.case, lang=scored.result.lang, transcript=None, validated=validated)
        return self._scorer.score(case).counts

    def rescored(self, number: int, errors: Iterable[Mark], validated: str | None = None) -> Scored:
        """The case as the `human` assessor scores it."""
        scored = self.case(number)
        specification, output, engine = self._assessed(number)
        human = Human(errors, scored.result.errors, engine)
        result: Result = human.result(scored, human.assess(specification, output, self._scorer.lexicon(output.lang)))
        if validated is None:
            return Scored(scored.case, result)
        own = self.corrected(number, validated)
        tally = replace(result.counts, corrections=own.corrections, edits=own.edits)
        return Scored(replace(scored.case, validated=validated), replace(result, **asdict(compute(tally))))
