"""Observations for a summary, which may reword freely: is each fact stated somewhere, with its parts together?"""

from collections.abc import Sequence
from itertools import islice

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.view import View, share_stated
from clinfid.model.terms import CLINICAL, Term
from clinfid.model.units import Unit

PASSAGE = 5
"""How many units on either side of a mention belong to the same exchange."""
MAX_MENTIONS = 12


class Gist:
    def __init__(self, view: View, other: View) -> None:
        self._view, self._other = view, other
        self._passages: dict[int, frozenset[str]] = {}
        self._sentences: dict[range, float] = {}

    def _terms(self, units: Sequence[Unit]) -> list[Term]:
        """Of a source, a summary need keep only the clinical words."""
        terms = (term for unit in units for term in unit.terms if "implied" not in term.concept.marks)
        return [t for t in terms if not self._view.is_source or t.concept.kind in CLINICAL or t.quantity]

    def _passage(self, place: int) -> frozenset[str]:
        if place not in self._passages:
            other = self._other
            near = range(max(0, place - PASSAGE), min(len(other.units), place + PASSAGE + 1))
            self._passages[place] = other.around(place).union(*other.atoms[near.start : near.stop])
        return self._passages[place]

    def _places(self, terms: list[Term]) -> list[int]:
        """Where the other text mentions the terms, the rarest first."""
        atoms = {atom for term in terms for reading in term.concept.readings for atom in reading}
        mentions = sorted((self._other.holders.get(atom, []) for atom in sorted(atoms)), key=len)
        return list(
            islice(dict.fromkeys(place for places in mentions for place in places[:MAX_MENTIONS]), 2 * MAX_MENTIONS)
        )

    def _best_passage(self, terms: list[Term]) -> frozenset[str]:
        return min(
            map(self._passage, self._places(terms)), key=lambda passage: _missing(terms, passage), default=frozenset()
        )

    def observe(self, place: int) -> tuple[Term, Grounds] | None:
        """The unit's weightiest unsupported term, and how much of the unit and its sentence is unsupported."""
        view, everything = self._view, self._other.everything
        terms = self._terms(view.units[place : place + 1])
        if not terms:
            return None
        window = view.window(place)
        if window not in self._sentences:
            around = self._terms(view.units[window.start : window.stop])
            self._sentences[window] = 0.0 if view.is_source else _missing(around, self._best_passage(around))
        passage = self._best_passage(terms)
        worst = max(
            terms,
            key=lambda t: (
                t.concept.weight * (2 - share_stated(t.concept, passage) - share_stated(t.concept, everything))
            ),
        )
        gone = 1 - share_stated(worst.concept, everything)
        return worst, {
            "gist": 1,
            "gist, missing from its passage": _missing(terms, passage),
            "gist, words apart": min(
                (_missing(terms, self._other.atoms[near]) for near in self._places(terms)), default=1.0
            ),
            "gist, missing altogether": _missing(terms, everything),
            "gist, sentence missing": self._sentences[window],
            "gist, weightiest word gone": worst.concept.weight * gone,
            "gist, decisive word gone": gone == 1 and (worst.concept.kind == "drug" or "major" in worst.concept.marks),
        }


def _missing(terms: list[Term], atoms: frozenset[str]) -> float:
    total = sum(term.concept.weight for term in terms)
    return 1 - sum(term.concept.weight * share_stated(term.concept, atoms) for term in terms) / total if total else 0.0
