"""Which marks end a sentence, and which only look as if they did."""

import re

from msgspec.structs import replace

from clinfid.model.terms import Term
from clinfid.text import concepts
from clinfid.text.vocabulary import Vocabulary

WRAPPED_LINE = 55
_ENUMERATOR = re.compile(r"[ \t]*(?:[-*•]|\(?\d{1,2}[.)、．）](?!\d|\s*$))")


_INLINE = re.compile(r"\d{1,2}[.)、．）](?= ?[^\W\d])")


def settle_marks(text: str, terms: list[Term], words: Vocabulary) -> tuple[list[Term], int]:
    """The terms with line breaks, list numbers and speaker tags read as stops; and how many tags there were."""
    settled: list[Term] = []
    capitals = text != text.lower()
    line_start = skip_to = tags = item = 0
    if enumerator := _ENUMERATOR.match(text):
        skip_to, item = enumerator.end(), 1
    for index, term in enumerate(terms):
        word = term.word
        if term.start < skip_to:
            continue
        if word.isalpha():
            settled.append(term)
            continue
        if (
            word == str(item + 1)
            and (not settled or settled[-1].concept.kind in ("stop", "colon"))
            and (inline := _INLINE.match(text, term.start))
        ):
            item, skip_to = item + 1, inline.end()
            continue
        if word == "\n":
            enumerator = _ENUMERATOR.match(text, term.end)
            wrapped = term.start - line_start > WRAPPED_LINE and text[term.end : term.end + 1].islower() and capitals
            line_start, skip_to = term.end, enumerator.end() if enumerator else 0
            item = 1 if enumerator else 0
            if wrapped and ":" not in text[term.end : term.end + 20]:
                continue
            term = replace(term, concept=concepts.GRAMMAR["stop"])
        elif (
            word == "."
            and text[term.start] == "."
            and settled
            and _abbreviates(text, settled[-1], term, capitals, words)
        ):
            continue
        elif word == "-" and text[term.start - 1 : term.end + 1].count(" ") == 0:
            term = replace(term, concept=concepts.GRAMMAR["light"])
        elif word == "," and text[term.start] == "，":
            term = replace(term, concept=concepts.GRAMMAR["pause"])
        elif word in (":", "]") and index and words.has(terms[index - 1].word, "speaker"):
            speaker = terms[index - 1]
            if text[max(0, speaker.start - 4) : speaker.start].rstrip(" [*")[-1:] in "\n.?。？":
                tags += 1
                while (
                    settled
                    and settled[-1].start >= speaker.start - 1
                    and settled[-1].concept.kind not in ("stop", "question")
                ):
                    settled.pop()
                term = replace(term, concept=concepts.GRAMMAR["stop"])
        settled.append(term)
    return settled, tags


def _abbreviates(text: str, before: Term, dot: Term, capitals: bool, words: Vocabulary) -> bool:
    """A dot after a short word, where the sentence plainly goes on."""
    following = text[dot.end : dot.end + 3].lstrip(" ")[:1]
    short = (
        before.end == dot.start
        and before.concept.kind != "number"
        and before.end - before.start
        <= (3 if before.concept.kind in ("finding", "site") and words.zipf(before.word) > 3 else 6)
    )
    return short and (following in ",:;)/" or (capitals and following.islower())) and following != ""
