"""A text as terms: the stages of this package, in order."""

import re

from msgspec import Struct

from clinfid.model.terms import Term
from clinfid.text import speech
from clinfid.text.layout import settle_marks
from clinfid.text.lexicon import Lexicon
from clinfid.text.quantities import Quantities
from clinfid.text.scan import Scanner
from clinfid.text.senses import settle_senses

WORDS_PER_MARK = 22
PERSONAL_SHARE = 0.03
_BULLETS = re.compile(r"^ *[-*•] ", re.MULTILINE)
_PUNCTUATION = re.compile(r"[.,](?!\d)|[;:?!。，；：？！、]")


class Passage(Struct, frozen=True):
    terms: list[Term]
    punctuated: bool
    conversation: bool


def read_terms(text: str, lexicon: Lexicon, in_dialogue: bool = False) -> Passage:
    words = lexicon.words
    terms, tags = settle_marks(text, Scanner(text, lexicon.split(words.tokenize(text)), lexicon).read(), words)
    marks = len(_PUNCTUATION.findall(text)) + (
        text.count("\n") if text != text.lower() else len(_BULLETS.findall(text))
    )
    punctuated = marks * WORDS_PER_MARK > len(terms)
    personal = words.roles.get("personal", set())
    conversation = (
        in_dialogue or tags > 1 or len([t for t in terms if t.word in personal]) > 2 + PERSONAL_SHARE * len(terms)
    )
    if not conversation and (not punctuated or marks * 2 < sum(term.word in words.commands for term in terms)):
        terms = speech.obey_commands(terms, words)
    terms = speech.drop_disfluencies(text, terms, conversation or not punctuated)
    terms = speech.apply_repairs(
        Quantities(text, terms, words).read(), words, conversation, not punctuated and not conversation
    )
    return Passage(settle_senses(terms, conversation, words), punctuated, conversation)
