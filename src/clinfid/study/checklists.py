"""Several people's specifications of the same sources, from their own files or from one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from clinfid.model.faults import InputError, located
from clinfid.model.written import Filed, WrittenRequirement, WrittenSpecification
from clinfid.read.columns import column_name
from clinfid.read.specifications import read_specifications
from clinfid.read.tables import Row, label
from clinfid.specify.documents import yes_or_no

_LISTS = ("requirements", "items")
_IMPORTANCE = {"critical": True, "noncritical": False, "irrelevant": False, "": None}


class Checklist(Struct, frozen=True):
    """One person's specification of one source."""

    filed: Filed
    unflagged: frozenset[int] = frozenset()
    """The entries of which the person did not say whether they are critical."""


Checklists = dict[str, dict[str, Checklist]]
"""By person, then by the source's id."""


def one_file_a_person(paths: Sequence[Path], encoding: str | None) -> Checklists:
    if len({path.resolve() for path in paths}) < max(2, len(paths)):
        raise InputError("give two or more different files, one a person; or one table with --rater-column")
    short = len({path.stem for path in paths}) == len(paths)
    return {
        path.stem if short else str(path): {
            name: Checklist(filed) for name, filed in read_specifications(path, encoding).items()
        }
        for path in paths
    }


def _entry(item: Any) -> tuple[str, bool | None]:
    if isinstance(item, str):
        return item.strip(), None
    if not isinstance(item, dict) or not isinstance(item.get("text"), str):
        raise InputError(f"a requirement needs a 'text'; give one a row, or a list of them under {_LISTS[0]!r}")
    if "importance" not in item:
        flag = item.get("critical")
        return item["text"].strip(), None if flag is None and "critical" not in item else yes_or_no(str(flag or ""))
    importance = "".join(filter(str.isalpha, str(item["importance"] or "").lower()))
    if importance not in _IMPORTANCE:
        raise InputError("'importance' is critical, non-critical, irrelevant or empty")
    return item["text"].strip(), _IMPORTANCE[importance]


def one_table(rows: Sequence[Row], rater_column: str) -> Checklists:
    """A row holds one requirement, or a list of them."""
    found: dict[tuple[str, str], list[tuple[str, bool | None, str]]] = {}
    about: dict[tuple[str, str], dict[str, Any]] = {}
    for origin, cells in rows:
        with located(origin):
            key = column_name(label(cells, rater_column)), label(cells, "id")
            if not all(key):
                raise InputError(f"{'id' if key[0] else rater_column!r} is empty; every row needs it")
            listed = next((cells[name] for name in _LISTS if isinstance(cells.get(name), list)), [cells])
            found.setdefault(key, []).extend((*_entry(item), origin) for item in listed)
            fields = about.setdefault(key, {"origin": origin})
            fields |= {name: cell for name in ("source", "lang") if (cell := label(cells, name))}
    people: Checklists = {}
    for (person, name), entries in found.items():
        requirements: list[WrittenRequirement | str] = [
            WrittenRequirement(text=text, critical=bool(critical)) for text, critical, _ in entries
        ]
        origin = about[person, name].pop("origin")
        written = WrittenSpecification(id=name, requirements=requirements, **about[person, name])
        unflagged = frozenset(at for at, (_, critical, _) in enumerate(entries) if critical is None)
        filed = Filed(written, origin, tuple(origin for *_, origin in entries))
        people.setdefault(person, {})[name] = Checklist(filed, unflagged)
    return people
