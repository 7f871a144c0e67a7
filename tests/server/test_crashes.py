"""After `kill -9`, nothing is lost, doubled, deleted too early or left running."""

import os
import random
import signal
import time

import pytest

from tests.sinks.runs import wait_until


@pytest.mark.parametrize("with_workers", [False, True])
def test_kills_at_random_moments(home, with_workers):
    chance = random.Random(8)
    home.sql("wh.db", "CREATE TABLE t (id integer PRIMARY KEY)")
    sheets = {"t": {"link": "wh.db", "source-table": "t", "track": "id", "keep": True}}
    later = {"t": {"sheet": "/feed/t", "incremental": "only-new-data", "keep": True}}
    home.apply(
        workbooks={
            "/feed": {"retention": "export-only", "sheets": sheets},
            "/later": {"retention": "export-only", "schedule": "after-inputs", "sheets": later},
        },
        jobs={
            "/a": {"source": "sheet:/feed/t", "target": "a.db"},
            "/b": {"source": "sheet:/later/t", "target": "b.db"},
        },
    )
    count = 0
    for _ in range(14):
        home.sql("wh.db", "INSERT INTO t VALUES " + ",".join(f"({count + i})" for i in range(50)))
        count += 50
        with home.serving() as admin:
            admin.run("/feed", wait=0)
            time.sleep(chance.uniform(0, 0.6))
            admin.server.kill(with_workers)
    with home.serving() as admin:
        admin.settle()
        admin.run("/feed")
        admin.settle()
        wait_until(lambda: home.stored_files() == [])
        statuses = {run["status"] for run in admin.call("GET", "runs", limit=1000)["items"]}
    assert with_workers or statuses == {"done"}
    for database in ("a.db", "b.db"):
        assert home.sql(database, "SELECT id FROM t ORDER BY id") == [(i,) for i in range(count)]


@pytest.fixture
def blocked(home, postgres_url, postgres):
    """An export-only job that stops in its commit while the test holds an advisory lock."""
    postgres.execute(
        """CREATE TABLE t (id int); SELECT pg_advisory_lock(8);
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(8); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER pause AFTER INSERT ON t INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION pause()"""
    )
    home.write("t.csv", "id\n1\n")
    home.apply(
        workbooks={
            "/w": {"retention": "export-only", "sheets": {"t": {"link": "t.csv", "keep": True}}}
        },
        jobs={"/j": {"source": "sheet:/w/t", "target": postgres_url}},
    )
    waiting = "SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = %s"
    return lambda: postgres.execute(waiting, [postgres.info.dbname]).fetchall()


def test_a_run_outlives_its_server(home, blocked, postgres):
    with home.serving() as admin:
        admin.run("/w")
        wait_until(blocked)
        admin.server.kill(with_workers=False)
    with home.serving() as admin:
        (run,) = admin.runs("/j")
        assert (run["status"], len(home.stored_files())) == ("running", 1)
        postgres.execute("SELECT pg_advisory_unlock(8)")
        assert admin.call("GET", f"runs/{run['id']}", wait=30)["status"] == "done"
        wait_until(lambda: home.stored_files() == [])
    assert postgres.execute("TABLE t").fetchall() == [(1,)]


def test_an_append_that_died_in_its_commit_is_not_repeated_unasked(home, blocked, postgres):
    with home.serving() as admin:
        admin.run("/w")
        wait_until(blocked)
        admin.server.kill(with_workers=True)
    postgres.execute("SELECT pg_advisory_unlock(8)")
    wait_until(lambda: postgres.execute("TABLE t").fetchall())
    assert [run["status"] for run in home.json("runs", "/j")["items"]] == ["unknown"]
    assert "--assume arrived" in home.failure("/j")
    assert len(home.stored_files()) == 1
    home.run("/j", "--assume", "arrived")
    assert (postgres.execute("TABLE t").fetchall(), home.stored_files()) == ([(1,)], [])


def test_a_worker_that_dies_is_retried_and_takes_no_server_down(home, admin):
    slow = {"s": {"sql": "select sum(hash(i)) from range(1000000000000) t(i)", "keep": True}}
    home.apply(workbooks={"/w": {"sheets": slow, "retry": 1, "retry-delay": "1m"}})
    run = admin.run("/w", wait=0)["id"]
    for status in ("queued", "failed"):
        wait_until(lambda: "progress" in admin.call("GET", f"runs/{run}"))
        os.kill(admin.server.children()[0], signal.SIGKILL)
        wait_until(lambda status=status: admin.call("GET", f"runs/{run}")["status"] == status)
        home.advance(minutes=1)
    assert "died before it had changed anything" in home.command("logs", run)
