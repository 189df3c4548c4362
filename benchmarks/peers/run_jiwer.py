"""jiwer: word alignment with its default transform, which only splits at spaces. It takes no terms."""

from collections.abc import Iterator

import jiwer
from timing import Pairs, measure


def run(lang: str, terms: list[str], pairs: Pairs) -> Iterator[float]:
    for reference, output in pairs:
        edits = jiwer.process_words(reference, output)
        yield edits.substitutions + edits.deletions + edits.insertions


if __name__ == "__main__":
    measure(run)
