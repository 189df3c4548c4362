"""Training, validation and test parts that never share a patient."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from clinfid.model.faults import InputError
from clinfid.specify import digest

PARTS = ("train", "validation", "test")


class Member(Struct, frozen=True):
    """What the split knows of one row."""

    patient: str
    stratum: tuple[str, ...]


def _groups(members: Sequence[Member], whole_strata: bool) -> dict[str, list[int]]:
    """Rows that must stay together, under a name that does not depend on the order of rows."""
    keys: Sequence[object] = [member.patient for member in members]
    if whole_strata:
        from scipy.cluster.hierarchy import DisjointSet  # type: ignore[import-untyped]

        # A patient seen in two hospitals ties them together.
        sets = DisjointSet([*keys, *(member.stratum for member in members)])
        for member in members:
            sets.merge(member.patient, member.stratum)
        keys = [sets[key] for key in keys]
    groups: dict[object, list[int]] = defaultdict(list)
    for place, key in enumerate(keys):
        groups[key].append(place)
    return {min(members[place].patient for place in places): places for places in groups.values()}


def split(members: Sequence[Member], ratio: Sequence[float], seed: int, whole_strata: bool = False) -> list[str]:
    """Each row's part. Every stratum is divided in the ratio or, with `whole_strata`, goes whole into one part."""
    shares = {part: share / sum(ratio) for part, share in zip(PARTS, ratio, strict=True) if share}
    groups = _groups(members, whole_strata)
    if len(groups) < len(shares):
        what = "groups of strata that share no patient" if whole_strata else "patients"
        raise InputError(f"{len(shares)} parts need at least {len(shares)} {what}; there are {len(groups)}")
    strata: dict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for name in sorted(groups, key=lambda name: digest([seed, name], 16)):
        homes = Counter(members[place].stratum for place in groups[name])
        strata[() if whole_strata else max(sorted(homes), key=homes.__getitem__)].append(groups[name])

    parts, owed = [""] * len(members), dict.fromkeys(shares, 0.0)
    empty, left = list(shares), len(groups)
    for _, stratum in sorted(strata.items()):
        # What rounding owes a part is carried to the next stratum, so that small strata still add up to the ratio.
        for part, share in shares.items():
            owed[part] += share * sum(map(len, stratum))
        for group in stratum:
            part = max(empty if left <= len(empty) else owed, key=owed.__getitem__)
            owed[part] -= len(group)
            empty, left = [other for other in empty if other != part], left - 1
            for place in group:
                parts[place] = part
    return parts
