"""Whatever ends a run, and whatever runs beside it, each row arrives once."""

import json
import signal
from contextlib import ExitStack

import pytest

from harness.proxy import Cut, cutting_proxy
from tests.hive.database import ON_ONE_SERVER
from tests.sinks.runs import numbered, stalled, started

pytestmark = ON_ONE_SERVER

OLD = "id,k\n1,a\n2,b\n"
NEW = "id,k\n3,b\n4,c\n"
OLD_ROWS = [(1, "a"), (2, "b")]
NEW_ROWS = [(3, "b"), (4, "c")]
BY_KEY = ["--partition-by", "k"]


def killed_at(hive, marker, text, *options, passes=0, delivered=False):
    """Runs an export until it sends a statement that holds `marker`."""
    cut = Cut(marker, delivered=delivered, passes=passes)
    source = hive.wharf.write("in.csv", text)
    with cutting_proxy(hive.server.port, cut) as port:
        url = hive.server.url(hive.name, port)
        with started(hive.wharf, source, url, "--table", "t", *options) as process:
            cut.action = process.kill
            assert process.wait(60) == -signal.SIGKILL


@pytest.mark.parametrize("marker", [b"CREATE TABLE", b"ADD IF NOT EXISTS", b"RENAME TO"], ids=str)
def test_a_first_run_that_is_killed_shows_nothing_and_can_be_run_again(hive, marker):
    killed_at(hive, marker, NEW, *BY_KEY)
    assert "t" not in hive.tables()
    hive.load(NEW, *BY_KEY)
    assert (hive.rows(), hive.debris()) == (NEW_ROWS, [])


def test_a_draft_without_an_intent_is_dropped(hive):
    killed_at(hive, f"DESCRIBE FORMATTED `{hive.name}`.`wharf_new_".encode(), NEW)
    assert [name[:10] for name in hive.tables()] == ["wharf_new_"]
    hive.load(OLD)
    assert (hive.rows(), hive.debris()) == (OLD_ROWS, [])


@pytest.mark.parametrize("place", [[], ["--location", "outside"]], ids=["managed", "external"])
def test_a_recreate_that_is_killed_is_completed_by_the_next_run(hive, place):
    hive.load(OLD, *place)
    for number, (marker, passes) in enumerate(
        [(b"RENAME TO", 0), (b"RENAME TO", 1), (b"DROP TABLE", 0)]
    ):
        header = f"id,name_{number}\n"
        killed_at(hive, marker, header + "3,b\n", "--mode", "recreate", passes=passes)
        hive.load(header + "4,c\n")
        assert (hive.rows(), hive.debris()) == (NEW_ROWS, [])


@pytest.mark.parametrize("delivered", [False, True])
@pytest.mark.parametrize("marker", [b"ADD IF NOT EXISTS", b"DROP IF EXISTS"], ids=str)
def test_an_overwrite_that_is_killed_is_completed_by_the_next_run(wharf, hive, marker, delivered):
    hive.load(OLD, *BY_KEY)
    killed_at(hive, marker, NEW, "--mode", "overwrite", "--all-partitions", delivered=delivered)
    reading = [hive.url, "x.csv", "--source-table", "t", "--lock-timeout", "1ms"]
    assert "only part of the files" in wharf.fail(*reading)["message"]
    assert "same --staging" in hive.refusal(NEW, "--staging", "other")["hint"]
    hive.load("id,k\n9,z\n")
    assert (hive.rows(), hive.debris()) == ([*NEW_ROWS, (9, "z")], [])


def test_an_intent_goes_with_its_table(hive):
    hive.load(OLD, *BY_KEY)
    killed_at(hive, b"ADD IF NOT EXISTS", NEW)
    hive.run(
        "DROP TABLE t", "CREATE TABLE t (id bigint) PARTITIONED BY (k string) STORED AS TEXTFILE"
    )
    hive.load(NEW)
    assert (hive.rows(), hive.debris()) == (NEW_ROWS, [])


