"""What came first. "A before B" is "B after A", and is not "B before A"."""

from collections.abc import Iterator
from itertools import takewhile

from clinfid.assess.rules.view import View
from clinfid.extract.scope import SEPARATORS
from clinfid.model.terms import Term
from clinfid.text.vocabulary import Vocabulary

Order = tuple[set[str], set[str]]
"""The concepts that are said to come earlier, and those that come later."""


def _keys(terms: list[Term]) -> set[str]:
    return {t.concept.key for t in terms if t.concept.weight and not t.concept.axis and not t.quantity}


def _order(view: View, cue: Term, words: Vocabulary) -> Order:
    terms = view.terms_in(view.window(view.owner[cue]))
    left, right = [t for t in terms if t.start < cue.start], [t for t in terms if t.start > cue.start]
    if words.has(cue.word, "then"):
        return _keys(left), _keys(right)
    trails = words.settings.postpositions and not words.has(cue.word, "first")
    beside = left[::-1] if trails else right
    if beside and beside[0].concept.kind in SEPARATORS:
        beside = beside[1:]
    named = _keys(
        list(takewhile(lambda term: term.concept.kind not in SEPARATORS and term.concept.axis != "order", beside))
    )
    rest = _keys([*left, *right]) - named
    return (named, rest) if cue.concept.value == "after" or words.has(cue.word, "first") else (rest, named)


def relation(view: View, ours: Term, other: View, theirs: Term, words: Vocabulary) -> int:
    """1 where two cues give the same order to the same things, -1 where they give the opposite one, else 0."""
    (earlier, later), (their_earlier, their_later) = _order(view, ours, words), _order(other, theirs, words)
    if earlier & their_earlier and (later & their_later or not later & their_earlier):
        return 1
    return -1 if earlier & their_later and later & their_earlier else 0


def _cues(view: View, place: int) -> list[Term]:
    return [
        cue for near in view.window(place) for cue in view.units[near].on_axis("order") if cue.concept.value != "during"
    ]


def reversals(source: View, output: View, words: Vocabulary) -> Iterator[tuple[Term, Term]]:
    """For each sentence whose order of events the output turns around, a cue from each text."""
    done: set[int] = set()
    for place, counterpart in source.counterpart.items():
        unit = source.units[place]
        if unit.sentence not in done and unit.span.start >= 0 and unit.on_axis("order"):
            done.add(unit.sentence)
            pairs = [(ours, theirs) for ours in _cues(source, place) for theirs in _cues(output, counterpart)]
            relations = [relation(source, ours, output, theirs, words) for ours, theirs in pairs]
            if -1 in relations and 1 not in relations:
                yield pairs[relations.index(-1)]
