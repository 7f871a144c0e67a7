import json
import random
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.program import rejects_of
from tests.sinks.runs import numbered, rejected_lines, write_parquet

KEY = ["--key", "id"]
UPSERT = [*KEY, "--mode", "upsert"]
PUT = "POST /api"
OLD = "id,v\n1,old\n9,old\n"


def test_each_type_has_its_tag(wharf, send, maprdb):
    columns = {
        "tiny": (pa.array([-1], pa.int8()), {"$numberByte": -1}),
        "small": (pa.array([255], pa.uint8()), {"$numberShort": 255}),
        "int": (pa.array([1], pa.int32()), {"$numberInt": 1}),
        "big": ([2**63 - 1], {"$numberLong": 2**63 - 1}),
        "float": (pa.array([0.1], pa.float32()), {"$numberFloat": 0.1}),
        "double": ([0.1], 0.1),
        "decimal": ([Decimal("-12.50")], {"$decimal": "-12.50"}),
        "at": ([datetime(2025, 3, 1, 10, 0, 0, 125_000)], {"$date": "2025-03-01T10:00:00.125Z"}),
        "day": ([date(1, 1, 1)], {"$dateDay": "0001-01-01"}),
        "time": ([time(23, 59)], {"$time": "23:59:00"}),
        "text": (['"\0'], '"\0'),
        "flag": ([False], False),
        "bytes": ([b"\xff"], {"$binary": "/w=="}),
        "none": (pa.array([None], pa.int64()), None),
        "struct": ([{"a": [{"b": 1}, None]}], {"a": [{"b": {"$numberLong": 1}}, None]}),
        "map": (
            pa.array([[("k", date(2025, 3, 1))]], pa.map_(pa.string(), pa.date32())),
            {"k": {"$dateDay": "2025-03-01"}},
        ),
    }
    source = write_parquet(
        wharf, _id=["a"], **{name: column[0] for name, column in columns.items()}
    )
    send(source, maprdb.url(), "--key", "_id", "--verify")
    assert maprdb.documents() == [
        {"_id": "a"} | {name: column[1] for name, column in columns.items()}
    ]


def test_what_a_document_cannot_hold(wharf, send, maprdb):
    maps = pa.array([[], [], [], [("$date", "x")], []], pa.map_(pa.string(), pa.string()))
    source = write_parquet(
        wharf,
        id=["a", "", "c", "d", "e"],
        f=[[], [], [float("inf")], [], []],
        m=maps,
        v=["", "", "", "", "x" * (33 << 20)],
    )
    report = send(source, maprdb.url(), *KEY, "--on-invalid", "drop")
    assert [entry.get("column") for entry in rejects_of(report)] == ["id", "f", "m", None]
    mixed = wharf.write("mixed.jsonl", '{"id":1,"v":[1]}\n{"id":2,"v":"x"}\n')
    assert "union" in send(mixed, maprdb.url(), *KEY, status=1)["error"]["message"]
    assert list(maprdb.values()) == ["a"]


@pytest.mark.parametrize(
    ("key", "identifier"),
    [
        ({"id": ["../a b?"]}, "../a b?"),
        ({"id": [".."]}, ".."),
        ({"id": [b"\0\xff"]}, {"$binary": "AP8="}),
        ({"id": [-7]}, "-7"),
        ({"id": [Decimal("1.50")]}, "1.5"),
        ({"id": [datetime(2025, 3, 1)]}, "2025-03-01T00:00:00Z"),
        ({"b": ['x","'], "a": [1]}, '["1","x\\",\\""]'),
    ],
)
def test_a_key_of_any_type_gives_the_id_and_deletes(wharf, send, maprdb, key, identifier):
    options = [
        "--key",
        ",".join(sorted(key)),
        "--mode",
        "upsert",
        "--delete-flag",
        "ziw_is_deleted",
        "--verify",
    ]
    send(write_parquet(wharf, **key, ziw_is_deleted=[False]), maprdb.url(), *options)
    assert [document["_id"] for document in maprdb.documents()] == [identifier]
    for _ in range(2):
        assert (
            send(write_parquet(wharf, **key, ziw_is_deleted=[True]), maprdb.url(), *options)[
                "rows"
            ]["deleted"]
            == 1
        )
        assert maprdb.documents() == []


