"""Whether two people ask the same of one source: its units, its requirements, and which of those are critical."""

from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from clinfid.model.faults import InputError, located
from clinfid.model.protocol import Requirement
from clinfid.model.terms import Term
from clinfid.model.units import Unit
from clinfid.model.written import Filed, WrittenRequirement
from clinfid.pipeline import Scorer
from clinfid.report.records import Record
from clinfid.specify.conditions import offered
from clinfid.study.agreement import agreement
from clinfid.study.checklists import Checklist, Checklists
from clinfid.study.matching import Overlap, paired, positive_agreement
from clinfid.study.ratings import Rating, Ratings, Scale
from clinfid.study.resampled import mean

ALIKE = 0.5
"""The share of their terms, by weight, that two wordings must have in common to be taken for one."""
MAX_REQUIREMENTS = 1000


class _Asked(Struct, frozen=True, eq=False):
    """A unit, or a requirement of several."""

    text: str
    terms: tuple[Term, ...]
    atoms: frozenset[str]
    polarities: frozenset[str]
    sides: frozenset[str]
    tied: frozenset[tuple[int, int]]
    """The places of the source's units that it stands for."""
    critical: bool | None


def _asked(parts: list[Requirement], critical: bool | None) -> _Asked:
    units: list[Unit] = [part.written or part.unit for part in parts]
    waived = frozenset[Term]().union(*(part.waived for part in parts))
    terms = tuple(dict.fromkeys(t for u in units for t in (u.head, u.side, *u.terms) if t and t not in waived))
    return _Asked(
        "; ".join(dict.fromkeys(part.text or part.unit.span.text for part in parts)),
        tuple(term for term in terms if "implied" not in term.concept.marks) or terms,
        frozenset().union(*(term.concept.atoms for term in terms)),
        frozenset(unit.polarity for unit in units),
        frozenset(unit.side.concept.value for unit in units if unit.side),
        frozenset((part.unit.head.start, part.unit.span.start) for part in parts if not part.wording),
        critical,
    )


def _likeness(one: _Asked, other: _Asked) -> float:
    if one.atoms.isdisjoint(other.atoms) or one.polarities.isdisjoint(other.polarities):
        return 0.0
    if one.sides and other.sides and one.sides.isdisjoint(other.sides):
        return 0.0
    weights = [(t.concept.weight + 0.01, offered(t, b.atoms)) for a, b in ((one, other), (other, one)) for t in a.terms]
    share = sum(weight for weight, found in weights if found) / sum(weight for weight, _ in weights)
    same_units = bool(one.tied) and one.tied == other.tied
    return share + same_units if share >= ALIKE or same_units else 0.0


def _language(lists: list[Checklist], scorer: Scorer) -> str:
    written = [one.filed.written for one in lists]
    if len({" ".join(one.source.split()) for one in written if one.source}) > 1:
        raise InputError(f"its source is not the one in {lists[0].filed.origin}")
    wordings = "\n".join(entry.text or entry.quote or entry.anchor for one in written for entry in one.entries)
    source = next((one.source for one in written if one.source), "")
    return scorer.language(next((one.lang for one in written if one.lang), None), source or wordings)


def _read(checklist: Checklist, source: str, lang: str, scorer: Scorer) -> tuple[list[_Asked], list[_Asked], int]:
    """The units, the requirements, and how many entries state no fact, as a heading does."""
    filed, entries = checklist.filed, checklist.filed.written.entries
    if len(entries) > MAX_REQUIREMENTS:
        raise InputError(f"{filed.origin}: over the limit of {MAX_REQUIREMENTS:,} requirements for one source")
    kept = [at for at, e in enumerate(entries) if e.anchor or e.quote or scorer.read(e.text, lang).counted]
    named: list[WrittenRequirement | str] = [replace(entries[at], id=f"#{at}") for at in kept]
    stating = Filed(replace(filed.written, requirements=named), filed.origin, tuple(filed.origins[at] for at in kept))
    parts: dict[str, list[Requirement]] = {}
    for part in scorer.specify(scorer.read(source, lang, filed.written.context), stating).requirements:
        parts.setdefault(part.id, []).append(part)
    unflagged = {f"#{at}" for at in checklist.unflagged}
    requirements = [
        _asked(own, None if name in unflagged else any(p.critical for p in own)) for name, own in parts.items()
    ]
    return [_asked([part], None) for own in parts.values() for part in own], requirements, len(entries) - len(kept)


def specification_agreement(people: Checklists, scorer: Scorer, resamples: int, unmatched: bool = False) -> Record:
    """Pooled over every source that two people specified, and over every pair of them."""
    names = list(people)
    units: list[Overlap] = []
    requirements: list[Overlap] = []
    flags: list[tuple[str, list[Rating | None]]] = []
    sources: list[Record] = []
    everything, factless = dict.fromkeys(source for own in people.values() for source in own), 0
    for source in everything:
        lists = {name: people[name][source] for name in names if source in people[name]}
        if len(lists) < 2:
            continue
        with located(list(lists.values())[-1].filed.origin):
            lang = _language(list(lists.values()), scorer)
        text = next((one.filed.written.source for one in lists.values() if one.filed.written.source), "")
        read = {name: _read(one, text, lang, scorer) for name, one in lists.items()}
        factless += sum(left_out for *_, left_out in read.values())
        for one, other in combinations(lists, 2):
            (ours, asked, _), (theirs, wanted, _) = read[one], read[other]
            units.append(Overlap(len(paired(ours, theirs, _likeness)), len(ours), len(theirs), source))
            pairs = paired(asked, wanted, _likeness)
            requirements.append(Overlap(len(pairs), len(asked), len(wanted), source))
            for a, b in pairs:
                given = {one: a.critical, other: b.critical}
                flags.append((source, [None if (flag := given.get(name)) is None else float(flag) for name in names]))
            record: Record = {"id": source, "raters": [one, other], "requirements": [len(asked), len(wanted)]}
            record["matched"] = len(pairs)
            if unmatched:
                taken = {requirement for pair in pairs for requirement in pair}
                record["unmatched"] = [[r.text for r in own if r not in taken] for own in (asked, wanted)]
            sources.append(record)
    if not sources:
        raise InputError("no source has specifications from two people; their ids must be equal")
    critical = Ratings.of(names, Scale((0.0, 1.0), False), [row for _, row in flags], [group for group, _ in flags])
    shared = len({record["id"] for record in sources})
    return {
        "raters": names,
        "sources": shared,
        "specified_once": len(everything) - shared,
        "stating_no_fact": factless,
        "count_ratio": mean([min(o.first, o.second) / max(o.first, o.second, 1) for o in requirements]),
        "units": positive_agreement(units, resamples),
        "requirements": positive_agreement(requirements, resamples),
        "critical": agreement(critical, resamples),
        "by_source": sources,
    }
