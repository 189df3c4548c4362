"""clinfid: full scoring, with its whole lexicon in place of the peers' terms."""

from collections.abc import Iterator

from timing import Pairs, measure

import clinfid


def run(lang: str, terms: list[str], pairs: Pairs) -> Iterator[float]:
    for result in clinfid.score_cases((clinfid.Case(*pair) for pair in pairs), lang=lang):
        yield len(result.errors)


if __name__ == "__main__":
    measure(run)
