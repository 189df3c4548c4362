"""Two readings compared: the stages of the rules, in order."""

from clinfid.assess.rules.alignment import align
from clinfid.assess.rules.attributes import Attributes
from clinfid.assess.rules.counterparts import find_counterparts
from clinfid.assess.rules.evidence import Grounds, weigh
from clinfid.assess.rules.gist import Gist
from clinfid.assess.rules.hearing import misheard
from clinfid.assess.rules.kinship import Kinship
from clinfid.assess.rules.losses import alone, moved
from clinfid.assess.rules.negations import unmatched_denials
from clinfid.assess.rules.order import reversals
from clinfid.assess.rules.pairing import Pairing
from clinfid.assess.rules.replacements import exchange, in_slot, pair
from clinfid.assess.rules.residue import LOST, NEARBY, Residue, find_residue
from clinfid.assess.rules.scene import Scene
from clinfid.assess.rules.slots import find_slots
from clinfid.assess.rules.stances import contradiction
from clinfid.assess.rules.swaps import find_swaps
from clinfid.assess.rules.view import View
from clinfid.model.protocol import Matching
from clinfid.model.terms import Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Ambiguity, Difference, combined
from clinfid.text.lexicon import Lexicon
from clinfid.text.vocabulary import Vocabulary

SURE, REPORTED = 0.8, 0.5
_DECISIVE = ("value", "unit", "side", "action")
Finding = tuple[bool, Unit | None, tuple[Difference, ...]]
"""Whether the other text states a unit, the unit there that bears on it, and the differences."""


