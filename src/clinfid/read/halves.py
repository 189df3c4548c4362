"""Half a case: the sources to draft specifications from, and the outputs to score against them."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from clinfid.model.faults import InputError
from clinfid.model.results import Case
from clinfid.read.cases import Text, read_paths, read_table, read_texts
from clinfid.read.choices import DEFAULT, Choices
from clinfid.read.tables import is_table, read_rows


def has_column(column: str, path: Path, encoding: str | None, choices: Choices = DEFAULT) -> bool:
    if not is_table(path, choices):
        return False
    try:
        next(read_rows(path, (column,), encoding, choices), None)
    except InputError:
        # A table that is broken as well is reported when it is read.
        return False
    return True


def read_sources_once(path: Path, encoding: str | None, choices: Choices) -> list[Text]:
    """A table of cases serves too: its references, each once however many systems share it."""
    named = dict(choices.columns)
    if "text" not in named and has_column("reference", path, encoding, choices):
        choices = replace(choices, columns=(*choices.columns, ("text", named.get("reference", "reference"))))
    sources: dict[str, Text] = {}
    for text in read_texts(path, encoding, choices):
        if (first := sources.setdefault(text.id, text)).text != text.text:
            raise InputError(f"{text.origin}: the id {text.id!r} has another text in {first.origin}")
    if not sources:
        raise InputError(f"{path} holds no text")
    return list(sources.values())


def read_outputs(path: Path, stages: dict[str, Path], encoding: str | None, choices: Choices) -> Iterator[Case]:
    """Their references are empty, unless a table gives them."""
    named = dict(choices.columns)
    if not stages and ("output" in named or has_column("output", path, encoding, choices)):
        if "reference" in named or has_column("reference", path, encoding, choices):
            return read_table(path, encoding, choices)
        stand_in = ("reference", named.get("output", "output"))
        cases = read_table(path, encoding, replace(choices, columns=(*choices.columns, stand_in)))
    else:
        cases = read_paths({"reference": path, "output": path, **stages}, encoding, choices)
    return (replace(case, reference="", reference_segments=()) for case in cases)