def test_a_connection_lost_while_publishing_is_reported_and_made_good(wharf, hive):
    hive.load(OLD, *BY_KEY)
    with cutting_proxy(hive.server.port, Cut(b"ADD IF NOT EXISTS")) as port:
        arguments = [wharf.write("in.csv", NEW), hive.server.url(hive.name, port), "--table", "t"]
        assert wharf.fail(*arguments, status=3)["code"] == "outcome_unknown"
        assert "in place of adding them again" in wharf.export(*arguments)["notes"][0]
    assert (hive.rows(), hive.debris()) == (OLD_ROWS + NEW_ROWS, [])


def test_a_connection_lost_before_that_is_retried(wharf, hive):
    with cutting_proxy(hive.server.port, Cut(b"CREATE TABLE")) as port:
        url = hive.server.url(hive.name, port)
        report = wharf.export(wharf.write("t.csv", NEW), url, "--retry", 1, "--retry-delay", "1ms")
    assert "lost the connection" in report["notes"][0]
    assert (hive.rows(), hive.debris()) == (NEW_ROWS, [])


def test_an_incremental_run_killed_at_any_step_sends_each_row_once(wharf, hive, faulty_calls):
    arguments = ["in.csv", hive.url, "--table", "t", "--track", "id", *BY_KEY]
    rows, statuses = [], set()
    for step in range(10, 200, 3):
        rows += [(len(rows), "a"), (len(rows) + 1, f"k{step}")]
        wharf.write("in.csv", "id,k\n" + "".join(f"{number},{key}\n" for number, key in rows))
        faults = {"LD_PRELOAD": str(faulty_calls), "FAULT": "9", "FAULT_AT": str(step)}
        status = wharf.run("export", *arguments, env=faults).returncode
        statuses.add((status, any(hive.folder.glob("_wharf-*/_wharf-intent"))))
        if status == 0:
            break
    wharf.export(*arguments)
    assert statuses >= {(-9, False), (-9, True)}
    assert (hive.rows(), hive.debris()) == (rows, [])


def test_runs_at_once_send_each_row_once(wharf, hive):
    arguments = [wharf.write("t.csv", OLD), hive.url, "--track", "id"]
    with ExitStack() as stack:
        runs = [stack.enter_context(started(wharf, *arguments)) for _ in range(3)]
        assert [run.wait(60) for run in runs] == [0, 0, 0]
    assert (hive.rows(), hive.debris()) == (OLD_ROWS, [])


def test_a_position_goes_with_the_rows(wharf, hive):
    def state(*verb):
        result = wharf.run("state", *verb, hive.url, "--table", "t", "--json")
        return [entry["value"] for entry in next(iter(json.loads(result.stdout).values()))]

    def written(text, *options):
        return hive.load(text, "--track", "id", *options)["rows"]["written"]

    assert state() == []
    assert [written(OLD), written(OLD + "3,c\n"), state()] == [2, 1, ["3"]]
    hive.run("TRUNCATE TABLE t")
    assert written(OLD) == 2
    assert [state("reset"), state()] == [["2"], []]
    assert "--start-at" in hive.refusal(NEW, "--track", "id")["hint"]
    assert written(OLD + "3,c\n", "--start-at", 3) == 1
    # Rows that the server has moved to other files are still there.
    for number, path in enumerate((hive.folder / "t").glob("part-*")):
        path.rename(path.with_name(f"00000{number}_0"))
    assert written(OLD + "3,c\n") == 0
    hive.load(NEW, "--mode", "overwrite")
    assert (state(), hive.rows()) == ([], NEW_ROWS)


def test_a_table_that_changes_while_files_are_staged_gets_none(wharf, hive):
    hive.load("id,v\n9,old\n")
    with stalled(wharf, numbered(100)[1], hive.url, "--table", "t") as run:
        hive.run("DROP TABLE t", "CREATE TABLE t (id bigint, v string) STORED AS ORC")
        assert run.resume() == 1
        assert b"changed or dropped meanwhile" in run.process.stderr.read()
    assert (hive.rows(), hive.debris()) == ([], [])
