"""A comparison of systems, for the terminal and for programs."""

from collections.abc import Iterator, Sequence

import msgspec
from rich.console import Console
from rich.table import Column, Table

from clinfid.metrics.intervals import ALPHA, ENOUGH_GROUPS, FEWEST_GROUPS, Estimate
from clinfid.model.measures import MEASURES, label
from clinfid.report.records import Record
from clinfid.report.terminal import plain
from clinfid.runs.comparison import Comparison, Contrast, Difference
from clinfid.runs.profile import Profile

_TESTED = ("wer", "cp", "cpr", "cif_harmonic", "cif_strict", "ccer_100", "ccb_100", "delta_cif", "delta_ccer")
_SLICED = ("wer", "cif_harmonic", "ccer_100")


def profile_rows(comparison: Comparison) -> list[Record]:
    """One row a system, then one a slice and system, with each score's interval in columns of its own."""
    parts: dict[str | None, list[Profile]] = {None: comparison.systems}
    parts.update(comparison.slices.items())
    ranks = {profile.system: rank for rank, profile in enumerate(comparison.systems, 1)}
    return [
        {"rank": None if value else ranks[profile.system], "system": profile.system}
        | ({"slice": value} if comparison.by else {})
        | {"cases": profile.counts.cases, "reference_units": profile.counts.output.reference_units}
        | {
            f"{name}{suffix}": getattr(profile.scores.get(name), field, None)
            for name in comparison.measures
            for suffix, field in (("", "value"), ("_low", "low"), ("_high", "high"))
        }
        for value, profiles in parts.items()
        for profile in profiles
    ]


def comparison_record(comparison: Comparison) -> Record:
    record: Record = msgspec.to_builtins(comparison)
    return record | {"conclusions": list(conclusions(comparison))}


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def _cell(name: str, estimate: Estimate | Difference | None) -> str:
    if estimate is None:
        return "n/a"
    measure, signed = MEASURES[name], isinstance(estimate, Difference)
    ends = [measure.figure(end, signed) for end in (estimate.low, estimate.high) if end is not None]
    return measure.show(estimate.value, signed) + (f" [{', '.join(ends)}]" if ends else "")


def conclusions(comparison: Comparison) -> Iterator[str]:
    """What the numbers allow one to say, and what they do not."""
    score = label(comparison.rank_by, set(comparison.languages))
    for contrast in comparison.contrasts:
        gap = contrast.differences.get(comparison.rank_by)
        if gap is None:
            yield f"{score} cannot be computed for both {contrast.first} and {contrast.second}."
        elif contrast.distinguishable:
            yield f"{contrast.first} is better than {contrast.second} on {score} ({_p(gap.p_adjusted)})."
        else:
            pair = f"{contrast.first} and {contrast.second}"
            yield f"These data cannot tell {pair} apart on {score} ({_p(gap.p_adjusted)})."
    for profile in comparison.systems:
        name, counts = profile.system or "The output", profile.counts.output
        if profile.bound:
            yield (
                f"{name} made no critical error in {counts.reference_units} units. With 95% confidence its CCER is "
                f"below {profile.bound.ccer_100:.3g}, and fewer than {profile.bound.groups:.1%} of groups hold one."
            )
        if counts.undecided:
            yield f"{name} has {counts.undecided} undecided items, so its scores are not final."
    groups = min((profile.groups for profile in comparison.systems), default=ENOUGH_GROUPS)
    if groups < FEWEST_GROUPS:
        yield f"Intervals need at least {FEWEST_GROUPS} cases or groups, and there are {groups}."
    elif groups < ENOUGH_GROUPS:
        yield f"With only {groups} cases or groups, the intervals are likely to be too narrow."
    if comparison.left_out:
        yield f"Cases left out because not every system has them: {comparison.left_out}."
    if comparison.unpaired:
        yield f"No pair was tested: {comparison.unpaired}."


def _table(first: Sequence[str], others: Sequence[str]) -> Table:
    columns = [Column(plain(name), overflow="fold") for name in first]
    columns += [Column(plain(name), justify="right", overflow="fold") for name in others]
    return Table(*columns, box=None, header_style="bold")


def _show_profiles(console: Console, comparison: Comparison) -> None:
    profiles, languages = comparison.systems, set(comparison.languages)
    table = _table([""], [f"{rank}. {profile.system}" for rank, profile in enumerate(profiles, 1)])
    for name, cells in {
        "Cases": [p.counts.cases for p in profiles],
        "  with a critical error": [p.cases_with_critical for p in profiles],
        "Reference units": [p.counts.output.reference_units for p in profiles],
        "Critical errors": [sum(p.counts.output.critical.values()) for p in profiles],
        "  needing review": [sum(p.counts.output.critical.values()) - p.firm_critical for p in profiles],
    }.items():
        table.add_row(name, *map(str, cells))
    for name in comparison.measures:
        title = f"  {name.partition('.')[2]}" if "." in name else label(name, languages)
        table.add_row(title, *(plain(_cell(name, profile.scores.get(name))) for profile in profiles))
    console.print(plain(f"Ranked by {label(comparison.rank_by, languages)}; 95% intervals in brackets", "bold"))
    console.print(table, "")


def _show_contrast(console: Console, contrast: Contrast, comparison: Comparison) -> None:
    table = _table([f"{contrast.first} minus {contrast.second}"], ["difference", "paired test", "better"])
    for name, gap in contrast.differences.items():
        if name in (*_TESTED, comparison.rank_by):
            ahead = contrast.first if (gap.value > 0) == MEASURES[name].higher_is_better else contrast.second
            cells = _cell(name, gap), _p(gap.p_adjusted), ahead if gap.p_adjusted < ALPHA else "cannot tell"
            table.add_row(label(name, set(comparison.languages)), *map(plain, cells))
    console.print(table)
    if contrast.cases:
        console.print(" They differ most in:")
    for case in contrast.cases:
        counts = "critical errors {} against {}, all errors {} against {}".format(*case.critical, *case.errors)
        console.print(plain(f"   {case.id}: {counts}"))
    console.print()


def show_slices(console: Console, comparison: Comparison) -> None:
    names = list(dict.fromkeys([*_SLICED, comparison.rank_by]))
    several = ["system"] if len(comparison.systems) > 1 else []
    titles = [label(name, set(comparison.languages)) for name in names]
    table = _table([comparison.by or "", *several], ["cases", *titles])
    for value, profiles in comparison.slices.items():
        for profile in profiles:
            cells = [str(profile.counts.cases), *(_cell(name, profile.scores.get(name)) for name in names)]
            table.add_row(*map(plain, [value, *(profile.system for _ in several), *cells]))
    console.print(table, "")


def show_comparison(console: Console, comparison: Comparison) -> None:
    _show_profiles(console, comparison)
    for contrast in comparison.contrasts:
        _show_contrast(console, contrast, comparison)
    if comparison.by:
        show_slices(console, comparison)
    for sentence in conclusions(comparison):
        console.print(plain(sentence, "bold"))
