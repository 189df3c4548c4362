"""Labelled sentences, and anyone's predictions for them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from clinfid.model.faults import InputError, located
from clinfid.model.gaps import GAP_LABELS, LABELS, SLOTS, Label
from clinfid.read.cases import Text
from clinfid.read.tables import label as cell_text
from clinfid.read.tables import read_rows


class Judgement(Struct, frozen=True):
    """A person's or a detector's."""

    label: Label
    missing: frozenset[str] = frozenset()
    score: float | None = None

    @property
    def is_gap(self) -> bool:
        return self.label in GAP_LABELS

    def matches(self, other: "Judgement") -> bool:
        return (self.label, self.missing) == (other.label, other.missing)


class Labelled(Struct, frozen=True):
    text: Text
    truth: Judgement


def label_in(cells: dict[str, Any], column: str) -> Label:
    if column not in cells:
        raise InputError(f"there is no column {column!r}")
    written = normalize("NFKC", str(cells[column] or "")).strip().upper()
    for known in LABELS:
        if written == known:
            return known
    raise InputError(f"{column!r} is {cells[column]!r}; give one of {', '.join(LABELS)}")


def _slots(cell: object) -> frozenset[str]:
    """A list, or names in one cell, with or without a list's brackets and quotes."""
    names = re.findall(
        r"""[^\s,;|，；、\[\]"']+""", " ".join(map(str, cell)) if isinstance(cell, list) else str(cell or "")
    )
    if unknown := [name for name in names if name.lower() not in SLOTS]:
        raise InputError(f"{unknown[0]!r} under 'missing' is no slot; give any of {', '.join(SLOTS)}")
    return frozenset(map(str.lower, names))


def _score(cell: object) -> float | None:
    if cell is None or not str(cell).strip():
        return None
    try:
        if 0 <= (score := float(normalize("NFKC", str(cell)).replace(",", "."))) <= 1:
            return score
    except ValueError:
        pass
    raise InputError(f"'score' is {cell!r}; give a number from 0 to 1")


def read_labelled(texts: Iterable[Text], source: Path) -> list[Labelled]:
    cases = []
    for text in texts:
        with located(text.origin):
            cases.append(
                Labelled(text, Judgement(label_in(text.columns, "label"), _slots(text.columns.get("missing"))))
            )
    if not cases:
        raise InputError(f"{source} holds no labelled sentence")
    return cases


def read_predictions(path: Path, cases: Sequence[Labelled], encoding: str | None) -> list[Judgement]:
    """A table with `id` and `label`, and optionally `missing` and `score`: one row for each case."""
    found: dict[str, Judgement] = {}
    for origin, cells in read_rows(path, ("id", "label"), encoding):
        with located(origin):
            if (name := cell_text(cells, "id")) in found:
                raise InputError(f"the id {name!r} is there twice")
            found[name] = Judgement(label_in(cells, "label"), _slots(cells.get("missing")), _score(cells.get("score")))
    names: set[str] = set()
    for case in cases:
        if case.text.id not in found or case.text.id in names:
            problem = "is there twice" if case.text.id in names else f"has no prediction in {path}"
            raise InputError(f"{case.text.origin}: the id {case.text.id!r} {problem}")
        names.add(case.text.id)
    if strangers := sorted(found.keys() - names):
        raise InputError(f"{path}: the id {strangers[0]!r} is not among the labelled sentences")
    return [found[case.text.id] for case in cases]
