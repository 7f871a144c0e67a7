"""Locks that are not granted, and connections that break."""

import signal
from contextlib import contextmanager

import pytest

from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import load, numbered, refusal, stalled, started, wait_until
from tests.sinks.targets.postgres import PostgresTable

NEW = "id,v\n1,fresh\n"
OLD_ROWS = [(9, "old")]
COMMIT = b"COMMIT\0"


@pytest.fixture(autouse=True)
def _old_rows(table):
    table.create("id int, v text", "9, 'old'")


@contextmanager
def behind_proxy(table, cut):
    port = table.connection.info.port
    with cutting_proxy(port, cut) as proxy_port:
        yield PostgresTable(table.url.replace(f":{port}/", f":{proxy_port}/"), table.connection)
    assert cut.happened


def test_a_lock_wait_times_out(wharf, table, other_session):
    other_session.execute("LOCK t")
    assert "--lock-timeout" in refusal(wharf, table, NEW, "--lock-timeout", "50ms")["hint"]


def test_a_dry_run_does_not_wait_for_writers(wharf, table, other_session):
    other_session.execute("INSERT INTO t VALUES (8, 'pending')")
    report = load(wharf, table, NEW, "--mode", "overwrite", "--dry-run", "--lock-timeout", "50ms")
    assert "TRUNCATE public.t" in report["plan"]["statements"]


def test_an_interrupt_ends_a_lock_wait_on_the_server_too(wharf, table, other_session):
    waiting = "SELECT FROM pg_locks WHERE NOT granted"
    other_session.execute("LOCK t")
    source = wharf.write("in.csv", NEW)
    with started(wharf, source, *table.arguments, "--lock-timeout", "600s") as process:
        wait_until(lambda: table.query(waiting))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    wait_until(lambda: not table.query(waiting))


def test_a_lost_commit_reply_is_looked_up(wharf, table):
    with behind_proxy(table, Cut(COMMIT, delivered=True)) as remote:
        assert load(wharf, remote, NEW)["rows"]["written"] == 1
    assert table.rows() == [(1, "fresh"), *OLD_ROWS]


@pytest.mark.parametrize("marker", [b"fresh", COMMIT], ids=["rows", "commit"])
def test_a_cut_connection_keeps_the_old_rows(wharf, table, marker):
    with behind_proxy(table, Cut(marker)) as remote:
        error = refusal(wharf, remote, NEW, "--mode", "overwrite", "--on-invalid", "drop")
    assert "lost the connection" in error["message"]
    assert table.rows() == OLD_ROWS


def test_a_commit_that_cannot_be_looked_up_exits_3(wharf, table):
    cut = Cut(COMMIT, delivered=True, stays_down=True)
    with (
        behind_proxy(table, cut) as remote,
        started(wharf, wharf.write("in.csv", NEW), *remote.arguments) as process,
    ):
        wait_until(lambda: cut.happened)
        process.send_signal(signal.SIGINT)  # Or it would keep asking for a while.
        assert process.wait(60) == 3
        assert b"txid_status" in process.stderr.read()


def test_a_session_that_the_server_ends_keeps_the_old_rows(wharf, table):
    with stalled(wharf, numbered(100)[1], *table.arguments, "--mode", "overwrite") as run:
        table.execute("""
            SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
            WHERE application_name = 'wharf' AND datname = current_database()""")
        assert run.resume() == 1
    assert table.rows() == OLD_ROWS


def test_a_retry_outlasts_a_cut_connection(wharf, table):
    with behind_proxy(table, Cut(COMMIT)) as remote:
        report = load(wharf, remote, NEW, "--retry", "1", "--retry-delay", "1ms")
    assert report["retries"] == 1
    assert table.rows() == [(1, "fresh"), *OLD_ROWS]


def test_bad_data_is_not_retried(wharf, table):
    assert "retries" not in load(wharf, table, "id\nx\n", "--retry", "3", status=1)


def test_a_timeout_rolls_back(wharf, table, other_session):
    other_session.execute("LOCK t IN SHARE MODE")
    options = ["--mode", "upsert", "--key", "id", "--timeout", "200ms"]
    assert refusal(wharf, table, NEW, *options)["code"] == "timeout"
    assert table.rows() == OLD_ROWS


def test_an_online_overwrite_lets_readers_read(wharf, table):
    options = ["--mode", "overwrite", "--online"]
    with stalled(wharf, numbered(100)[1], *table.arguments, *options) as run:
        table.execute("SET lock_timeout = '10s'")
        assert table.rows() == OLD_ROWS
        assert run.resume() == 0
    assert table.rows() == numbered(100)[0]
