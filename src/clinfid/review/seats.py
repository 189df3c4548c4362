"""Who may review, and the token that says who is asking."""

import secrets
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from clinfid.model.faults import InputError
from clinfid.runs.reviews import GOLD, ReviewStore

MAX_NAME = 40
RESERVED = ("gold", "machine")


class Seat(Struct, frozen=True):
    """One person in one role. Each has a link of their own, which is what keeps a blind review blind."""

    name: str
    gold: bool
    token: str

    @property
    def owner(self) -> str:
        """Whose decisions this seat makes."""
        return GOLD if self.gold else self.name


def _check(name: str, known: Sequence[str]) -> None:
    if not 0 < len(name) <= MAX_NAME or name != name.strip() or not name.isprintable() or "," in name:
        raise InputError(f"{name!r} will not do as a name: use 1 to {MAX_NAME} characters, and no comma")
    if name.casefold() in RESERVED:
        raise InputError(f"the name {name!r} is reserved; choose another")
    if twin := next((other for other in known if other != name and other.casefold() == name.casefold()), None):
        raise InputError(f"this review knows {twin!r}; {name!r} would split one person's decisions in two")


def enrolled(store: ReviewStore) -> list[Seat]:
    return msgspec.convert(store.setting("seats") or [], list[Seat])


def enrol(store: ReviewStore, raters: Sequence[str], adjudicators: Sequence[str], renew: bool = False) -> list[Seat]:
    """Everyone named now or before. Links outlast a restart, so that an open page carries on."""
    seats = {(seat.name, seat.gold): seat for seat in enrolled(store)}
    for name, gold in [*seats, *((name, False) for name in raters), *((name, True) for name in adjudicators)]:
        _check(name, [known for known, _ in seats])
        if renew or (name, gold) not in seats:
            seats[name, gold] = Seat(name, gold, secrets.token_urlsafe(24))
    store.configure(seats=list(seats.values()))
    return list(seats.values())
