"""The results that an unfinished run has so far, in one SQLite file, which no interruption leaves half-written."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from clinfid.model.faults import InputError
from clinfid.model.results import Case

COMMIT_SECONDS = 1.0
"""At most so much finished work is lost when the process is killed outright."""
_APPLICATION = int.from_bytes(b"cfpr")
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    "CREATE TABLE run (signature TEXT NOT NULL)",
    "CREATE TABLE results (key BLOB PRIMARY KEY, decided INTEGER NOT NULL, result BLOB NOT NULL)",
)


def _key(case: Case) -> bytes:
    """By content, so that a case which was edited since is scored again, and one which only moved is not."""
    return hashlib.sha256(msgspec.json.encode(replace(case, origin=""))).digest()


class Progress:
    def __init__(self, database: sqlite3.Connection):
        self._database, self._committed = database, time.monotonic()

    def __contains__(self, case: Case) -> bool:
        return bool(self._database.execute("SELECT 1 FROM results WHERE key = ?", (_key(case),)).fetchone())

    def __getitem__(self, case: Case) -> bytes:
        result: bytes = self._database.execute("SELECT result FROM results WHERE key = ?", (_key(case),)).fetchone()[0]
        return result

    def keep(self, case: Case, result: bytes, decided: bool) -> None:
        """A result that is not decided lasts until the file is next opened, so that its case is tried again."""
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", (_key(case), decided, result))
        if time.monotonic() - self._committed >= COMMIT_SECONDS:
            self._database.commit()
            self._committed = time.monotonic()


def _prepare(database: sqlite3.Connection, path: Path, signature: str) -> None:
    # The lock is then held until the end, so that a second run on the same file is refused.
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("BEGIN EXCLUSIVE")
    if not path.stat().st_size:
        for statement in _SCHEMA:
            database.execute(statement)
        database.execute("INSERT INTO run VALUES (?)", (signature,))
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise _foreign(path)
    (kept,) = database.execute("SELECT signature FROM run").fetchone()
    if kept != signature:
        raise InputError(f"{path} was begun under other settings ({kept}); use those, or delete it to start anew")
    database.execute("DELETE FROM results WHERE NOT decided")
    database.commit()


def _foreign(path: Path) -> InputError:
    return InputError(f"{path} is not the progress of a run, and is left as it is; give --resume a new name")


@contextmanager
def open_progress(path: Path, signature: str) -> Iterator[Progress]:
    """Made if there is none. Whatever ends the block, what was kept in it is on disk afterwards."""
    if not path.exists():
        # Results quote the texts.
        path.touch(0o600)
    if not path.is_file():
        raise _foreign(path)
    try:
        with closing(sqlite3.connect(path.resolve(), timeout=0)) as database:
            _prepare(database, path, signature)
            try:
                yield Progress(database)
            finally:
                database.commit()
    except sqlite3.Error as fault:
        if fault.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from None
        cause = "another run is using it" if fault.sqlite_errorcode == sqlite3.SQLITE_BUSY else fault
        raise InputError(f"{path}: {cause}") from None
