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


def labels(program: Any, *arguments: object) -> dict[str, str]:
    """Who a scan says is in each photo of one face, by the photo's stem."""
    return {Path(row["file"]).stem: row["person"] for row in rows(program("scan", *arguments, "--csv", "-"))}


def people_in(found: list[Row], name: str) -> set[str]:
    return {row["person"] for row in found if row["file"].endswith(name)}


def sql(index: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(index)) as database, database:
        return database.execute(statement).fetchall()


def make_older(index: Path) -> None:
    """As if another detector had made its scans."""
    sql(index, "UPDATE scans SET scanner = 'another'")


def make_version_1(index: Path, gallery: Path) -> None:
    """Leaves what the first release would have stored of the same people, tracks, names taken off and erasures."""
    with closing(sqlite3.connect(index)) as database:
        database.create_function("checksum", 1, _checksum)
        database.execute("ATTACH ? AS g", (str(gallery),))
        kept = ("frames", "tracks", "crops", "strangers", "sqlite_sequence")
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        database.executescript(f"""
            CREATE TABLE rejections AS SELECT DISTINCT track, checksum(vector) AS mark FROM decided
                JOIN decisions d ON decision = d.id JOIN g.ids i ON other = i.id JOIN g.templates USING (person)
                WHERE kind = 1;
            UPDATE strangers SET number = other FROM decided b JOIN decisions d ON decision = d.id
                WHERE kind = 3 AND b.track = strangers.track;
            CREATE TABLE files AS SELECT path, stamp, substr(key, 2) AS fingerprint FROM paths JOIN keys USING (picture)
                WHERE key LIKE 'f%';
            CREATE TABLE a AS SELECT name, sha256, dim, strangers, threshold FROM about;
            CREATE TABLE s (id INTEGER PRIMARY KEY, fingerprint, settings, is_photo, microseconds, damage);
            INSERT INTO s SELECT id, substr(key, 2), settings, is_photo, microseconds, damage FROM scans
                JOIN keys USING (picture) WHERE key LIKE 'f%' GROUP BY id;
            {"".join(f"DROP TABLE main.{name};" for name in tables if name not in kept)}
            DROP INDEX strangers_by_number;
            PRAGMA legacy_alter_table = ON; ALTER TABLE a RENAME TO about; ALTER TABLE s RENAME TO scans;
            PRAGMA user_version = 1;

            CREATE TABLE g.p (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);
            INSERT INTO g.p SELECT id, name FROM g.people;
            DROP TABLE g.people; DROP TABLE g.ids; DROP TABLE g.edition; DROP TABLE g.stores; DROP TABLE g.forgotten;
            DROP TABLE g.forgotten_names;
            ALTER TABLE g.p RENAME TO people;
            PRAGMA g.user_version = 1""")


def _checksum(vector: bytes) -> int:
    total = 0
    for bits in memoryview(vector).cast("I"):
        total = (total ^ bits) * 0x100000001B3 % 2**64
    return total - 2**64 * (total >= 2**63)
