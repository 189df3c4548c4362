"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from clinfid.model.faults import InputError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1250", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        raw = path.read_bytes()
        if encoding:
            return raw.decode(encoding).removeprefix("\ufeff")
    except OSError as fault:
        raise InputError(f"{path}: {fault.strerror}") from None
    except (LookupError, UnicodeError) as fault:
        raise InputError(f"{path}: {fault}") from None
    best = from_bytes(raw, cp_isolation=ENCODINGS, threshold=1.0).best()
    if best is None or "\0" in str(best):
        raise InputError(f"{path}: this is not text in a known encoding; name the encoding with --encoding")
    return str(best)
