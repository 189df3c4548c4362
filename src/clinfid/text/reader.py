"""A text as terms: the stages of this package, in order."""

import re

from msgspec import Struct
from msgspec.structs import replace

from clinfid.model.terms import CLINICAL, Term
from clinfid.text import concepts, speech
from clinfid.text.layout import settle_marks
from clinfid.text.lexicon import Lexicon
from clinfid.text.quantities import Quantities
from clinfid.text.scan import Scanner
from clinfid.text.vocabulary import Vocabulary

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
    terms = speech.drop_disfluencies(terms, conversation or not punctuated)
    terms = speech.apply_repairs(
        Quantities(text, terms, words).read(), words, conversation, not punctuated and not conversation
    )
    return Passage(_lift_guards(_read_places(terms, words), conversation, words), punctuated, conversation)


def _lift_guards(terms: list[Term], conversation: bool, words: Vocabulary) -> list[Term]:
    """Some words have their clinical sense only in company: "over" before a number, "right" beside a site."""
    for index, term in [(index, term) for index, term in enumerate(terms) if "guarded" in term.concept.marks]:
        concept = term.concept
        before, after = terms[max(0, index - 1) : index], terms[index + 1 : index + 3]
        if concept.axis == "side":
            beside = [*before, *after[:1], *(after[1:] if after and after[0].concept.kind == "contrast" else ())]
            placed = any(t.concept.kind in CLINICAL or t.concept.axis not in ("", "time") for t in beside)
            named = bool(before) and words.has(before[0].word, "determiner")
            placed = placed and not ("weak" in concept.marks and any(near.quantity for near in before))
            meant = placed or ("weak" not in concept.marks and (named or not conversation))
        elif concept.axis == "daytime":
            meant = any(near.quantity for near in before)
        elif concept.axis == "course":
            meant = not conversation and not any(near.quantity for near in before)
        else:
            meant = any(near.quantity for near in (*before, *after))
        if not meant:
            terms[index] = replace(
                term, concept=replace(concepts.GRAMMAR["light"], atoms=concept.atoms - {concept.key})
            )
    return terms


def _read_places(terms: list[Term], words: Vocabulary) -> list[Term]:
    """One word may be "before", "ago" and "anterior". A duration before it or a site after it tells which."""
    placing = words.roles.get("time_or_place", ())
    for index in [index for index, term in enumerate(terms[:-1]) if term.word in placing] if placing else ():
        term, before = terms[index], terms[index - 1] if index else None
        earlier = term.concept.value == "before"
        opens = (
            before is None or before.concept.axis == "side" or before.concept.kind in ("site", "stop", "pause", "comma")
        )
        if earlier and before and before.quantity and before.quantity.dimension == "time":
            terms[index] = replace(term, concept=concepts.closed("time", "past", "implied"))
        elif term.concept.axis == "order" and opens and terms[index + 1].concept.kind == "site":
            terms[index] = replace(term, concept=concepts.closed("sagittal", "anterior" if earlier else "posterior"))
    return terms
