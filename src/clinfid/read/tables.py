"""Tables as people save them: rows of named cells."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from clinfid.model.faults import InputError
from clinfid.read.files import read_text

Row = tuple[str, dict[str, Any]]
"""Where the row stands, for messages, and its cells by column name."""
SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv")
HEADER_SEARCH = 20
MAX_CELL = 8_000_000


def is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_rows(path: Path, required: Sequence[str], encoding: str | None = None) -> Iterator[Row]:
    text = read_text(path, encoding)
    rows = _delimited(path, text, required) if path.suffix.lower() in (".csv", ".tsv") else _json_lines(path, text)
    for origin, cells in rows:
        if missing := [column for column in required if cells.get(column) is None]:
            raise InputError(f"{origin}: no {missing[0]!r}; the row has {', '.join(map(repr, cells)) or 'nothing'}")
        yield origin, cells


def _column(name: str) -> str:
    return name.strip().lower()


def _json_lines(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            origin = f"{path}, row {number}"
            try:
                cells = msgspec.json.decode(line, type=dict[str, Any])
            except (msgspec.MsgspecError, RecursionError, UnicodeError) as fault:
                raise InputError(f"{origin}: not a JSON object: {fault}") from None
            yield origin, {_column(name): value for name, value in cells.items()}


def _delimited(path: Path, text: str, required: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(MAX_CELL)
    lines = io.StringIO(text, newline="")
    skipped, delimiter, header = _header(path, lines, required)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    number = skipped
    try:
        for number, cells in enumerate(reader, skipped + 1):
            if not any(map(str.strip, cells)):
                continue
            if any(cells[len(header) :]) or len(cells) <= max(map(header.index, required)):
                raise InputError(f"{path}, row {number}: {len(cells)} cells under a header of {len(header)}")
            yield f"{path}, row {number}", {name: cell for name, cell in zip(header, cells, strict=False) if name}
    except csv.Error as fault:
        raise InputError(f"{path}, row {number + 1}: {fault}; is a quotation mark unpaired?") from None


def _header(path: Path, lines: io.StringIO, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names the required columns, under whichever separator makes it do so."""
    closest: list[str] = []
    for number, line in zip(range(1, HEADER_SEARCH), lines, strict=False):
        splits = {mark: [_column(cell.strip().strip('"')) for cell in line.split(mark)] for mark in ",;\t|"}
        for delimiter, header in sorted(splits.items(), key=lambda split: -len(split[1])):
            if set(required) <= set(header):
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(f"{path}, row {number}: the column {repeated[0]!r} is there twice")
                return number, delimiter, header
        closest = max([closest, *splits.values()], key=lambda names: len(set(required) & set(names)))
    missing = next(column for column in required if column not in closest)
    raise InputError(f"{path}: no column {missing!r}; the table needs {' and '.join(map(repr, required))}")
