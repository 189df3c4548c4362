"""Other wordings for a term, drawn from the lexicon: the same thing, its opposite, or something unrelated."""

from collections.abc import Sequence
from functools import cache
from random import Random

from rapidfuzz.distance import Postfix

from clinfid.languages import shared
from clinfid.languages.entries import Entry, split_forms
from clinfid.model.terms import Term
from clinfid.text.lexicon import Lexicon

_DRAWS = 50
BOTH_SIDES = "both"
_VAGUE_ZIPF = 3.9
"""A commoner word, such as "reaction", may be true of almost anything, and so is no sure error."""


def _ending_alike(forms: Sequence[str], written: str) -> str:
    """The form most likely to fit the sentence: endings carry number, gender and tense."""
    return max(forms, key=lambda form: Postfix.similarity(form, written.lower()))


class Wordings:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.words = lexicon, lexicon.words
        self._entries = cache(self._entries_of)
        self._common = cache(self._common_of)

    def _entries_of(self, kind: str, axis: str = "") -> list[Entry]:
        return [e for e in self.lexicon.language.entries if (e.kind, e.axis) == (kind, axis) and not e.expansion]

    def _common_of(self, kind: str) -> list[str]:
        names = (entry.forms[0] for entry in self._entries(kind) if not entry.marks.keys() & {"minor", "implied"})
        return [n for n in names if len(n) > 1 and 0 < self.words.zipf(n) < _VAGUE_ZIPF and self._only_entry(n)]

    def _only_entry(self, written: str) -> Entry | None:
        """None for a wording that is unlisted or has several senses, which would make the answer uncertain."""
        index = self.lexicon.index
        entries = {form.entry for form in index.forms.get(index.key(index.split(written)), ())}
        return entries.pop() if len(entries) == 1 else None

    def cue(self, kind: str) -> list[str]:
        """The plainest wordings of a cue come first."""
        return next((entry.forms for entry in self._entries(kind)), [])

    def synonyms(self, written: str) -> list[str]:
        entry = self._only_entry(written)
        if entry is None or entry.expansion:
            return []
        # A form that begins alike is mostly the adjective or verb of a noun, and would not fit the sentence.
        start = written.lower()[:4]
        others = (form for form in entry.forms if not form.lower().startswith(start) and not form.isupper())
        return [form for form in others if self._only_entry(form) is entry]

    def contrasts(self, term: Term, written: str) -> list[str]:
        """One wording for each other value of the term's contrast set."""
        taken = ("", term.concept.value, BOTH_SIDES)
        values: dict[str, str] = {}
        for entry in self._entries("contrast", term.concept.axis):
            if (value := entry.marks.get("as", "")) not in taken:
                values.setdefault(value, _ending_alike(entry.forms[:5], written))
        return list(values.values())

    def unrelated(self, kind: str, atoms: frozenset[str], random: Random) -> str | None:
        """A term in general use that shares no part of its meaning with `atoms`."""
        names = self._common(kind)
        for name in random.sample(names, min(_DRAWS, len(names))):
            concepts = self.lexicon.read(name)
            if len(concepts) == 1 and concepts[0].kind == kind and concepts[0].atoms.isdisjoint(atoms):
                return name
        return None

    def spelt_out(self, code: str) -> list[str]:
        return split_forms(self.words.settings.measures.get(code, ""))

    def symbols(self, code: str) -> list[str]:
        return split_forms(shared().measures[code].symbols)

    def neighbour(self, code: str, written: str) -> str | None:
        """The nearest other metric or time unit of a unit's dimension, in the same style: a symbol for a symbol."""
        measures = shared().measures
        own, style = measures[code], self.symbols if written.lower() in self.symbols(code) else self.spelt_out
        others = {
            other: max(measure.factor / own.factor, own.factor / measure.factor)
            for other, measure in measures.items()
            if measure.dimension == own.dimension and measure.factor != own.factor and other.isalpha() and style(other)
        }
        if not own.dimension or not others:
            return None
        return _ending_alike(style(min(others, key=others.__getitem__)), written)


@cache
def wordings(lexicon: Lexicon) -> Wordings:
    return Wordings(lexicon)
