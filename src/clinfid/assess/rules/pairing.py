"""Which lost term was replaced by which new one. A wrong value is one error, not an omission and an addition."""

from rapidfuzz import fuzz

from clinfid.assess.rules.kinship import OPEN, Kinship
from clinfid.assess.rules.residue import LOST, NEARBY, Residue, regions
from clinfid.assess.rules.view import View
from clinfid.model.terms import Concept

Pair = tuple[Residue, Residue]
ALIKE, ENOUGH = 3.0, 3.4
MAX_RIVALS = 60
_SCALES = frozenset({"trend", "level", "progress", "state", "size"})
TIMES = frozenset({"time", "course", "order", "day", "action", "progress", "trend", "activity"})


class Pairing:
    def __init__(self, source: View, output: View, lost: list[Residue], new: list[Residue], kinship: Kinship) -> None:
        self._source, self._output = source, output
        self.pairs: list[Pair] = []
        self.rivals = self._rivals(lost, new)
        """For each term, the other text's unexplained terms in its region."""
        self.explained = self._explained(lost, new, kinship)
        candidates = [
            (affinity, ours, theirs)
            for ours in lost
            if ours not in self.explained
            for theirs in self.rivals[ours]
            if theirs not in self.explained and (affinity := self._affinity(ours, theirs)) >= ENOUGH
        ]
        candidates.sort(key=lambda candidate: -candidate[0])
        self.paired: set[Residue] = set()
        for _, ours, theirs in candidates:
            if ours not in self.paired and theirs not in self.paired and self._is_replacement(ours, theirs):
                self.pairs.append((ours, theirs))
                self.paired.update((ours, theirs))

    def _rivals(self, lost: list[Residue], new: list[Residue]) -> dict[Residue, list[Residue]]:
        rivals: dict[Residue, list[Residue]] = {residue: [] for residue in (*lost, *new)}
        by_unit: dict[int, list[Residue]] = {}
        pointing: dict[int, set[int]] = {}
        for residue in new:
            by_unit.setdefault(residue.place, []).append(residue)
        for place in by_unit:
            for region in regions(self._output, self._source, place):
                pointing.setdefault(region, set()).add(place)
        for ours in lost:
            places = {near for r in regions(self._source, self._output, ours.place) for near in self._output.window(r)}
            places.update(*(pointing.get(near, ()) for near in self._source.window(ours.place)))
            rivals[ours] = [theirs for place in sorted(places) for theirs in by_unit.get(place, ())][:MAX_RIVALS]
            for theirs in rivals[ours]:
                rivals[theirs].append(ours)
        return rivals

    def _explained(self, lost: list[Residue], new: list[Residue], kinship: Kinship) -> set[Residue]:
        explained: set[Residue] = set()
        by_unit: dict[int, list[Residue]] = {}
        for ours in lost:
            by_unit.setdefault(ours.place, []).append(ours)
            for theirs in self.rivals[ours]:
                if LOST in (ours.found, theirs.found) and kinship.same(ours, theirs):
                    explained.update((ours, theirs))
        for run in by_unit.values():
            if self.rivals[run[0]] and any(residue.found == LOST for residue in run):
                explained.update(kinship.same_phrases(run, self.rivals[run[0]]))
        for view, other, residue in ((self._source, self._output, lost), (self._output, self._source, new)):
            for one in residue:
                if one.found != NEARBY and one not in explained and (echo := kinship.echo(one, view, other)):
                    explained.add(one)
                    explained.update(r for r in self.rivals[one] if r.term.start < echo[1] and echo[0] < r.term.end)
        return explained

    def facing(self, ours: Residue, theirs: Residue) -> bool:
        return (
            self._source.counterpart.get(ours.place) == theirs.place
            or self._output.counterpart.get(theirs.place) == ours.place
        )

    def same_slot(self, ours: Residue, theirs: Residue) -> int:
        """On how many sides the two terms have the same neighbour."""
        return sum(
            a == b
            for a, b in zip(self._source.neighbours(ours.term), self._output.neighbours(theirs.term), strict=True)
        )

    def _affinity(self, ours: Residue, theirs: Residue) -> float:
        likeness = likeness_of(ours, theirs)
        facing = self.facing(ours, theirs)
        # A side that one text has nowhere took the place of the other's, however the words around were grouped.
        facing = facing or _is_new_side(ours, theirs)
        if not likeness or (NEARBY in (ours.found, theirs.found) and (likeness < ALIKE or not facing)):
            return 0.0
        strangers = ours.place not in self._source.counterpart and theirs.place not in self._output.counterpart
        place = 2 if facing else 1.2 if strangers else 0.4
        lost = (ours.found == LOST) + (theirs.found == LOST)
        spelling = fuzz.ratio(ours.term.word, theirs.term.word) / 100
        weight = min(ours.term.concept.weight, theirs.term.concept.weight)
        return likeness + place + 0.7 * self.same_slot(ours, theirs) + 0.5 * (lost - 2) + spelling + 0.3 * weight

    def _is_replacement(self, ours: Residue, theirs: Residue) -> bool:
        """A term that the other text still has was replaced only if it now has it less often."""
        source, output = self._source.mentions, self._output.mentions
        gone = ours.found == LOST or output[ours.term.concept.key] < source[ours.term.concept.key]
        come = theirs.found == LOST or source[theirs.term.concept.key] < output[theirs.term.concept.key]
        closed = bool(ours.term.concept.axis or ours.term.quantity)
        if LOST in (ours.found, theirs.found):
            return (gone and come) or (closed and likeness_of(ours, theirs) > ALIKE and self.facing(ours, theirs))
        return gone and come and likeness_of(ours, theirs) >= ALIKE and self.facing(ours, theirs)


def _is_new_side(ours: Residue, theirs: Residue) -> bool:
    sides = [
        r.term.concept for r in (ours, theirs) if r.term.concept.axis == "side" and "both" not in r.term.concept.marks
    ]
    return len(sides) == 2 and LOST in (ours.found, theirs.found)


def contrasting(ours: Residue, theirs: Residue) -> tuple[Concept, Concept] | None:
    """The two values of one contrast set, where the terms or their missing parts are such."""
    for one, other in ((ours.term.concept, theirs.term.concept), (ours.core, theirs.core)):
        if one.axis and one.key != other.key and (one.axis == other.axis or {one.axis, other.axis} <= _SCALES):
            return one, other
    return None


def likeness_of(ours: Residue, theirs: Residue) -> float:
    """How well one term could take the other's place."""
    one, other = ours.term.concept, theirs.term.concept
    first, second = ours.term.quantity, theirs.term.quantity
    if first and second:
        return 4.0 if first.dimension == second.dimension or first.values == second.values else 2.5
    if first or second:
        numbered = "number" in (ours.core.kind, theirs.core.kind)
        return 3.0 if numbered else 1.5 if {one.axis, other.axis} & {"schedule", "daytime", "day"} else 0.0
    if contrast := contrasting(ours, theirs):
        return 4.0 if contrast[0].axis == contrast[1].axis else 3.2
    if {one.axis, other.axis} <= TIMES:
        return 2.5
    if "side" in (one.axis, other.axis) or "implied" in one.marks | other.marks:
        return 0.0
    if one.kind == other.kind:
        return 1.5 if one.kind == "contrast" else 2.0 if one.kind in ("plain", "unknown") else ALIKE
    kinds = {one.kind, other.kind}
    return 2.0 if "unknown" in kinds and "contrast" not in kinds else 1.5 if kinds <= OPEN | {"drug"} else 1.0
