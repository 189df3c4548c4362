"""Word edit rates."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

from clinfid.model.results import Ratio

_MARKS = re.compile(
    r"</?unsure>|<(?:unin|inaudible_speech)/>|\[inaudible\]|(?m:^ *(?:\[(?:doctor|patient)\]|(?:doctor|patient):))"
)
_UNSPACED = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:(?:(?<=\d)[.,](?=\d)|')[^\W_{_UNSPACED}]+)*")
_SAME_LETTER = str.maketrans("şţ’", "șț'") | {
    point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F) if point != 0xFF0C
}


def words(text: str) -> list[str]:
    """Case and punctuation aside. 38.5 is one word, and so is each Chinese character."""
    return _WORD.findall(_MARKS.sub(" ", unicodedata.normalize("NFC", text).lower().translate(_SAME_LETTER)))


def word_edits(reference: str, output: str) -> Ratio:
    expected = words(reference)
    return Ratio(Levenshtein.distance(expected, words(output)), len(expected))
