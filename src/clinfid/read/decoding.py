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
FEW_LETTERS = 8
_UNICODE = ["utf-32", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig", "utf-8"]
_ROMANIAN = "ăâîşţĂÂÎŞŢ".encode("cp1250")
_NO_WORD = re.compile(
    "[\u0180-\u019f\u01a2-\u01ae\u01b1-\u0217\u0250-\u02bb\u02bd-\u02ff\u0370-\u0390\u03ca-\u07ff]"
    "|(?<![A-Za-z\u0300-\u036f])[\u0300-\u036f]|^[^A-Za-z]*[\xc0-\u01bf][^A-Za-z]*$"
)
_TEXT_BYTES = bytes([*range(0x07, 0x0E), *range(0x1C, 0x100)])
_RESIDUE = re.compile(r"\x1b\[[\d;]*m|\x1a$|(?<=[^\0]{2})\0+(?=[\n\",;\t|]|$)")
"""A terminal's colours, the Ctrl-Z that ends a DOS file, and the padding of a fixed-width export."""
_ADVICE = "name its encoding with --encoding"


def _candidates(sample: bytes) -> list[str]:
    """The encodings worth weighing, the default last. A short text tells little, but we know its likely alphabets."""
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    whole = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    if broken and whole >= 4 * broken:
        # Damaged UTF-8. A code page would read it without complaint, and garble every accented letter.
        return _UNICODE
    if not sample.isascii() and "\ufffd" not in sample.decode("gb2312", "replace"):
        # Every high byte has a partner, as in Chinese. In Romanian only a pair such as ţă does that.
        if broken:
            romanian = sample.translate(None, _ROMANIAN).isascii() and re.search(
                rb"[a-zA-Z][\x80-\xff]|[\x80-\xff][a-z]", sample
            )
            return ["cp1250" if romanian else "gb18030"]
        # The bytes of 叩痛 and 猫 are also UTF-8, for letters that make no word of a language that we read.
        if whole <= FEW_LETTERS and _NO_WORD.search(as_utf8):
            return ["gb18030"]
    # Of the letters that the two code pages disagree on, Romanian has ă, ţ and ş; Western text has º for a degree.
    central = re.search(rb"[\xc3\xe3\xde\xfe]|(?<!\d)[\xaa\xba][A-Za-z]|[A-Za-z]{2}[\xaa\xba]", sample)
    return [*_UNICODE, "gb18030", "cp1250" if central else "cp1252"]


def _sample(file: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII, wherever they stand; of UTF-16, the start."""
    piece = file.read(SAMPLE)
    padded = 4 * piece.count(0) < len(piece) and "\ufffd" not in piece.decode("utf-8", "replace")[:-1]
    if (0 in piece and not padded) or piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return piece
    sample = b""
    while piece and len(sample) < SAMPLE:
        piece += file.readline(limits.MAX_LINE)
        if not piece.isascii():
            sample += b"".join(line for line in piece.splitlines(keepends=True) if not line.isascii())
        piece = file.read(SAMPLE)
    # A line may be a whole consultation, and the detector reads only so far.
    return re.sub(rb"([\0-\x7f]{40})[\0-\x7f]{40,}([\0-\x7f]{40})", rb"\1 \2", sample.replace(b"\0", b""))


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


def _controls(line: str) -> bool:
    return bool(line.encode().translate(None, _TEXT_BYTES))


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
                if _controls(line) and _controls(line := _RESIDUE.sub("", line)):
                    raise InputError(f"line {number} holds control characters, so it is not text; if it is, {_ADVICE}")
                # Joined files repeat the byte-order mark.
                yield line.lstrip("\ufeff")
                number += 1
        except UnicodeError:
            raise InputError(f"line {number} is not valid {encoding}; repair the file or {_ADVICE}") from None


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Line by line, so that a file of any size fits in memory."""
    with limits.opened(path) as file:
        yield from _lines(file, encoding)


def decode(raw: bytes, encoding: str | None = None) -> str:
    return "".join(_lines(io.BytesIO(raw), encoding))
