"""Reading a word from its parts: hepat- + -megaly."""

from collections.abc import Callable, Iterable

from clinfid.languages.entries import Entry
from clinfid.text.vocabulary import Vocabulary

MIN_WORD, MAX_WORD, MAX_PARTS = 4, 40, 4


class WordParts:
    def __init__(self, entries: Iterable[Entry], words: Vocabulary, listed: Callable[[str], str | None]) -> None:
        """`listed` gives the clinical word that a piece spells or is the combining form of."""
        self._words, self._listed = words, listed
        self._beginnings: dict[str, str] = {}
        self._endings: dict[str, str] = {}
        for entry in entries:
            for form in entry.forms:
                part = words.tokenize.fold(form).strip("-")
                if form.startswith("-"):
                    self._endings[words.stem("___" + part).lstrip("_")] = entry.expansion
                else:
                    self._beginnings[part] = entry.expansion

    def _ending(self, piece: str) -> str | None:
        return self._endings.get(self._words.stem("___" + piece).lstrip("_"))

    def ending(self, word: str) -> str | None:
        """The meaning of the longest listed ending."""
        first = 2 if self._words.space else 1
        return next(filter(None, (self._ending(word[cut:]) for cut in range(first, min(len(word), MAX_WORD)))), None)

    def split(self, word: str, depth: int = 1) -> list[str] | None:
        """The meanings of the parts that make up the whole word."""
        if len(word) > MAX_WORD or depth == MAX_PARTS or not self._words.space:
            return None
        for cut in range(len(word) - 3, 2, -1):
            start, rest = word[:cut], word[cut:]
            meaning = self._beginnings.get(start) or (self._listed(start) if cut > MIN_WORD else None)
            if meaning and not meaning.startswith("["):
                last = self._ending(rest) or (self._listed(rest) if len(rest) >= MIN_WORD else None)
                if last and not last.startswith("["):
                    return [meaning, last]
                if tail := self.split(rest, depth + 1):
                    return [meaning, *tail]
        return None
