"""Rows that only the server can find fault with."""

import random

import pytest

from tests.program import rejects_of
from tests.sinks.runs import load, place, refusal, rejected_lines

DROP = ["--on-invalid", "drop"]
TEXT = "id,v\n1,a\n2,bad\n3,c\n"
GOOD = [(1, "a"), (3, "c")]

CONSTRAINTS = {
    "unique": "ALTER TABLE t ADD UNIQUE (v); INSERT INTO t VALUES (9, 'bad')",
    "deferred": "ALTER TABLE t ADD UNIQUE (v) INITIALLY DEFERRED; INSERT INTO t VALUES (9, 'bad')",
    "unique index": "CREATE UNIQUE INDEX ON t (v); INSERT INTO t VALUES (9, 'bad')",
    "check": "ALTER TABLE t ADD CHECK (v <> 'bad')",
    "foreign key": """
        CREATE TABLE known (v text PRIMARY KEY); INSERT INTO known VALUES ('a'), ('c');
        ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES known""",
}


@pytest.mark.parametrize("constraint", CONSTRAINTS)
def test_a_broken_constraint_is_traced_to_its_value(wharf, table, constraint):
    table.create("id int, v text")
    table.execute(CONSTRAINTS[constraint])
    before = table.rows()
    assert place(refusal(wharf, table, TEXT)) == ("in.csv", 3, "v", "bad")
    assert table.rows() == before
    (entry,) = rejects_of(load(wharf, table, TEXT, *DROP))
    assert place(entry) == ("in.csv", 3, "v", "bad")
    assert table.rows() == GOOD + before


def create_trigger(table, timing, action):
    table.create("id int, v text")
    table.execute(f"""
        CREATE FUNCTION vet() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN IF NEW.v = 'bad' THEN {action}; END IF; RETURN NEW; END $$;
        CREATE TRIGGER vet {timing} INSERT ON t FOR EACH ROW EXECUTE FUNCTION vet()""")


@pytest.mark.parametrize("timing", ["BEFORE", "AFTER"])
def test_a_trigger_may_refuse_a_row(wharf, table, timing):
    create_trigger(table, timing, "RAISE 'not that one'")
    error = refusal(wharf, table, TEXT)
    assert (error.get("line"), "not that one" in error["message"]) == (3, True)
    assert rejected_lines(load(wharf, table, TEXT, *DROP)) == [3]
    assert table.rows() == GOOD


def test_a_broken_trigger_is_not_the_fault_of_a_row(wharf, table):
    create_trigger(table, "BEFORE", "DELETE FROM absent")
    assert "absent" in refusal(wharf, table, TEXT, *DROP)["message"]
    assert table.rows() == []


def test_a_row_that_a_trigger_swallows_counts_as_skipped(wharf, table):
    create_trigger(table, "BEFORE", "RETURN NULL")
    counts = load(wharf, table, TEXT)["rows"]
    assert (counts["written"], counts["skipped"], table.rows()) == (2, 1, GOOD)


def test_a_value_too_long_for_its_index_is_invalid(wharf, table):
    table.create("id int, v text UNIQUE")
    text = TEXT.replace("bad", random.Random(0).randbytes(4000).hex())
    assert rejected_lines(load(wharf, table, text, *DROP)) == [3]
    assert table.rows() == GOOD


def test_a_row_outside_a_policy_is_invalid(wharf, as_clerk):
    as_clerk.create("id int, v text")
    as_clerk.execute("""
        GRANT INSERT ON t TO clerk; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE POLICY fine ON t USING (v <> 'bad')""")
    assert refusal(wharf, as_clerk, TEXT).get("line") == 3
    assert rejected_lines(load(wharf, as_clerk, TEXT, *DROP)) == [3]
    assert as_clerk.rows() == GOOD


def test_a_view_takes_the_rows_that_pass_its_check(wharf, table):
    table.execute("""
        CREATE TABLE base (id int, v text);
        CREATE VIEW t AS SELECT * FROM base WHERE v <> 'bad' WITH CHECK OPTION""")
    assert rejected_lines(load(wharf, table, TEXT, *DROP)) == [3]
    assert "own rows" in refusal(wharf, table, TEXT, "--mode", "overwrite")["message"]
    assert table.query("TABLE base") == GOOD


def test_a_refused_row_is_traced_through_files_and_multi_line_fields(wharf, table):
    table.create("id int PRIMARY KEY, v text")
    wharf.write("in/a.csv", "key,v\n1,a\n")
    wharf.write("in/b.csv", 'key,v\n2,"two\nlines"\n1,again\n')
    error = wharf.fail("in", *table.arguments, "--rename", "key=id")
    assert place(error) == ("in/b.csv", 4, "key", "1")


def test_a_merge_finds_the_rows_that_break_a_constraint(wharf, table):
    columns = "id int PRIMARY KEY, v text UNIQUE CHECK (v <> 'bad'), n int NOT NULL DEFAULT 0"
    table.create(columns, "9, 'a'")
    table.execute("CREATE TABLE child (p int REFERENCES t)")
    text = TEXT + "4,c\n"
    assert place(refusal(wharf, table, text, "--mode", "overwrite")) == ("in.csv", 3, "v", "bad")
    assert rejected_lines(load(wharf, table, text, "--mode", "overwrite", *DROP)) == [3, 5]
    assert table.rows() == [(*row, 0) for row in GOOD]
