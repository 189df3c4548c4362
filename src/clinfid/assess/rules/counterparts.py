"""Finding, for each unsettled unit, the other text's unit that bears most on it."""

from bisect import bisect_left

from clinfid.assess.rules.view import View, share_stated
from clinfid.model.terms import Term
from clinfid.model.units import Unit

SAME_PASSAGE = 8
"""A transcript keeps the order of its conversation, so a unit further away than this is another remark."""
NEAREST = 6
"""Of a word that a long text repeats, only the mentions nearest to the expected place are candidates."""


def find_counterparts(view: View, other: View, anywhere: bool) -> None:
    claimed = {view.counterpart[place] for place in view.settled}
    for place, unit in enumerate(view.units):
        if place not in view.settled and place not in view.pinned:
            fits = [
                (fit, -abs(candidate - view.expected[place]), candidate)
                for candidate in _candidates(unit, other, view.expected[place], anywhere)
                if (fit := _fit(view, place, other, candidate, candidate in claimed, anywhere)) > 0
            ]
            if fits:
                view.counterpart[place] = max(fits)[2]


def _anchors(term: Term) -> bool:
    concept = term.concept
    return concept.kind != "contrast" or not concept.value.isascii() or ":" not in concept.key


def _candidates(unit: Unit, other: View, expected: int, anywhere: bool) -> set[int]:
    terms = [term for term in (*unit.terms, unit.head) if _anchors(term)] or unit.terms
    reach = NEAREST * 3 if anywhere else NEAREST
    candidates: set[int] = set()
    for atom in frozenset().union(*(reading for term in terms for reading in term.concept.readings)):
        holders = other.holders.get(atom, ())
        middle = bisect_left(holders, expected)
        candidates.update(holders[max(0, middle - reach) : middle + reach])
    return candidates


def _fit(view: View, place: int, other: View, candidate: int, claimed: bool, anywhere: bool) -> float:
    unit, theirs = view.units[place], other.units[candidate]
    distance = abs(candidate - view.expected[place])
    if view.reading.conversation and not anywhere and distance > SAME_PASSAGE:
        return 0.0
    atoms = other.atoms[candidate]
    shared = missing = 0.0
    for term in unit.terms:
        share = share_stated(term.concept, atoms)
        weight = term.concept.weight * (
            3
            if term in unit.focus and len(unit.focus) < 3
            else 1.5
            if term is unit.head
            else 0.5
            if term.quantity
            else 1
        )
        shared += weight * share / (1 + 0.1 * min(4, len(other.holders.get(term.concept.key, ()))))
        missing += weight * (1 - share)
    if unit.head not in unit.terms:
        shared += 0.3 * share_stated(unit.head.concept, atoms)
    if not shared:
        return 0.0
    around, ours = other.around(candidate), view.around(place)
    nearby = [term for neighbour in view.window(place) for term in view.units[neighbour].terms]
    context = sum(term.concept.key in around for term in nearby) / len(nearby)
    surplus = sum(term.concept.weight for term in theirs.terms if term.concept.key not in view.atoms[place])
    fit = shared + 0.4 * context - 0.05 * surplus + 0.25 * (unit.polarity == theirs.polarity)
    fit += 0.1 * (unit.certainty == theirs.certainty) + 0.1 * (theirs.head.concept.key in ours)
    if unit.side and theirs.side:
        fit += 0.15 if unit.side.concept.key == theirs.side.concept.key else 0.0
    if claimed and missing:
        fit -= 0.6
    if view.reading.conversation and not anywhere:
        fit += 0.6 / (1 + distance)
    return max(fit, 0.01)
