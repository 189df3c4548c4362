"""The places of a case, with what the machine and each rater hold of them, and where the raters agree."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from clinfid.model.results import Error
from clinfid.model.review import QUESTIONS, Answer, CaseReview, GapLabel, Mark
from clinfid.runs.places import line_up

Value = TypeVar("Value", bound=Hashable)
MACHINE = "machine"
QUORUM = 2
"""One rater does not agree with anyone."""


class Place(Struct, frozen=True):
    """Somewhere that someone found an error."""

    proposal: Mark
    """What confirming the place would say: the rater's own mark, else the commonest, else the machine's."""
    own: Mark | None
    others: dict[str, Mark | None]
    """None for a rater who read the case and marked nothing here."""

    @property
    def agreed(self) -> Mark | None:
        """The ruling of all the others, if they are of one mind."""
        views = [(m.type, m.critical) if m and m.ruling == "error" else None for m in self.others.values()]
        if not _unanimous(views):
            return None
        if views[0]:
            return replace(self.proposal, ruling="error", type=views[0][0], critical=views[0][1])
        same = [mark and mark.wordings for mark in self.others.values()]
        if same[0] and _unanimous(same):
            return replace(self.proposal, ruling="equivalent", wordings=same[0])
        return replace(self.proposal, ruling="rejected")


def _unanimous(values: Sequence[Hashable]) -> bool:
    return len(values) >= QUORUM and len(set(values)) == 1


def _commonest(values: Iterable[Value]) -> Value:
    return Counter(values).most_common(1)[0][0]


def places(machine: Sequence[Error], others: Mapping[str, CaseReview], own: CaseReview) -> list[Place]:
    """`others` are those who finished the case. A rater's own marks stay apart unless they rule on a place."""
    found = [Mark(f"m{at}", "error", e.type, e.critical, e.reference, e.output, at) for at, e in enumerate(machine)]
    rows = line_up({MACHINE: found} | {rater: list(case.marks.values()) for rater, case in others.items()})
    left, listed = dict(own.marks), []
    for row in rows:
        mine = next((left.pop(mark.name) for mark in row.values() if mark.name in left), None)
        proposal = replace(next(iter(row.values())), note="", wordings=None)
        if errors := [(m.type, m.critical) for judge, m in row.items() if judge != MACHINE and m.ruling == "error"]:
            kind, critical = _commonest(errors)
            proposal = replace(proposal, type=kind, critical=critical)
        listed.append(Place(mine or proposal, mine, {rater: row.get(rater) for rater in others}))
    return listed + [Place(mark, mark, dict.fromkeys(others)) for mark in left.values()]


def agreed_answers(others: Mapping[str, CaseReview]) -> list[Answer]:
    given = {question: [case.answers[question] for case in others.values()] for question in QUESTIONS}
    return [Answer(question, values[0]) for question, values in given.items() if _unanimous(values)]


def agreed_label(others: Mapping[str, CaseReview], start: int) -> GapLabel | None:
    labels = [case.gaps[start] for case in others.values() if start in case.gaps]
    return labels[0] if _unanimous([(one.label, frozenset(one.missing)) for one in labels]) else None


def of_one_mind(others: Mapping[str, CaseReview]) -> bool:
    return len(agreed_answers(others)) == len(QUESTIONS) and all(p.agreed for p in places((), others, CaseReview()))
