"""Two files, two folders or one table, as cases."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from clinfid.model.faults import InputError
from clinfid.model.results import Case
from clinfid.read.files import read_text
from clinfid.read.tables import SUFFIXES, is_table, read_rows


class Text(Struct, frozen=True):
    """One text to be read on its own."""

    text: str
    id: str
    origin: str
    lang: str | None = None
    section: str = ""
    context: str = ""
    columns: dict[str, Any] = {}


def _take(cells: dict[str, Any], column: str, origin: str) -> str | None:
    value = cells.pop(column, None)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"{origin}: {column!r} must be text")


def _label(cells: dict[str, Any], column: str, origin: str) -> str:
    return (_take(cells, column, origin) or "").strip()


def read_table(path: Path, encoding: str | None = None) -> Iterator[Case]:
    if not is_table(path):
        problem = "is not a table" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}; give one of {', '.join(SUFFIXES)}, or a reference and an output")
    seen: dict[tuple[str, str], str] = {}
    # A delimited file cannot tell an empty text from a missing one; there, an empty optional cell is "not given".
    keeps_empty = "json" in path.suffix.lower()
    for number, (origin, cells) in enumerate(read_rows(path, ("reference", "output"), encoding), 1):
        key = (_label(cells, "system", origin), _label(cells, "id", origin) or str(number))
        if key in seen:
            raise InputError(f"{origin}: the id {key[1]!r}{key[0] and f' of system {key[0]!r}'} is also in {seen[key]}")
        seen[key] = origin.rpartition(", ")[2]
        transcript, validated = (_take(cells, column, origin) for column in ("transcript", "validated"))
        yield Case(
            reference=_take(cells, "reference", origin) or "",
            output=_take(cells, "output", origin) or "",
            id=key[1],
            system=key[0],
            lang=_label(cells, "lang", origin) or None,
            transcript=transcript if keeps_empty else transcript or None,
            validated=validated if keeps_empty else validated or None,
            context=_take(cells, "context", origin) or "",
            group=_label(cells, "group", origin) or None,
            columns=cells,
            origin=origin,
        )


def _files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in relative.parts):
            name = relative.with_suffix("").as_posix()
            if name in files:
                raise InputError(f"{path} and {files[name]} have the same name")
            files[name] = path
    return files


def read_paths(paths: dict[str, Path], encoding: str | None = None) -> Iterator[Case]:
    """Files, or folders paired by name, for the reference, the output and any further stage."""
    for path in paths.values():
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if len({path.is_dir() for path in paths.values()}) > 1:
        raise InputError(f"{' and '.join(map(str, paths.values()))} must all be files or all be folders")
    name = paths["output"].stem
    stages = {stage: _files(path) if path.is_dir() else {name: path} for stage, path in paths.items()}
    for stage, files in stages.items():
        for others in stages.values():
            if unpaired := sorted(others.keys() - files.keys()):
                raise InputError(f"{others[unpaired[0]]} has no partner in {paths[stage]}")
    for name, reference in stages["reference"].items():
        texts: dict[str, Any] = {stage: read_text(files[name], encoding) for stage, files in stages.items()}
        yield Case(**texts, id=name, origin=str(reference))


def read_texts(path: Path, encoding: str | None = None) -> Iterator[Text]:
    """A file, a folder of files, or a table with a `text` column."""
    if not is_table(path):
        for name, file in (_files(path) if path.is_dir() else {path.stem: path}).items():
            yield Text(read_text(file, encoding), name, str(file))
        return
    for number, (origin, cells) in enumerate(read_rows(path, ("text",), encoding), 1):
        yield Text(
            _take(cells, "text", origin) or "",
            _label(cells, "id", origin) or str(number),
            origin,
            _label(cells, "lang", origin) or None,
            _label(cells, "section", origin),
            _take(cells, "context", origin) or "",
            cells,
        )
