"""Bytes to text, with every line ending as a line feed."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from clinfid.model.faults import InputError
from clinfid.read import limits

SAMPLE = 65_536
FEW_BYTES = 16
_UNICODE = ["utf-32", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig", "utf-8"]
_HIGH = re.compile(rb"[\x80-\xff]")
_FOREIGN = re.compile(
    "[\u01c0-\u0217\u0250-\u02bb\u02bd-\u02ff\u0370-\u0390\u03ca-\u07ff]|(?<![A-Za-z\u0300-\u036f])[\u0300-\u036f]"
)
_TEXT_BYTES = bytes([*range(0x07, 0x0E), *range(0x1A, 0x100)])
_ADVICE = "name its encoding with --encoding"


def _candidates(sample: bytes) -> list[str]:
    """The encodings worth weighing, the default last. A short text tells little, but we know its likely alphabets."""
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    whole = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    if broken and whole >= 4 * broken:
        # Damaged UTF-8. A code page would read it without complaint, and garble every accented letter.
        return _UNICODE
    few = len(_HIGH.findall(sample)) <= FEW_BYTES
    if not broken and few and _FOREIGN.search(as_utf8) and "\ufffd" not in sample.decode("gb2312", "replace"):
        # The bytes of 叩痛 are also UTF-8, for letters of no language that we read.
        return ["gb18030"]
    # Of the letters that the two code pages disagree on, Romanian has ă, ţ and ş; Western text has º for a degree.
    central, doubtful = re.search(rb"[\xc3\xe3\xde\xfe]", sample), re.search(rb"(?<!\d)[\xaa\xba]", sample)
    return [*_UNICODE, "gb18030", *(["cp1250"] if central else ["cp1250", "cp1252"] if doubtful else ["cp1252"])]


def _sample(file: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII, wherever they stand; of UTF-16, the start."""
    if b"\0" in (piece := file.read(SAMPLE)) or piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return piece
    sample = b""
    while piece and len(sample) < SAMPLE:
        piece += file.readline(limits.MAX_LINE)
        if not piece.isascii():
            sample += b"".join(line for line in piece.splitlines(keepends=True) if not line.isascii())
        piece = file.read(SAMPLE)
    # A line may be a whole consultation, and the detector reads only so far.
    return re.sub(rb"([\0-\x7f]{40})[\0-\x7f]{40,}([\0-\x7f]{40})", rb"\1 \2", sample)


def _encoding(file: BinaryIO, named: str | None) -> str:
    if named:
        try:
            "a".encode(named)
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {named!r}") from None
        return codecs.lookup(named).name
    if not (sample := _sample(file)):
        return "utf-8"
    import chardet  # 80 ms, which ASCII files do without.

    weighed = _candidates(sample)
    found = chardet.detect(sample, include_encodings=weighed, no_match_encoding=weighed[-1], compat_names=False)
    if found["encoding"] is None:
        raise InputError(f"this is not text; if it is, {_ADVICE}")
    return found["encoding"]


def _lines(file: BinaryIO, encoding: str | None) -> Iterator[str]:
    encoding = _encoding(file, encoding)
    file.seek(0)
    # Bad bytes become surrogates here, so that the message can name their line.
    with io.TextIOWrapper(file, encoding, "surrogateescape") as text:
        number = 1
        try:
            while line := text.readline(limits.MAX_LINE + 1):
                if len(line) > limits.MAX_LINE:
                    raise InputError(f"line {number} is over the limit of {limits.MAX_LINE:,} characters")
                if line.encode().translate(None, _TEXT_BYTES):
                    raise InputError(f"line {number} is not text; if it is, {_ADVICE}")
                # Joined files repeat the byte-order mark, and DOS tools end a file with Ctrl-Z.
                yield line.lstrip("\ufeff").rstrip("\x1a")
                number += 1
        except UnicodeError:
            raise InputError(f"line {number} is not valid {encoding}; repair the file or {_ADVICE}") from None


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Line by line, so that a file of any size fits in memory."""
    with limits.opened(path) as file:
        yield from _lines(file, encoding)


def decode(raw: bytes, encoding: str | None = None) -> str:
    return "".join(_lines(io.BytesIO(raw), encoding))
