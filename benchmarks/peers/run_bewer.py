"""bewer: word error rate and key-term recall."""

from collections.abc import Iterator

from bewer import Dataset, Vocabulary
from timing import Pairs, measure


def run(lang: str, terms: list[str], pairs: Pairs) -> Iterator[float]:
    # Terms are compiled once a dataset, so all pairs share one. Adding a pair does not yet process it.
    dataset = Dataset(language="en")
    for reference, output in pairs:
        dataset.add(reference, output)
    dataset.add_vocabulary(Vocabulary("terms").add_terms(terms))
    for example in dataset:
        yield example.metrics.wer().num_edits + example.metrics.ktr(vocab="terms").num_matches


if __name__ == "__main__":
    measure(run)
