"""Written specifications, from YAML or from a spreadsheet of facts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from clinfid.model.faults import InputError, located
from clinfid.model.written import Filed, WrittenRequirement, WrittenSpecification
from clinfid.read.choices import Choices
from clinfid.read.files import read_plain
from clinfid.read.halves import has_column
from clinfid.read.tables import Row, is_table, read_rows
from clinfid.specify.documents import Document, closest, read_documents, yes_or_no

_FACT_COLUMNS = ("text", "fact", "requirement")
_OF_THE_SOURCE = ("source", "lang", "protocol", "context")
_COLUMNS = ("id", "text", "critical", "quote", *_OF_THE_SOURCE)


def read_specifications(path: Path, encoding: str | None = None) -> dict[str, Filed]:
    """By the id of their case. A file of one specification needs none."""
    if is_table(path) and path.suffix.lower() != ".json":
        found = _from_table(path, encoding)
    else:
        found = [_filed(one) for one in read_documents(read_plain(path), str(path), WrittenSpecification)]
    if not found:
        raise InputError(f"{path} holds no requirements; draft them with `clinfid spec SOURCE -o {path.stem}.yaml`")
    by_id: dict[str, Filed] = {}
    for filed in found:
        name = filed.written.id
        if name in by_id or (not name and len(found) > 1):
            problem = f"the id {name!r} is also in {by_id[name].origin}" if name else "no id"
            raise InputError(f"{filed.origin}: {problem}; each source needs the id of its case")
        if filed.written.protocol != found[0].written.protocol:
            raise InputError(f"{filed.origin}: another protocol than in {found[0].origin}; one run has one protocol")
        by_id[name] = filed
    return by_id


def _filed(document: Document) -> Filed:
    if "requirements" not in document.fields:
        raise InputError(f"{document.where()}: no 'requirements'; list them as '- text: Allergic to penicillin'")
    written = msgspec.convert(document.fields, WrittenSpecification)
    origins = tuple(document.where("requirements", at) for at in range(len(written.requirements)))
    return Filed(written, document.where(), origins)


def _rows(path: Path, column: str, encoding: str | None) -> Iterator[Row]:
    try:
        yield from read_rows(path, ("text",), encoding, Choices(columns=(("text", column),)))
    except InputError as fault:
        # --column maps the columns of the texts, and not those of this sheet.
        raise InputError(
            str(fault).replace("Name the column with --column text=NAME", "Head the facts 'text'")
        ) from None


def _from_table(path: Path, encoding: str | None) -> list[Filed]:
    sources: dict[str, tuple[dict[str, Any], list[str]]] = {}
    name = ""
    heading = next((one for one in _FACT_COLUMNS if has_column(one, path, encoding)), "text")
    for origin, row in _rows(path, heading, encoding):
        cells = {column: "" if cell is None else str(cell) for column, cell in row.items()}
        with located(origin):
            _check_columns(cells)
            # People write a case's id and source once, on its first row.
            name = cells.get("id", "").strip() or name
            fields, origins = sources.setdefault(name, ({"id": name, "requirements": []}, []))
            for column in _OF_THE_SOURCE:
                if (cell := cells.get(column, "").strip()) and fields.setdefault(column, cell) != cell:
                    raise InputError(f"another {column} than in {origins[0]}; give each source its own id")
            critical = yes_or_no(cells.get("critical", ""))
        entry = WrittenRequirement(text=cells["text"].strip(), quote=cells.get("quote", "").strip(), critical=critical)
        fields["requirements"].append(entry)
        origins.append(origin)
    return [Filed(WrittenSpecification(**fields), origins[0], tuple(origins)) for fields, origins in sources.values()]


def _check_columns(cells: dict[str, str]) -> None:
    """A sheet may carry notes, but a misspelt "critical" must not pass for one."""
    absent = [column for column in _COLUMNS if column not in cells]
    for column in cells:
        if column not in _COLUMNS and (meant := closest(column, absent, 75)):
            raise InputError(f"unknown column {column!r}; did you mean {meant!r}?")