class Comparison:
    def __init__(self, source: Reading, output: Reading, lexicon: Lexicon, matching: Matching) -> None:
        self._source, self._output = ours, theirs = View(source, is_source=True), View(output, is_source=False)
        self._matching = matching
        self._differences: dict[Unit, list[Difference]] = {}
        self._evidence: dict[Unit, Unit] = {}
        self.ambiguities: list[Ambiguity] = []
        anywhere = self._anywhere = matching.reach == "document"
        align(ours, theirs)
        find_counterparts(ours, theirs, anywhere)
        find_counterparts(theirs, ours, anywhere)
        lost, new = find_residue(ours, theirs), find_residue(theirs, ours)
        swaps = [] if anywhere else find_swaps(ours, theirs)
        exchanged = {term.concept.key for swap in swaps for term in (swap.ours, swap.owner)}
        lost, new = (
            [r for r in residue if r.found == LOST or r.term.concept.key not in exchanged] for residue in (lost, new)
        )
        pairing = Pairing(ours, theirs, lost, new, Kinship(lexicon))
        self._scene = Scene(ours, theirs, lost, new, pairing, lexicon.words)
        for view, other in ((ours, theirs), (theirs, ours)):
            self._evidence |= {view.units[place]: other.units[there] for place, there in view.counterpart.items()}
        for swap in swaps:
            units = ours.units[ours.owner[swap.ours]], theirs.units[theirs.owner[swap.theirs]]
            self._record("owner", swap.ours, swap.theirs, exchange(self._scene, swap), *units)
        for one, other_one in pairing.pairs:
            attribute, grounds = pair(self._scene, one, other_one)
            same_thing = one.unit.head.concept.key == other_one.unit.head.concept.key
            if anywhere and not (attribute in _DECISIVE and same_thing and other_one.found == LOST):
                continue
            if source.conversation and attribute not in _DECISIVE and "contrast" not in grounds:
                grounds = misheard((ours, one), (theirs, other_one))
            self._record(attribute, one.term, other_one.term, grounds, one.unit, other_one.unit)
        for cue, turned in [] if source.conversation else reversals(ours, theirs, lexicon.words):
            units = ours.units[ours.owner[cue]], theirs.units[theirs.owner[turned]]
            if not any(d.attribute == "order" for d in self._differences.get(units[0], ())):
                self._record(
                    "order",
                    cue,
                    turned,
                    {"order turned": 1, "order turned, by the same word": cue.word == turned.word}
                    | self._scene.setting(ours, cue, ours.owner[cue], "order"),
                    *units,
                )
        if not anywhere:
            self._compare_denials(ours, theirs)
            self._compare_denials(theirs, ours)
        accounted = self._compare_attributes(ours, theirs) | self._compare_attributes(theirs, ours)
        if not anywhere and not source.conversation:
            accounted |= self._compare_slots(pairing, exchanged)
        if anywhere:
            self._compare_stances(lexicon.words)
            self._compare_gist(ours, theirs)
            self._compare_gist(theirs, ours)
        else:
            for view, residue in ((ours, lost), (theirs, new)):
                for one in residue:
                    if one not in pairing.paired and one not in pairing.explained and one.term not in accounted:
                        self._leftover(view, one)
            self._link_flips()
            self._gather_repeats()

    def finding(self, unit: Unit) -> Finding:
        differences = self._differences.get(unit, ())
        holds = not differences or combined(differences) < self._matching.report_from
        return holds, self._evidence.get(unit), () if holds else tuple(differences)

    def _gather_repeats(self) -> None:
        """A repeat is not counted, but one that the output turns around is an error of the fact that it repeats."""
        counted = {unit.statement: unit for unit in self._source.reading.counted}
        for unit in self._source.units:
            changes = [
                d for d in self._differences.get(unit, ()) if d.attribute in ("polarity", *_DECISIVE) and d.output
            ]
            first = counted.get(unit.statement, unit)
            if first is not unit and combined(changes) >= SURE and not self._evidence[unit].counted:
                self._differences.setdefault(first, []).extend(changes)
                self._evidence[first] = self._evidence[unit]

    def _record(self, attribute: str, ours: Term | None, theirs: Term | None, grounds: Grounds, *units: Unit) -> None:
        grounds = {name: float(value) for name, value in grounds.items() if value}
        difference = Difference(attribute, ours, theirs, weigh(grounds), grounds)
        for unit, opposite in zip(units, reversed(units), strict=True):
            earlier = self._differences.setdefault(unit, [])
            if unit is not opposite and all(other.evidence < difference.evidence for other in earlier):
                self._evidence[unit] = opposite
            earlier.append(difference)

    def _compare_attributes(self, view: View, other: View) -> set[Term | None]:
        """Returns the terms that the mismatches account for."""
        accounted: set[Term | None] = set()
        for place, counterpart in view.counterpart.items():
            if place in view.settled or view.units[place].span.start < 0:
                continue
            check = Attributes(view, other, place, self._anywhere)
            unit, theirs = check.unit, check.theirs
            for mismatch in check.mismatches():
                if any(d.attribute == mismatch.attribute for d in self._differences.get(unit, ())):
                    continue
                if mismatch.attribute in ("side", "person"):
                    accounted.update((mismatch.ours, mismatch.theirs))
                old, new = (mismatch.ours, mismatch.theirs) if view.is_source else (mismatch.theirs, mismatch.ours)
                mutual = counterpart not in other.settled and mismatch.attribute != "answer"
                grounds = mismatch.grounds
                if mismatch.attribute in ("polarity", "certainty", "person"):
                    grounds = grounds | self._scene.setting(view, unit.head, place, mismatch.attribute)
                self._record(mismatch.attribute, old, new, grounds, *((unit, theirs) if mutual else (unit,)))
            if check.ambiguous and view.is_source:
                message = "Without punctuation, the negation may or may not reach this far."
                self.ambiguities.append(Ambiguity(message, unit.span, theirs.span))
        return accounted

    def _compare_slots(self, pairing: Pairing, exchanged: set[str]) -> set[Term | None]:
        """Returns the terms that the replacements account for."""
        source, output = self._source, self._output
        explained = {residue.term for residue in pairing.explained}
        accounted: set[Term | None] = set()
        for slot in find_slots(source, output):
            old, new = slot.ours, slot.theirs
            if old not in source.owner or new not in output.owner:
                continue
            units = source.units[source.owner[old]], output.units[output.owner[new]]
            known = (d for unit in units for d in self._differences.get(unit, ()) if d.evidence >= REPORTED)
            judged = any(d.reference == old or d.output == new for d in known)
            # Two words that the texts do not share at all may be synonyms, which `pair` has weighed.
            repeated = old.quantity or old.concept.key in output.mentions or new.concept.key in source.mentions
            if repeated and not judged and explained.isdisjoint((old, new)) and old.concept.key not in exchanged:
                attribute, grounds = in_slot(self._scene, slot)
                if weigh(grounds) >= REPORTED:
                    accounted.update((old, new))
                self._record(attribute, old, new, grounds, *units)
        return accounted

    def _compare_denials(self, view: View, other: View) -> None:
        for denial, claim, grounds in unmatched_denials(view, other):
            if view.owner[denial.focus[0]] in view.settled and not view.reading.conversation:
                continue
            old, new = (denial.cue, claim.head) if view.is_source else (claim.head, denial.cue)
            if not self._source.reading.conversation:
                if claim.ambiguous and view.reading.punctuated:
                    continue
                grounds = {f"written {name}": value for name, value in grounds.items()}
                grounds |= self._scene.setting(view, denial.head, view.owner[denial.focus[0]], "denial")
            self._record("polarity", old, new, grounds, denial, claim)

    def _compare_stances(self, words: Vocabulary) -> None:
        for unit in self._output.reading.counted:
            if found := contradiction(self._source, unit, words):
                for opposed in found.opposed[:1]:
                    self._record(
                        "polarity", opposed.cue or opposed.head, unit.cue or unit.head, found.grounds, opposed, unit
                    )
                if not found.opposed:
                    self._record("wording", None, unit.head, found.grounds, unit)

    def _compare_gist(self, view: View, other: View) -> None:
        gist = Gist(view, other)
        for place, unit in enumerate(view.units):
            changed = combined(self._differences.get(unit, ())) >= self._matching.report_from
            if unit.counted and not changed and (observed := gist.observe(place)):
                old, new = (observed[0], None) if view.is_source else (None, observed[0])
                self._record("wording", old, new, observed[1], unit)

    def _leftover(self, view: View, residue: Residue) -> None:
        term, unit = residue.term, residue.unit
        old, new = (term, None) if view.is_source else (None, term)
        spoken = self._source.reading.conversation
        if residue.found == NEARBY:
            if view.is_source and not spoken and (grounds := moved(self._scene, view, residue)):
                self._record("owner", term, None, grounds, unit)
        elif not view.is_source and self._faces_hole(residue.place):
            self.ambiguities.append(Ambiguity("The reference is inaudible here.", None, view.reading.quote(term)))
        else:
            grounds = misheard((view, residue)) if spoken else alone(self._scene, view, residue)
            self._record("wording", old, new, grounds, self._wider_denial(unit, term) or unit)

    def _wider_denial(self, unit: Unit, detail: Term) -> Unit | None:
        """Negation turns entailment around: "no lesions" states "no cystic lesions", and is not supported by it."""
        theirs = self._evidence.get(unit)
        narrows = (
            detail is not unit.head
            and detail.concept.kind in ("quality", "contrast", "finding")
            and detail.concept.axis != "side"
        )
        if narrows and theirs and theirs.counted and self._evidence.get(theirs) is unit:
            both_deny = (
                unit.polarity == theirs.polarity == "absent" and unit.head.concept.key == theirs.head.concept.key
            )
            return theirs if both_deny else None
        return None

    def _faces_hole(self, place: int) -> bool:
        source = self._source
        if not source.holes:
            return False
        if not source.units:
            return True
        there = self._output.counterpart.get(place, self._output.expected[place])
        before, after = source.units[max(0, there - 1)], source.units[min(len(source.units) - 1, there + 2)]
        start = before.span.start if there else -1
        end = after.span.end if there + 2 < len(source.units) else len(source.reading.text)
        return any(start <= hole <= end for hole in source.holes)

    def _link_flips(self) -> None:
        """Two opposite flips in one sentence are a swap: "CD20 positive, CD3 negative" turned around."""
        flips: dict[tuple[int, str], list[tuple[Unit, Difference]]] = {}
        for unit in self._source.units:
            for difference in self._differences.get(unit, ()):
                if difference.attribute == "polarity":
                    flips.setdefault((unit.sentence, unit.head.concept.kind), []).append((unit, difference))
        for found in flips.values():
            if len(found) == 2 and found[0][0].polarity != found[1][0].polarity:
                for unit, old in found:
                    grounds = {"swap": 1.0, "swap polarity": 1.0}
                    swap = Difference("owner", old.reference, old.output, weigh(grounds), grounds)
                    for listed in (self._differences[unit], self._differences.get(self._evidence[unit], [])):
                        listed[:] = [swap if difference is old else difference for difference in listed]
