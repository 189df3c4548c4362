"""A negation that one text has and the other lacks at the very same place."""

from collections.abc import Iterator

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.view import View
from clinfid.extract.scope import NEGATIONS
from clinfid.model.terms import CLINICAL
from clinfid.model.units import Unit


def unmatched_denials(view: View, other: View) -> Iterator[tuple[Unit, Unit, Grounds]]:
    """Each denial whose words the other text has in place without it, and the unit that has them."""
    for unit in view.units:
        cue = unit.cue
        if cue is None or unit.answered or cue in view.twins or cue.start < 0:
            continue
        twin = next((view.twins[term] for term in unit.focus if view.twins.get(term) in other.owner), None)
        if twin is None:
            continue
        claim = other.units[other.owner[twin]]
        reach = view.distance(cue, other.twins[twin])
        # A negation that the alignment gave to no other word may be this one, said in other words or another order.
        free = [t for t in other.terms_around(twin, reach + 3) if t.concept.kind in NEGATIONS and t not in other.twins]
        if not free and claim.polarity == "present":
            clinical = any(term.concept.kind in CLINICAL - {"site"} or term.concept.axis for term in unit.focus)
            grounds: Grounds = {
                "denial unmatched": 1,
                "denial unmatched, of a clinical word": clinical,
                "denial unmatched, far from its word": reach > 5,
            }
            yield unit, claim, grounds
