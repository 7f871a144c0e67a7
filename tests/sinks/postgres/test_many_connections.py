"""A large source fills a new table through several connections, under another name."""

import signal

import pytest

from tests.sinks.runs import load, numbered, refusal, stalled, started, wait_until

ROWS, TEXT = numbered(9000, width=1000)
PARALLEL = ["--threads", "2", "--memory", "8MiB"]


def test_every_row_arrives(wharf, table):
    assert "2 connections" in load(wharf, table, TEXT, *PARALLEL)["plan"]["method"]
    assert (table.rows(), table.debris()) == (ROWS, [])


def test_a_refused_row_is_located_and_nothing_is_left(wharf, table):
    text = "id,v\n" + "".join(f'{number},"""{value}"""\n' for number, value in ROWS)
    error = refusal(wharf, table, text + '0,"""\\u0000"""\n', "--type", "v=json", *PARALLEL)
    assert error["line"] == len(ROWS) + 2
    assert (table.exists(), table.debris()) == (False, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_a_stopped_run_leaves_nothing_for_long(wharf, table, number):
    with stalled(wharf, TEXT, *table.arguments, *PARALLEL) as run:
        assert len(table.debris()) == 1
        run.process.send_signal(number)
        run.resume()
    assert not table.exists()
    assert len(table.debris()) == (number == signal.SIGKILL)
    sessions = "SELECT FROM pg_stat_activity WHERE application_name = 'wharf'"
    wait_until(lambda: not table.query(sessions))
    load(wharf, table, "id\n1\n")
    assert (table.rows(), table.debris()) == ([(1,)], [])


def test_a_live_run_is_not_taken_for_a_dead_one(wharf, table):
    with stalled(wharf, TEXT, *table.arguments, *PARALLEL) as run:
        wharf.export(wharf.write("other.csv", "id\n1\n"), table.url)
        assert run.resume() == 0
    assert (table.rows(), table.debris()) == (ROWS, ["other"])


def test_a_snapshot_from_before_the_run_sees_every_row(wharf, table, other_session):
    other_session.execute("SELECT 1")
    load(wharf, table, TEXT, *PARALLEL)
    assert other_session.execute("SELECT count(*) FROM t").fetchone() == (len(ROWS),)


def test_a_snapshot_from_during_the_run_sees_every_row(wharf, table, other_session):
    with stalled(wharf, TEXT, *table.arguments, *PARALLEL) as run:
        other_session.execute("SELECT 1")
        assert run.resume() == 0
    assert other_session.execute("SELECT count(*) FROM t").fetchone() == (len(ROWS),)
    assert table.debris() == []


def test_two_runs_that_would_create_one_table_both_arrive(wharf, table):
    source = wharf.write("second.csv", "id,v\n-1,second\n")
    with (
        stalled(wharf, TEXT, *table.arguments, *PARALLEL) as first,
        started(wharf, source, *table.arguments) as second,
    ):
        wait_until(lambda: table.query("SELECT FROM pg_locks WHERE NOT granted"))
        assert (first.resume(), second.wait(60)) == (0, 0)
    assert (table.rows(), table.debris()) == ([(-1, "second"), *ROWS], [])
