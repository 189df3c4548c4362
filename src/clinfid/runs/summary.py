"""What one pass over a corpus's results tells."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from clinfid.metrics.scores import compute
from clinfid.metrics.totals import Total
from clinfid.model.results import Result, Scores


class Summary(Struct, frozen=True):
    total: Scores
    systems: dict[str, Scores]
    languages: set[str]


def summarise(results: Iterable[Result]) -> Summary:
    total, languages = Total(), set()
    systems: defaultdict[str, Total] = defaultdict(Total)
    for result in results:
        total.add(result.counts)
        systems[result.system].add(result.counts)
        languages.add(result.lang)
    return Summary(compute(total.tally), {name: compute(own.tally) for name, own in systems.items()}, languages)
