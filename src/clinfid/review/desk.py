"""What one seat may see and do. Whatever is hidden from a rater is withheld here, and never reaches the page."""

from collections.abc import Iterable
from typing import Literal, get_args

from clinfid.model.results import Error
from clinfid.model.review import Act, CaseReview, Decision, Specified
from clinfid.review.casebook import Casebook, Listed
from clinfid.review.opinions import Place, places
from clinfid.review.seats import Seat
from clinfid.runs.reviews import GOLD, ReviewStore
from clinfid.runs.store import Key, Scored

Task = Literal["errors", "correction", "gaps", "specification"]
TASKS: tuple[Task, ...] = get_args(Task)
UNTOUCHED = CaseReview()


def is_done(task: Task, case: CaseReview) -> bool:
    if task == "correction":
        return bool(case.correction and case.correction.signed)
    return case.all_labelled if task == "gaps" else case.finished


class Desk:
    def __init__(self, book: Casebook, store: ReviewStore, seat: Seat, blind: bool) -> None:
        """In a blind review the adjudicator sees the raters' decisions, and still not the machine's."""
        self.book, self.store, self.seat, self.blind = book, store, seat, blind

    @property
    def colleagues(self) -> list[str]:
        """The raters whose decisions this seat may see."""
        if self.blind and not self.seat.gold:
            return []
        with self.store.lock:
            return [rater for rater in self.store.raters if rater != self.seat.owner]

    def order(self, task: Task) -> list[Listed]:
        if task == "specification":
            return self.book.sources
        return self.book.shuffled if self.blind else self.book.by_risk

    def own(self, key: Key) -> CaseReview:
        return self.store.cases(self.seat.owner).get(key, UNTOUCHED)

    def others(self, task: Task, key: Key) -> dict[str, CaseReview]:
        """Of those who are done with the case."""
        cases = {rater: self.store.cases(rater).get(key, UNTOUCHED) for rater in self.colleagues}
        return {rater: case for rater, case in cases.items() if is_done(task, case)}

    def specified(self, case_id: str, rater: str | None = None) -> Specified | None:
        return self.store.specifications(self.seat.owner if rater is None else rater).get(case_id)

    def machine(self, scored: Scored) -> tuple[Error, ...]:
        return () if self.blind else scored.result.errors

    def places(self, scored: Scored) -> list[Place]:
        found = places(self.machine(scored), self.others("errors", scored.key), self.own(scored.key))
        # Without the machine's order of gravity, the order of the text is the easiest to follow.
        return sorted(found, key=_position) if self.blind else found

    def needs_ruling(self, place: Place) -> bool:
        """A rater rules on the machine's errors, and an adjudicator on the raters' as well."""
        return not place.own and (place.proposal.machine is not None or self.seat.owner == GOLD)

    def decisions(self, key: Key, acts: Iterable[Act]) -> list[Decision]:
        return [Decision(self.seat.name, *key, act, self.seat.gold, self.blind) for act in acts]

    def decide(self, key: Key, acts: Iterable[Act]) -> None:
        self.store.append(self.decisions(key, acts))


def _position(place: Place) -> int:
    quote = place.proposal.reference or place.proposal.output
    return quote.start if quote else 0
