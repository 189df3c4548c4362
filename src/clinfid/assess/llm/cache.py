"""Valid replies, kept so that a run can resume."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from clinfid.model.faults import InputError

BUSY_SECONDS = 60


class Cache:
    """Replies quote patient text, so only their owner may read the file. Requests are kept as hashes alone."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "replies.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        except OSError as fault:
            raise InputError(f"{folder} cannot hold the cache: {fault.strerror}") from None
        with self._open() as database:
            database.execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL)")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, BUSY_SECONDS)) as database, database:
                yield database
        except sqlite3.Error as fault:
            raise InputError(f"{self._path}: {fault}") from None

    def get(self, request: str) -> str | None:
        with self._open() as database:
            row = database.execute("SELECT reply FROM replies WHERE request = ?", (request,)).fetchone()
        return str(row[0]) if row else None

    def put(self, request: str, reply: str) -> None:
        with self._open() as database:
            database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (request, reply))
