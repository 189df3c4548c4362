"""Phrases to units, each with its polarity, certainty, side and person."""

from msgspec.structs import replace

from clinfid.extract.phrases import Phrase, Phrases
from clinfid.extract.scope import NEGATIONS, Scopes
from clinfid.extract.sentences import Sentence
from clinfid.model.terms import CLINICAL, CONTENT, Span, Term
from clinfid.model.units import Certainty, Unit
from clinfid.text import concepts
from clinfid.text.vocabulary import Vocabulary

_RANKS = {"finding": 9, "drug": 8, "procedure": 7, "device": 7, "substance": 6, "test": 6, "quality": 5, "unknown": 4}
_RANKS |= {"plain": 3, "contrast": 2, "site": 1, "quantity": 0}
_THINGS = CLINICAL - {"quality"} | {"unknown"}
_PREDICATES = {"trend": 6.5, "progress": 9.5, "level": 6.5, "state": 6.5, "action": 6.5}
"""What a negation bears on in "ST not raised" is the predicate, not the thing."""


def rank(term: Term) -> float:
    concept = term.concept
    return -1 if concept.axis == "side" or "implied" in concept.marks else _RANKS[concept.kind]


def foremost(terms: list[Term]) -> tuple[Term, ...]:
    ranks = [_PREDICATES.get(t.concept.axis, 0) * ("implied" not in t.concept.marks) or rank(t) for t in terms]
    return tuple(term for term, own in zip(terms, ranks, strict=True) if own == max(ranks))


def assemble(
    text: str, sentence: Sentence, number: int, words: Vocabulary, punctuated: bool, asked: bool, side: Term | None
) -> tuple[list[Unit], Term | None]:
    """A sentence's units, and the side that its label hands on to the rest of the line."""
    terms = [*sentence.heading, *sentence.terms]
    if CONTENT.isdisjoint([term.concept.kind for term in terms]):
        return [], side
    scopes = Scopes(terms, words, punctuated)
    if len(terms) > len(sentence.heading) > 0 and not any(term.concept.weight for term in sentence.terms):
        scopes.negated.update((0, cue) for cue in sentence.terms if cue.concept.kind in NEGATIONS)
    phrases = Phrases(terms, scopes, words, punctuated)()
    units: list[Unit] = []
    person, clause = None, 0
    for phrase in phrases:
        own = [terms[place] for place in phrase.places]
        clause += not punctuated or not _same_clause(terms, phrase)
        if person and (not punctuated or _returns_to_patient(terms, phrase, words)):
            person = None
        axes = {term.concept.axis for term in own}
        named = _person(terms, phrase, words) if "person" in axes else None
        about = named or person
        # "Her mother has A and B" is about the mother throughout; "A in her mother, and B" is not.
        person = about if not named or named is own[0] else None
        sides = _sides(own) if "side" in axes else []
        if phrase.topic or (sides and side and sides[0].concept.key != side.concept.key):
            side = sides[0] if phrase.topic and len(sides) == 1 else None
        focus = foremost([terms[p] for p in phrase.places if p in scopes.negated]) if scopes.negated else ()
        head = focus[-1] if focus and rank(focus[-1]) > 1 else _head(terms, phrase, words.settings.head_first)
        cue = next(scopes.negated[p] for p in phrase.places if terms[p] is focus[0]) if focus else None
        hedge = next((scopes.hedged[p] for p in phrase.places if p in scopes.hedged), None) if scopes.hedged else None
        certainty: Certainty = "asked" if asked else "definite"
        if not asked and (hedge or (sentence.questioning and phrase is phrases[-1])):
            certainty = "unlikely" if hedge and hedge.concept.kind == "doubt" else "possible"
        start, end = _extent(own, cue, terms, phrase)
        details = [term for term in own if term.concept.axis != "side"] if sides else own
        keys = frozenset([term.concept.key for term in (*details, head)])
        each_side: list[Term | None] = [*sides] or [None]
        for own_side in each_side:
            held = own_side or side
            statement = (keys, held and held.concept.key, about and about.concept.key, certainty, bool(focus))
            units.append(
                Unit(
                    Span(start, end, text[start:end] if start >= 0 else ""),
                    (*details, own_side) if own_side else tuple(details),
                    head if head.concept.axis != "side" or not own_side else own_side,
                    number,
                    clause,
                    (*statement, frozenset([term.concept.key for term in focus])),
                    "absent" if focus else "present",
                    certainty,
                    held,
                    about,
                    sentence.section,
                    focus,
                    cue,
                    hedge,
                    not scopes.ambiguous.isdisjoint(phrase.places)
                    and (not focus or punctuated or phrase.opener == "and"),
                )
            )
    return units, side


def _same_clause(terms: list[Term], phrase: Phrase) -> bool:
    """ "A mass, in the right ovary" is one clause."""
    if phrase.opener != "comma":
        return phrase.opener in ("with", "next", "colon")
    first = phrase.places[0]
    placing = all(terms[place].concept.kind in ("site", "contrast") for place in phrase.places)
    return placing and any(term.concept.kind == "preposition" for term in terms[first - 1 : first])


def _returns_to_patient(terms: list[Term], phrase: Phrase, words: Vocabulary) -> bool:
    lead_in = terms[max(0, phrase.places[0] - 3) : phrase.places[0]]
    return phrase.opener in ("but", "pause") or any(words.has(term.word, "patient") for term in lead_in)


def _head(terms: list[Term], phrase: Phrase, head_first: bool) -> Term:
    if len(phrase.places) == 1 and not phrase.lender:
        return terms[phrase.places[0]]
    lent = [terms[place] for place in phrase.lender.places] if phrase.lender else []
    own = [*(terms[place] for place in phrase.places), *(term for term in lent if term.concept.kind in CLINICAL)]
    head = max(own if head_first else reversed(own), key=rank)
    sites = [term for term in own if term.concept.kind == "site"]
    return sites[0] if sites and head.concept.kind not in _THINGS else head


def _sides(terms: list[Term]) -> list[Term]:
    """ "Bilateral" is a left and a right, which share its span."""
    sides: dict[str, Term] = {}
    for term in terms:
        if term.concept.axis == "side":
            both = term.concept.value == "both"
            for one in (
                [replace(term, concept=concepts.closed("side", v, "both")) for v in ("left", "right")]
                if both
                else [term]
            ):
                sides.setdefault(one.concept.value, one)
    return list(sides.values())


def _person(terms: list[Term], phrase: Phrase, words: Vocabulary) -> Term | None:
    """The relative that a phrase is about, as opposed to one who reports it."""
    for place in phrase.places:
        if terms[place].concept.axis == "person":
            beside = terms[max(0, place - 4) : place + 3]
            companion = any(term.concept.kind == "with" for term in terms[max(0, place - 2) : place])
            if not companion and not any(words.has(term.word, "informs") for term in beside):
                return terms[place]
    return None


def _extent(own: list[Term], cue: Term | None, terms: list[Term], phrase: Phrase) -> tuple[int, int]:
    """A unit's quote holds its negation too, unless other list items stand between."""
    start, end = own[0].start, own[-1].end
    if cue:
        first, last = phrase.places[0], phrase.places[-1]
        for beside in (reversed(terms[max(0, first - 6) : first]), terms[last + 1 : last + 7]):
            for term in beside:
                if term is cue:
                    start, end = min(start, cue.start), max(end, cue.end)
                if term is cue or term.concept.weight:
                    break
    return start, end
