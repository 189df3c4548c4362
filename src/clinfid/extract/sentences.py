"""Sentences, and the sections that headings open."""

from msgspec import Struct

from clinfid.model.terms import Term
from clinfid.text.vocabulary import Vocabulary

_ENDS = ("stop", "question")
_CONTENT_HEADINGS = ("allergies", "family")
"""Under these, "Penicillin" or "Asthma" means something else than it would alone."""


class Sentence(Struct, frozen=True, gc=False):
    terms: list[Term]
    """Without its heading and its final mark."""
    place: tuple[int, int]
    section: str
    questioning: bool
    opens_line: bool
    heading: tuple[Term, ...] = ()
    """The words of a heading that are part of what the sentence says."""


def split_sentences(text: str, terms: list[Term], words: Vocabulary) -> list[Sentence]:
    sentences: list[Sentence] = []
    section, start, opens_line = "", 0, True
    heading: tuple[Term, ...] = ()
    for end in [*(index for index, term in enumerate(terms) if term.concept.kind in _ENDS), len(terms)]:
        body, mark = terms[start:end], terms[end] if end < len(terms) else None
        if mark and mark.concept.kind == "question" and _hedges_what_follows(text, mark):
            continue
        named, size = _heading(body, words, alone=opens_line and (mark is None or mark.word == "\n"))
        if named and (size < len(body) or mark):
            section = named
            heading = tuple(t for t in body[:size] if t.concept.weight) if named in _CONTENT_HEADINGS else ()
            body = body[size:]
        if body:
            questioning = mark is not None and mark.concept.kind == "question"
            sentences.append(Sentence(body, (start, end), section, questioning, opens_line, heading))
            heading = ()
        start, opens_line = end + 1, mark is not None and mark.word == "\n"
    return sentences


def _hedges_what_follows(text: str, mark: Term) -> bool:
    """As in "?appendicitis"."""
    return mark.start >= 0 and text[mark.end : mark.end + 1].isalpha() and not text[mark.start - 1 : mark.start].strip()


def _heading(body: list[Term], words: Vocabulary, alone: bool) -> tuple[str, int]:
    """The section that a sentence opens with, and how many terms its heading takes."""
    size = 0
    while size < len(body) and body[size].start == body[0].start:
        size += 1
    section = words.sections.get(body[0].word, "") if body else ""
    if section and size < len(body) and body[size].concept.kind == "colon":
        return section, size + 1
    return (section, size) if alone and size == len(body) else ("", 0)
