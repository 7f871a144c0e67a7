"""A large overwrite swaps the table for a copy, where no one can tell the difference."""

import pymysql
import pytest

from tests.sinks.runs import load, numbered, refusal, rejected_lines, stalled

ROWS, TEXT = numbered(5_000, width=900)
OVERWRITE = ["--mode", "overwrite"]
OLD_ROWS = [(9000, "old")]


@pytest.fixture(autouse=True)
def _old_rows(table):
    table.create(
        """id int AUTO_INCREMENT PRIMARY KEY, v varchar(900) NOT NULL DEFAULT 'é' COMMENT 'a value',
        KEY "by ""v"" first" (v(9), id DESC) COMMENT 'an index', UNIQUE KEY once (v(20))""",
        "9000, 'old'",
    )


def definition(table):
    return table.query("SHOW CREATE TABLE t")


def identity(table):
    name = f"{table.database}/t"
    return table.query(
        f"SELECT table_id FROM information_schema.innodb_tables WHERE name = '{name}'"
    )


@pytest.mark.usefixtures("_either_transport")
def test_a_swap_keeps_the_definition_and_the_counter(wharf, table):
    before, old_identity = definition(table), identity(table)
    load(wharf, table, TEXT, *OVERWRITE, "--verify")
    assert (table.rows(), table.debris(), definition(table)) == (ROWS, [], before)
    assert identity(table) != old_identity


@pytest.mark.usefixtures("_either_transport")
def test_unsorted_rows_that_outgrow_memory_all_arrive(wharf, table):
    text = "id,v\n" + "".join(f"{id},{v}\n" for id, v in ROWS[1::2] + ROWS[-2::-2])
    report = load(wharf, table, text, *OVERWRITE, "--threads", 2, "--memory", "2MiB")
    assert "in key order on 2 connections" in report["plan"]["method"]
    assert (table.rows(), table.debris()) == (ROWS, [])


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        ("CREATE TRIGGER g AFTER DELETE ON t FOR EACH ROW SET @n = 1", [], "triggers"),
        ("ALTER TABLE t ADD CONSTRAINT named CHECK (v <> '')", [], "checks"),
        ("DO 0", ["--online"], "--online"),
    ],
)
def test_the_plan_says_why_a_table_is_not_swapped(wharf, table, change, options, reason):
    table.execute(change)
    before = identity(table)
    assert reason in load(wharf, table, TEXT, *OVERWRITE, *options)["plan"]["reason"]
    assert (table.rows(), identity(table)) == (ROWS, before)


def test_a_user_who_cannot_see_snapshots_does_not_swap(wharf, table, as_clerk):
    table.execute(f"GRANT ALL ON {table.database}.* TO clerk")
    assert "right" in load(wharf, as_clerk, TEXT, *OVERWRITE)["plan"]["reason"]
    assert table.rows() == ROWS


@pytest.mark.parametrize("last", ["77,again", f"7777,{ROWS[5][1]}"], ids=["primary", "unique"])
def test_a_repeated_key_is_found(wharf, table, last):
    assert refusal(wharf, table, f"{TEXT}{last}\n", *OVERWRITE)["line"] == 5002
    assert (table.rows(), table.debris()) == (OLD_ROWS, [])
    report = load(wharf, table, f"{TEXT}{last}\n", *OVERWRITE, "--on-invalid", "drop")
    assert (rejected_lines(report), table.rows(), table.debris()) == ([5002], ROWS, [])


def test_an_older_snapshot_keeps_the_old_rows(wharf, table, other_session):
    other_session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
    load(wharf, table, TEXT, *OVERWRITE)
    other_session.execute("SELECT * FROM t")
    assert list(other_session.fetchall()) == OLD_ROWS
    assert (table.rows(), table.debris()) == (ROWS, [])


def test_a_snapshot_from_during_a_recreate_never_finds_it_empty(wharf, table, other_session):
    with stalled(wharf, TEXT, *table.arguments, "--mode", "recreate") as run:
        other_session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
        assert run.resume() == 0
    with pytest.raises(pymysql.OperationalError, match="retry transaction"):
        other_session.execute("SELECT * FROM t")
    assert table.rows() == ROWS


@pytest.mark.parametrize(
    "change",
    [
        "CREATE INDEX late ON t (v(5))",
        "CREATE TRIGGER late AFTER DELETE ON t FOR EACH ROW SET @n = 1",
    ],
    ids=["index", "trigger"],
)
def test_what_the_table_gains_meanwhile_is_kept(wharf, table, change):
    with stalled(wharf, TEXT, *table.arguments, *OVERWRITE) as run:
        table.execute(change)
        assert run.resume() == 0
    assert "late" in str(definition(table) + table.query("SHOW TRIGGERS"))
    assert (table.rows(), table.debris()) == (ROWS, [])


def test_only_the_copy_of_a_dead_run_is_dropped(wharf, table):
    other = [wharf.write("other.csv", "id\n1\n"), table.url, "--table", "other"]
    with stalled(wharf, TEXT, *table.arguments, *OVERWRITE) as run:
        (stage,) = table.debris()
        wharf.export(*other)
        assert table.debris() == [stage, "other"]
        run.process.kill()
    assert table.rows() == OLD_ROWS
    load(wharf, table, "id,v\n1,a\n", *OVERWRITE)
    assert table.debris() == ["other"]
