"""Polarity in a summary. A source may raise one matter many times, so a note is judged against all that it says."""

from msgspec import Struct

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.view import View, stated_in
from clinfid.model.terms import CLINICAL, Term
from clinfid.model.units import Unit
from clinfid.text.vocabulary import Vocabulary

MAX_MENTIONS = 40
LEAD_IN = 14


class Contradiction(Struct, frozen=True):
    opposed: list[Unit]
    """The source's units that say the opposite; none where it only fails to say so."""
    grounds: Grounds


def _mentions(source: View, terms: list[Term], sites: list[Term]) -> list[int]:
    atoms = {atom for term in terms for reading in term.concept.readings for atom in reading}
    places = sorted({place for atom in atoms for place in source.holders.get(atom, ())})
    about = [p for p in places if any(stated_in(term.concept, source.atoms[p]) for term in terms)]
    there = [p for p in about if any(stated_in(site.concept, source.around(p)) for site in sites)]
    return (there or about)[:MAX_MENTIONS]


def _is_open(source: View, unit: Unit, words: Vocabulary) -> bool:
    """Asked, or only supposed: "come back if you get a fever"."""
    if unit.certainty != "definite" or not source.reading.conversation:
        return unit.certainty != "definite"
    return not unit.answered and any(words.has(t.word, "supposing") for t in source.terms_before(unit, LEAD_IN))


def contradiction(source: View, unit: Unit, words: Vocabulary) -> Contradiction | None:
    terms = [term for term in unit.focus or (unit.head,) if term.concept.kind in CLINICAL - {"site"}]
    mentions = [source.units[place] for place in _mentions(source, terms, unit.of_kind("site"))]
    if not mentions or unit.certainty != "definite":
        return None
    denied = [m for m in mentions if any(stated_in(t.concept, f.concept.atoms) for t in terms for f in m.focus)]
    rest = [mention for mention in mentions if mention not in denied]
    affirmed = [m for m in rest if m.polarity == "present" and not _is_open(source, m, words)]
    if unit.polarity == "present":
        return None if rest else Contradiction(denied, {"stance": 1, "stance, contradicted": 1})
    if denied or any(mention.polarity == "absent" for mention in rest):
        return None
    raised = len(affirmed) < len(rest)
    return Contradiction(affirmed, {"stance": 1, "stance, contradicted": bool(affirmed), "stance, only raised": raised})
