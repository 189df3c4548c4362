"""People's ratings as they write them in a table: numbers, yes and no, or words."""

import math
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from clinfid.model.faults import InputError, located
from clinfid.read.choices import Choices
from clinfid.read.columns import column_name
from clinfid.read.tables import Row, is_table, label, read_rows

Rating = float | str
MISSING = -1
MAX_RATERS, MAX_LEVELS = 20, 30
_BLANK = ("", "na", "n/a", "#n/a", "nan", "null")
_FOOTERS = ("total", "totals", "grand total", "sum", "mean", "average", "medie", "合计", "总计", "平均")
_YES_OR_NO = dict.fromkeys(("no", "false", "nu", "否"), 0.0) | dict.fromkeys(("yes", "true", "da", "是"), 1.0)


class Scale(Struct, frozen=True):
    levels: tuple[Rating, ...]
    ordered: bool

    @property
    def numeric(self) -> bool:
        return all(isinstance(level, float) for level in self.levels)

    def number(self, rating: Rating) -> float:
        """A number stands for itself, a word for its place in the order."""
        return rating if self.numeric and isinstance(rating, float) else float(self.levels.index(rating))


class Ratings(Struct, frozen=True):
    raters: tuple[str, ...]
    scale: Scale
    codes: NDArray[np.intp]
    """One row an item and one column a rater: the index of the level given, or MISSING."""
    groups: Sequence[Hashable]
    """What is resampled together, for each item."""

    @classmethod
    def of(
        cls, raters: Sequence[str], scale: Scale, rows: Sequence[Sequence[Rating | None]], groups: Sequence[Hashable]
    ) -> "Ratings":
        index: dict[Rating | None, int] = {level: at for at, level in enumerate(scale.levels)}
        codes = np.array([[index.get(one, MISSING) for one in row] for row in rows], dtype=np.intp)
        return cls(tuple(raters), scale, codes.reshape(len(rows), len(raters)), groups)


def rating_of(cell: object) -> Rating | None:
    if isinstance(cell, list | dict):
        raise InputError("a rating is one number or word, not a list")
    written = column_name(str(cell))
    if cell is None or written in _BLANK:
        return None
    try:
        number = float(written.replace(",", ".").replace("−", "-"))
    except ValueError:
        return _YES_OR_NO.get(written, written)
    return number if math.isfinite(number) else written


def shown(rating: Rating) -> str:
    return f"{rating:g}" if isinstance(rating, float) else rating[:30]


def ratings_in(cells: dict[str, Any], columns: Iterable[str], origin: str) -> list[Rating | None]:
    with located(origin):
        return [rating_of(cells.get(column)) for column in columns]


def scale_of(rows: Iterable[tuple[str, Sequence[Rating | None]]], order: Sequence[str], nominal: bool = False) -> Scale:
    """The levels given in `order`, else those that occur. Numbers are ordered unless `nominal`."""
    first: dict[Rating, str] = {}
    for origin, ratings in rows:
        for rating in ratings:
            if rating is not None:
                first.setdefault(rating, origin)
    if order:
        levels = tuple(dict.fromkeys(level for level in map(rating_of, order) if level is not None))
        if len(levels) < max(2, len(order)):
            raise InputError("--order lists at least two ratings, each once")
        if outside := [rating for rating in first if rating not in levels]:
            raise InputError(f"{first[outside[0]]}: the rating {shown(outside[0])!r} is not in --order")
        return Scale(levels, not nominal)
    words = sorted(rating for rating in first if isinstance(rating, str))
    numbers = sorted(rating for rating in first if isinstance(rating, float))
    if words and numbers and not nominal:
        raise InputError(
            f"{first[words[0]]}: the rating {shown(words[0])!r} is a word among numbers; "
            "correct it, leave the cell empty, or list every rating with --order"
        )
    return Scale((*numbers, *words), not words and not nominal)


def rows_with(path: Path, columns: Sequence[str], encoding: str | None, choices: Choices) -> list[Row]:
    """The columns must be there, but any of their cells may be empty."""
    if not is_table(path, choices):
        raise InputError(f"{path} is not a table or a review" if path.exists() else f"{path} does not exist")
    wanted = replace(choices, columns=(*choices.columns, *((name, name) for name in columns)))
    rows = list(read_rows(path, (), encoding, wanted))
    for origin, cells in rows[-1:]:
        if any(column_name(str(cell)).rstrip(":：") in _FOOTERS for name, cell in cells.items() if name not in columns):
            raise InputError(f"{origin}: this row seems to sum up the others; remove it")
    return rows


def _group(origin: str, cells: dict[str, Any], item: Hashable) -> Hashable:
    with located(origin):
        return label(dict(cells), "group") or (item,)


def _checked(ratings: Ratings, path: Path) -> Ratings:
    if not 2 <= len(ratings.raters) <= MAX_RATERS:
        raise InputError(f"{path}: agreement is among 2 to {MAX_RATERS} raters, not {len(ratings.raters)}")
    if len(ratings.scale.levels) > MAX_LEVELS:
        raise InputError(
            f"{path}: {len(ratings.scale.levels)} different ratings, over the limit of {MAX_LEVELS}; round them"
        )
    if not ((ratings.codes != MISSING).sum(axis=1) > 1).any():
        raise InputError(f"{path}: no item has ratings from two raters")
    return ratings


def one_column_a_rater(
    path: Path, rows: Sequence[Row], raters: Sequence[str], order: Sequence[str], nominal: bool
) -> Ratings:
    given = [(origin, ratings_in(cells, raters, origin)) for origin, cells in rows]
    groups = [_group(origin, cells, at) for at, (origin, cells) in enumerate(rows)]
    return _checked(Ratings.of(raters, scale_of(given, order, nominal), [row for _, row in given], groups), path)


def one_row_a_rating(
    path: Path, rows: Sequence[Row], columns: Sequence[str], raters: Sequence[str], order: Sequence[str], nominal: bool
) -> Ratings:
    """`columns` name the item, the rater and the rating. Without `raters`, all count."""
    items: dict[str, dict[str, Rating | None]] = {}
    groups: dict[str, Hashable] = {}
    given = []
    for origin, cells in rows:
        with located(origin):
            item, rater = (label(dict(cells), column) for column in columns[:2])
            if not item or not rater:
                raise InputError(f"{columns[bool(item)]!r} is empty")
            if (rater := column_name(rater)) in items.setdefault(item, {}):
                raise InputError(f"{rater!r} has already rated {item!r}")
        if not raters or rater in raters:
            given.append((origin, ratings_in(cells, columns[2:], origin)))
            items[item][rater] = given[-1][1][0]
        groups.setdefault(item, _group(origin, cells, item))
    found = sorted({rater for rated in items.values() for rater in rated})
    if absent := [rater for rater in raters if rater not in found]:
        raise InputError(f"{path}: no row has the rater {absent[0]!r}")
    table = [[rated.get(rater) for rater in found] for rated in items.values()]
    return _checked(Ratings.of(found, scale_of(given, order, nominal), table, list(groups.values())), path)
