"""The lexicon's forms, indexed by their stems."""

from collections.abc import Iterable

from msgspec import Struct

from clinfid.languages.entries import CUES, Entry
from clinfid.text.numerals import read_numerals
from clinfid.text.vocabulary import MIN_STEM, Vocabulary

EVERYDAY_ZIPF = 4.7
VERBAL_AXES = ("trend", "progress", "action")


class Form(Struct, frozen=True, gc=False):
    word: str
    written: str
    entry: Entry

    @property
    def abbreviated(self) -> bool:
        """CT, mmHg and Na are abbreviations; Holter is not."""
        written = self.written
        return written.isascii() and written != written.lower() and (len(written) < 3 or not written.istitle())


class Index:
    def __init__(self, entries: Iterable[Entry], words: Vocabulary) -> None:
        self._words = words
        self.forms: dict[str, list[Form]] = {}
        self.prefixes: set[str] = set()
        self.openings: dict[str, set[str]] = {}
        """The second stems of the phrases that begin with each stem."""
        for entry in entries:
            for written in entry.forms:
                self._add(self.split(written), written, entry)

    def split(self, written: str) -> list[str]:
        words = self._words
        folded = words.tokenize.fold(written)
        if not words.space:
            simple = folded.isalpha() and min(folded) > "z"
            return list(folded) if simple else [token.word for token in words.tokenize(written)]
        pieces = folded.replace("-", " ").split()
        if folded[0] != "-" and "".join(pieces).isalpha() and words.numeral_starts.isdisjoint(pieces):
            return pieces
        pieces = [token.word for token in read_numerals(words.tokenize(written), words)]
        return pieces[:-1] if len(pieces) > 1 and pieces[-1] == "." else pieces

    def key(self, pieces: Iterable[str]) -> str:
        return self._words.space.join(map(self._words.stem, pieces))

    def _add(self, pieces: list[str], written: str, entry: Entry) -> None:
        if not pieces or (len(pieces) == 1 and pieces[0].replace(".", "").isdecimal()):
            return
        space, stem = self._words.space, self._words.stem
        key = stem(pieces[0])
        if space and len(pieces) > 1:
            self.openings.setdefault(key, set()).add(stem(pieces[1]))
        for piece in pieces[1:]:
            self.prefixes.add(key)
            key += space + stem(piece)
        self.forms.setdefault(key, []).append(Form(space.join(pieces), written, entry))

    def entries(self, key: str, word: str, written: str) -> list[Entry]:
        """The entries that a wording can mean, likeliest first. `written` is empty where its capitals tell nothing."""
        forms = self.forms.get(key, [])
        exact = [form for form in forms if form.word == word]
        shouted = [f for f in exact if f.abbreviated and written in (f.written, f.written.upper()) and len(word) < 6]
        ordinary = [form for form in exact if not form.abbreviated]
        # The grammar's verbs claim their inflections: "enlarged" is a trend, whatever else lists it.
        ordinary += [form for form in forms if form.entry.axis in VERBAL_AXES and form.word != word and len(key) > 4]
        if shouted:
            chosen = shouted + [form for form in ordinary if form.entry.rank and form.entry.kind == "contrast"]
        elif ordinary or (exact and len(word) > 1 and self._words.zipf(word) < EVERYDAY_ZIPF):
            chosen = ordinary or exact
        else:
            chosen = [form for form in forms if form.word != word and _inflects(form, key, word, written)]
        best = max((form.entry.rank for form in chosen), default=0)
        found = dict.fromkeys(form.entry for form in chosen if form.entry.rank == best)
        return sorted(found, key=lambda e: ("near" in e.marks, e.kind == "light", e.kind == "plain", not e.expansion))


def _inflects(form: Form, key: str, word: str, written: str) -> bool:
    """Whether a listed form also stands for its inflections: "noted" is no form of "not"."""
    if form.abbreviated:
        return written[:-1] == form.written or (len(form.word) > 5 and word.startswith(form.word))
    if form.entry.kind == "frequency":
        return False
    if form.entry.kind in CUES:
        return len(key) > 2 * MIN_STEM - 1 and " " not in key
    return form.entry.kind != "light" or (len(key) > MIN_STEM and " " not in key)
