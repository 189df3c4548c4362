"""Right facts on the wrong thing: two terms that have exchanged owners."""

from collections.abc import Callable, Hashable, Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from clinfid.assess.rules.alignment import reads_freely
from clinfid.assess.rules.view import View, atoms_of, stated_in
from clinfid.extract.scope import LIST_MARKS
from clinfid.model.terms import Term
from clinfid.model.units import Unit
from clinfid.text import concepts

MAX_MENTIONS = 4
"""A word that a text repeats more often than this is on too many things to have changed places."""
MAX_GROUP = 16


class Swap(Struct, frozen=True, gc=False):
    """One half of a swap: the output gives `owner` the term `theirs`, where the source gave it `ours`."""

    ours: Term
    theirs: Term
    owner: Term
    within_clause: bool
    owners_alike: bool


class _Groups:
    """A text's terms, grouped by what belongs together."""

    def __init__(self, view: View, name: Callable[[int, Unit], Hashable]) -> None:
        self.terms: dict[Hashable, dict[str, Term]] = {}
        self.atoms: dict[Hashable, set[str]] = {}
        self.of: dict[str, list[Hashable]] = {}
        for place, unit in enumerate(view.units):
            group = name(place, unit)
            terms = self.terms.setdefault(group, {})
            stated = [_denied(term) if term in unit.focus else term for term in unit.terms]
            self.atoms.setdefault(group, set()).update(atoms_of(stated))
            for term in (*stated, *filter(None, [unit.side])):
                concept = term.concept
                tells = ("implied" not in concept.marks or concept.axis or term.quantity) and concept.axis != "order"
                if term.start >= 0 and concept.key not in terms and tells:
                    terms[concept.key] = term
                    self.atoms[group].add(concept.key)
                    self.of.setdefault(concept.key, []).append(group)

    def together(self, one: Term, other: Term) -> bool:
        return any(
            stated_in(second.concept, self.atoms[group])
            for first, second in ((one, other), (other, one))
            for group in self.of.get(first.concept.key, ())[: 4 * MAX_MENTIONS]
        )

    def holding(self, term: Term) -> list[dict[str, Term]]:
        groups = self.of.get(term.concept.key, ())
        return [self.terms[g] for g in groups if len(self.terms[g]) <= MAX_GROUP] if len(groups) <= MAX_MENTIONS else []


def _denied(term: Term) -> Term:
    """ "Unruptured" is other company than "ruptured"."""
    concept = term.concept
    return replace(term, concept=concepts.named(f"not {concept.key}", concept.kind, concept.weight, concept.value))


def _alike(one: Term, other: Term) -> bool:
    if one.quantity and other.quantity:
        dimensions = {one.quantity.dimension, other.quantity.dimension}
        return len(dimensions) == 1 or ("" in dimensions and "time" not in dimensions)
    kinds = {one.concept.kind, other.concept.kind}
    if "contrast" in kinds and len(kinds) == 1:
        return one.concept.axis == other.concept.axis
    return len(kinds) == 1 or kinds in (
        {"unknown", "site"},
        {"unknown", "finding"},
        {"unknown", "drug"},
        {"finding", "quality"},
    )


def _telling(term: Term) -> int:
    """Which of the things that a swap moves is best named as moved."""
    return 3 if term.quantity else 2 if term.concept.axis == "side" else term.concept.kind not in ("site", "test")


def _only_regrouped(swap: Swap, source: View, output: View) -> bool:
    """The same words in the same order, or two items of one list that share what stands around it."""
    in_place = swap.ours in source.twins and swap.theirs in output.twins and swap.owner in source.twins
    if in_place and (reads_freely(source) or reads_freely(output)):
        return True
    ours, theirs = swap.ours, swap.theirs
    return not ours.quantity and all(
        _listed_with(view, one, other) for view, one, other in ((source, ours, theirs), (output, theirs, ours))
    )


def _listed_with(view: View, term: Term, other: Term) -> bool:
    near = view.terms_around(term, 4)
    items = [t for t in near if t.concept.weight or t.concept.kind in LIST_MARKS]
    triples = zip(items, items[1:], items[2:], strict=False)
    return any(
        mark.concept.kind in LIST_MARKS and {a.concept.key, b.concept.key} == {term.concept.key, other.concept.key}
        for a, mark, b in triples
    )


def find_swaps(source: View, output: View) -> list[Swap]:
    if source.reading.conversation or [t.concept.key for t in source.owner] == [t.concept.key for t in output.owner]:
        return []
    swaps: list[Swap] = []
    spoken_for: set[Term] = set()
    levels: list[Callable[[int, Unit], Hashable]] = [
        lambda _, unit: (unit.sentence, unit.clause),
        lambda place, _: place,
    ]
    for level, name in enumerate(levels):
        ours, theirs = _Groups(source, name), _Groups(output, name)
        for group in ours.terms.values():
            if len(group) <= MAX_GROUP and spoken_for.isdisjoint(group.values()):
                found = [Swap(a, b, c, bool(level), alike) for a, b, c, alike in _exchanges(group, ours, theirs)]
                owned = [
                    s
                    for s in found
                    if s.ours in source.owner and s.theirs in output.owner and not _only_regrouped(s, source, output)
                ]
                for swap in sorted(owned, key=lambda swap: (-swap.owners_alike, -_telling(swap.ours)))[:1]:
                    swaps.append(swap)
                    spoken_for.update((swap.ours, swap.owner))
    return swaps


def _exchanges(group: dict[str, Term], ours: _Groups, theirs: _Groups) -> Iterator[tuple[Term, Term, Term, bool]]:
    """The source has a with c, and b with d. The output has b with c, and a with d."""
    movable = [term for term in group.values() if theirs.holding(term)]
    if len(movable) < 2 or any(kept.keys() >= group.keys() for kept in theirs.holding(movable[0])):
        return
    for a, c in product(movable, repeat=2):
        if a is c or a.start == c.start or (_alike(a, c) and not a.quantity) or theirs.together(a, c):
            continue
        for with_c, with_a in product(theirs.holding(c), theirs.holding(a)):
            for b, d in product(with_c.values(), with_a.values()):
                distinct = len({term.concept.key.removeprefix("not ") for term in (a, b, c, d)}) == 4
                if distinct and _alike(a, b) and ours.together(b, d):
                    crossed = not (ours.together(b, c) or ours.together(a, d) or theirs.together(b, d))
                    if crossed:
                        yield a, b, c, _alike(c, d)
