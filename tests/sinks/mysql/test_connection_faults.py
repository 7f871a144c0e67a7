"""Locks that are not granted, connections that break, and runs that meet."""

import copy
import signal
from contextlib import contextmanager

import pytest

from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import load, numbered, refusal, stalled, started, wait_until

NEW = "id,v\n1,fresh\n"
OLD_ROWS = [(9, "old")]
# As the packet of a query begins.
COMMIT = b"\x03COMMIT"
RENAME = b"\x03RENAME"
ENDINGS = [("append", COMMIT), ("overwrite", COMMIT), ("upsert", COMMIT), ("recreate", RENAME)]
WAITING = "SELECT 1 FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'"


@pytest.fixture(autouse=True)
def _old_rows(table):
    table.create("id int PRIMARY KEY, v text", "9, 'old'")


@contextmanager
def behind_proxy(table, cut):
    with cutting_proxy(table.server.port, cut) as port:
        remote = copy.copy(table)
        remote.url = table.url.replace(f":{table.server.port}/", f":{port}/") + "?ssl-mode=DISABLED"
        yield remote
    assert cut.happened


def test_an_upsert_that_meets_a_held_row_changes_nothing_until_it_is_free(
    wharf, table, other_session
):
    table.execute("INSERT INTO t VALUES (2, 'held')")
    other_session.execute("SELECT * FROM t WHERE id = 2 FOR UPDATE")
    text, options = "id,v\n1,a\n2,b\n3,c\n", ["--mode", "upsert", "--lock-timeout", "1s"]
    error = refusal(wharf, table, text, *options)
    assert (error["code"], table.rows()) == ("unavailable", [(2, "held"), *OLD_ROWS])

    def timeouts():
        return table.query(
            "SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_timeouts'"
        )

    before = timeouts()
    with started(
        wharf, "in.csv", *table.arguments, *options, "--retry", 9, "--retry-delay", "10ms"
    ) as process:
        wait_until(lambda: timeouts() != before)
        other_session.execute("ROLLBACK")
        assert process.wait(60) == 0
    assert table.rows() == [(1, "a"), (2, "b"), (3, "c"), *OLD_ROWS]


def test_a_dry_run_does_not_wait_for_writers(wharf, table, other_session):
    other_session.execute("UPDATE t SET v = 'pending'")
    report = load(
        wharf, table, "id,v\n9,old\n", "--mode", "upsert", "--dry-run", "--lock-timeout", "1s"
    )
    assert report["rows"]["unchanged"] == 1


@pytest.mark.parametrize(
    ("mode", "holder"), [("append", "LOCK TABLES t WRITE"), ("recreate", "SELECT * FROM t")]
)
def test_an_interrupt_ends_a_lock_wait_on_the_server_too(wharf, table, other_session, mode, holder):
    other_session.execute(holder)
    options = [*table.arguments, "--mode", mode, "--lock-timeout", "600s"]
    with started(wharf, wharf.write("in.csv", NEW), *options) as process:
        wait_until(lambda: table.query(WAITING))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    wait_until(lambda: not table.query(WAITING))
    other_session.execute("UNLOCK TABLES")
    assert (table.rows(), table.debris()) == (OLD_ROWS, [])


@pytest.mark.parametrize(("mode", "ending"), ENDINGS)
def test_a_lost_commit_reply_is_looked_up(wharf, table, mode, ending):
    with behind_proxy(table, Cut(ending, delivered=True)) as remote:
        assert (
            load(wharf, remote, NEW, "--mode", mode, "--verify", "--retry", 1)["rows"]["written"]
            == 1
        )
    kept = OLD_ROWS if mode in ("append", "upsert") else []
    assert (table.rows(), table.debris()) == ([(1, "fresh"), *kept], [])


@pytest.mark.parametrize(("mode", "ending"), ENDINGS)
@pytest.mark.parametrize("during", ["rows", "commit"])
def test_a_cut_connection_keeps_the_old_rows(wharf, table, mode, ending, during):
    with behind_proxy(table, Cut(b"fresh" if during == "rows" else ending)) as remote:
        assert refusal(wharf, remote, NEW, "--mode", mode)["code"] == "unavailable"
    assert (table.rows(), table.debris()) == (OLD_ROWS, [])


def test_a_retry_after_a_cut_delivers_once(wharf, table):
    with behind_proxy(table, Cut(COMMIT)) as remote:
        load(wharf, remote, "v,id\nfresh,1\n", "--retry", 1, "--retry-delay", "1ms")
    assert table.rows() == [(1, "fresh"), *OLD_ROWS]


def test_a_commit_that_cannot_be_looked_up_exits_3(wharf, table, as_clerk):
    table.execute("GRANT INSERT ON t TO clerk")
    with behind_proxy(as_clerk, Cut(COMMIT, delivered=True)) as remote:
        load(wharf, remote, NEW, "--retry", 1, status=3)
    assert table.rows() == [(1, "fresh"), *OLD_ROWS]


def test_a_server_crash_keeps_the_old_rows(wharf, table):
    rows, text = numbered(5_000, width=1000)
    for mode in ["overwrite", "upsert"]:
        with stalled(wharf, text, *table.arguments, "--mode", mode, "--memory", "1MiB") as run:
            table.server.stop()
            try:
                assert run.resume() == 1
            finally:
                table.server.start()
        assert table.rows() == OLD_ROWS
    load(wharf, table, text, "--mode", "overwrite")
    assert (table.rows(), table.debris()) == (rows, [])


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_two_runs_that_would_create_one_table_take_turns(wharf, table, mode):
    table.table = "new"
    rows, text = numbered(10)
    queued = "SELECT 1 FROM information_schema.processlist WHERE state = 'User lock'"
    options = [*table.arguments, "--mode", mode]
    with (
        stalled(wharf, text, *options) as first,
        started(wharf, wharf.write("in.csv", "id,v\n77,late\n"), *options) as second,
    ):
        wait_until(lambda: table.query(queued))
        assert (first.resume(), second.wait(60)) == (0, 0), second.stderr.read()
    assert table.rows() == [*(rows if mode == "append" else []), (77, "late")]
