"""Forgiving a misspelling: only of something that is no word itself and has one plausible reading."""

from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from clinfid.text.index import Index
from clinfid.text.vocabulary import Vocabulary

MIN_LENGTH, LONG, MAX_LENGTH = 5, 9, 40
WORD_ZIPF = 1.9
"""Rarer strings in the frequency lists are often misspellings themselves."""


class Speller:
    def __init__(self, index: Index, words: Vocabulary) -> None:
        self._index, self._words = index, words

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        """Every word of the lexicon, by first letter: a changed first letter is too often a prefix of negation."""
        listed: dict[str, set[str]] = {}
        for forms in self._index.forms.values():
            for form in forms:
                for word in form.word.split():
                    if len(word) >= MIN_LENGTH:
                        listed.setdefault(word[0], set()).add(word)
        return {letter: sorted(words) for letter, words in listed.items()}

    def is_word(self, word: str) -> bool:
        stem = self._words.stem(word)
        return (
            stem in self._index.forms
            or stem in self._index.prefixes
            or self._words.zipf(word) >= WORD_ZIPF
            or word in self._words.names
            or word in self._words.measures
            or word in self._words.commands
        )

    def may_misspell(self, word: str, meant: str) -> bool:
        slips = 1 if len(word) < LONG else 2
        stem = self._words.stem
        near = min(OSA.distance(word, meant), OSA.distance(stem(word), stem(meant))) <= slips
        return (
            near
            and min(len(word), len(meant)) >= MIN_LENGTH - 1
            and word[0] == meant[0]
            and not self._words.opposed(word, meant)
        )

    def correct(self, word: str) -> str:
        if not (MIN_LENGTH <= len(word) <= MAX_LENGTH and word.isalpha() and self._words.space) or self.is_word(word):
            return word
        near = process.extract(word, self._listed.get(word[0], []), scorer=OSA.distance, score_cutoff=2, limit=8)
        closest = [meant for meant, distance, _ in near if distance == near[0][1]]
        if len({self._words.root(meant) for meant in closest}) == 1 and self.may_misspell(word, closest[0]):
            return closest[0]
        return word
