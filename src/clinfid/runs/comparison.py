"""Systems side by side: ranked, tested in pairs, with the cases where they differ most."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from clinfid.metrics.intervals import ALPHA, estimates
from clinfid.metrics.paired import PERMUTATIONS, holm, permutation_test
from clinfid.metrics.scores import add
from clinfid.model.faults import InputError
from clinfid.model.measures import MEASURES
from clinfid.runs.profile import Entry, Profile, Sample, read_entries, slices
from clinfid.runs.store import Scored

ALL_PAIRS_UP_TO = 6
"""Among more systems than this, the first is tested against each of the others."""
DIVERGENT_CASES = 5
_ONE_CASE = "the case"


class Difference(Struct, frozen=True):
    """The first system's score minus the second's."""

    value: float
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    """For the number of pairs of systems, by Holm's method."""


class Divergence(Struct, frozen=True):
    """One case's counts under the first system and under the second."""

    id: str
    critical: tuple[int, int]
    errors: tuple[int, int]


class Contrast(Struct, frozen=True):
    first: str
    second: str
    differences: dict[str, Difference]
    distinguishable: bool
    """On the score that ranks them."""
    cases: list[Divergence]


class Comparison(Struct, frozen=True):
    rank_by: str
    languages: list[str]
    systems: list[Profile]
    """Best first."""
    contrasts: list[Contrast]
    unpaired: str | None
    """Why no pair was tested, where the systems were not scored on the same cases."""
    left_out: int
    """Cases that not every system has, where only the common ones were asked for."""
    by: str | None
    slices: dict[str, list[Profile]]

    @property
    def measures(self) -> list[str]:
        """The scores worth a row: those that some system has, less the error types that none made."""
        return [
            name
            for name in MEASURES
            if any(name in one.scores and ("." not in name or one.scores[name].value) for one in self.systems)
        ]


def compare(
    cases: Iterable[Scored],
    *,
    rank_by: str = "ccer_100",
    by: str | None = None,
    strict: bool = False,
    left_out: int = 0,
) -> Comparison:
    """With `strict`, systems that cannot be paired are refused. Without, they get profiles and no test."""
    if rank_by not in MEASURES:
        raise InputError(f"no score is called {rank_by!r}; choose from {', '.join(MEASURES)}")
    systems: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in read_entries(cases, by):
        systems[entry.system][entry.id] = entry
    if strict and len(systems) < 2:
        raise InputError("a comparison needs two systems: give two runs, or one whose table had a `system` column")
    named = dict(systems)
    if all(len(held) == 1 for held in systems.values()):
        # Two files make a case named after the output, so the same reference under two names is one case.
        named = {system: {_ONE_CASE: next(iter(held.values()))} for system, held in systems.items()}
    every = set().union(*named.values())
    unpaired = _obstacle(named, sorted(every))
    if unpaired and strict:
        raise InputError(unpaired)
    samples = _samples(named, every, paired=not unpaired)
    undecided = any(sample.total.output.undecided for sample in samples)
    if strict and not undecided and all(_value(sample, rank_by) is None for sample in samples):
        raise InputError(f"{rank_by} cannot be computed for these runs; choose another score with --rank")
    samples.sort(key=lambda sample: (_rank(sample, rank_by), _rank(sample, "cif_harmonic"), sample.system))
    entries = [entry for sample in samples for entry in sample.entries]
    return Comparison(
        rank_by,
        sorted({entry.lang for entry in entries}),
        [sample.profile() for sample in samples],
        [] if unpaired else _contrasts(samples, rank_by),
        unpaired,
        left_out,
        by,
        slices(entries, [sample.system for sample in samples]) if by else {},
    )


def _obstacle(systems: dict[str, dict[str, Entry]], ids: Sequence[str]) -> str | None:
    for system, held in systems.items():
        if missing := [name for name in ids if name not in held]:
            return (
                f"{system} lacks {len(missing)} of the {len(ids)} cases, such as {missing[0]!r}; "
                "`clinfid compare --common` keeps the cases that every system has"
            )
    for (one, ours), (other, theirs) in zip(systems.items(), list(systems.items())[1:], strict=False):
        if differing := next((name for name in ids if ours[name].yardstick != theirs[name].yardstick), None):
            return (
                f"{one} and {other} were scored under different specifications: the case {ours[differing].id!r} "
                "has another reference, context, language or list of requirements in each"
            )
    return None


def _samples(systems: dict[str, dict[str, Entry]], ids: set[str], paired: bool) -> list[Sample]:
    groups: dict[str, tuple[bool, str]] = {}
    if paired:
        # One run may name patients where another does not. Pairs must be drawn together, so a named group wins.
        groups = {name: min(held[name].group for held in systems.values()) for name in ids}
    return [
        Sample(system, [_in_group(held[name], groups.get(name)) for name in sorted(held)])
        for system, held in systems.items()
    ]


def _in_group(entry: Entry, group: tuple[bool, str] | None) -> Entry:
    return entry if group in (None, entry.group) else replace(entry, group=group)


def _value(sample: Sample, name: str) -> float | None:
    return sample.values[list(MEASURES).index(name)]


def _rank(sample: Sample, name: str) -> float:
    value = _value(sample, name)
    return math.inf if value is None else -value if MEASURES[name].higher_is_better else value


def _contrasts(samples: Sequence[Sample], rank_by: str) -> list[Contrast]:
    pairs = list(combinations(samples, 2))
    family = len(pairs)
    if len(samples) > ALL_PAIRS_UP_TO:
        pairs = pairs[: len(samples) - 1]
    # The smallest p that sampling can give must still be small after adjustment.
    rounds = max(PERMUTATIONS, math.ceil(2 * family / ALPHA))
    tests = [permutation_test(one.groups, other.groups, add(one.total, other.total), rounds) for one, other in pairs]
    adjusted = {name: holm([test[name] for test in tests], family) for name in MEASURES}
    contrasts = []
    for index, (one, other) in enumerate(pairs):
        gaps = [None if a is None or b is None else a - b for a, b in zip(one.values, other.values, strict=True)]
        differences = {
            name: Difference(gap.value, gap.low, gap.high, tests[index][name], adjusted[name][index])
            for name, gap in estimates(gaps, one.draws - other.draws).items()
        }
        apart = rank_by in differences and differences[rank_by].p_adjusted < ALPHA
        contrasts.append(Contrast(one.system, other.system, differences, apart, _divergences(one, other)))
    return contrasts


def _divergences(one: Sample, other: Sample) -> list[Divergence]:
    def errors(entry: Entry) -> int:
        return sum(entry.counts.output.errors.values())

    def distance(case: Divergence) -> tuple[int, int]:
        return abs(case.critical[0] - case.critical[1]), abs(case.errors[0] - case.errors[1])

    cases = (
        Divergence(a.id, (a.critical, b.critical), (errors(a), errors(b)))
        for a, b in zip(one.entries, other.entries, strict=True)
    )
    return [case for case in heapq.nlargest(DIVERGENT_CASES, cases, key=distance) if any(distance(case))]
