"""Wordings that no list makes equal, and that still say the same."""

from collections.abc import Sequence
from decimal import Decimal

from clinfid.assess.rules.residue import Residue
from clinfid.model.terms import Quantity, Term
from clinfid.text.lexicon import Lexicon

OPEN = frozenset({"finding", "procedure", "test", "device", "site", "substance", "quality", "plain", "unknown"})
MAX_PHRASE = 4


class Kinship:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, lexicon.words

    def same(self, one: Residue, other: Residue) -> bool:
        if one.term.quantity or other.term.quantity:
            return bool(one.term.quantity and other.term.quantity and self._converts(one, other))
        ours, theirs = one.term.concept, other.term.concept
        if ours.axis and ours.axis == theirs.axis:
            # "Not regular" is "irregular".
            return (one.term in one.unit.focus) != (other.term in other.unit.focus) and ours.axis not in (
                "side",
                "trend",
            )
        unlisted = [r.term.word for r in (one, other) if "unlisted" in r.term.concept.marks]
        if unlisted and self._misspelt(one.term.word, other.term.word, unlisted):
            return True
        if "drug" in (ours.kind, theirs.kind) or not self._words.space:
            return False
        pairs = {(one.term.word, other.term.word), (one.core.value, other.core.value)}
        may_derive, plain = bool(unlisted) or ours.kind != theirs.kind, self._words.plain
        return any(self._derived(plain(first), plain(second), may_derive) for first, second in pairs)

    def _misspelt(self, one: str, other: str, unlisted: list[str]) -> bool:
        speller = self._lexicon.speller
        return any(
            not speller.is_word(word) and speller.may_misspell(word, other if word == one else one) for word in unlisted
        )

    def _derived(self, one: str, other: str, may_derive: bool) -> bool:
        words = self._words
        if one == other or not may_derive or " " in one + other or words.tell_apart(one, other):
            return one == other
        return not {words.root(one), words.stem(one)}.isdisjoint({words.root(other), words.stem(other)})

    def _converts(self, one: Residue, other: Residue) -> bool:
        """Equal, to the digits written, across systems of units or between mass and amount."""
        ours, theirs = one.term.quantity, other.term.quantity
        assert ours and theirs
        if len(ours.values) != 1 or len(theirs.values) != 1 or ours.unit == theirs.unit or ours.values == theirs.values:
            return False
        for first, second in ((ours, theirs), (theirs, ours)):
            factors = self._factors(first, second, [*one.unit.terms, *other.unit.terms])
            if first.dimension == "fahrenheit" and second.dimension == "temperature":
                return abs((first.base[0] - 32) / Decimal("1.8") - second.base[0]) <= Decimal("0.1")
            if any(abs(first.base[0] * factor - second.base[0]) <= abs(second.base[0]) / 50 for factor in factors):
                return True
        return False

    def _factors(self, first: Quantity, second: Quantity, terms: list[Term]) -> list[Decimal]:
        dimensions = (first.dimension, second.dimension)
        if first.dimension == second.dimension:
            customary = any(mark in first.unit for mark in ("_av]", "_i]", "kPa", "mo", "wk")) or first.unit == "a"
            return [Decimal(1)] if customary and first.dimension else []
        if dimensions == ("amount/volume", "charge/volume") or dimensions == ("amount", "charge"):
            return [Decimal(1)]
        if dimensions != ("amount/volume", "mass/volume"):
            return []
        masses = self._words.settings.molar_masses
        atoms = frozenset().union(*(term.concept.atoms for term in terms))
        return [mass for name, mass in masses.items() if any(c.key in atoms for c in self._lexicon.read(name))]

    def same_phrases(self, ours: Sequence[Residue], theirs: Sequence[Residue]) -> list[Residue]:
        """The terms that, a few together, spell, sound like or are a listed synonym of some of the others."""
        known: dict[str, list[Residue]] = {}
        for run in _runs(ours):
            known |= dict.fromkeys(self._names(run), run)
        equal = []
        for run in _runs(theirs):
            for name in self._names(run) & known.keys():
                both = [*run, *known[name]]
                unlisted = any("unlisted" in residue.term.concept.marks for residue in both)
                if unlisted or (name.startswith("joined") and len(both) > 2) or (self._words.space and len(both) > 2):
                    equal += both
        return equal

    def _names(self, run: list[Residue]) -> set[str]:
        words = self._words
        written = list(dict.fromkeys(residue.term.word for residue in run))
        phrase = words.space.join(written)
        names = {"joined " + words.stem(phrase.replace(" ", ""))}
        names.update(
            found.decode() for spelling in (phrase, phrase.removesuffix("s")) for found in words.names.get(spelling, ())
        )
        if words.sounds and len(phrase) > 1:
            names.add("sounds " + " ".join(words.sounds.get(character, character) for character in phrase))
        if words.space:
            pieces = phrase.split()
            short = len(pieces) == 1 and len(phrase) < 6 and words.zipf(phrase) < 4
            if short or len(pieces) > 1:
                names.add("initials " + (phrase if short else "".join(piece[0] for piece in pieces if len(piece) > 2)))
        return {name for name in names if not name.startswith("initials") or len(name) > 10}


def _runs(residue: Sequence[Residue]) -> list[list[Residue]]:
    runs = []
    for start in range(len(residue)):
        for end in range(start, min(len(residue), start + MAX_PHRASE)):
            term = residue[end].term
            if (
                term.quantity
                or term.concept.axis == "side"
                or (end > start and term.start - residue[end - 1].term.end > 4)
            ):
                break
            runs.append(list(residue[start : end + 1]))
    return runs
