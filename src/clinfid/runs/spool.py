"""More records than memory holds, to be gone over several times."""

import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Generic, TypeVar

import msgspec

from clinfid.model.faults import InputError

IN_MEMORY = 16_000_000
"""Compressed bytes. Beyond them, records go to a temporary file that has no name, and so cannot be left behind."""
BLOCK = 250_000
Item = TypeVar("Item")
Made = TypeVar("Made")


def _discard(file: IO[bytes]) -> None:
    # On a full disk, closing tries the failed write again.
    with suppress(OSError):
        file.close()


class Spool(Generic[Item]):
    """A list that can only be appended to, counted and gone over. An item may be given as its JSON."""

    def __init__(self, shape: type[Item], items: Iterable[Item | msgspec.Raw] = ()):
        self._decoder = msgspec.json.Decoder(shape)
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._blocks: list[tuple[int, int]] = []
        self._last = bytearray()
        self._count = 0
        for item in items:
            self.append(item)

    def append(self, item: Item | msgspec.Raw) -> None:
        self._last += msgspec.json.encode(item) + b"\n"
        self._count += 1
        if len(self._last) >= BLOCK:
            block = zlib.compress(self._last, 1)
            try:
                start = self._file.seek(0, 2)
                self._file.write(block)
                self._file.flush()
            except OSError as fault:
                where = f"the temporary folder {gettempdir()}"
                raise InputError(f"{where}: {fault.strerror}; free some space or set TMPDIR") from None
            self._blocks.append((start, len(block)))
            self._last = bytearray()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        for start, size in self._blocks:
            self._file.seek(start)
            yield from map(self._decoder.decode, zlib.decompress(self._file.read(size)).splitlines())
        yield from map(self._decoder.decode, self._last.splitlines())


class Mapped(Generic[Made]):
    """Like `map`, but it can be gone over as often as its sources can."""

    def __init__(self, make: Callable[..., Made], *sources: Iterable[object]):
        self._make, self._sources = make, sources

    def __iter__(self) -> Iterator[Made]:
        return map(self._make, *self._sources)


class Chained(Generic[Item]):
    """Like `chain.from_iterable`, in the same way."""

    def __init__(self, parts: Iterable[Iterable[Item]]):
        self._parts = parts

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self._parts)
