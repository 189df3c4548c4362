"""For assessors that answer with quotes: a quote as a unit, and a named change as a difference."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from msgspec.structs import replace

from clinfid.extract.assembly import rank
from clinfid.model.terms import CONTENT, Span, Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Difference
from clinfid.text.concepts import named

_START = attrgetter("start")


def unit_at(quote: Span, reading: Reading) -> Unit | None:
    """The words of a quote as one unit, in the setting of the text's own unit there. None in a text without terms."""
    if not reading.sentences:
        return None
    first = bisect_left(reading.terms, quote.start, key=_START)
    inside = reading.terms[first : bisect_left(reading.terms, quote.end, key=_START)]
    terms = tuple(term for term in inside if term.concept.kind in CONTENT)
    terms = terms or (Term(named(quote.text, "unknown", 0.5, quote.text), quote.start, quote.end, quote.text),)
    head = max(terms, key=rank)
    sentence = max(0, bisect_right(reading.sentences, first, key=lambda place: place[0]) - 1)
    unit = Unit(span=quote, terms=terms, head=head, sentence=sentence, clause=0, statement=(quote.text.casefold(),))
    own = next((one for one in reading.beside(unit) if one is not unit and head in one.terms), None)
    return replace(own, span=quote, terms=terms, head=head, statement=unit.statement, counted=True) if own else unit


def pointing_at(unit: Unit | None, attribute: str) -> Term | None:
    """The term that holds an attribute; where that is unclear, the whole quote."""
    if unit is None:
        return None
    fitting = unit.of_kind("quantity") if attribute in ("value", "unit") else unit.on_axis(attribute)
    return fitting[0] if len(fitting) == 1 else replace(unit.head, start=unit.span.start, end=unit.span.end)


def difference(attribute: str, reference: Unit | None, output: Unit | None) -> Difference:
    """A change between two units; with one of them None, the loss or the addition of the other."""
    if reference and output:
        return Difference(attribute, pointing_at(reference, attribute), pointing_at(output, attribute))
    return Difference(attribute, reference.head if reference else None, output.head if output else None)
