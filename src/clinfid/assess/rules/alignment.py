"""Settling the units that both texts share, so that only the rest needs matching."""

from rapidfuzz.distance import Levenshtein

from clinfid.assess.rules.view import View, stated_in
from clinfid.extract.scope import HEDGES, NEGATIONS
from clinfid.model.terms import CONTENT, Term
from clinfid.model.units import Unit

_ALIGNED = CONTENT | NEGATIONS | HEDGES | {"affirmation"}
MIN_RUN = 3


def align(source: View, output: View) -> None:
    ours, theirs = ([term for term in view.reading.terms if term.concept.kind in _ALIGNED] for view in (source, output))
    spoken = source.reading.conversation or output.reading.conversation
    keys = ([term.concept.key for term in terms] for terms in (ours, theirs))
    runs: dict[Term, int] = {}
    opcodes = Levenshtein.opcodes(*keys)
    for run, block in enumerate(opcodes.as_matching_blocks()):
        if block.size >= MIN_RUN or spoken or block.size == len(ours) == len(theirs):
            left, right = ours[block.a : block.a + block.size], theirs[block.b : block.b + block.size]
            source.twins.update(zip(left, right, strict=True))
            output.twins.update(zip(right, left, strict=True))
            runs.update(dict.fromkeys(left + right, run))
    replaced = [
        (ours[op.src_start], theirs[op.dest_start])
        for op in opcodes
        if op.tag == "replace" and op.src_end - op.src_start == 1
    ]
    for view, other in ((source, output), (output, source)):
        _settle(view, other, runs, spoken)
    for old, new in replaced:
        _unsettle(source, old, output, new)


def _unsettle(source: View, old: Term, output: View, new: Term) -> None:
    """A side or a value that changed in place is an error even where the text repeats the fact unchanged."""
    closed = (old.quantity and new.quantity) or (old.concept.axis and old.concept.axis == new.concept.axis)
    if not closed or old not in source.owner or new not in output.owner or stated_in(old.concept, new.concept.atoms):
        return
    ours, theirs = source.owner[old], output.owner[new]
    # Sentences that merely changed places leave the number of mentions as it was.
    fewer = output.mentions[old.concept.key] < source.mentions[old.concept.key]
    more = output.mentions[new.concept.key] > source.mentions[new.concept.key]
    rest = [term for term in source.units[ours].terms if term is not old]
    same_thing = [output.owner.get(source.twins.get(term, term)) == theirs for term in rest]
    if (
        fewer
        and more
        and rest
        and (all(same_thing) or reads_freely(source) or reads_freely(output))
        and (any(same_thing) or not output.twins.keys().isdisjoint(output.units[theirs].terms))
    ):
        for view, place, counterpart in ((source, ours, theirs), (output, theirs, ours)):
            view.settled.discard(place)
            view.counterpart[place] = counterpart
            view.pinned.add(place)


def reads_freely(view: View) -> bool:
    """Whether the text's own punctuation is too little, or too much a transcriber's guess, to fix a cue's scope."""
    return view.reading.conversation or not view.reading.punctuated


def _settle(view: View, other: View, runs: dict[Term, int], spoken: bool) -> None:
    statements = {unit.statement: place for place, unit in enumerate(other.units) if unit.span.start >= 0}
    twins, owner = view.twins, other.owner
    expected = 0
    for place, unit in enumerate(view.units):
        twin = next((owner[twins[term]] for term in unit.terms if twins.get(term) in owner), None)
        expected = expected if twin is None else twin
        view.expected.append(expected)
        same = statements.get(unit.statement)
        if twin is not None and (other.units[twin].statement == unit.statement or _in_place(unit, view, runs, spoken)):
            counterpart = other.units[twin]
            if counterpart.statement == unit.statement or (spoken and _cues_kept(counterpart, other)):
                same = twin
        if same is not None:
            view.counterpart[place] = same
            view.settled.add(place)


def _cues_kept(unit: Unit, view: View) -> bool:
    return all(cue is None or cue in view.twins for cue in (unit.cue, unit.hedge))


def _in_place(unit: Unit, view: View, runs: dict[Term, int], spoken: bool) -> bool:
    return spoken and not unit.answered and all(term in runs for term in unit.terms) and _cues_kept(unit, view)
