"""DOCX and RTF as the text that a reader sees."""

import io
import re
from collections.abc import Iterator
from typing import Any

from clinfid.model.faults import InputError
from clinfid.read import limits
from clinfid.read.decoding import decode
from clinfid.read.markup import raised

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Word writes these in the Symbol font, where μg is stored as "mg" and ≥ as "³".
_SYMBOL_FONT = dict(zip(b"abgdklmD\xa3\xb3\xb4\xad\xaf\xae\xbb\xb7", "αβγδκλμΔ≤≥×↑↓→≈•", strict=True))
_SYMBOLS = {point: chr(point - 0xF000) for point in range(0xF020, 0xF100)} | {
    offset + point: sign for point, sign in _SYMBOL_FONT.items() for offset in (0, 0xF000)
}


def docx_text(raw: bytes) -> str:
    import docx
    from docx.oxml import parse_xml

    with limits.parsing("DOCX"):
        limits.check_unpacked(raw)
        document = docx.Document(io.BytesIO(raw))
        links = document.part.rels.values()
        notes = [link.target_part for link in links if link.reltype.endswith(("/footnotes", "/endnotes"))]
        roots = [document.element.body, *(parse_xml(part.blob) for part in notes)]
        text = "".join(piece for root in roots for piece in _seen(root, 0)).strip()
        if not text and any(link.reltype.endswith("/image") for link in links):
            raise InputError("the document holds pictures and no text; run OCR on it first")
    return text


def _seen(parent: Any, depth: int) -> Iterator[str]:
    """python-docx's own `text` leaves out tracked insertions, content controls, text boxes and symbols."""
    if depth > limits.MAX_NESTING:
        raise InputError(f"the document is nested over the limit of {limits.MAX_NESTING} levels")
    for element in parent.iterchildren("{*}*"):
        name = element.tag.rpartition("}")[2]
        if name == "t":
            yield element.text or ""
        elif name in _SIGNS:
            yield _SIGNS[name]
        elif name == "sym":
            sign = chr(int(element.get(f"{_W}char"), 16))
            yield sign.translate(_SYMBOLS) if element.get(f"{_W}font") == "Symbol" else sign
        elif name == "altChunk":
            raise InputError("the document embeds another one; open it in Word and save it again")
        elif name not in _UNSEEN:
            yield _shown(name, element, "".join(_seen(element, depth + 1)))


def _shown(name: str, element: Any, text: str) -> str:
    if name == "tc":
        return text.strip() + "\t"
    if name in ("p", "tr"):
        return text.rstrip("\t") + "\n"
    if name == "txbxContent":
        return "\n" + text
    if name != "r" or (style := element.find(f"{_W}rPr")) is None:
        return text
    marks = {mark.tag.removeprefix(_W): mark.get(f"{_W}val") or mark.get(f"{_W}ascii") for mark in style.findall("*")}
    if any(marks.get(mark, "0") not in ("0", "false", "off") for mark in ("vanish", "strike", "dstrike")):
        return ""
    if marks.get("rFonts") == "Symbol":
        text = text.translate(_SYMBOLS)
    return raised(text) if marks.get("vertAlign") == "superscript" else text


def rtf_text(raw: bytes, encoding: str | None) -> str:
    from striprtf.striprtf import rtf_to_text

    source = decode(raw.rstrip(b"\0"), encoding).lstrip()
    bare = re.sub(r"\\[\\{}]", "", source)
    if not source.startswith("{\\rtf") or bare.count("{") > bare.count("}"):
        raise InputError("cannot be read as RTF: it is cut short or in another format")
    # striprtf reads struck and deleted words as if they stood, and has no notion of superscripts or symbol fonts.
    if re.search(r"\\(?:deleted|strike)1?(?![a-z0-9])", bare):
        raise InputError("the document has tracked changes or struck text; accept them, or save it as DOCX")
    controls = r"(?:\s*\\(?!f\d|nosupersub|par\b|plain|u-?\d)[a-z]+-?\d*){0,40}\s"
    source = re.sub(rf"\\super{controls}(?=-?\d)", r"\g<0>^", source)
    for font in re.findall(r"\\f(\d+)[^;]{0,200}?[ }]Symbol(?:\{[^;]*)?;", source):
        source = re.sub(rf"(\\f{font}{controls})(?!Symbol)((?:[^\\{{}}]|\\'\w\w)+)", _rtf_symbols, source)
    with limits.parsing("RTF"):
        text: str = rtf_to_text(re.sub(r"(?<!\\)\\(?:nest)?cell(?![a-z])", r"\\tab", source))  # type: ignore[no-untyped-call]
        # RTF counts in UTF-16, so a rare Chinese character arrives as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16").replace("\t\n", "\n").strip()
    if not text and "\\pict" in source:
        raise InputError("the document holds pictures and no text; run OCR on it first")
    return text


def _rtf_symbols(run: re.Match[str]) -> str:
    return run[1] + re.sub(r"\\'(\w\w)", lambda byte: chr(int(byte[1], 16)), run[2]).translate(_SYMBOLS)
