"""Tokens to terms: the longest listed wording at each place, in the sense that its surroundings select."""

from msgspec.structs import replace

from clinfid.model.terms import Term
from clinfid.text.lexicon import Lexicon, Meaning
from clinfid.text.tokens import Token, is_number

SENSE_REACH = 30
MAX_LETTERS = 8
WORDS_PER_SENTENCE = 40


def scan(text: str, tokens: list[Token], lexicon: Lexicon) -> list[Term]:
    spellings = [lexicon.spelling(token.word) for token in tokens]
    words = [word for word, _ in spellings]
    stems = [stem for _, stem in spellings]
    prefixes, meaning_of, letters = lexicon.index.prefixes, lexicon.meaning, lexicon.words.letters
    spaced, has_capitals = lexicon.words.space, text != text.upper() or len(text) < 25 or not lexicon.words.space
    dictated = text.count(".") * WORDS_PER_SENTENCE < len(tokens) or "." not in text
    terms: list[Term] = []
    doubtful: list[tuple[int, Meaning]] = []
    start, count = 0, len(tokens)
    while start < count:
        first = tokens[start]
        end, word, meaning = start + 1, words[start], None
        if spaced and stems[start] in prefixes:
            for end in lexicon.longest(stems, start, count):
                word = " ".join(words[start:end])
                written = text[first.start : tokens[end - 1].end]
                if meaning := meaning_of(word, "" if written.islower() else written):
                    break
        is_unit = start > 0 and is_number(words[start - 1]) and words[start] in lexicon.words.measures and not dictated
        if spaced and (len(words[start]) == 1 or (dictated and words[start] in letters)) and not is_unit:
            spelled, after = _spelled(words, start, lexicon)
            if spelled and (meaning is None or after > end):
                end, word, meaning = after, spelled, meaning_of(spelled, spelled.upper())
        if meaning is None and start + 1 < count and text[first.end : tokens[start + 1].start] == "-":
            joined = words[start] + words[start + 1]
            if lexicon.words.stem(joined) in lexicon.index.forms or lexicon.parts.split(joined):
                end, word, meaning = start + 2, joined, meaning_of(joined)
        if meaning is None:
            end, word = start + 1, words[start]
            written = text[first.start : first.end]
            telling = has_capitals and not written.islower() and len(word) < 8
            if telling and not written[1:].isupper() and (not terms or terms[-1].concept.kind in ("stop", "question")):
                # A capital that opens a sentence tells nothing, unless the word cannot be an everyday one.
                telling = not lexicon.index.entries(stems[start], word, "")
            meaning = meaning_of(word, written.replace(".", "") if telling else "")
            assert meaning is not None
        if meaning.senses:
            doubtful.append((len(terms), meaning))
        last = tokens[end - 1].end
        for concept in meaning.concepts:
            terms.append(Term(concept, first.start, last, concept.value if concept.kind == "measure" else word))
        start = end
    for place, meaning in reversed(doubtful):
        _choose_sense(terms, place, meaning)
    return terms


def _spelled(words: list[str], start: int, lexicon: Lexicon) -> tuple[str, int]:
    """The abbreviation that is dictated letter by letter from `start`, and the index after it."""
    letters: list[str] = []
    for word in words[start : start + MAX_LETTERS]:
        letter = lexicon.words.letters.get(word, word)
        if not ((len(letter) == 1 and letter.isalpha()) or (letters and is_number(letter))):
            break
        letters.append(letter)
    for size in range(len(letters), 1, -1):
        run = words[start : start + size]
        if size == 2 and all(lexicon.words.zipf(word) > 5.6 or is_number(word) for word in run) and len(run[0]) > 1:
            break
        pieces = lexicon.index.split("".join(letters[:size]))
        if lexicon.index.key(pieces) in lexicon.index.forms or "".join(pieces) in lexicon.words.measures:
            spelled = " ".join(pieces)
            if lexicon.meaning(spelled, spelled.upper()) and (
                size > 2 or not lexicon.words.has(run[0], "pronoun") or (start and is_number(words[start - 1]))
            ):
                return spelled, start + size
    unlisted = next(
        (i for i, word in enumerate(words[start : start + len(letters)]) if len(word) > 1 or is_number(word)),
        len(letters),
    )
    if (
        unlisted > 2
        and "".join(letters[:unlisted]).isalpha()
        and not all(lexicon.words.has(w, "pronoun") for w in letters[:2])
    ):
        return "".join(letters[:unlisted]), start + unlisted
    return "", start


def _choose_sense(terms: list[Term], place: int, meaning: Meaning) -> None:
    after = place + len(meaning.concepts)
    around = terms[max(0, place - SENSE_REACH) : place] + terms[after : after + SENSE_REACH]
    atoms = frozenset().union(*(term.concept.atoms for term in around))
    votes = [len(near & atoms) for near, _ in meaning.senses]
    if max(votes) and votes.count(max(votes)) == 1:
        terms[place:after] = [replace(terms[place], concept=c) for c in meaning.senses[votes.index(max(votes))][1]]