@pytest.mark.parametrize("order", [[], ["--order-by", "seq"]])
@pytest.mark.parametrize("method", ["sequential", "bulk"])
def test_the_last_event_of_each_key_counts(send, maprdb, method, order):
    chance = random.Random(7)
    events = [
        (
            chance.randint(-500, 500),
            f"key-of-row-{chance.randrange(3000)}",
            n,
            chance.random() < 0.02,
        )
        for n in range(20_000)
    ]
    last = {
        event[1]: event
        for event in (sorted(events, key=lambda event: event[0]) if order else events)
    }
    kept = [event for event in last.values() if not event[3]]
    text = "seq,id,v,gone\n" + "".join(f"{seq},{key},v{n},{gone}\n" for seq, key, n, gone in events)
    report = send(
        text,
        maprdb.url(),
        *UPSERT,
        "--delete-flag",
        "gone",
        "--method",
        method,
        "--memory",
        "1MiB",
        *order,
    )
    assert maprdb.values() == {key: f"v{n}" for _, key, n, _ in kept}
    assert (report["rows"]["written"], report["rows"]["deleted"]) == (
        len(kept),
        len(last) - len(kept),
    )
    sent = [
        document["_id"] for request in maprdb.seen(PUT) for document in json.loads(request.body)
    ]
    assert sent == [
        event[1] for event in sorted(kept, key=lambda event: event[1 if method == "bulk" else 2])
    ]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--mode", "overwrite"], {"1": "a", "2": "b"}),
        (["--mode", "recreate"], {"1": "a", "2": "b"}),
        (["--mode", "upsert"], {"1": "a", "2": "b", "9": "old"}),
        (["--mode", "upsert", "--delete-missing"], {"1": "a", "2": "b"}),
        (["--mode", "update"], {"1": "a", "9": "old"}),
        (["--on-invalid", "drop"], {"1": "old", "2": "b", "9": "old"}),
        (["--mode", "overwrite", "--dry-run"], {"1": "old", "9": "old"}),
    ],
)
def test_modes_and_only_recreate_drops_the_table(send, maprdb, options, left):
    send(OLD, maprdb.url(), *KEY)
    send("id,v,other\n1,a,x\n2,b,x\n", maprdb.url(), *KEY, "--columns", "id,v", *options)
    assert maprdb.values() == left
    assert bool(maprdb.seen("DELETE /api/v2/table/[^/]+$")) == ("recreate" in options)


def test_removals_page_through_the_table_and_spare_rejected_keys(send, maprdb):
    send(numbered(2000)[1], maprdb.url(), *KEY)
    text = "id,v\n" + "".join(f"{n},1\n" for n in range(10, 2000)) + "5,bad\n"
    options = [*UPSERT, "--delete-missing", "--type", "v=integer", "--on-invalid", "drop"]
    assert (
        "--max-removed"
        in send(text, maprdb.url(), *options, "--max-removed", "8", status=1)["error"]["message"]
    )
    report = send(text, maprdb.url(), *options)
    assert (report["removed"], rejected_lines(report)) == (9, [1992])
    assert sorted(map(int, maprdb.values())) == [5, *range(10, 2000)]


def test_nothing_is_sent_before_the_last_row_is_checked(send, maprdb):
    text = numbered(30_000)[1] + "x,y\n"
    send(text, maprdb.url(), *KEY, "--type", "id=integer", "--memory", "1MiB", status=1)
    assert (
        "--no-create" in send(OLD, maprdb.url(), *KEY, "--no-create", status=1)["error"]["message"]
    )
    assert maprdb.tables == {}


@pytest.mark.parametrize("what", ["expire", 429, 500, "drop", "stall"])
def test_any_request_is_repeated(send, maprdb, what):
    for pattern in ("PUT", PUT, "DELETE"):
        maprdb.inject(pattern, what, after=what != 429)
    send(
        "id,v,gone\n1,a,false\n2,b,true\n",
        maprdb.url("&timeout=1s"),
        *UPSERT,
        "--delete-flag",
        "gone",
    )
    assert maprdb.values() == {"1": "a"}


def test_a_position_advances_only_past_what_was_acknowledged(send, maprdb):
    text, options = numbered(12_000)[1], [*UPSERT, "--track", "id"]
    maprdb.inject(PUT, 503, passes=1, times=4)
    assert "5,000 of 12,000" in send(text, maprdb.url(), *options, status=3)["error"]["message"]
    assert send(text, maprdb.url(), *options)["rows"]["written"] == 12_000
    assert send(text + "12000,x\n", maprdb.url(), *options)["rows"]["written"] == 1
    maprdb.tables.clear()
    send(text, maprdb.url(), *options)
    assert len(maprdb.documents()) == 12_000


def test_verify_finds_a_document_that_differs(send, maprdb):
    maprdb.inject(PUT, 200, after=True, action=lambda: maprdb.documents()[0].update(v="other"))
    assert (
        "differs from 1 row"
        in send(OLD, maprdb.url(), *KEY, "--verify", status=3)["error"]["message"]
    )
