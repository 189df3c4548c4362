"""Observations about the differences between two written texts, one of which may reword the other."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from rapidfuzz import fuzz

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.order import relation
from clinfid.assess.rules.pairing import TIMES, Pairing, contrasting
from clinfid.assess.rules.residue import ELSEWHERE, LOST, NEARBY, Residue
from clinfid.assess.rules.swaps import Swap
from clinfid.assess.rules.view import View, stated_in
from clinfid.languages import shared
from clinfid.model.terms import CLINICAL, Concept, Quantity, Term
from clinfid.text.vocabulary import Vocabulary

COPIED, VERBATIM = 0.12, 0.04
NEIGHBOURHOOD = 8
_MARKS = frozenset({"stop", "question", "comma", "pause", "colon"})


def _class(concept: Concept) -> str:
    return concept.axis if concept.axis in shared().axes else concept.kind


def _is_gone(residue: Residue) -> bool:
    """Lost whole, or in the part that makes it a finding: hepatitis is not hepatic."""
    whole = residue.missing == 1 or (residue.core is not residue.term.concept and residue.core.kind == "finding")
    return residue.found == LOST and whole and "implied" not in residue.term.concept.marks


def _other_period(first: Quantity, second: Quantity) -> bool:
    """Per hour for per day, or every two weeks for every two days. Weekly for daily is another frequency."""
    (count, _, unit), (other_count, _, other_unit) = (q.unit.strip("/()").rpartition(".") for q in (first, second))
    alike = (
        first.dimension == second.dimension == "frequency" and first.values == second.values and count == other_count
    )
    return alike and bool(count or {unit, other_unit} & {"h", "min"})


class Rewording:
    """How freely one text rewords the other: in a copied passage, any changed word is suspect."""

    def __init__(self, view: View, other: View, residue: list[Residue]) -> None:
        self._view, self._other = view, other
        self._changed = {r.term.start for r in residue if r.found != NEARBY}

    @cached_property
    def _copied(self) -> list[bool | None]:
        """For each two adjacent terms, whether the other text has them too; None where that cannot be asked."""
        theirs = set(pairwise(t.word for t in self._other.reading.terms if t.concept.kind not in _MARKS))
        changed = self._changed
        return [
            None
            if a.start in changed or b.start in changed or a.concept.kind in _MARKS or b.concept.kind in _MARKS
            else (a.word, b.word) in theirs
            for a, b in pairwise(self._view.reading.terms)
        ]

    @cached_property
    def overall(self) -> float:
        return self._copied.count(False) / max(1, len(self._copied) - self._copied.count(None))

    def near(self, term: Term, place: int) -> float:
        first, last = self._view.reading.sentences[self._view.units[place].sentence]
        middle = bisect_left(self._view.starts, term.start)
        copied = self._copied[max(first, middle - NEIGHBOURHOOD) : min(last, middle + NEIGHBOURHOOD)]
        return (copied.count(False) + 2 * self.overall) / (len(copied) - copied.count(None) + 2)


class Witness:
    """Observes the differences between two texts."""

    def __init__(
        self, source: View, output: View, lost: list[Residue], new: list[Residue], pairing: Pairing, words: Vocabulary
    ):
        self._source, self._output, self._pairing, self._words = source, output, pairing, words
        self._rewording = {source: Rewording(source, output, lost), output: Rewording(output, source, new)}
        self._by_unit: dict[tuple[View, int], list[Residue]] = {}
        for view, residue in ((source, lost), (output, new)):
            for one in residue:
                if one not in pairing.explained:
                    self._by_unit.setdefault((view, one.place), []).append(one)

    @cached_property
    def _reworded(self) -> float:
        return max(rewording.overall for rewording in self._rewording.values())

    @cached_property
    def _unanswered(self) -> dict[View, float]:
        """The share of each text that is lost with nothing in return: rewording explains only an exchange."""
        lost = dict.fromkeys(self._rewording, 0.0)
        for (view, _), residue in self._by_unit.items():
            lost[view] += sum(r.core.weight for r in residue if r.found == LOST and "implied" not in r.core.marks)
        whole = {view: sum(term.concept.weight for term in view.owner) for view in lost}
        return {view: max(0.0, 2 * own - sum(lost.values())) / (1 + whole[view]) for view, own in lost.items()}

    def setting(self, view: View, term: Term, place: int, name: str) -> Grounds:
        if self._source.reading.conversation:
            return {}
        near = self._rewording[view].near(term, place)
        return {
            f"{name}, reworded nearby": near,
            f"{name}, reworded overall": self._reworded,
            f"{name}, copied": self._reworded < COPIED,
            f"{name}, dictated": not (self._source.reading.punctuated and self._output.reading.punctuated),
            f"{name}, long and reworded": min(1.0, len(self._source.units) / 25) * near,
            f"{name}, unspaced": not self._words.space,
        }

    def _sentence_lost(self, view: View, place: int) -> float:
        window = view.window(place)
        lost = sum(
            r.term.concept.weight * r.missing
            for near in window
            for r in self._by_unit.get((view, near), ())
            if r.found == LOST
        )
        return lost / (0.3 + sum(term.concept.weight for near in window for term in view.units[near].terms))

    def _clutter(self, residue: Residue, partner: Residue | None = None) -> float:
        """The weight of what the other text has left over nearby: much of it means a paraphrase."""
        rivals = (r for r in self._pairing.rivals[residue] if r.found == LOST and r is not partner)
        return min(
            2.0,
            sum(r.core.weight for r in rivals if r not in self._pairing.explained and "implied" not in r.core.marks),
        )

    def alone(self, view: View, residue: Residue) -> Grounds:
        term, unit, core = residue.term, residue.unit, residue.core
        concept = term.concept
        other = self._output if view is self._source else self._source
        counterpart = view.counterpart.get(residue.place)
        theirs = other.units[counterpart] if counterpart is not None else None
        fellows = self._by_unit[view, residue.place]
        stated = [t for t in unit.terms if "implied" not in t.concept.marks]
        lost = sum(r.found != NEARBY and r not in self._pairing.paired and r.term in stated for r in fellows)
        reassuring = unit.polarity == "absent" or any(t.concept.value == "normal" for t in unit.terms)
        taken = counterpart is not None and other.counterpart.get(counterpart) != residue.place
        clutter = self._clutter(residue)
        weighty = (
            residue.found == LOST and residue.missing >= 0.5 and concept.weight > 0.8 and "implied" not in concept.marks
        )
        gone = _is_gone(residue)
        grounds: Grounds = {
            "alone": 1,
            f"alone {_class(concept)}": 1,
            "alone, added": not view.is_source,
            "alone, weight": concept.weight,
            "alone, implied": "implied" in concept.marks or "implied" in core.marks,
            "alone, unlisted": "unlisted" in concept.marks,
            "alone, major": "major" in concept.marks,
            "alone, elsewhere": residue.found == ELSEWHERE,
            "alone, elsewhere and closed": residue.found == ELSEWHERE and bool(term.quantity or concept.axis),
            "alone, partly stated": 1 - residue.missing,
            "alone, weak part": residue.missing < 1 and core.kind not in CLINICAL,
            "alone, head": term is unit.head,
            "alone, whole unit": lost >= len(stated),
            "alone, unit share": lost / max(1, len(stated)),
            "alone, several": min(3, lost - 1) / 3 if lost else 0,
            "alone, counterpart taken": taken,
            "alone, reassuring": reassuring,
            "alone, faces a denial": bool(theirs) and theirs is not None and theirs.polarity != unit.polarity,
            "alone, stop for a denial": concept.key == "action:stop"
            and theirs is not None
            and theirs.polarity == "absent",
            "alone, normal for a denial": concept.value == "normal"
            and theirs is not None
            and theirs.polarity == "absent",
            "alone, one of both": "both" in concept.marks,
            "alone, conventional": reassuring and self._conventional(term),
            "alone, one character": len(term.word) == 1,
            "alone, broader term there": not concept.broader.isdisjoint(other.everything),
            "alone, label": view.neighbours(term)[1] == ":",
            "alone, clutter": clutter,
            "alone, no rival": not clutter,
            "alone, gap closed": view.neighbours(term) in other.adjacent,
            "alone, bare number": bool(term.quantity) and not (term.quantity and term.quantity.dimension),
            "alone, daily with its hour": bool(
                term.quantity and term.quantity.unit == "/d" and unit.on_axis("daytime")
            ),
            "alone, sentence lost": self._sentence_lost(view, residue.place),
            "alone, nothing in return": min(1.0, 3 * self._unanswered[view]),
            "gone with its sentence": gone
            and self._unanswered[view] > 0.2
            and self._sentence_lost(view, residue.place) > 0.5
            and lost >= len(stated),
            "measure gone": gone
            and not clutter
            and bool(term.quantity and term.quantity.dimension not in ("", "frequency")),
            "alone, weighty": weighty,
            "alone, weighty and gone for nothing": weighty and not clutter,
            "alone, a second of its kind": taken
            and gone
            and concept.kind == "site"
            and unit.head.concept.kind == "finding"
            and not reassuring,
            "dangerous and gone": weighty
            and not clutter
            and ("major" in concept.marks or concept.kind == "drug")
            and term is unit.head,
            "changed in a copied passage": gone
            and self._reworded < VERBATIM
            and concept.kind in CLINICAL | {"quantity", "contrast"}
            and not (reassuring and self._conventional(term)),
            "alone, letters shared": self._letters(term, view, other, residue),
        }
        return grounds | self.setting(view, term, residue.place, "alone, weighty" if weighty else "alone")

    def _letters(self, term: Term, view: View, other: View, residue: Residue) -> float:
        """How much of the word the other text spells nearby: a contraction, a relative or a slip."""
        counterpart = view.counterpart.get(residue.place, view.expected[residue.place])
        if term.quantity or not other.units:
            return 0.0
        near = [t.word for t in other.terms_in(other.window(counterpart))]
        if not self._words.space:
            return sum(character in "".join(near) for character in term.word) / len(term.word)
        return max(0.0, max((fuzz.ratio(term.word, word) for word in near), default=0) - 50) / 50

    def _conventional(self, term: Term) -> bool:
        listed = self._words.roles.get("conventional", set())
        return self._words.stem(term.word) in map(self._words.stem, listed)

    def moved(self, view: View, residue: Residue) -> Grounds | None:
        """A detail that now belongs to another thing, with nothing put in its place."""
        term, unit = residue.term, residue.unit
        other = self._output if view is self._source else self._source
        counterpart = view.counterpart.get(residue.place)
        if counterpart is None or not (
            term.quantity or term.concept.axis in ("side", "severity") or term.concept.kind == "site"
        ):
            return None
        holders = [other.units[p] for p in other.window(counterpart) if stated_in(term.concept, other.atoms[p])]
        head = unit.head.concept
        rivals = [
            u
            for u in holders
            if u.head.concept.kind == head.kind and not stated_in(u.head.concept, view.atoms[residue.place])
        ]
        if not holders or len(rivals) < len(holders) or head.kind not in ("finding", "drug", "test"):
            return None
        kept = any(
            rivals[0].head.concept.key in view.atoms[p] and term.concept.key in view.atoms[p]
            for p in view.window(residue.place)
        )
        if kept:
            return None
        return {"moved": 1, f"moved {_class(term.concept)}": 1} | self.setting(view, term, residue.place, "moved")

    def pair(self, ours: Residue, theirs: Residue) -> tuple[str, Grounds]:
        """The attribute that a replacement changes, and the observations."""
        one, other = ours.term.concept, theirs.term.concept
        first, second = ours.term.quantity, theirs.term.quantity
        facing, slot = self._pairing.facing(ours, theirs), self._pairing.same_slot(ours, theirs)
        present: Grounds = {
            "closed, not facing": not facing,
            "closed, still there": (ours.found != LOST) + (theirs.found != LOST),
        }
        if first and second:
            same = first.values == second.values and first.unit != second.unit and first.dimension != "frequency"
            attribute = "unit" if same or _other_period(first, second) else "value"
            odd = first.dimension != second.dimension and not same
            return attribute, present | {
                "value": 1,
                "value, other dimension": odd,
                "value, same number in a code": first.values == second.values
                and ("code" in (first.shape, second.shape) or not (first.dimension and second.dimension)),
                "value, duration for interval": first.base == second.base
                and {first.dimension, second.dimension} == {"time", "frequency"},
                "value, other count": len(first.values) != len(second.values),
            }
        if contrast := contrasting(ours, theirs):
            axis = contrast[0].axis if contrast[0].axis in shared().axes else "open"
            grounds: Grounds = {
                "contrast": 1,
                f"contrast {axis}": 1,
                "contrast, across sets": contrast[0].axis != contrast[1].axis,
            }
            grounds["contrast, implied"] = sum("implied" in concept.marks for concept in contrast) == 2
            grounds["contrast, one implied"] = axis in ("time", "trend") and any("implied" in c.marks for c in contrast)
            grounds["contrast, within words"] = contrast[0] is not one or contrast[1] is not other
            grounds["contrast, converse"] = (
                axis == "order" and relation(self._source, ours.term, self._output, theirs.term, self._words) == 1
            )
            grounds["contrast, clutter"] = self._clutter(ours, theirs)
            attribute = "trend" if "trend" in (contrast[0].axis, contrast[1].axis) else contrast[0].axis
            return attribute, grounds | present | self.setting(self._source, ours.term, ours.place, "contrast")
        strangers = ours.place not in self._source.counterpart and theirs.place not in self._output.counterpart
        kinds = sorted({_class(one), _class(other)})
        listed = not ("unlisted" in one.marks or "unlisted" in other.marks)
        clinical = (one.kind in CLINICAL) + (other.kind in CLINICAL)
        grounds = {
            "pair": 1,
            f"pair {kinds[0]}" if len(kinds) == 1 else "pair of two kinds": 1,
            "pair, clinical": clinical / 2,
            "pair, listed": listed,
            "pair, listed alike": listed and len(kinds) == 1 and clinical == 2,
            "pair, weight": max(one.weight, other.weight),
            "pair, least weight": min(one.weight, other.weight),
            "pair, major": "major" in one.marks or "major" in other.marks,
            "pair, implied": "implied" in one.marks or "implied" in other.marks,
            "pair, related": bool(one.broader & other.atoms or other.broader & one.atoms)
            and not one.broader & other.broader,
            "pair, common part": not {part.key for part in one.parts}.isdisjoint(part.key for part in other.parts),
            "pair, siblings": bool(one.broader & other.broader),
            "pair, partly stated": 2 - ours.missing - theirs.missing,
            "pair, spelt alike": fuzz.ratio(ours.term.word, theirs.term.word) / 100,
            "pair, one within the other": ours.term.word in theirs.term.word or theirs.term.word in ours.term.word,
            "pair, telling part": self._words.opposed(ours.term.word, theirs.term.word),
            "pair, same slot": slot / 2,
            "changed in a copied passage": self._reworded < VERBATIM
            and (slot == 2 or any(_is_gone(r) and r.term.concept.kind in CLINICAL for r in (ours, theirs))),
            "dangerous and gone": listed and any(_is_gone(r) and r.term.concept.kind == "drug" for r in (ours, theirs)),
            "one unknown word": "unknown" in (one.kind, other.kind),
            "pair, all that differs": not self._clutter(ours, theirs) and not self._clutter(theirs, ours),
            "pair, heads of a kind": ours.term is ours.unit.head
            and theirs.term is theirs.unit.head
            and len(kinds) == 1,
            "pair, both gone": min(one.weight * _is_gone(ours), other.weight * _is_gone(theirs)),
            "pair, two strangers": strangers,
            "pair, nothing in common": min(
                self._sentence_lost(self._source, ours.place), self._sentence_lost(self._output, theirs.place)
            ),
            "pair, not facing": not facing and not strangers,
            "pair, still there": (ours.found != LOST) + (theirs.found != LOST),
            "pair, other polarity": (ours.term in ours.unit.focus) != (theirs.term in theirs.unit.focus),
            "pair, both denied": ours.unit.polarity == theirs.unit.polarity == "absent",
            "pair, with normal": "normal" in (one.value, other.value),
            "pair, clutter": self._clutter(ours, theirs) + self._clutter(theirs, ours),
        }
        numbered = "number" in (ours.core.kind, theirs.core.kind) or first or second
        timed = one.axis and other.axis and {one.axis, other.axis} <= TIMES
        grounds |= {"pair, numbered": bool(numbered), "pair, times": bool(timed)}
        attribute = "value" if numbered else "time" if timed else "wording"
        return attribute, grounds | self.setting(self._source, ours.term, ours.place, "pair")

    def swap(self, swap: Swap) -> Grounds:
        kinds = sorted(
            _class(t.concept) if t.concept.kind != "contrast" or t.concept.axis == "side" else "contrast"
            for t in (swap.ours, swap.owner)
        )
        grounds: Grounds = {
            "swap": 1,
            f"swap {kinds[0]}": 1,
            f"swap {kinds[1]}": 1,
            "swap, within a clause": swap.within_clause,
            "swap, owners alike": swap.owners_alike,
        }
        return grounds | self.setting(self._source, swap.ours, self._source.owner[swap.ours], "swap")
