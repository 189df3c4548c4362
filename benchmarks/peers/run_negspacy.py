"""negspacy: a blank spaCy pipeline finds the terms in both texts and marks the negated ones."""

from collections.abc import Iterator

import negspacy.negation  # noqa: F401 (registers "negex")
import spacy
from timing import Pairs, measure


def run(lang: str, terms: list[str], pairs: Pairs) -> Iterator[float]:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": "TERM", "pattern": term} for term in terms])
    nlp.add_pipe("negex")
    for pair in pairs:
        yield len([(term.text, term._.negex) for text in pair for term in nlp(text).ents])


if __name__ == "__main__":
    measure(run)
