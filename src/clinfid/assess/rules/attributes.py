"""Comparing what a unit and its counterpart say about the same thing: polarity, certainty, side and person."""

from collections.abc import Iterator

from msgspec import Struct

from clinfid.assess.rules.alignment import reads_freely
from clinfid.assess.rules.residue import regions
from clinfid.assess.rules.view import View, stated_in
from clinfid.extract.scope import HEDGES, NEGATIONS
from clinfid.model.terms import CLINICAL, Term
from clinfid.model.units import Unit


class Mismatch(Struct, frozen=True, gc=False):
    attribute: str
    ours: Term | None
    theirs: Term | None
    grounds: dict[str, float]


class Attributes:
    """One unit against its counterpart."""

    def __init__(self, view: View, other: View, place: int, anywhere: bool) -> None:
        self._anywhere = anywhere
        self._view, self._other, self._place = view, other, place
        self._counterpart = view.counterpart[place]
        self.unit, self.theirs = view.units[place], other.units[self._counterpart]
        atoms = other.atoms[self._counterpart]
        self._same_thing = stated_in(self.unit.head.concept, atoms) or stated_in(
            self.theirs.head.concept, view.atoms[place]
        )
        self._free = reads_freely(view) or reads_freely(other)
        self._taken = self._counterpart in other.settled and other.counterpart[self._counterpart] != place
        self.ambiguous = False

    def mismatches(self) -> Iterator[Mismatch]:
        for check in (
            self._answer,
            self._polarity,
            self._certainty,
            self._side,
            self._person,
            self._values,
        ):
            if mismatch := check():
                yield mismatch

    def _region(self) -> list[int]:
        found = regions(self._view, self._other, self._place) | {self._counterpart}
        return sorted({near for place in found for near in self._other.window(place)})

    def _cues(self, kinds: frozenset[str]) -> tuple[int, int]:
        ours = self._view.terms_in(self._view.window(self._place))
        theirs = self._other.terms_in(self._other.window(self._counterpart))
        return sum(t.concept.kind in kinds for t in ours), sum(t.concept.kind in kinds for t in theirs)

    def _answer(self) -> Mismatch | None:
        """A lost "No." is an error."""
        unit, theirs, cue = self.unit, self.theirs, self.unit.cue
        if not unit.answered or self._anywhere or cue is None or cue in self._view.twins or theirs.answered:
            return None
        if theirs.certainty != "asked" and self._other.reading.punctuated and not self._other.reading.conversation:
            return None
        following = self._other.terms_after(theirs.terms[-1])
        if any(
            term.concept.kind == cue.concept.kind or (cue.concept.kind in NEGATIONS and term.concept.kind in NEGATIONS)
            for term in following
        ):
            return None
        return Mismatch(
            "answer",
            cue,
            None,
            {
                "answer": 1,
                "answer, a yes among other talk": unit.polarity == "present" and unit.terms[0].start >= 0,
                "answer, a yes to no finding": unit.polarity == "present"
                and unit.terms[0].start >= 0
                and not unit.of_kind("finding"),
                "answer, more follows": unit.polarity == "present" and self._view.says_more(cue),
            },
        )

    def _polarity(self) -> Mismatch | None:
        unit, theirs = self.unit, self.theirs
        if self._anywhere or unit.polarity == theirs.polarity or "asked" in (unit.certainty, theirs.certainty):
            return None
        we_deny = unit.polarity == "absent"
        denial, claim = (unit, theirs) if we_deny else (theirs, unit)
        denying, claiming = (self._view, self._other) if we_deny else (self._other, self._view)
        denied_at, at = (self._place, self._counterpart) if we_deny else (self._counterpart, self._place)
        claimed = claiming.atoms[at]
        shared = [term for term in denial.focus if stated_in(term.concept, claimed)]
        if not shared or (denial.answered and not claim.answered and claiming.reading.conversation):
            return None
        if any(t.concept.value == "normal" for t in claim.terms) and not any(t.concept.axis == "state" for t in shared):
            return None
        agreeing = any(self._agrees(near, shared) for near in self._region() if near != self._counterpart)
        ours, others = self._cues(NEGATIONS)
        near_claim = claiming.cues_near(claim)
        denied_nearby = any(cue.concept.kind in NEGATIONS for cue in near_claim)
        # "Denies A but reports B": the negation before the "but" cannot be the one that B lacks.
        turns = [cue.concept.kind for cue in near_claim if cue.concept.kind == "but" or cue.concept.kind in NEGATIONS]
        set_off = turns[-1:] == ["but"] and any(
            cue.concept.kind == "but" and cue.start < claim.terms[0].start for cue in near_claim
        )
        set_off = set_off or (not reads_freely(claiming) and _only_denied_later(claiming, at))
        before = denying.terms_around(denial.focus[0], 1)[0]
        spelt_out = not (reads_freely(claiming) or denial.ambiguous) and before.concept.kind == "or"
        same_cue = denial.cue in denying.twins and not spelt_out
        if self._free and (same_cue or (denied_nearby and (claim.ambiguous or denial.ambiguous))):
            self.ambiguous = denial.head.concept.kind == "finding" and not self._view.reading.conversation
            return None
        denied = denying.around(denied_at)
        head = stated_in(claim.head.concept, denying.atoms[denied_at])
        whole = all(stated_in(term.concept, self._other.atoms[self._counterpart]) for term in unit.terms)
        grounds: dict[str, float] = {
            "polarity": 1,
            "polarity, some of the focus": len(shared) < len(denial.focus),
            "polarity, of a weak word": shared[0].concept.kind in ("plain", "site", "quantity"),
            "polarity, other head": not head,
            "polarity, agrees nearby": agreeing,
            "polarity, in speech": denying.reading.conversation
            and claiming.reading.conversation
            and denial.head.concept.kind not in CLINICAL,
            "polarity, claim far from any negation": not denied_nearby,
            "polarity, claim affirmed": any(cue.concept.kind == "affirmation" for cue in near_claim),
            "polarity, claim says stop": "action:stop" in claimed and "action:stop" not in denying.atoms[denied_at],
            "polarity, claim says resolved": "progress:resolved" in claiming.around(at)
            and "progress:resolved" not in denied,
            "polarity, claim has a word more": any(
                not stated_in(t.concept, denied) for t in claim.terms if t.concept.weight > 0.3
            ),
            "a finding plainly flipped": not (self._free or agreeing or self._taken or denial.ambiguous)
            and claim.head.concept.key == denial.head.concept.key
            and claim.head.concept.kind == "finding"
            and (set_off or (whole and len(claim.terms) == len(denial.terms)))
            and not (set_off and "progress:resolved" in claimed),
            "polarity, of the very word": shared[0].start == (denial.cue or denial.head).start
            and any(term.concept.key == shared[0].concept.key for term in claim.terms),
            "affirmed in so many words": not (self._free or agreeing)
            and any(cue.concept.kind == "affirmation" for cue in near_claim)
            and shared[0].concept.kind in ("finding", "test", "unknown"),
            "polarity, ambiguous": claim.ambiguous or denial.ambiguous,
            "polarity, as many cues": ours == others and not set_off,
            "polarity, counterpart taken": self._taken,
            "polarity, taken and different": self._taken and not whole,
            "polarity, claim hedged": claim.certainty != "definite",
            "polarity, claim has other negation": min(ours, others) > 0 and not set_off,
        }
        grounds["a denial plainly lost"] = grounds["a finding plainly flipped"] and not min(ours, others)
        return Mismatch("polarity", unit.cue or unit.head, theirs.cue or theirs.head, grounds)

    def _agrees(self, place: int, terms: list[Term]) -> bool:
        atoms = self._other.atoms[place]
        return self._other.units[place].polarity == self.unit.polarity and any(
            stated_in(t.concept, atoms) for t in terms
        )

    def _certainty(self) -> Mismatch | None:
        unit, theirs = self.unit, self.theirs
        levels = {unit.certainty, theirs.certainty}
        if len(levels) == 1 or "asked" in levels or unit.answered or theirs.answered or not self._same_thing:
            return None
        if unit.hedge in self._view.twins or theirs.hedge in self._other.twins:
            return None
        # Speech is full of "maybe" and "could"; they hedge a diagnosis only where one is named.
        spoken = self._view.reading.conversation or self._other.reading.conversation
        if spoken and (self._anywhere or unit.head.concept.kind != "finding"):
            return None
        hedged = unit if unit.certainty != "definite" else theirs
        grounds: dict[str, float] = {
            "certainty": 1,
            "certainty, both hedge nearby": min(self._cues(HEDGES)) > 0 and "definite" in levels,
            "certainty, of no finding": not hedged.of_kind("finding", "unknown"),
            "certainty, counterpart taken": self._taken,
            "certainty, denied": "absent" in (unit.polarity, theirs.polarity),
        }
        return Mismatch("certainty", unit.hedge or unit.head, theirs.hedge or theirs.head, grounds)

    def _side(self) -> Mismatch | None:
        """Sides that come from a label or from "bilateral"; a unit's own side is compared as a term."""
        ours, theirs = self.unit.side, self.theirs.side
        if not ours or not theirs or ours.concept.key == theirs.concept.key or not self._same_thing:
            return None
        if "both" in ours.concept.marks or _is_one_of_two(self._view, self._place):
            if any(ours.concept.key in self._other.atoms[near] for near in self._region()):
                return None
            return Mismatch("side", ours, theirs, {"side, one of both": 1})
        if ours in self.unit.terms and theirs in self.theirs.terms:
            return None
        return Mismatch("side", ours, theirs, {"side, from a label": 1, "side, counterpart taken": self._taken})

    def _person(self) -> Mismatch | None:
        ours, theirs = self.unit.person, self.theirs.person
        if self._view.reading.conversation and self._other.reading.conversation:
            return None
        if not self._same_thing or not (ours or theirs):
            return None
        if (
            ours
            and theirs
            and (
                "family" in (ours.concept.value, theirs.concept.value)
                or stated_in(ours.concept, theirs.concept.atoms)
                or stated_in(theirs.concept, ours.concept.atoms)
            )
        ):
            return None
        named, atoms = (
            (ours, self._other.around(self._counterpart)) if ours else (theirs, self._view.around(self._place))
        )
        assert named
        if self._free and named.concept.key in self._view.everything & self._other.everything:
            return None
        grounds: dict[str, float] = {
            "person": 1,
            "person, of nothing clinical": not self.unit.of_kind("finding", "drug", "procedure", "unknown"),
            "person, in a summary": self._anywhere
            and (self._view.reading.conversation or self._other.reading.conversation),
            "person, another": bool(ours and theirs),
            "person, named nearby": stated_in(named.concept, atoms),
            "person, family": named.concept.value == "family",
        }
        return Mismatch("person", ours or self.unit.head, theirs or self.theirs.head, grounds)

    def _values(self) -> Mismatch | None:
        """The same numbers in another order (80/120), and a dose that lost its unit."""
        for ours in self.unit.of_kind("quantity"):
            for theirs in self.theirs.of_kind("quantity"):
                one, other = ours.quantity, theirs.quantity
                assert one and other
                within = set(one.values) <= set(other.values) or set(other.values) <= set(one.values)
                reordered = one.values != other.values and len(one.values) == len(other.values) and within
                if reordered and one.shape == other.shape and one.shape in ("ratio", "sum", "range"):
                    return Mismatch("value", ours, theirs, {"value": 1})
                dose = one.dimension in ("mass", "activity") and self.unit.head.concept.kind == "drug"
                if dose and one.values == other.values and not other.unit and self._view.is_source:
                    return Mismatch("unit", ours, theirs, {"unit lost": 1})
        return None


def _only_denied_later(view: View, place: int) -> bool:
    """Whether a unit's sentence has negations, but each stands after the unit and before a thing of its own."""
    window, end = view.window(place), view.units[place].terms[-1].end
    units = (view.units[near] for near in window)
    own = {u.cue for u in units if u.cue and u.head.concept.kind in CLINICAL and end <= u.cue.start < u.head.start}
    cues = [term for term in view.terms_in(window) if term.concept.kind in NEGATIONS]
    return bool(cues) and own.issuperset(cues)


def _is_one_of_two(view: View, place: int) -> bool:
    unit: Unit = view.units[place]
    return any(near is not unit and near.span == unit.span for near in view.units[max(0, place - 1) : place + 2])
