"""Observations for a transcript of a conversation. It rewords nothing, so a lost word matters as much as it tells."""

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.residue import LOST, Residue
from clinfid.assess.rules.view import View
from clinfid.model.terms import CLINICAL


def _is_name(view: View, residue: Residue) -> bool:
    """A person, a place, a spelt letter, or an interjection that looks like an abbreviation."""
    term = residue.term
    written = view.reading.text[term.start : term.end]
    abbreviates = len(term.word) < 3 and term.concept.kind in CLINICAL and len(term.concept.value) > 2 * len(term.word)
    if term.word.isascii() and (len(term.word) == 1 or (abbreviates and not written.isupper())):
        return True
    return term.concept.kind in ("unknown", "plain") and written.istitle() and view.neighbours(term)[0] != ""


def _telling(view: View, residue: Residue) -> float:
    """A stray everyday word in the output misleads less than the loss of one that was said."""
    concept = residue.term.concept
    if "implied" in concept.marks or _is_name(view, residue):
        return 0.0
    weight = concept.weight * (0.6 + 0.4 * residue.missing) * (1 if residue.found == LOST else 0.5)
    if concept.kind in ("plain", "unknown"):
        weight *= 0.85
    if residue.term.quantity and not residue.term.quantity.dimension:
        weight *= 0.6
    return weight if view.is_source else weight * (0.7 if concept.kind in CLINICAL | {"quantity"} else 0.35)


def misheard(*changed: tuple[View, Residue]) -> Grounds:
    return {"speech": 1, "speech, telling": max(_telling(*one) for one in changed)}
