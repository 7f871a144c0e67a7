"""Every target keeps a position with its rows."""

import json
import shutil

import pytest

from tests.program import rejects_of
from tests.sinks.runs import load, refusal, stalled, started

TRACK = ["--track", "id"]
UPSERT = ["--mode", "upsert", "--key", "id"]


def ids(target):
    return [row[0] for row in target.rows()]


def state(wharf, target, *words):
    result = wharf.run("state", *words, target.arguments[0], "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_run_takes_what_is_new(wharf, target):
    assert load(wharf, target, "id,v\n2,b\n1,a\n", *TRACK)["position"]["value"] == "2"
    report = load(wharf, target, "id,v\n2,b\n1,a\n3,c\n", *TRACK)
    assert (report["rows"]["written"], report["rows"]["skipped"]) == (1, 2)
    assert (report["position"]["previous"], report["position"]["value"]) == ("2", "3")
    assert target.rows() == [(1, "a"), (2, "b"), (3, "c")]


def test_case_7_a_tie_with_the_position_is_taken_once(wharf, target):
    load(wharf, target, "id,day\n1,2025-03-01\n", "--track", "day")
    both = "id,day\n1,2025-03-01\n2,2025-03-01\n"
    assert [load(wharf, target, both, "--track", "day")["rows"]["written"] for _ in "ab"] == [1, 0]
    assert [row[0] for row in target.rows("integer", "date")] == [1, 2]


def test_case_8_lookback_finds_a_late_row(wharf, table):
    options = [*UPSERT, "--track", "seq", "--lookback", "5"]
    load(wharf, table, "id,seq\n0,4\n1,10\n2,12\n", *options)
    rows = load(wharf, table, "id,seq\n0,4\n1,10\n2,12\n3,11\n", *options)["rows"]
    assert (rows["written"], rows["unchanged"], rows["skipped"]) == (1, 2, 1)


def test_case_9_a_null_tracking_value_is_invalid(wharf, target):
    load(wharf, target, "id,changed\n1,2025-03-01\n", "--track", "changed")
    text = "id,changed\n1,2025-03-01\n2,\n"
    error = refusal(wharf, target, text, "--track", "changed")
    assert (error["line"], error["column"]) == (3, "changed")
    report = load(wharf, target, text, "--track", "changed", "--on-invalid", "null")
    assert ([entry["line"] for entry in rejects_of(report)], report["rows"]["written"]) == ([3], 0)


def test_a_failed_or_dry_run_moves_nothing(wharf, target):
    assert load(wharf, target, "id,v\n1,a\n", *TRACK, "--dry-run")["rows"]["written"] == 1
    assert (target.exists(), state(wharf, target)) == (False, {"positions": []})
    load(wharf, target, "id,v\n1,a\n", *TRACK)
    assert load(wharf, target, "id,v\n1,a\n2,b\n", *TRACK, "--dry-run")["rows"]["written"] == 1
    refusal(wharf, target, "id,v\n1,a\n2,b\n3,c,d\n", *TRACK)
    load(wharf, target, "id,v\n1,a\n2,b\n", *TRACK)
    assert ids(target) == [1, 2]


def test_a_first_append_to_rows_needs_a_start(wharf, target):
    load(wharf, target, "id,v\n1,a\n")
    assert "--start-at" in refusal(wharf, target, "id,v\n1,a\n2,b\n", *TRACK)["hint"]
    load(wharf, target, "id,v\n1,a\n2,b\n", *TRACK, "--start-at", "2")
    load(wharf, target, "id,v\n1,a\n2,b\n3,c\n", *TRACK, "--start-at", "2")
    assert ids(target) == [1, 2, 3]


@pytest.mark.parametrize("loss", ["DROP TABLE t", "DELETE FROM t"])
def test_a_target_that_lost_all_starts_over(wharf, target, loss):
    load(wharf, target, "id,v\n1,a\n2,b\n", *TRACK)
    if hasattr(target, "execute"):
        target.execute(loss)
    else:
        next(target.path.glob("*.parquet")).unlink()
    assert "started over" in load(wharf, target, "id,v\n1,a\n2,b\n", *TRACK)["notes"][-1]
    assert ids(target) == [1, 2]


@pytest.mark.parametrize("renames", [[], ["--rename", "day=on"], ["--columns", "id"]])
def test_a_restored_table_does_not_go_on(wharf, table, renames):
    text = "id,day\n1,2025-03-01\n2,2025-03-01\n"
    load(wharf, table, text[:20], "--track", "day", *renames)
    load(wharf, table, text, "--track", "day", *renames)
    table.execute("DELETE FROM t WHERE id = 2")
    assert "backup" in refusal(wharf, table, text, "--track", "day", *renames)["message"]


def test_an_upsert_refills_a_restored_table(wharf, table):
    options = [*UPSERT, "--track", "v"]
    load(wharf, table, "id,v\n1,1\n", *options)
    load(wharf, table, "id,v\n1,2\n", *options)
    table.execute("UPDATE t SET v = 1")
    load(wharf, table, "id,v\n1,2\n", *options)
    assert table.rows("integer", "integer") == [(1, 2)]


def test_old_rows_may_be_pruned(wharf, table):
    load(wharf, table, "id,v\n1,a\n2,b\n", *TRACK)
    table.execute("DELETE FROM t WHERE id = 1")
    load(wharf, table, "id,v\n1,a\n2,b\n3,c\n", *TRACK)
    assert ids(table) == [2, 3]


def test_a_folder_may_be_compacted_but_not_set_back(wharf):
    lake = wharf.folder / "lake"
    for text in ("id\n1\n", "id\n1\n2\n"):
        wharf.export(wharf.write("in.csv", text), "lake/", *TRACK)
    last = max(lake.glob("*.parquet")).rename(lake / "compacted.parquet")
    assert wharf.export(wharf.folder / "in.csv", "lake/", *TRACK)["rows"]["written"] == 0
    last.unlink()
    assert "backup" in wharf.fail("in.csv", "lake/", *TRACK)["message"]
    shutil.rmtree(lake)
    assert wharf.export("in.csv", "lake/", *TRACK)["rows"]["written"] == 2


def test_two_runs_at_once_deliver_once(wharf, target):
    options = [*target.arguments, *TRACK, "--name", "n"]
    wharf.export(wharf.write("in.csv", "id,v\n0,a\n"), *options)
    text = "id,v\n1,b\n2,c\n"
    with (
        stalled(wharf, text, *options) as first,
        started(wharf, wharf.write("in.csv", text), *options) as second,
    ):
        if not hasattr(target, "execute"):
            second.wait(60)
        assert (first.resume(), second.wait(60)) == (0, 0)
    assert ids(target) == [0, 1, 2]


def test_state_shows_and_resets(wharf, target):
    load(wharf, target, "id,v\n1,a\n", *TRACK, "--name", "it's \\ é")
    load(wharf, target, "id,v\n5,e\n", *TRACK, "--start-at", "0")
    found = state(wharf, target)["positions"]
    assert sorted((entry["column"], entry["value"]) for entry in found) == [
        ("id", "1"),
        ("id", "5"),
    ]
    assert wharf.run("state", "reset", target.arguments[0]).returncode == 2
    assert len(state(wharf, target, "reset", "--name", "it's \\ é")["reset"]) == 1
    assert [entry["value"] for entry in state(wharf, target)["positions"]] == ["5"]
    assert "id 5" in wharf.run("state", target.arguments[0]).stdout


def test_reset_exports_everything(wharf, table):
    load(wharf, table, "id,v\n1,a\n2,b\n", *TRACK, *UPSERT, "--state-table", "marks")
    load(wharf, table, "id,v\n1,x\n2,b\n", *TRACK, *UPSERT, "--state-table", "marks", "--reset")
    assert table.rows() == [(1, "x"), (2, "b")]
    assert table.query("SELECT count(*) FROM marks") == [(1,)]


def test_a_position_of_many_ties(wharf, target):
    text = "id,day\n" + "".join(f"{n},2025-03-01\n" for n in range(120_000))
    load(wharf, target, text, "--track", "day")
    assert load(wharf, target, text + "-1,2025-03-01\n", "--track", "day")["rows"]["written"] == 1
    assert load(wharf, target, text + "-2,2025-03-02\n", "--track", "day")["rows"]["written"] == 1


@pytest.mark.parametrize("mode", ["overwrite", "recreate"])
def test_replacing_the_rows_ends_their_position(wharf, target, mode):
    load(wharf, target, "id,v\n1,a\n", *TRACK)
    load(wharf, target, "id,v\n1,a\n2,b\n", "--mode", mode)
    assert "--start-at" in refusal(wharf, target, "id,v\n1,a\n2,b\n", *TRACK)["hint"]
    assert ids(target) == [1, 2]


def test_other_positions_outlast_an_overwrite(wharf, plain):
    load(wharf, plain, "id,v\n1,a\n2,b\n", *TRACK)
    wharf.export("in.csv", plain.arguments[0], "--table", "other", "--mode", "overwrite")
    load(wharf, plain, "id,v\n1,x\n", "--mode", "overwrite", "--replace-where", "id = 1")
    load(wharf, plain, "id,v\n1,a\n2,b\n3,c\n", *TRACK)
    assert plain.rows() == [(1, "x"), (2, "b"), (3, "c")]


def test_a_start_that_was_too_high_can_be_lowered(wharf, target):
    wharf.write("in.csv", "id,v\n1,a\n2,b\n")
    report = wharf.export("in.csv", *target.arguments, *TRACK, "--start-at", "99")
    assert "no row has reached 99" in report["notes"][-1]
    wharf.export("in.csv", *target.arguments, *TRACK, "--start-at", "2")
    assert ids(target) == [2]


@pytest.mark.parametrize("values", ["1 2 3", "2025-03-01 2025-03-02 2025-03-03"])
def test_a_target_that_another_tool_has_refilled_is_not_doubled(wharf, target, values):
    first, second, third = values.split()
    text = f"id,at\n1,{first}\n2,{second}\n3,{third}\n"
    load(wharf, target, f"id,at\n1,{first}\n", "--track", "at")
    if hasattr(target, "execute"):
        target.execute(f"DELETE FROM t; INSERT INTO t VALUES (1, '{first}'), (2, '{second}')")
    else:
        next(target.path.glob("*.parquet")).unlink()
        load(wharf, target, f"id,at\n1,{first}\n2,{second}\n")
    assert "could double" in refusal(wharf, target, text, "--track", "at")["message"]
    load(wharf, target, text, "--track", "at", "--reset", "--start-at", third)
    load(wharf, target, text, "--track", "at")
    assert ids(target) == [1, 2, 3]


def test_rows_of_others_that_are_not_reached_do_not_stop_an_append(wharf, table):
    load(wharf, table, "id,v\n1,a\n", *TRACK)
    table.execute("INSERT INTO t VALUES (3, 'other')")
    load(wharf, table, "id,v\n1,a\n2,b\n", *TRACK)
    load(wharf, table, "id,v\n1,a\n2,b\n4,c\n", *TRACK, "--start-at", "1")
    assert ids(table) == [1, 2, 3, 4]


def test_exports_that_share_a_target_may_overlap(wharf, target):
    load(wharf, target, "id,v\n1,a\n", *TRACK, "--name", "a")
    load(wharf, target, "id,v\n1,b\n2,b\n", *TRACK, "--name", "b", "--start-at", "1")
    load(wharf, target, "id,v\n1,a\n2,a\n", *TRACK, "--name", "a")
    assert sorted(ids(target)) == [1, 1, 2, 2]
