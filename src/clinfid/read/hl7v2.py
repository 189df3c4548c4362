"""HL7 v2 results (ORU) and documents (MDM): one text a message."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from clinfid.model.faults import InputError, located
from clinfid.read import limits
from clinfid.read.attachments import attachment_text, from_base64
from clinfid.read.decoding import decode
from clinfid.read.documents import Document, written

_FRAMING = re.compile("[\x0b\x1c]")
_KNOWN_ESCAPE = re.compile(r"[HNFRSTE]|\.(?:br|fi|nf|ce|(?:sp|in|ti|sk) ?[-+]?\d{0,3})|X(?:[0-9A-Fa-f]{2})+")
_WITHDRAWN = ("D", "W")
"""OBX-11: deleted, and posted for the wrong patient."""
_NAMES = (("OBR", 3), ("OBR", 2), ("TXA", 12), ("MSH", 10))


def hl7_documents(text: str, encoding: str | None) -> list[Document]:
    import hl7  # type: ignore[import-untyped]

    lines = [line.strip() for line in _FRAMING.sub("", text).split("\n")]
    for number, line in enumerate(lines, 1):
        if line and not re.match(r"[A-Z][A-Z0-9]{2}(?:[^\w\s]|$)", line):
            raise InputError(f"line {number} is no HL7 segment; a line break within a field is written \\.br\\")
    lines = [line for line in lines if line and not line.startswith(("FHS", "BHS"))]
    if not lines or not lines[0].startswith("MSH"):
        raise InputError("an HL7 message begins with MSH")
    documents = []
    for number, source in enumerate(hl7.split_file("\r".join(lines)), 1):
        place = f"message {number}"
        with located(place), limits.parsing("HL7"):
            message = _Message(hl7.parse(source), encoding)
            documents.append(replace(written(message.text()), name=message.name() or str(number), place=place))
    return documents


class _Message:
    def __init__(self, parsed: Any, encoding: str | None) -> None:
        self._parsed, self._encoding = parsed, encoding
        self._repeat, self._component = parsed.separators[2:4]
        self._labels = Counter(_field(segment, 3) for segment in parsed if _field(segment, 0) == "OBX")

    def name(self) -> str:
        named = (self._parts(s, field)[0] for kind, field in _NAMES for s in self._parsed if _field(s, 0) == kind)
        return next(filter(None, named), "")

    def text(self) -> str:
        if not self._labels:
            raise InputError("it has no OBX segment, so it holds no report")
        return "\n".join(self._lines()).replace("\r\n", "\n").replace("\r", "\n").strip()

    def _lines(self) -> Iterator[str]:
        in_report = False
        for segment in self._parsed:
            kind = _field(segment, 0)
            if kind in ("OBR", "OBX", "PID"):
                in_report = kind == "OBR" or (kind == "OBX" and _field(segment, 11) not in _WITHDRAWN)
            if in_report and kind == "NTE":
                yield self._free_text(segment, 3)
            elif in_report and kind == "OBX":
                yield self._observation(segment)

    def _observation(self, segment: Any) -> str:
        kind = _field(segment, 2).upper()
        if kind in ("TX", "FT", ""):
            return self._free_text(segment, 5)
        if kind == "RP":
            raise InputError("an OBX only points to its report, which is not fetched")
        if kind == "ED":
            _, _, subtype, packing, data = self._parts(segment, 5)[:5]
            if packing.upper() == "A":
                return attachment_text(data.encode(), f"{subtype};charset=utf-8", None)
            raw = bytes.fromhex(data) if packing.lower() == "hex" else from_base64(data)
            return attachment_text(raw, subtype, self._encoding)
        if kind in ("CE", "CWE", "CNE"):
            value = ", ".join(map(self._coded, _field(segment, 5).split(self._repeat)))
        else:
            value = "".join(self._parts(segment, 5)) if kind == "SN" else self._free_text(segment, 5)
        label, unit = self._coded(_field(segment, 3)), _field(segment, 6)
        if kind == "ST" and not unit and self._labels[_field(segment, 3)] > 1:
            # A report sent line by line, with one label on every line.
            return value
        # Senders seldom escape the ^ of 10^9/L.
        unit = self._unescape(unit) if re.fullmatch(r"[x*]?10\^\d+[^^]*", unit) else self._parts(segment, 6)[0]
        return f"{label}{label and ': '}{value} {unit}".strip()

    def _coded(self, field: str) -> str:
        code, name, *_ = [*field.split(self._component), ""]
        return self._unescape(name or code)

    def _parts(self, segment: Any, number: int) -> list[str]:
        return [self._unescape(part) for part in _field(segment, number).split(self._component)]

    def _free_text(self, segment: Any, number: int) -> str:
        return "\n".join(map(self._unescape, _field(segment, number).split(self._repeat)))

    def _unescape(self, field: str) -> str:
        # The library drops an escape that it does not know, and logs the whole field.
        pieces = field.split(self._parsed.esc)
        escapes = pieces[1::2]
        if len(pieces) % 2 == 0 or not all(map(_KNOWN_ESCAPE.fullmatch, escapes)):
            raise InputError("a field has an escape that is unknown or not closed; a backslash is written \\E\\")
        meanings = {"H": "", "N": ""} | {
            e: decode(bytes.fromhex(e[1:]), self._encoding) for e in escapes if e[0] == "X"
        }
        return str(self._parsed.unescape(field, meanings))


def _field(segment: Any, number: int) -> str:
    field = str(segment[number]) if number < len(segment) else ""
    return "" if field == '""' else field
