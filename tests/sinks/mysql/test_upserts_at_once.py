"""ON DUPLICATE KEY UPDATE is used only where it does what the usual steps would."""

import pytest

from tests.sinks.runs import load, rejected_lines

UPSERT = ["--mode", "upsert"]


def test_it_counts_new_changed_and_unchanged_rows(wharf, table):
    table.create(
        "id int PRIMARY KEY, v varchar(9), kept int", "1, 'a', 7", "2, 'b', 8", "3, 'c', 9"
    )
    text = "id,v\n1,a\n2,B\n4,x\n5,y\n4,z\n"
    assert "ON DUPLICATE KEY" in str(load(wharf, table, text, *UPSERT, "--dry-run")["plan"])
    report = load(wharf, table, text, *UPSERT)
    assert [report["rows"][count] for count in ("written", "unchanged", "skipped")] == [3, 1, 1]
    assert table.query("SELECT * FROM t ORDER BY id") == [
        (1, "a", 7),
        (2, "B", 8),
        (3, "c", 9),
        (4, "z", None),
        (5, "y", None),
    ]


@pytest.mark.parametrize(
    "keys",
    [
        "PRIMARY KEY (id(2))",
        "PRIMARY KEY (id), UNIQUE (v)",
        "PRIMARY KEY (id), UNIQUE ((LEFT(id, 2)))",
    ],
)
def test_a_row_that_clashes_with_another_key_does_not_replace_it(wharf, table, keys):
    table.create(f"id varchar(9), v int, {keys}", "'ab1', 1")
    report = load(wharf, table, "id,v\nab2,1\ncd,2\n", *UPSERT, "--on-invalid", "drop")
    assert rejected_lines(report) == [2]
    assert table.query("SELECT * FROM t ORDER BY id") == [("ab1", 1), ("cd", 2)]


def test_a_trigger_that_the_user_cannot_see_fires_for_no_old_row(wharf, table, as_clerk):
    table.create("id int PRIMARY KEY, v int", "1, 1", "2, 2")
    table.execute(f"""
        CREATE TABLE log (id int);
        CREATE TRIGGER logs BEFORE INSERT ON t FOR EACH ROW INSERT INTO log VALUES (NEW.id);
        GRANT SELECT, INSERT, UPDATE, CREATE TEMPORARY TABLES ON "{table.database}".* TO clerk""")
    load(wharf, as_clerk, "id,v\n1,1\n2,20\n3,3\n", *UPSERT)
    assert table.query("SELECT * FROM log") == [(3,)]
    assert table.query("SELECT * FROM t ORDER BY id") == [(1, 1), (2, 20), (3, 3)]


def test_old_rows_use_up_no_numbers(wharf, table):
    table.create("id int PRIMARY KEY, v int, n int AUTO_INCREMENT UNIQUE", "1, 1, 1")
    load(wharf, table, "id,v\n1,10\n2,20\n", *UPSERT)
    assert table.query("SELECT * FROM t ORDER BY id") == [(1, 10, 1), (2, 20, 2)]
