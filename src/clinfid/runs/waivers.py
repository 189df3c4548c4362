"""Critical errors that someone has looked at and accepted."""

from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from clinfid.model.faults import InputError
from clinfid.read.tables import SUFFIXES, is_table, read_rows


class Waiver(Struct, frozen=True):
    error: str
    reason: str
    until: date | None = None
    """The last day on which it holds."""

    @property
    def expired(self) -> bool:
        return self.until is not None and self.until < date.today()


def read_waivers(path: Path) -> dict[str, Waiver]:
    """A table with the columns `error` and `reason`, and perhaps `until`."""
    if not is_table(path):
        raise InputError(f"{path}: waivers come as a table, one of {', '.join(SUFFIXES)}")
    waivers: dict[str, Waiver] = {}
    for origin, cells in read_rows(path, ("error", "reason")):
        error, reason, until = (str(cells.get(column) or "").strip() for column in ("error", "reason", "until"))
        if not error or not reason:
            raise InputError(f"{origin}: a waiver needs the error's id and a reason")
        if error in waivers:
            raise InputError(f"{origin}: {error} is waived twice")
        try:
            last = datetime.fromisoformat(until.replace("/", "-")).date() if until else None
        except ValueError:
            raise InputError(f"{origin}: write `until` as year-month-day, such as 2030-01-31, not {until!r}") from None
        waivers[error] = Waiver(error, reason, last)
    return waivers
