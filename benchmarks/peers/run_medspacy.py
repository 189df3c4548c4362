"""medspacy: its default pipeline finds the terms in both texts and applies ConText."""

from collections.abc import Iterator

import medspacy
from loguru import logger
from medspacy.ner import TargetRule
from timing import Pairs, measure


def run(lang: str, terms: list[str], pairs: Pairs) -> Iterator[float]:
    logger.remove()  # Its sentence splitter logs each token, which would count against it.
    nlp = medspacy.load()
    nlp.get_pipe("medspacy_target_matcher").add([TargetRule(term, "TERM") for term in terms])
    for pair in pairs:
        yield len([(term.text, term._.is_negated) for text in pair for term in nlp(text).ents])


if __name__ == "__main__":
    measure(run)
