"""Tables and files with rules of their own."""

import os
from pathlib import Path

import pytest

from tests.sinks.runs import (
    load,
    numbered,
    place,
    refusal,
    rejected_lines,
    stalled,
    started,
    wait_until,
)

DROP = ["--on-invalid", "drop"]
TEXT = "id,v\n1,a\n2,bad\n3,c\n"
GOOD = [(1, "a"), (3, "c")]


@pytest.mark.parametrize("clause", ["IGNORE", "REPLACE", "FAIL", "ROLLBACK"])
def test_a_conflict_clause_cannot_hide_a_duplicate(wharf, table, clause):
    table.create(f"id INT, v TEXT UNIQUE ON CONFLICT {clause}", "9, 'bad'")
    assert place(refusal(wharf, table, TEXT)) == ("in.csv", 3, "v", "bad")
    assert rejected_lines(load(wharf, table, TEXT, *DROP)) == [3]
    assert table.rows() == [*GOOD, (9, "bad")]


@pytest.mark.parametrize(
    ("action", "status", "counted", "rows"),
    [
        ("ABORT, 'no'", 0, "rejected", GOOD),
        ("FAIL, 'no'", 0, "rejected", GOOD),
        ("IGNORE", 0, "skipped", GOOD),
        ("ROLLBACK, 'no'", 1, "skipped", []),
    ],
)
def test_a_trigger_may_keep_a_row_out(wharf, table, action, status, counted, rows):
    table.create("id INT, v TEXT")
    table.execute(f"""
        CREATE TRIGGER vet BEFORE INSERT ON t WHEN NEW.v = 'bad'
        BEGIN SELECT RAISE({action}); END""")
    assert load(wharf, table, TEXT, *DROP, status=status)["rows"][counted] == 3 - len(rows)
    assert table.rows() == rows


def test_overwrite_keeps_the_schema_and_fires_triggers(wharf, table):
    table.create("id INT, v TEXT", "9, 'old'")
    table.execute("""
        CREATE INDEX by_v ON t (v); CREATE VIEW seen AS SELECT * FROM t; CREATE TABLE log (id);
        CREATE TRIGGER gone AFTER DELETE ON t BEGIN INSERT INTO log VALUES (OLD.id); END""")
    schema = table.query("SELECT sql FROM sqlite_schema")
    load(wharf, table, "id,v\n1,a\n", "--mode", "overwrite")
    assert table.query("SELECT sql FROM sqlite_schema") == schema
    assert table.query("SELECT * FROM seen, log") == [(1, "a", 9)]


@pytest.mark.parametrize("suffix", ["", "WITHOUT ROWID"])
def test_an_empty_key_is_not_given_a_number(wharf, table, suffix):
    table.execute(f"CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT) {suffix}")
    assert rejected_lines(load(wharf, table, "id,v\n1,a\n,b\n3,c\n1,d\n", *DROP)) == [3, 5]
    assert table.rows() == GOOD


def test_a_merge_stores_a_key_as_the_source_spells_it(wharf, table):
    table.create("id TEXT COLLATE NOCASE PRIMARY KEY, v TEXT", "'abc', 'old'")
    table.execute("CREATE TABLE child (p REFERENCES t)")
    load(wharf, table, "id,v\nABC,new\n", "--mode", "overwrite")
    assert table.read()[1] == [("ABC", "new")]


def test_readers_of_a_wal_file_see_the_old_rows_meanwhile(wharf, table):
    table.execute("PRAGMA journal_mode = WAL")
    table.create("id INT, v TEXT", "9, 'old'")
    rows, text = numbered(20_000, width=100)
    with stalled(wharf, text, *table.arguments, "--mode", "overwrite", "--memory", "1MiB") as run:
        assert table.rows() == [(9, "old")]
        assert run.resume() == 0
    assert (table.rows(), table.query("PRAGMA journal_mode")) == (rows, [("wal",)])


@pytest.mark.parametrize("holder", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM t"])
def test_a_locked_file_times_out(wharf, table, holder):
    table.create("id INT, v TEXT", "9, 'old'")
    with table.connect() as other:
        other.executescript(holder)
        assert "--lock-timeout" in refusal(wharf, table, TEXT, "--lock-timeout", "50ms")["hint"]
    assert table.rows() == [(9, "old")]


def test_a_failure_leaves_no_file(wharf, table):
    refusal(wharf, table, TEXT, "--type", "v=integer")
    assert list(table.path.parent.iterdir()) == []


def test_a_file_that_is_no_database_is_left_alone(wharf, table):
    table.path.write_text("precious words\n" * 100)
    assert "not a database" in refusal(wharf, table, TEXT, "--mode", "recreate")["message"]
    assert table.path.read_text() == "precious words\n" * 100


def test_a_run_outlives_the_failure_of_the_one_that_made_the_file(wharf, table):
    source = wharf.write("second.csv", "id,v\n1,a\n")
    with (
        stalled(wharf, TEXT, *table.arguments) as first,
        started(wharf, source, *table.arguments) as second,
    ):
        descriptors = Path("/proc", str(second.pid), "fd")
        wait_until(lambda: str(table.path) in map(os.path.realpath, descriptors.iterdir()))
        first.process.terminate()
        assert (first.resume(), second.wait(60)) == (1, 0), second.stderr.read()
    assert table.exists()
    assert table.rows() == [(1, "a")]


def test_a_key_without_a_type_needs_one_declared(wharf, table):
    table.create("id PRIMARY KEY, v text", "1, 'a'")
    assert refusal(wharf, table, "id,v\n1,b\nx,c\n", "--mode", "upsert")["code"] == "ambiguous"
    load(wharf, table, "id,v\n1,b\n", "--mode", "upsert", "--type", "id=integer")
    assert table.rows() == [(1, "b")]


def test_a_scope_on_a_column_that_the_source_lacks_is_refused(wharf, table):
    table.create("id int, d int DEFAULT 1")
    options = ["--mode", "overwrite", "--replace-where", '"d" <> 1']
    assert "source" in refusal(wharf, table, "id\n1\n", *options)["hint"]


def test_an_upsert_goes_by_the_collation_of_the_column_not_of_its_index(wharf, table):
    table.create("id text, v integer, PRIMARY KEY (id COLLATE NOCASE)", "'a', 1")
    report = load(wharf, table, "id,v\nA,2\nb,3\n", "--mode", "upsert", "--on-invalid", "drop")
    assert report["rows"]["rejected"] == 1
    assert table.query("SELECT * FROM t ORDER BY id") == [("a", 1), ("b", 3)]
