"""The file of a saved run.

It is JSON lines: a header, one line a case with its texts and its result, and a last line that counts the cases.
Writing and reading hold one case in memory at a time.
"""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from clinfid.model import VERSION
from clinfid.model.faults import InputError
from clinfid.model.protocol import Protocol
from clinfid.model.results import Case, Result
from clinfid.read.atomic import replacing

FORMAT = 1
KIND = "clinfid run"
MAX_HEADER = 1_000_000
_Line = TypeVar("_Line", bound=Struct)
Key = tuple[str, str]
"""A case's system and id."""


class _Label(Struct, frozen=True):
    """The part of the header that no later format may change."""

    kind: str
    format: int
    version: str
    """Of the clinfid that wrote the run."""


class Header(_Label, frozen=True):
    signature: str
    protocol: dict[str, Any]
    """Plain data, so that a run stays readable when protocols gain settings."""

    @classmethod
    def of(cls, signature: str, protocol: Protocol) -> "Header":
        return cls(KIND, FORMAT, VERSION, signature, msgspec.to_builtins(protocol))


class Scored(Struct, frozen=True):
    """One case with its result."""

    case: Case
    result: Result

    @property
    def key(self) -> Key:
        return self.result.system, self.result.id

    def saved(self) -> "Scored":
        return Scored(replace(self.case, origin=""), self.result)


class _End(Struct, frozen=True):
    cases: int


def save_run(path: Path, header: Header, cases: Iterable[Scored], inputs: Iterable[Path | None] = ()) -> None:
    """Equal runs give equal bytes: the file holds no date and no path."""
    encoder, count = msgspec.json.Encoder(), 0
    with replacing(path, inputs) as file:
        file.write(encoder.encode(header) + b"\n")
        for scored in cases:
            file.write(encoder.encode(scored.saved()) + b"\n")
            count += 1
        file.write(encoder.encode(_End(count)) + b"\n")


class Run(Struct, frozen=True):
    """A saved run. Each pass over it reads the file again."""

    path: Path
    header: Header

    def __iter__(self) -> Iterator[Scored]:
        return (scored for _, scored in self.with_offsets())

    def with_offsets(self) -> Iterator[tuple[int, Scored]]:
        """Each case, after the offset at which `at` finds it again."""
        seen: set[Key] = set()
        with _open(self.path) as file:
            offset = len(file.readline())
            for number, line in enumerate(file, 2):
                if line.startswith(b'{"cases"'):
                    if self._decode(line, _End, f"row {number}").cases != len(seen) or file.read(1024).strip():
                        raise InputError(f"{self.path}: cases were added to this run or taken out; score again")
                    return
                scored = self._decode(line, Scored, f"row {number}")
                if scored.key in seen:
                    raise InputError(f"{self.path}, row {number}: the case {scored.result.id!r} is there twice")
                seen.add(scored.key)
                yield offset, scored
                offset += len(line)
        raise InputError(f"{self.path}: this run is cut short after {len(seen)} cases; copy it or score again")

    def at(self, offset: int) -> Scored:
        with _open(self.path) as file:
            file.seek(offset)
            return self._decode(file.readline(), Scored, f"byte {offset}")

    def _decode(self, line: bytes, shape: type[_Line], where: str) -> _Line:
        try:
            return msgspec.json.decode(line, type=shape)
        except (msgspec.MsgspecError, RecursionError, UnicodeError) as fault:
            raise InputError(f"{self.path}, {where}: this run is damaged: {fault}") from None


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as fault:
        raise InputError(f"{path}: {fault.strerror}") from None


def load_run(path: str | Path) -> Run:
    path = Path(path)
    with _open(path) as file:
        line = file.readline(MAX_HEADER).removeprefix(codecs.BOM_UTF8)
    try:
        label = msgspec.json.decode(line, type=_Label)
        header = msgspec.json.decode(line, type=Header) if label.format <= FORMAT else None
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        label = None
    if label is None or label.kind != KIND:
        raise InputError(f"{path} is not a saved run; make one with: clinfid score CASES --save RUN")
    if header is None:
        raise InputError(
            f"{path} is a run of format {label.format}, written by clinfid {label.version}; "
            f"clinfid {VERSION} reads up to format {FORMAT}, so upgrade it"
        )
    return Run(path, header)
