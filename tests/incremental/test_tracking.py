"""Which rows --track takes."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.databases.origins import pull
from tests.sinks.runs import load, refusal

TRACK = ["--track", "id"]
UPSERT = ["--mode", "upsert", "--key", "id"]
# Saved by format 1, after the rows (1, 'a'), (2, 'b') and (2, 'c').
STORED = (
    '{"format":1,"table":"t","source":"in.csv","saved_at":1799000000000000,"witness":{"rows":'
    '2,"column":"id","axis":"number","least":"2"},"column":"id","axis":"number","value":"2","'
    'floor":"2","hashed_columns":["id","v"],"hashes_key":false,"files_behind":"AA==","files_a'
    't_floor":"AcsRGWAwDr9I","window":"AgACADPaNa6WSj2BUSNgncbOcQ=="}'
)


def written(wharf, target, text, *options):
    return load(wharf, target, text, *options)["rows"]["written"]


@pytest.mark.parametrize(
    "values",
    [
        ["9", "10"],
        ["-1.5", "-1.25"],
        ["0.1", "0.1000000000000000000001"],
        ["70000000000000000001", "70000000000000000002"],
        ["2025-03-01", "2025-03-01 00:00:00.000000001"],
        ["2025-03-01 12:00:00+02:00", "2025-03-01 10:00:00.5Z"],
        ["31.12.2024", "13.01.2025"],
    ],
)
def test_the_position_keeps_the_sources_precision(wharf, plain, values):
    plain.create("id integer, at text")
    first, both = f"id,at\n1,{values[0]}\n", f"id,at\n1,{values[0]}\n2,{values[1]}\n"
    assert [
        written(wharf, plain, text, "--track", "at") for text in (first, both, both, first)
    ] == [1, 1, 0, 0]


@given(st.lists(st.lists(st.integers(-3, 3), max_size=5), min_size=2, max_size=4))
def test_rows_that_are_all_alike_are_counted(wharf, plain, additions):
    plain.execute(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (id integer); DROP TABLE IF EXISTS _wharf_state"
    )
    source, expected = [], []
    for added in additions:
        expected += [value for value in added if value >= max(source, default=value)]
        source = added + source
        load(wharf, plain, "id\n" + "".join(f"{value}\n" for value in source), *TRACK)
        assert [value for (value,) in plain.rows("integer")] == sorted(expected)


def test_a_tie_is_known_whichever_file_brings_it(wharf, plain):
    texts = ["id,v\n1,a\n", "id,v\n1,b\n", "id,v\n1,a\n", "v,id,more\nb,1,x\nc,1,x\n"]
    assert [written(wharf, plain, text, *TRACK, "--add-columns") for text in texts] == [1, 1, 0, 1]


def test_an_edited_row_is_known_by_its_key(wharf, plain):
    plain.create("id integer PRIMARY KEY, v text")
    assert [written(wharf, plain, f"id,v\n1,{v}\n", *TRACK) for v in "ab"] == [1, 0]


def test_an_upsert_takes_each_version_at_the_position(wharf, plain):
    assert [written(wharf, plain, f"id,v\n1,{v}\n", *TRACK, *UPSERT) for v in "aaba"] == [
        1,
        0,
        1,
        1,
    ]


def test_unchanged_files_and_old_row_groups_are_not_read(wharf, plain):
    def run():
        rows = wharf.export("lake/", *plain.arguments, *TRACK)["rows"]
        return rows["read"], rows["written"]

    def put(name, first, end):
        values = pa.array(map(Decimal, range(first, end)), pa.decimal128(20, 2))
        pq.write_table(pa.table({"id": values}), wharf.write(f"lake/{name}", ""), row_group_size=10)

    put("a.parquet", 0, 100)
    assert [run(), run()] == [(100, 100), (0, 0)]
    put("b.parquet", 100, 105)
    assert run() == (15, 5)
    put("b.parquet", 100, 125)
    assert run() == (25, 20)


def test_rows_that_a_filter_held_back_are_met_again(wharf, plain):
    wharf.write("in.csv", "id\n1\n2\n")
    for most in (1, 2):
        wharf.export("in.csv", *plain.arguments, *TRACK, "--name", "n", "--where", f"id <= {most}")
    assert plain.rows("integer") == [(1,), (2,)]


def test_when_takes_rows_in_order_up_to_the_first_that_waits(wharf, plain):
    when = ["--when", "!(#state == 'open') && (#id >= 0 || false)"]
    report = load(wharf, plain, "id,state\n3,done\n1,done\n2,open\n", *TRACK, *when)
    assert report["notes"] == ["--when holds back 2 rows, from 2 on"]
    assert wharf.export("in.csv", *plain.arguments, *TRACK)["rows"]["written"] == 2


def test_when_knows_the_time(wharf, plain):
    times = [datetime.now(timezone.utc) - timedelta(hours=hours) for hours in (80, 3, 1)]
    text = "at\n" + "".join(f"{time.isoformat()}\n" for time in times)
    expressions = ["#at < TODAY()-1d", "#at <= NOW()-2h", "NOW() < NOW() - 1ms", "#at+30m <= now()"]
    assert [written(wharf, plain, text, "--track", "at", "--when", e) for e in expressions] == [
        1,
        1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    "options",
    [
        "--track id --mode overwrite",
        "--track id --lookback 5",
        "--track id --changes",
        "--track id --mode upsert --delete-missing",
        "--track id --start-at soon",
        "--track id --mode upsert --key id --lookback 2h",
        "--track id --when #id>",
        "--track id --when id>1",
        "--track id --when #id>1;DROP",
        "--changes --mode append",
        "--reset",
    ],
)
def test_wrong_usage(wharf, plain, options):
    load(wharf, plain, "id\n1\n", *options.split(), status=2)


def test_what_cannot_be_tracked(wharf, plain):
    assert refusal(wharf, plain, "id\n1\nn/a\n2\n", *TRACK)["line"] == 3
    assert refusal(wharf, plain, "id\ntrue\n", *TRACK)["code"] == "schema_mismatch"
    assert "folder" in wharf.fail("in.csv", "out.csv", *TRACK, status=2)["hint"]


def test_more_ties_than_fit_in_memory_are_refused(wharf, plain):
    text = "id\n" + "1\n" * 40_000
    assert refusal(wharf, plain, text, *TRACK, "--memory", "1MiB")["code"] == "limit"
    assert written(wharf, plain, text + "2\n", *TRACK, "--memory", "1MiB") == 40_001


def test_a_stored_position_opens(wharf, plain):
    options = [*TRACK, "--name", "n"]
    load(wharf, plain, "id,v\n1,a\n2,b\n2,c\n", *options)
    text = "id,v\n1,a\n2,b\n2,c\n2,d\n"
    for stored, words in [
        (STORED[:-9], "damaged"),
        (STORED.replace('"format":1', '"format":2'), "later version"),
    ]:
        plain.execute(f"UPDATE _wharf_state SET body = '{stored}'")
        assert words in refusal(wharf, plain, text, *options)["message"]
    plain.execute(f"UPDATE _wharf_state SET body = '{STORED}'")
    assert written(wharf, plain, text, *options) == 1


def test_a_database_gives_only_its_last_rows_and_late_ones_among_them(wharf, origin, plain):
    load(wharf, origin, "id,v\n" + "".join(f"{2 * n},a\n" for n in range(25_000)))
    pull(wharf, origin, *plain.arguments, *TRACK)
    origin.execute("INSERT INTO s VALUES (1, 'too late'), (40001, 'late'), (50000, 'new')")
    report = pull(wharf, origin, *plain.arguments, *TRACK)
    assert report["rows"]["read"] < 10_010
    assert plain.query("SELECT v FROM t WHERE v <> 'a' ORDER BY id") == [("late",), ("new",)]
    assert pull(wharf, origin, *plain.arguments, *TRACK)["rows"]["written"] == 0


def test_a_database_row_without_a_key_is_not_doubled_by_an_edit(wharf, origin, plain):
    origin.create("id int, v varchar(9)", "1, 'a'", "2, 'b'", "2, 'c'")
    pull(wharf, origin, *plain.arguments, *TRACK)
    origin.execute("UPDATE s SET v = 'x' WHERE id = 1")
    assert pull(wharf, origin, *plain.arguments, *TRACK)["rows"]["written"] == 0
    origin.execute("UPDATE s SET v = 'y' WHERE v = 'b'")
    assert "--lookback" in pull(wharf, origin, *plain.arguments, *TRACK, status=1)["error"]["hint"]


def test_a_database_tracks_times_and_reports_nulls(wharf, origin, plain):
    load(wharf, origin, "id,at\n1,2025-03-01 10:00:00.000001Z\n")
    options = [
        *plain.arguments,
        "--track",
        "at",
        "--start-at",
        "2025-03-01 19:00:00.0000005",
        "--time-zone",
        "Asia/Tokyo",
    ]
    assert pull(wharf, origin, *options)["position"]["value"] == "2025-03-01 10:00:00.000001+00:00"
    load(wharf, origin, "id,at\n2,2025-03-01 10:00:00.000002Z\n3,2025-03-01 10:00:00Z\n4,\n")
    assert pull(wharf, origin, *options, "--on-invalid", "drop")["rows"]["rejected"] == 1
    assert plain.query("SELECT id FROM t") == [(1,), (2,)]


def test_a_late_event_does_not_undo_later_ones(wharf, origin, plain):
    origin.create("seq int, id int, v varchar(9), gone int", "3, 1, 'new', 0", "5, 2, 'x', 1")
    options = ["--track", "seq", *UPSERT, "--order-by", "seq", "--delete-flag", "gone"]
    pull(wharf, origin, *plain.arguments, *options)
    origin.execute("INSERT INTO s VALUES (2, 1, 'old', 0), (4, 2, 'old', 0), (1, 3, 'late', 0)")
    pull(wharf, origin, *plain.arguments, *options)
    assert plain.query("SELECT id, v FROM t ORDER BY id") == [(1, "new"), (3, "late")]


def test_a_member_that_no_record_has_is_null(wharf, plain):
    sent = []
    for text in (
        '{"n":1,"v":"a","err":"x"}\n{"n":1,"v":"b"}',
        '{"n":1,"v":"b"}\n{"n":1,"v":"c"}',
        "",
    ):
        wharf.write("in.jsonl", text)
        sent.append(wharf.export("in.jsonl", *plain.arguments, "--track", "n")["rows"]["written"])
    assert sent == [2, 1, 0]
    assert plain.query("SELECT v FROM t ORDER BY v") == [("a",), ("b",), ("c",)]


def test_a_key_that_is_used_again_does_not_pass_for_its_old_row(wharf, origin, plain):
    def run(*options, **keywords):
        return pull(wharf, origin, *plain.arguments, *TRACK, *options, **keywords)

    plain.create("id integer, v text")
    origin.create("id int PRIMARY KEY, v varchar(9)", "1, 'a'", "2, 'b'")
    run()
    origin.execute("DELETE FROM s WHERE id = 2")
    assert [run()["rows"]["written"] for _ in range(2)] == [0, 0]
    origin.execute("INSERT INTO s VALUES (2, 'new')")
    assert "key 2 was deleted" in run(status=1)["error"]["message"]
    run("--reset", "--start-at", "2")
    assert run()["rows"]["written"] == 0
    assert plain.query("SELECT v FROM t ORDER BY v") == [("a",), ("b",), ("new",)]


def test_keys_that_start_again_far_behind_the_position_are_refused(wharf, origin, plain):
    load(wharf, origin, "id\n" + "".join(f"{n}\n" for n in range(12_000)), "--key", "id")
    pull(wharf, origin, *plain.arguments, *TRACK)
    origin.execute("DELETE FROM s")
    assert pull(wharf, origin, *plain.arguments, *TRACK)["rows"]["written"] == 0
    origin.execute("INSERT INTO s VALUES (1)")
    error = pull(wharf, origin, *plain.arguments, *TRACK, status=1)["error"]
    assert "behind the position 11999" in error["message"]
