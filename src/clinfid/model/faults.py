"""What clinfid raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the file and row."""


@contextmanager
def located(origin: str) -> Iterator[None]:
    """Puts a file and row before the message of any InputError."""
    try:
        yield
    except InputError as fault:
        raise InputError(f"{origin}: {fault}" if origin else str(fault)) from None
