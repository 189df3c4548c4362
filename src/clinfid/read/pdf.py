"""The text layer of a PDF."""

import io
import logging
import re
import unicodedata
from typing import Any

from clinfid.model.faults import InputError
from clinfid.read.documents import gap
from clinfid.read.limits import parsing

STAMP = 200
"""Characters that a fax header or a scanner's stamp may put on a scanned page."""
BLANK_PAGE = 1000
"""Bytes of drawing that a page without words may hold, such as a border. Letters turned to outlines take far more."""
MIN_WRAP = 50
_LIGATURES = {point: unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)}
# Chromium and other writers map some Chinese glyphs to the look-alike Kangxi radicals.
_RADICALS = {point: unicodedata.normalize("NFKC", chr(point)) for point in range(0x2F00, 0x2FD6)} | str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "母民虎西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
)
_OPENS_ITEM = re.compile(r"[-*•]\s|\(?\d{1,2}[.)、](?!\d)|[^\W\d][\w ]{0,24}[:：]")
# pypdf's warnings about a damaged file may quote it.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_text(raw: bytes) -> str:
    from pypdf import PdfReader

    with parsing("PDF"):
        pages = [_page_text(page, number) for number, page in enumerate(PdfReader(io.BytesIO(raw)).pages, 1)]
    if not any(pages):
        raise InputError("the PDF has no text layer; run OCR on it first")
    return _unwrap("\n".join(filter(None, pages)).translate(_LIGATURES | _RADICALS).split("\n"))


def _page_text(page: Any, number: int) -> str:
    pictures: list[float] = []

    def note_picture(operator: bytes, operands: object, matrix: list[float], text_matrix: object) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):
            pictures.append(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))

    text: str = page.extract_text(visitor_operand_before=note_picture).strip()
    covered = sum(pictures) > abs(page.mediabox.width * page.mediabox.height) / 2
    drawn = not text and (pictures or ((contents := page.get_contents()) and len(contents.get_data()) > BLANK_PAGE))
    if drawn or (covered and len(text) < STAMP and not _under_picture(page)):
        raise InputError(f"page {number} is a scan or a picture, with no text layer; run OCR on it first")
    if re.search("[\0-\x08\ud800-\udfff\ufffd]", text):
        raise InputError(f"page {number} has characters that its font does not name; export it again, or run OCR on it")
    return text


def _under_picture(page: Any) -> bool:
    """OCR writes its words invisibly, in rendering mode 3, and a short page of them is no stamp."""
    return any(operator == b"Tr" and operands == [3] for operands, operator in page.get_contents().operations)


def _width(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def _unwrap(lines: list[str]) -> str:
    """A line that reached the margin goes on in the next. Left broken, it would cut a dose from its drug."""
    lines = [line.strip() for line in lines]
    widths = list(map(_width, lines))
    margin = max(MIN_WRAP, 0.9 * sorted(widths)[len(widths) * 19 // 20])
    pieces = [lines[0]]
    for before, width, line in zip(lines, widths, lines[1:], strict=False):
        first_word = re.match(r"[!-~\xa1-\u024f]*", line)
        full = width + 2 + len(first_word[0] if first_word else "") >= margin
        if not full or not line or _OPENS_ITEM.match(line) or before.endswith(tuple(".!?。")):
            pieces.append("\n")
        else:
            pieces.append("" if re.search(r"\w-$", before) else gap(before, line))
        pieces.append(line)
    return "".join(pieces)
