"""Locks that are not granted, and connections that break."""

import signal

import psycopg
import pytest

from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import load, started, wait_until

NEW = "id,v\n1,fresh\n"
OLD_ROWS = [(9, "old")]
NEW_ROWS = [(1, "fresh")]
WAITING = "SELECT FROM pg_locks WHERE NOT granted"


@pytest.fixture
def locked(table):
    table.create("id int, v text", "9, 'old'")
    with psycopg.connect(table.url) as holder:
        holder.execute("LOCK t")
        yield table


def overwrite_through(cut, wharf, table, *options, status):
    table.create("id int, v text", "9, 'old'")
    with cutting_proxy(table.connection.info.port, cut) as port:
        remote = table.with_settings(Port=port)
        report = load(wharf, remote, NEW, "--mode", "overwrite", *options, status=status)
    assert cut.happened
    return report


def test_a_lock_timeout_is_a_passing_fault(wharf, locked):
    assert (
        load(wharf, locked, NEW, "--lock-timeout", "50ms", status=1)["error"]["code"]
        == "unavailable"
    )


def test_an_interrupt_cancels_the_statement(wharf, locked):
    with started(
        wharf, wharf.write("in.csv", NEW), *locked.arguments, "--lock-timeout", "600s"
    ) as run:
        wait_until(lambda: locked.query(WAITING))
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 1
        assert b"interrupted" in run.stderr.read()
    assert locked.query(WAITING) == []


@pytest.mark.parametrize("marker", [b"LOCK TABLE", b"DELETE FROM", b"fresh"])
def test_a_cut_connection_is_a_passing_fault(wharf, table, marker):
    assert overwrite_through(Cut(marker), wharf, table, status=1)["error"]["code"] == "unavailable"
    assert table.rows() == OLD_ROWS


def test_a_passing_fault_is_retried(wharf, table):
    overwrite_through(Cut(b"fresh"), wharf, table, "--retry", "1", "--retry-delay", "1ms", status=0)
    assert table.rows() == NEW_ROWS


@pytest.mark.parametrize(("delivered", "rows"), [(True, NEW_ROWS), (False, OLD_ROWS)])
def test_a_commit_without_a_reply_exits_3_and_is_not_retried(wharf, table, delivered, rows):
    cut = Cut(b"COMMIT\0", delivered=delivered)
    report = overwrite_through(cut, wharf, table, "--retry", "1", status=3)
    assert "not confirmed" in report["error"]["message"]
    assert table.rows() == rows
