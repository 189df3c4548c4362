"""What is asked of the model, and its answers as units and differences."""

from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from clinfid.assess import UndecidedError
from clinfid.assess.llm.endpoint import Endpoint
from clinfid.assess.llm.passages import tokens
from clinfid.assess.llm.replies import Facts, Judgement
from clinfid.assess.quoted import difference, pointing_at, unit_at
from clinfid.model.terms import HEADS, Span, Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Difference
from clinfid.specify.quotes import find_quote

JUDGEMENT_TOKENS = 200
SURROUNDINGS = 120
"""Characters on either side of a fact that the model may see to read it by."""
_NOT_QUOTED = "The model's quote is not in the text."


class Claim(Struct, frozen=True):
    """A unit of one text, to be looked for in the other."""

    unit: Unit
    home: Reading
    other: Reading
    from_source: bool
    waived: frozenset[Term]
    suspected: tuple[Difference, ...]
    """What the rules found."""
    near: int
    """Where in the other text the rules would look."""

    def shown(self) -> dict[str, object]:
        unit, home = self.unit, self.home
        first, last = home.sentences[unit.sentence - (home.conversation and unit.sentence > 0)][0], unit.sentence
        last = home.sentences[min(last + unit.answered, len(home.sentences) - 1)][1]
        start = max(0, home.terms[first].start, unit.span.start - SURROUNDINGS)
        end = min(max(home.terms[last - 1].end, unit.span.end), unit.span.end + SURROUNDINGS)
        fact: dict[str, object] = {"words": unit.span.text, "sentence": home.text[start:end]}
        if unit.head not in unit.terms or unit.head.start < 0:
            fact["about"] = unit.head.concept.value
        if unit.side:
            fact["side"] = unit.side.concept.value
        if unit.polarity == "absent":
            fact["polarity"] = unit.polarity
        if unit.certainty != "definite":
            fact["certainty"] = unit.certainty
        if waived := sorted(filter(None, map(home.quote, self.waived)), key=lambda quote: quote.start):
            fact["need_not_be_stated"] = [quote.text for quote in waived]
        return fact


def _located(quote: str, passage: Span, near: int) -> Span:
    if not (found := find_quote(quote, passage.text, near - passage.start)) or not any(map(str.isalnum, quote)):
        raise UndecidedError(_NOT_QUOTED)
    return Span(passage.start + found.start, passage.start + found.end, found.text)


def _read_judgement(claim: Claim, passage: Span, reply: Judgement) -> tuple[str, Unit | None]:
    if reply.verdict == "missing":
        return reply.verdict, None
    if not (evidence := unit_at(_located(reply.quote, passage, claim.near), claim.other)):
        raise UndecidedError(_NOT_QUOTED)
    return reply.verdict, evidence


def judge(
    endpoint: Endpoint, claim: Claim, passages: list[Span], protocol: dict[str, object]
) -> tuple[bool, Unit | None, tuple[Difference, ...]]:
    """One passage that states the fact settles it. That none does is known only once all have answered."""
    verdict, evidence, failure = "missing", None, None
    for passage in sorted(passages, key=lambda p: abs((p.start + p.end) // 2 - claim.near)):
        # The text comes before the fact, so that a server can reuse its work on it.
        data = {"protocol": protocol, "text": passage.text, "fact": claim.shown()}
        try:
            said, found = endpoint.ask(
                "judge", data, Judgement, JUDGEMENT_TOKENS, partial(_read_judgement, claim, passage)
            )
        except UndecidedError as fault:
            failure = fault
            continue
        if said == "stated":
            return True, found, ()
        if verdict == "missing":
            verdict, evidence = said, found
    if failure:
        raise failure
    return False, *_failure(claim, verdict, evidence)


def _failure(claim: Claim, verdict: str, evidence: Unit | None) -> tuple[Unit | None, tuple[Difference, ...]]:
    unit = claim.unit
    if evidence and verdict == "polarity":
        evidence = replace(evidence, polarity="absent" if unit.polarity == "present" else "present")
    if evidence and verdict == "certainty" and evidence.certainty == unit.certainty:
        evidence = replace(evidence, certainty="possible" if unit.certainty == "definite" else "definite")
    attribute = "wording" if verdict in ("missing", "detail_missing", "entity") else verdict
    one_sided = verdict in ("missing", "detail_missing")
    # Where the rules saw the same kind of change, they know which words it is in.
    seen = [d for d in claim.suspected if d.attribute == attribute and one_sided != bool(d.reference and d.output)]
    if seen and verdict != "missing":
        return evidence, tuple(replace(one, evidence=1.0) for one in seen)
    if verdict == "detail_missing":
        whole = pointing_at(unit, attribute)
        return evidence, (Difference(attribute, *((whole, None) if claim.from_source else (None, whole))),)
    return evidence, (difference(attribute, *((unit, evidence) if claim.from_source else (evidence, unit))),)


def _read_facts(reading: Reading, passage: Span, reply: Facts) -> list[Unit]:
    units, near = [], passage.start
    for fact in reply.facts:
        quote = _located(fact.quote, passage, near)
        near = quote.end
        if unit := unit_at(quote, reading):
            statement = (*unit.statement, fact.polarity, fact.certainty)
            units.append(replace(unit, polarity=fact.polarity, certainty=fact.certainty, statement=statement))
    if not units and any(passage.start <= u.span.start < passage.end and u.of_kind(*HEADS) for u in reading.counted):
        # An empty list would leave nothing to fail.
        raise UndecidedError("The model listed no fact in a passage that names a finding, drug or test.")
    return units


def extract(endpoint: Endpoint, reading: Reading, limit: int, passage: Span) -> list[Unit]:
    # A model that repeats itself is stopped early, where the passage is short.
    limit = min(limit, 100 + int(10 * tokens(passage.text)))
    return endpoint.ask("extract", {"text": passage.text}, Facts, limit, partial(_read_facts, reading, passage))
