"""What the page may ask for, checked against the case and turned into decisions.

Asking twice changes nothing more, so the page can repeat a request whose answer it never got.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from clinfid.model.criticality import ErrorType
from clinfid.model.faults import InputError
from clinfid.model.gaps import Label, Slot
from clinfid.model.results import Error
from clinfid.model.review import (
    QUESTIONS,
    SCALES,
    Act,
    Answer,
    Correction,
    Finished,
    GapLabel,
    Mark,
    Question,
    Ruling,
    Specified,
)
from clinfid.model.terms import Span
from clinfid.model.written import WrittenRequirement, WrittenSpecification
from clinfid.review.desk import Desk
from clinfid.review.opinions import agreed_answers, agreed_label, places
from clinfid.runs.store import Key, Scored

Offsets = tuple[int, int]
Wording = Annotated[str, Meta(max_length=200)]
MAX_SECONDS = 24 * 3600


class _Command(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        raise NotImplementedError


def _quote(text: str, at: Offsets | None) -> Span | None:
    if at and not 0 <= at[0] < at[1] <= len(text):
        raise InputError("the selection lies outside the text")
    return Span(*at, text[at[0] : at[1]]) if at else None


class Rule(_Command, frozen=True):
    """On a listed place, by its name; or on a selection, under a new name."""

    name: Annotated[str, Meta(pattern=r"^[\w-]{1,40}$")]
    ruling: Ruling
    type: ErrorType
    critical: bool
    reference: Offsets | None = None
    output: Offsets | None = None
    note: Annotated[str, Meta(max_length=2000)] = ""
    wordings: tuple[Wording, Wording] | None = None

    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        mark = next((place.proposal for place in desk.places(scored) if place.proposal.name == self.name), None)
        if mark is None and self.ruling == "withdrawn":
            return []
        if mark is None:
            quotes = _quote(scored.case.reference, self.reference), _quote(scored.case.output, self.output)
            if not any(quotes):
                raise InputError("select words in the reference, in the output, or in both")
            mark = Mark(self.name, self.ruling, self.type, self.critical, *quotes)
        if self.ruling == "error" and self.type == "OMI" and not mark.reference and mark.machine is None:
            raise InputError("for an omission, select in the reference what was left out")
        if self.ruling == "error" and self.type == "ADD" and not mark.output:
            raise InputError("for an addition, select in the output what was added")
        ruled = replace(mark, ruling=self.ruling, type=self.type, critical=self.critical, note=self.note.strip())
        reopened = [Finished(False)] if self.ruling == "withdrawn" and desk.own(scored.key).finished else []
        return [replace(ruled, wordings=self._wordings() if self.ruling == "equivalent" else None), *reopened]

    def _wordings(self) -> tuple[str, str]:
        one, other = (" ".join(wording.split()) for wording in self.wordings or ("", ""))
        if not all(any(map(str.isalpha, wording)) for wording in (one, other)) or one.casefold() == other.casefold():
            raise InputError("give two different wordings, each with a word in it")
        if not set(one + other).isdisjoint(";；|"):
            raise InputError("give one term on each side, without ; or |")
        return one, other


class Rate(_Command, frozen=True):
    question: Question
    value: int

    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        if self.value not in (scale := SCALES[self.question]):
            raise InputError(f"{self.question} runs from {scale[0]} to {scale[-1]}")
        return [Answer(self.question, self.value)]


class Finish(_Command, frozen=True):
    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        if any(map(desk.needs_ruling, desk.places(scored))):
            raise InputError("confirm or reject each error first")
        if len(desk.own(scored.key).answers) < len(QUESTIONS):
            raise InputError("answer the four questions first")
        return [Finished()]


def agreed_acts(desk: Desk, key: Key, machine: Sequence[Error] = ()) -> list[Act]:
    """The rulings and answers on which all raters agree, where the adjudicator has made none."""
    own, others = desk.own(key), desk.others("errors", key)
    marks = [mark for place in places(machine, others, own) if not place.own and (mark := place.agreed)]
    return [*marks, *(answer for answer in agreed_answers(others) if answer.question not in own.answers)]


class Agree(_Command, frozen=True):
    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        if not desk.seat.gold:
            raise InputError("only an adjudicator takes over the raters' decisions")
        return agreed_acts(desk, scored.key, desk.machine(scored))


class Correct(_Command, frozen=True):
    validated: str
    seconds: Annotated[float, Meta(ge=0, le=MAX_SECONDS)]
    signed: bool

    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        if not self.signed:
            return [Correction(self.validated, self.seconds, signed=False)]
        counts = desk.book.corrected(number, self.validated)
        return [Correction(self.validated, self.seconds, counts.corrections, counts.edits)]


class Tag(_Command, frozen=True):
    """Labels one sentence; without `start`, gives all that have no label the one proposed for them."""

    start: int | None = None
    label: Label = "OK"
    missing: tuple[Slot, ...] = ()

    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        sentences, acts = desk.book.sentences(number), []
        own, others = desk.own(scored.key), desk.others("gaps", scored.key)
        for one in sentences:
            made = GapLabel(Span(one.start, one.end, one.text), "OK", (), one.label, len(sentences))
            if one.start == self.start:
                missing = () if self.label in ("OK", "TEL") else tuple(dict.fromkeys(self.missing))
                return [replace(made, label=self.label, missing=missing)]
            if one.start in own.gaps:
                continue
            shown = made if desk.blind else one
            if proposed := agreed_label(others, one.start) if desk.seat.gold else shown:
                acts.append(replace(made, label=proposed.label, missing=proposed.missing))
        if self.start is not None:
            raise InputError("no sentence begins there")
        return acts if sentences else [GapLabel(Span(0, 0, ""), "OK", sentences=0)]


class Specify(_Command, frozen=True):
    requirements: list[WrittenRequirement]
    frozen: bool = False

    def acts(self, desk: Desk, number: int, scored: Scored) -> Sequence[Act]:
        case, before = scored.case, desk.specified(scored.result.id)
        written = WrittenSpecification(
            id=scored.result.id,
            lang=scored.result.lang,
            protocol=desk.book.protocol,
            context=case.context,
            source=case.reference,
            requirements=[*self.requirements],
        )
        if before == Specified(written, self.frozen):
            return []
        if before and before.frozen:
            raise InputError("this specification is frozen")
        if desk.store.has_opened(desk.seat.name, scored.result.id):
            raise InputError("you have seen an output of this source, so someone else must specify it")
        desk.book.doubts(number, written)
        return [Specified(written, self.frozen)]


Command = Rule | Rate | Finish | Agree | Correct | Tag | Specify


def carry_out(command: Command, desk: Desk, number: int) -> None:
    scored = desk.book.case(number)
    key = ("", scored.result.id) if isinstance(command, Specify) else scored.key
    desk.decide(key, command.acts(desk, number, scored))
