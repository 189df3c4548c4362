"""How freely two written texts reword each other, and how much each has left over."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.pairing import Pairing
from clinfid.assess.rules.residue import LOST, NEARBY, Residue
from clinfid.assess.rules.view import View
from clinfid.languages import shared
from clinfid.model.terms import Concept, Term
from clinfid.text.vocabulary import Vocabulary

COPIED, VERBATIM = 0.12, 0.04
NEIGHBOURHOOD = 8
_MARKS = frozenset({"stop", "question", "comma", "pause", "colon"})


def class_of(concept: Concept) -> str:
    return concept.axis if concept.axis in shared().axes else concept.kind


def is_gone(residue: Residue) -> bool:
    """Lost whole, or in the part that makes it a finding: hepatitis is not hepatic."""
    concept, core = residue.term.concept, residue.core
    only_its_site = concept.kind == "finding" and all(part is core or part.kind == "site" for part in concept.parts)
    telling = core is not concept and (core.kind == "finding" or (only_its_site and core.kind != "site"))
    return residue.found == LOST and (residue.missing == 1 or telling) and "implied" not in concept.marks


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
        return self._copied.count(False) / (2 + len(self._copied) - self._copied.count(None))

    def near(self, term: Term, place: int) -> float:
        first, last = self._view.reading.sentences[self._view.units[place].sentence]
        middle = bisect_left(self._view.starts, term.start)
        copied = self._copied[max(first, middle - NEIGHBOURHOOD) : min(last, middle + NEIGHBOURHOOD)]
        return (copied.count(False) + 2 * self.overall) / (len(copied) - copied.count(None) + 2)


class Scene:
    """What is known of the two texts as a whole when one difference is weighed."""

    def __init__(
        self, source: View, output: View, lost: list[Residue], new: list[Residue], pairing: Pairing, words: Vocabulary
    ):
        self.source, self.output, self.pairing, self.words = source, output, pairing, words
        self._rewording = {source: Rewording(source, output, lost), output: Rewording(output, source, new)}
        self.by_unit: dict[tuple[View, int], list[Residue]] = {}
        for view, residue in ((source, lost), (output, new)):
            for one in residue:
                if one not in pairing.explained:
                    self.by_unit.setdefault((view, one.place), []).append(one)

    @cached_property
    def reworded(self) -> float:
        return max(rewording.overall for rewording in self._rewording.values())

    @cached_property
    def unanswered(self) -> dict[View, float]:
        """The share of each text that is lost with nothing in return: rewording explains only an exchange."""
        lost = dict.fromkeys(self._rewording, 0.0)
        for (view, _), residue in self.by_unit.items():
            lost[view] += sum(r.core.weight for r in residue if r.found == LOST and "implied" not in r.core.marks)
        whole = {view: sum(term.concept.weight for term in view.owner) for view in lost}
        return {view: max(0.0, 2 * own - sum(lost.values())) / (1 + whole[view]) for view, own in lost.items()}

    def setting(self, view: View, term: Term, place: int, name: str) -> Grounds:
        if self.source.reading.conversation:
            return {}
        near = self._rewording[view].near(term, place)
        return {
            f"{name}, reworded nearby": near,
            f"{name}, reworded overall": self.reworded,
            f"{name}, copied": self.reworded < COPIED,
            f"{name}, dictated": not (self.source.reading.punctuated and self.output.reading.punctuated),
            f"{name}, long and reworded": min(1.0, len(self.source.units) / 25) * near,
            f"{name}, unspaced": not self.words.space,
        }

    def sentence_lost(self, view: View, place: int) -> float:
        window = view.window(place)
        lost = sum(
            r.term.concept.weight * r.missing
            for near in window
            for r in self.by_unit.get((view, near), ())
            if r.found == LOST
        )
        return lost / (0.3 + sum(term.concept.weight for near in window for term in view.units[near].terms))

    def clutter(self, residue: Residue, partner: Residue | None = None) -> float:
        """The weight of what the other text has left over nearby: much of it means a paraphrase."""
        rivals = (r for r in self.pairing.rivals[residue] if r.found == LOST and r is not partner)
        # A changed value is an error of its own, and explains no other.
        rivals = (r for r in rivals if not (r.term.quantity and r in self.pairing.paired))
        return min(
            2.0,
            sum(r.core.weight for r in rivals if r not in self.pairing.explained and "implied" not in r.core.marks),
        )
