"""A flight in progress: an SQLite log of every message, from which the sealed flight is made."""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from recordings.files import private_folder
from recordings.manifest import Origin, origin_from

FINGERPRINT_BYTES = 4


class Entry(NamedTuple):
    source: bytes  # new each time that a source starts
    sequence: int
    content: bytes


class JournalInUseError(Exception):
    """Another process is still recording to this journal, or sealing it."""


class Journal:
    """Holds the file's lock for as long as it is open. The system frees that lock when a process dies,
    which is how an abandoned journal is told from a live one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The recorder's thread takes the connection over, and hands it back when it stops.
        self._database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", 0, uri=True, check_same_thread=False)
        try:
            self._database.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
                "PRAGMA fullfsync=ON; BEGIN EXCLUSIVE; COMMIT;"
            )
        except sqlite3.Error as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise JournalInUseError(path) from error
            raise

    @classmethod
    def create(cls, origin: Origin) -> "Journal":
        path = private_folder("journals") / f"{secrets.token_hex(FINGERPRINT_BYTES)}.sqlite"
        path.touch(0o600, exist_ok=False)
        journal = cls(path)
        with journal._database as database:
            database.executescript(
                "BEGIN; CREATE TABLE origin (fields TEXT);"
                "CREATE TABLE entries (source BLOB, sequence INT, crc INT, content BLOB, UNIQUE (source, sequence));"
            )
            database.execute("INSERT INTO origin VALUES (?)", [json.dumps(asdict(origin))])
        return journal

    def origin(self) -> Origin:
        return origin_from(json.loads(self._database.execute("SELECT fields FROM origin").fetchone()[0]))

    def append(self, entries: Sequence[Entry]) -> None:
        """Returns once they are on the disk. One that is already there is passed over."""
        with self._database as database:
            database.executemany(
                "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)",
                [(entry.source, entry.sequence, zlib.crc32(entry.content), entry.content) for entry in entries],
            )

    def entries(self) -> Iterator[Entry | None]:
        """In the order of arrival, with None in place of one that has been damaged."""
        for source, sequence, crc, content in self._database.execute("SELECT * FROM entries ORDER BY rowid"):
            yield Entry(source, sequence, content) if zlib.crc32(content) == crc else None

    def declarations(self) -> list[Entry]:
        """What a recorder must know to take over from another."""
        query = "SELECT source, sequence, content FROM entries WHERE substr(content, 1, 1) = x'44' ORDER BY rowid"
        return [Entry(*row) for row in self._database.execute(query)]

    def close(self) -> None:
        self._database.close()

    def delete(self) -> None:
        self.close()
        self.path.unlink(missing_ok=True)
