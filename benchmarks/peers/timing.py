"""Times one tool on the job that speed.py sends to standard input. Runs in each tool's own environment."""

import json
import sys
from collections.abc import Callable, Iterator
from time import process_time

Pairs = list[tuple[str, str]]
Runner = Callable[[str, list[str], Pairs], Iterator[float]]
"""Takes a language, terms and pairs. Yields once a pair, with a count of what it found there."""


def measure(run: Runner) -> None:
    """The first pair triggers whatever loads lazily, so it counts as loading, with start-up and imports."""
    started = process_time()
    job = json.load(sys.stdin.buffer)
    reading = process_time() - started
    results = run(job["lang"], job["terms"], job["pairs"])
    next(results)
    loaded = last = process_time()
    seconds, found = [], 0.0
    for count in results:
        now = process_time()
        seconds.append(now - last)
        found, last = found + count, now
    print(json.dumps({"loading": loaded - reading, "seconds": seconds, "found": found}))
