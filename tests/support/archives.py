"""What the tests of scan indexes share."""

import csv
import io
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

Row = dict[str, str]


def rows(result: subprocess.CompletedProcess[str]) -> list[Row]:
    """Of a run with `--csv -`."""
    return list(csv.DictReader(io.StringIO(result.stdout)))


def people_in(found: list[Row], name: str) -> set[str]:
    return {row["person"] for row in found if row["file"].endswith(name)}


def sql(index: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(index)) as database, database:
        return database.execute(statement).fetchall()


def make_older(index: Path) -> None:
    """As if another detector had made its scans."""
    sql(index, "UPDATE scanners SET scanner = 'another'")


def make_version_1(index: Path) -> None:
    """Leaves what the first release would have stored of the same tracks, names taken off and erasures."""
    with closing(sqlite3.connect(index)) as database:
        database.executescript("""
            CREATE TABLE rejections (track INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE, mark INTEGER NOT NULL,
                                     PRIMARY KEY (track, mark)) WITHOUT ROWID;
            INSERT INTO rejections SELECT DISTINCT track, mark FROM corrections;
            DROP TABLE traits; DROP TABLE corrections; DROP TABLE scanners; DROP TABLE matches; DROP TABLE contents;
            DROP TABLE erasures; DROP TABLE forgotten; DROP TABLE grouped; DROP TABLE merged;
            PRAGMA user_version = 1""")
