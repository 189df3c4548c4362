"""Wordings that no list makes equal, and that still say the same."""

from collections.abc import Sequence
from decimal import Decimal

from rapidfuzz.distance import Hamming

from clinfid.assess.rules.residue import Residue, regions
from clinfid.assess.rules.view import View
from clinfid.model.terms import CLINICAL, Quantity, Term
from clinfid.text.lexicon import Lexicon

OPEN = frozenset({"finding", "procedure", "test", "device", "site", "substance", "quality", "plain", "unknown"})
MAX_PHRASE = 4
ABBREVIATION_ZIPF = 4.2


class Kinship:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, lexicon.words

    def same(self, one: Residue, other: Residue) -> bool:
        if any(
            a.term.concept.key == "#2" and a.spoken and "both" in b.term.concept.marks
            for a, b in ((one, other), (other, one))
        ):
            return True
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
        digits = {"".join(map(str, quantity.values)) for quantity in (ours, theirs)}
        if len(digits) == 1 and {ours.shape, theirs.shape} == {"single", "ratio"} and (one.spoken or other.spoken):
            # "Twenty forty" is 2040 or 20/40.
            return True
        if ours.dimension == theirs.dimension == "frequency" and ours.unit == theirs.unit:
            # "Each week she swims three times" says "three times a week".
            apart = ((one, theirs), (other, ours))
            return any(
                r.term.concept.value == "1"
                and any(
                    t.quantity and not t.quantity.dimension and t.quantity.values == whole.values for t in r.unit.terms
                )
                for r, whole in apart
            )
        short, full = sorted(digits, key=len) if len(digits) == 2 else ("", "")
        if not ours.unit and not theirs.unit and len(short) == 2 and full in (f"19{short}", f"20{short}"):
            return True
        if len(ours.base) != 1 or len(theirs.base) != 1 or ours.unit == theirs.unit or ours.values == theirs.values:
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
        if dimensions == ("", "percent") and first.values[0] < 1:
            return [Decimal(100)]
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

    def echo(self, residue: Residue, view: View, other: View) -> tuple[int, int] | None:
        """Where the other text has the same sounds, split or spelt otherwise, and no clinical word of their own."""
        term = residue.term
        letters = term.word.replace(" ", "")
        if term.quantity or len(letters) < (4 if self._words.space else 2) or not letters.isalpha():
            return None
        wanted = self._sound(letters)
        windows = {other.window(place) for place in regions(view, other, residue.place)}
        for window in sorted(windows, key=lambda window: window.start):
            near = list({t.start: t for t in other.terms_in(window)}.values())
            for start in (place for place, t in enumerate(near) if self._sound(t.word)[:1] == wanted[:1]):
                written = ""
                for size, last in enumerate(near[start : start + MAX_PHRASE], 1):
                    written += last.word.replace(" ", "")
                    if len(written) > len(letters) + 2:
                        break
                    forgivable = size > 1 or (
                        not _is_listed(last) and (_is_listed(term) or "unlisted" in term.concept.marks)
                    )
                    # Without an alphabet, a word whose characters are mostly others no longer reads as itself.
                    legible = self._words.space or Hamming.distance(written, letters) <= len(letters) // (
                        3 if view.reading.conversation else 2
                    )
                    if forgivable and legible and (size > 1 or written != letters) and self._sound(written) == wanted:
                        return near[start].start, last.end
        return None

    def _sound(self, letters: str) -> str:
        return self._words.sound(letters) if self._words.space else "".join(map(self._words.sound, letters))

    def same_phrases(self, ours: Sequence[Residue], theirs: Sequence[Residue]) -> list[Residue]:
        """The terms that, alone or a few together, abbreviate others or are their synonym in a terminology."""
        our_runs, their_runs = ([(run, self._phrase(run)) for run in _runs(residue)] for residue in (ours, theirs))
        known = {name: run for run, phrase in our_runs for name in self._names(phrase)}
        equal = []
        for run, phrase in their_runs:
            for name in self._names(phrase) & known.keys():
                both = [*run, *known[name]]
                if any("unlisted" in r.term.concept.marks for r in both) or (self._words.space and len(both) > 2):
                    equal += both
        for short, runs in ((ours, their_runs), (theirs, our_runs)):
            for one in short:
                spelt_out = [run for run, phrase in runs if self._abbreviates(one.term, phrase)]
                equal += [one, *max(spelt_out, key=len)] if spelt_out else []
        return equal

    def _phrase(self, run: list[Residue]) -> str:
        return self._words.space.join(dict.fromkeys(residue.term.word for residue in run))

    def _names(self, phrase: str) -> set[bytes]:
        return {name for spelling in (phrase, phrase.removesuffix("s")) for name in self._words.names.get(spelling, ())}

    def _abbreviates(self, term: Term, phrase: str) -> bool:
        """ "Salb" for salbutamol, "OCB" for oligoclonal bands."""
        short = term.word
        if (
            "unlisted" not in term.concept.marks
            or not 1 < len(short) < 7
            or len(phrase) < len(short) + 4
            or phrase[0] != short[0]
        ):
            return False
        if not self._words.space or self._words.zipf(short) > ABBREVIATION_ZIPF:
            return False
        pieces = phrase.split()
        initials = "".join(piece[0] for piece in pieces if len(piece) > 2)
        return (len(pieces) == 1 and len(short) > 2 and phrase.startswith(short)) or (
            len(short) < 5 and _within(short, phrase) and _within(initials, short)
        )


def _within(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)


def _is_listed(term: Term) -> bool:
    return term.concept.kind in CLINICAL | {"contrast"} and "unlisted" not in term.concept.marks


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
