"""A fault after each message of a run, in every mode, while readers watch."""

import itertools

import psycopg
import pytest

from harness.postgres import running_postgres
from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import load, stalled, started
from tests.sinks.targets.postgres import PostgresTable

OLD = [(1, "old"), (2, "old")]
SOURCE = "id,v\n2,new\n3,new\n"
MODES = {
    "append": (["--key", "id"], [*OLD, (2, "new"), (3, "new")]),
    "overwrite": ([], [(2, "new"), (3, "new")]),
    "recreate": ([], [(2, "new"), (3, "new")]),
    "upsert": (["--key", "id", "--delete-missing"], [(2, "new"), (3, "new")]),
    "update": (["--key", "id"], [(1, "old"), (2, "new")]),
}


def reset(table):
    table.execute("DROP TABLE IF EXISTS t")
    table.create("id bigint, v text", "1, 'old'", "2, 'old'")


def run_until(wharf, table, arguments, step, kills):
    """Breaks the run once the server has answered that many of its messages. Returns its exit
    status, or None if it has fewer."""
    cut = Cut(b"\0", delivered=True, passes=step)
    port = table.connection.info.port
    with cutting_proxy(port, cut) as proxy_port:
        url = table.url.replace(f":{port}/", f":{proxy_port}/")
        with started(wharf, "in.csv", url, "--table", "t", *arguments) as process:
            if kills:
                cut.action = process.kill
            status = process.wait(60)
    return status if cut.happened else None


@pytest.mark.parametrize("kills", [True, False], ids=["kill", "cut"])
@pytest.mark.parametrize("mode", MODES)
def test_the_table_is_wholly_old_or_wholly_new(wharf, table, other_session, mode, kills):
    options, new = MODES[mode]
    new = sorted(new)
    wharf.write("in.csv", SOURCE)
    outcomes = []
    for step in itertools.count():
        reset(table)
        other_session.execute("SELECT")
        status = run_until(wharf, table, ["--mode", mode, *options], step, kills)
        rows = sorted(table.rows())
        assert sorted(other_session.execute("TABLE t").fetchall()) in (OLD, new)
        other_session.rollback()
        assert rows in {0: [new], None: [new], 1: [OLD], -9: [OLD, new]}[status], step
        assert table.debris() == []
        outcomes.append(rows)
        if status is None:
            break
    assert outcomes.count(OLD) >= 5


def test_a_restart_of_the_server_keeps_the_old_rows(wharf):
    with running_postgres({}) as server:

        def connect():
            return PostgresTable(server.url(), psycopg.connect(server.url(), autocommit=True))

        for mode, (options, new) in MODES.items():
            table = connect()
            reset(table)
            arguments = ["--mode", mode, *options]
            with stalled(wharf, SOURCE, *table.arguments, *arguments) as run:
                server.stop()
                server.start()
                assert run.resume() == 1
            table.connection.close()
            table = connect()
            assert table.rows() == OLD
            load(wharf, table, SOURCE, *arguments)
            assert sorted(table.rows()) == sorted(new)
            table.connection.close()


@pytest.mark.parametrize("options", [["--key", "id"], ["--on-invalid", "drop"]])
def test_an_older_snapshot_sees_a_table_recreated_the_slow_way(
    wharf, table, other_session, options
):
    reset(table)
    other_session.execute("SELECT")
    first = '"""\\u0000"""' if "drop" in options else "1"
    load(
        wharf, table, f"id,v\n1,{first}\n1,2\n", "--mode", "recreate", "--type", "v=json", *options
    )
    assert other_session.execute("TABLE t").fetchall() == [(1, 2)]
