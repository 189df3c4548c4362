"""A reading, indexed for comparison."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise, takewhile

from clinfid.model.terms import Concept, Term
from clinfid.model.units import Reading, Unit

WINDOW = 5
Atoms = frozenset[str] | set[str]


def stated_in(concept: Concept, atoms: Atoms) -> bool:
    return any(map(atoms.issuperset, concept.readings))


def share_stated(concept: Concept, atoms: Atoms) -> float:
    if stated_in(concept, atoms):
        return 1.0
    return 0.7 * sum(stated_in(part, atoms) for part in concept.parts) / len(concept.parts) if concept.parts else 0.0


def atoms_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset().union(*[term.concept.atoms for term in terms])


class View:
    """Units are named by their place in `units`."""

    def __init__(self, reading: Reading, is_source: bool) -> None:
        self.reading, self.is_source = reading, is_source
        self.units = reading.units
        self.counterpart: dict[int, int] = {}
        """The other text's unit that bears most on each of ours."""
        self.settled: set[int] = set()
        """Units that the other text states as they stand."""
        self.pinned: set[int] = set()
        """Unsettled units whose counterpart the alignment has fixed."""
        self.twins: dict[Term, Term] = {}
        """The other text's term at the same place of a passage that both share."""
        self.expected: list[int] = []
        """Where in the other text each unit would stand if nothing had been moved."""
        self._windows: dict[int, range] = {}
        self._around: dict[range, frozenset[str]] = {}

    @cached_property
    def owner(self) -> dict[Term, int]:
        return {term: place for place, unit in enumerate(self.units) for term in unit.terms}

    @cached_property
    def atoms(self) -> list[frozenset[str]]:
        return [atoms_of((*unit.terms, unit.head)) for unit in self.units]

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        holders: dict[str, list[int]] = {}
        for place, atoms in enumerate(self.atoms):
            for atom in atoms:
                holders.setdefault(atom, []).append(place)
        return holders

    @cached_property
    def everything(self) -> frozenset[str]:
        return frozenset(self.holders)

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(term.concept.key for term in self.owner)

    @cached_property
    def adjacent(self) -> set[tuple[str, str]]:
        return set(pairwise(["", *map(_word, self.reading.terms), ""]))

    @cached_property
    def holes(self) -> list[int]:
        return [term.start for term in self.reading.terms if term.concept.kind == "hole"]

    @cached_property
    def starts(self) -> list[int]:
        return [term.start for term in self.reading.terms]

    def window(self, place: int) -> range:
        """A unit's neighbours in its sentence; in speech, whose sentences are a transcriber's guess, beyond it too."""
        if place not in self._windows:
            self._windows[place] = self._window(place)
        return self._windows[place]

    def _window(self, place: int) -> range:
        units, first, last = self.units, max(0, place - WINDOW), min(len(self.units) - 1, place + WINDOW)
        if not self.reading.conversation:
            while units[first].sentence != units[place].sentence:
                first += 1
            while units[last].sentence != units[place].sentence:
                last -= 1
        return range(first, last + 1)

    def terms_in(self, window: range) -> tuple[Term, ...]:
        """Grammar too, as far as the sentences or the next units reach."""
        units, sentences, terms = self.units, self.reading.sentences, self.reading.terms
        first, last = units[window[0]], units[window[-1]]
        start = max(sentences[first.sentence][0], bisect_left(self.starts, first.terms[0].start) - WINDOW)
        end = min(sentences[last.sentence][1], bisect_left(self.starts, last.terms[-1].end) + WINDOW)
        return terms[start:end]

    def around(self, place: int) -> frozenset[str]:
        window = self.window(place)
        if window not in self._around:
            near = self.terms_in(window)
            stated = [self.atoms[place] for place in window if self.units[place].terms[0].start >= 0]
            self._around[window] = frozenset().union(
                *stated, *[t.concept.atoms for t in near if t.start >= 0 and not t.concept.weight]
            )
        return self._around[window]

    def neighbours(self, term: Term) -> tuple[str, str]:
        """The words on either side of a term."""
        terms = self.reading.terms
        before, after = bisect_left(self.starts, term.start) - 1, bisect_left(self.starts, term.end)
        return _word(terms[before] if before >= 0 else None), _word(terms[after] if after < len(terms) else None)

    def terms_before(self, unit: Unit, count: int) -> tuple[Term, ...]:
        """Within the sentence."""
        end = bisect_left(self.starts, unit.terms[0].start)
        return self.reading.terms[max(self.reading.sentences[unit.sentence][0], end - count) : end]

    def abbreviates(self, term: Term) -> bool:
        written = self.reading.text[term.start : term.end]
        return not term.quantity and 1 < len(written) < 7 and sum(map(str.isupper, written)) > 1

    def distance(self, one: Term, other: Term) -> int:
        return abs(bisect_left(self.starts, one.start) - bisect_left(self.starts, other.start))

    def terms_around(self, term: Term, reach: int) -> tuple[Term, ...]:
        middle = bisect_left(self.starts, term.start)
        return self.reading.terms[max(0, middle - reach) : middle + reach]

    def terms_after(self, term: Term) -> tuple[Term, ...]:
        after = bisect_left(self.starts, term.end)
        return self.reading.terms[after : after + 4 * WINDOW]

    def cues_near(self, unit: Unit) -> list[Term]:
        """The grammar that stands in a unit or close enough to govern it."""
        first, last = self.reading.sentences[unit.sentence]
        start = bisect_left(self.starts, min(term.start for term in unit.terms)) - (8 if unit.ambiguous else 3)
        end = bisect_left(self.starts, max(term.end for term in unit.terms)) + 2
        return [term for term in self.reading.terms[max(first, start) : min(last, end)] if not term.concept.weight]

    def says_more(self, answer: Term) -> bool:
        """Whether a yes or no opens a sentence that goes on to state something."""
        rest = takewhile(lambda term: term.concept.kind not in ("stop", "question"), self.terms_after(answer))
        return any(term.concept.weight for term in rest)


def _word(term: Term | None) -> str:
    return "" if term is None or term.concept.kind in ("stop", "question") else term.word
