"""Overwrite keeps a table's definition, and never changes another table."""

import pytest

from tests.sinks.runs import load, refusal, rejected_lines

OVERWRITE = ["--mode", "overwrite"]


def create_family(table, action):
    table.create("id bigint PRIMARY KEY, v varchar(9) CHECK (v <> 'bad')", "1, 'a'", "2, 'b'")
    key = f"FOREIGN KEY (parent) REFERENCES t (id) {action}"
    table.execute(f"CREATE TABLE child (parent bigint, {key})")
    table.execute("INSERT INTO child VALUES (1)")


@pytest.mark.parametrize("action", ["", "ON DELETE CASCADE", "ON DELETE SET NULL"])
def test_a_referenced_table_is_merged(wharf, table, action):
    create_family(table, action)
    refusal(wharf, table, "id,v\n2,b\n", *OVERWRITE)
    refusal(wharf, table, "v\nkeyless\n", *OVERWRITE)
    assert table.rows() == [(1, "a"), (2, "b")]
    load(wharf, table, "id,v\n1,changed\n3,c\n", *OVERWRITE)
    assert table.rows() == [(1, "changed"), (3, "c")]
    assert table.query("SELECT * FROM child") == [(1,)]


def test_a_merge_finds_a_repeated_key(wharf, table):
    create_family(table, "")
    text = "id,v\n1,x\n3,c\n3,again\n"
    assert refusal(wharf, table, text, *OVERWRITE)["line"] == 4
    assert rejected_lines(load(wharf, table, text, *OVERWRITE, "--on-invalid", "drop")) == [4]
    assert table.rows() == [(1, "x"), (3, "c")]


def test_a_merge_that_breaks_a_constraint_changes_nothing(wharf, table):
    create_family(table, "")
    error = refusal(wharf, table, "id,v\n1,x\n3,bad\n", *OVERWRITE)
    assert (error["line"], "constraint" in error["message"].lower()) == (3, True)
    assert table.rows() == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("timing", ["", "DEFERRABLE INITIALLY DEFERRED"])
@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_row_without_a_parent_is_invalid(wharf, table, mode, timing):
    if timing and not table.defers_constraints:
        pytest.skip("the database has no deferred constraints")
    table.execute("CREATE TABLE parent (id bigint PRIMARY KEY); INSERT INTO parent VALUES (1)")
    table.create(f"id bigint, p bigint REFERENCES parent (id) {timing}")
    text = "id,p\n1,1\n2,404\n3,1\n"
    assert refusal(wharf, table, text, "--mode", mode)["line"] == 3
    assert rejected_lines(load(wharf, table, text, "--mode", mode, "--on-invalid", "drop")) == [3]
    assert table.rows() == [(1, 1), (3, 1)]


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_row_may_come_before_its_parent_in_the_same_table(wharf, table, mode):
    table.create("id bigint PRIMARY KEY, boss bigint REFERENCES t (id)")
    load(wharf, table, "id,boss\n1,2\n2,\n", "--mode", mode, "--on-invalid", "drop")
    assert table.rows() == [(1, 2), (2, None)]


@pytest.mark.parametrize(
    "dependent",
    ["VIEW dependent AS SELECT id FROM t", "TABLE dependent (p bigint REFERENCES t (id))"],
)
def test_recreate_refuses_a_table_with_dependents(wharf, table, dependent):
    table.create("id bigint PRIMARY KEY", "9")
    table.execute(f"CREATE {dependent}")
    assert "dependent" in refusal(wharf, table, "id\n1\n", "--mode", "recreate")["message"]
    assert table.rows() == [(9,)]
