"""The terms that the other text does not state where it should."""

from msgspec import Struct

from clinfid.assess.rules.view import View, stated_in
from clinfid.model.terms import Concept, Term
from clinfid.model.units import Unit

LOST, ELSEWHERE, NEARBY = "lost", "elsewhere", "nearby"


class Residue(Struct, eq=False, gc=False):
    term: Term
    place: int
    unit: Unit
    found: str
    """Where the other text has it: nowhere (lost), elsewhere, or nearby but in another unit."""
    core: Concept
    """The one part of the term that is missing, or else the whole."""
    missing: float
    """The share of the term's parts that is missing."""
    spoken: bool
    """Whether it is written without digits."""


def regions(view: View, other: View, place: int) -> set[int]:
    """The other text's units, in whose windows a unit's details may be found."""
    window = view.window(place)
    if view.reading.conversation and other.reading.conversation:
        found = {view.expected[place], view.counterpart.get(place, view.expected[place])}
    else:
        found = {view.counterpart[near] for near in window if near in view.counterpart}
    if not found or place not in view.counterpart:
        # A unit with nothing in common is sought between its neighbours' counterparts.
        before = view.counterpart.get(window[0] - 1, -1) if not found else view.counterpart.get(place - 1, -2)
        after = (
            view.counterpart.get(window[-1] + 1, len(other.units)) if not found else view.counterpart.get(place + 1, -2)
        )
        found |= {near for near in (before + 1, after - 1) if near not in other.settled}
    return {near for near in found if 0 <= near < len(other.units)}


def find_residue(view: View, other: View) -> list[Residue]:
    residue = []
    pointing: dict[int, list[int]] = {}
    for theirs, ours in other.counterpart.items():
        if theirs not in other.settled:
            pointing.setdefault(ours, []).append(theirs)
    for place, unit in enumerate(view.units):
        if place in view.settled or unit.span.start < 0:
            continue
        counterpart = view.counterpart.get(place)
        in_context = counterpart is None or other.units[counterpart].terms[0].start < 0
        beside = frozenset() if counterpart is None or in_context else other.atoms[counterpart]
        absent = [term for term in unit.terms if term.start >= 0 and not stated_in(term.concept, beside)]
        if not absent:
            continue
        region = regions(view, other, place).union(pointing.get(place, ()))
        nearby = frozenset().union(*map(other.around, region))
        for term in absent:
            concept = term.concept
            if term in view.twins and view.reading.conversation:
                continue
            if stated_in(concept, nearby):
                found = NEARBY
            else:
                whole = concept.readings[0] <= other.everything or (
                    concept.kind != "quantity" and _named(concept, other)
                )
                found = ELSEWHERE if whole else LOST
            parts = [part for part in concept.parts if not stated_in(part, beside if found == NEARBY else nearby)]
            partial = 0 < len(parts) < len(concept.parts)
            core = parts[0] if partial and len(parts) == 1 else concept
            missing = len(parts) / len(concept.parts) if partial else 1.0
            residue.append(
                Residue(term, place, unit, found, core, missing, not view.reading.text[term.start].isdigit())
            )
    return residue


def _named(concept: Concept, other: View) -> bool:
    """Whether one unit anywhere states the concept: words scattered over a text do not add up to it."""
    for reading in concept.readings[1:]:
        holders = min((other.holders.get(atom, ()) for atom in reading), key=len)
        if any(reading <= other.atoms[holder] for holder in holders[:20]):
            return True
    return False
