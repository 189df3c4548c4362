"""One term in the place of another, where a text names both of them elsewhere too.

A report says "left" and "right" many times, so either is always found nearby. What gives a slip away is the count:
one is said less often, the other more often, and the odd mentions keep the same company.
"""

from bisect import bisect_left
from collections import Counter
from math import inf

from msgspec import Struct

from clinfid.assess.rules.view import View, stated_in
from clinfid.model.terms import CLINICAL, Term

Company = dict[str, float]
NEARNESS = (1.0, 0.6, 0.3)
ENOUGH = 1.0
SAME_SIDE = 0.8
RIVALS = 8
"""In a long text, only so many mentions before and after a term's own offset are compared with it."""
_SIDES = {"side:left", "side:right", "side:both"}


class Slot(Struct, frozen=True, gc=False):
    ours: Term
    theirs: Term
    likeness: float
    """How much company the two share, from 0 to 1."""
    counted: bool
    """Whether the one is said less often and the other more often."""


def find_slots(source: View, output: View) -> list[Slot]:
    said = _said(source), _said(output)
    counts = [Counter(term.concept.key for term in terms) for terms in said]
    fewer, more = set(counts[0] - counts[1]), set(counts[1] - counts[0])
    if not fewer and not more:
        return []
    keys = fewer | more | _SIDES
    ours, theirs = _mentions(source, said[0], keys), _mentions(output, said[1], keys)
    alike: dict[tuple[str, str], list[Term]] = {}
    for new, company in theirs.items():
        for key in (new.concept.key, *company):
            alike.setdefault((sort_of(new), key), []).append(new)
    matches = []
    for old, company in ours.items():
        sort = sort_of(old)
        rivals = (new for key in (old.concept.key, *company) for new in _nearest(alike.get((sort, key), []), old))
        for new in dict.fromkeys(rivals):
            shared = sum(min(nearness, theirs[new].get(key, 0)) for key, nearness in company.items())
            counted = (old.concept.key in fewer) + (new.concept.key in more)
            if old.concept.key == new.concept.key or "both" in old.concept.marks | new.concept.marks:
                # Rewording drops and adds sides freely, so their count says less than their company.
                matches.append((shared + (SAME_SIDE if sort == "side" else inf), shared, old, new, 0))
            elif shared >= ENOUGH and counted > (sort != "side") and not _overlap(old, new):
                matches.append((shared, shared, old, new, counted))
    slots, taken = [], set[tuple[bool, Term]]()
    for _, shared, old, new, counted in sorted(matches, key=lambda match: (-match[0], -match[1])):
        if taken.isdisjoint(ends := ((True, old), (False, new))):
            taken.update(end for end in ends if "both" not in end[1].concept.marks)
            if counted:
                slots.append(Slot(old, new, shared / (2 * sum(NEARNESS)), counted == 2))
    return slots


def sort_of(term: Term) -> str:
    """Terms of one sort can stand for each other. It is empty for those that are not compared."""
    concept = term.concept
    if term.quantity:
        return "code" if term.quantity.shape == "code" else f"quantity {term.quantity.dimension}"
    if concept.axis == "side":
        return "side"
    return concept.kind if concept.kind in CLINICAL and "unlisted" not in concept.marks else ""


def _overlap(old: Term, new: Term) -> bool:
    """A narrower term, or a part of a ratio or range that was read as a number of its own."""
    if old.quantity and new.quantity and len(old.quantity.values) != len(new.quantity.values):
        return not set(old.quantity.values).isdisjoint(new.quantity.values)
    return stated_in(old.concept, new.concept.atoms)


def _said(view: View) -> list[Term]:
    return [t for t in view.reading.terms if t.quantity or (t.concept.weight and "implied" not in t.concept.marks)]


def _mentions(view: View, said: list[Term], keys: set[str]) -> dict[Term, Company]:
    """The mentions outside the passages that both texts share."""
    return {
        term: {
            said[near].concept.key: NEARNESS[step - 1]
            for step in range(len(NEARNESS), 0, -1)
            for near in (place - step, place + step)
            if 0 <= near < len(said)
        }
        for place, term in enumerate(said)
        if term.concept.key in keys and term not in view.twins and sort_of(term)
    }


def _nearest(terms: list[Term], term: Term) -> list[Term]:
    middle = bisect_left(terms, term.start, key=lambda other: other.start)
    return terms[max(0, middle - RIVALS) : middle + RIVALS]
