"""SQLite holds what other programs wrote, in their own ways."""

import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def sql(wharf):
    def run(script, name="t.db"):
        with closing(sqlite3.connect(wharf.folder / name)) as database:
            if script.startswith("SELECT"):
                return database.execute(script).fetchall()
            return database.executescript(script) and None

    return run


@pytest.mark.parametrize(
    ("declared", "stored", "sent", "near"),
    [
        (
            "datetime",
            "2025-03-01 10:00:00.000000",
            "2025-03-01 10:00",
            "2025-03-01 10:00:00.000001",
        ),
        ("datetime", "2025-03-01T10:00:00.5", "2025-03-01 10:00:00.5", "2025-03-01 10:00"),
        ("datetime", 1740823200, "2025-03-01 10:00", "2025-03-01 10:00:01"),
        ("date", "2025-03-01 00:00:00", "2025-03-01", "2025-03-02"),
        ("timestamptz", "2025-03-01 11:00:00+01:00", "2025-03-01 10:00Z", "2025-03-01 11:00Z"),
    ],
)
def test_a_date_key_matches_in_any_spelling(wharf, sql, declared, stored, sent, near):
    sql(f"CREATE TABLE t (id int, at {declared}, v text, PRIMARY KEY (id, at))")
    sql(f"INSERT INTO t VALUES (1, {stored!r}, 'old'), (2, {stored!r}, 'other')")
    source = wharf.write("t.csv", f"id,at,v\n1,{sent},new\n1,{near},near\n")
    wharf.export(source, "t.db", "--mode", "upsert", "--verify")
    assert sql("SELECT v FROM t ORDER BY v") == [("near",), ("new",), ("other",)]
    assert sql("SELECT at FROM t WHERE v = 'new'") == [(stored,)]


def test_an_overwrite_does_not_cascade_through_a_key_that_ignores_case(wharf, sql):
    sql(
        """CREATE TABLE t (code text COLLATE NOCASE PRIMARY KEY);
        CREATE TABLE child (code text REFERENCES t (code) ON DELETE CASCADE);
        INSERT INTO t VALUES ('Ann'); INSERT INTO child VALUES ('ann')"""
    )
    error = wharf.fail(wharf.write("t.csv", "code\nBo\n"), "t.db", "--mode", "overwrite")
    assert "refers to" in error["message"]
    assert sql("SELECT * FROM child") == [("ann",)]


def test_a_copy_still_ignores_case(wharf, sql):
    sql("CREATE TABLE t (x text collate nocase); INSERT INTO t VALUES ('Ann')")
    wharf.export("t.db", "copy.db", "--source-table", "t")
    assert sql("SELECT x FROM t WHERE x = 'ANN'", "copy.db") == [("Ann",)]


def test_a_day_of_another_zone_is_not_sought_in_text_with_offsets(wharf, sql):
    sql("CREATE TABLE t (at text)")
    source = wharf.write("t.csv", "at\n2025-03-01T12:00:00Z\n2025-03-01T23:30:00Z\n")
    wharf.export(source, "t.db")
    day = ["--mode=overwrite", "--time-column=at", "--since=2025-03-01", "--until=2025-03-02"]
    error = wharf.fail(source, "t.db", *day, "--time-zone=Europe/Berlin")
    assert "--replace-where" in error["hint"]
    wharf.export(source, "t.db", *day)
    assert sql("SELECT count(*) FROM t") == [(2,)]


def test_a_flag_in_front_does_not_shift_the_key(wharf, sql):
    sql("CREATE TABLE t (id int, sku text, n int); INSERT INTO t VALUES (1, 'A', 0), (2, 'B', 0)")
    options = ["--no-header", "--mode=upsert", "--delete-flag=column_1", "--key=sku"]
    wharf.export(wharf.write("t.csv", "0,2,A,5\n"), "t.db", *options)
    assert sql("SELECT * FROM t ORDER BY sku") == [(2, "A", 5), (2, "B", 0)]
