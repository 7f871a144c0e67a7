import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import jsonschema
import pyarrow as pa
import pytest

from tests.program import rejects_of
from tests.sinks.runs import numbered, started, wait_until, write_parquet

ROWS = "POST .*/rows"
COUNT = 25_000
TEXT = numbered(COUNT)[1]
ALL = list(range(COUNT))


def test_each_type_has_its_own(wharf, send, powerbi):
    columns = {
        "n": ([2**53 + 1], "Int64", 2**53 + 1),
        "f": ([0.1], "Double", 0.1),
        "b": ([True], "Boolean", True),
        "money": (pa.array([Decimal("1.25")], pa.decimal128(12, 2)), "Decimal", 1.25),
        "fine": (pa.array([Decimal("0.00001")], pa.decimal128(12, 5)), "String", "0.00001"),
        "at": (
            [datetime(2025, 3, 1, 10, 0, 0, 250_000, UTC)],
            "DateTime",
            "2025-03-01T10:00:00.250",
        ),
        "list": ([['a"']], "String", '["a\\""]'),
        "bytes": ([b"\xff"], "String", "/w=="),
    }
    send(
        write_parquet(wharf, **{name: column[0] for name, column in columns.items()}),
        powerbi.url(),
        "--table",
        "t",
    )
    assert powerbi.table() == {
        "columns": {name: column[1] for name, column in columns.items()},
        "rows": [{name: column[2] for name, column in columns.items()}],
    }


def test_values_past_its_limits_are_invalid(wharf, send, powerbi):
    source = write_parquet(
        wharf,
        id=[0, 2**63 - 1, 2, 3, 4],
        f=[0.0, 0.0, float("nan"), 0.0, 0.0],
        v=["\u00e9" * 4000, "", "", "\U0001f600" * 2001, ""],
        at=[datetime(2025, 3, 1, microsecond=n) for n in (0, 0, 0, 0, 1000)],
    )
    report = send(source, powerbi.url(), "--table", "t", "--on-invalid", "drop")
    assert ([entry["column"] for entry in rejects_of(report)], powerbi.ids()) == (
        ["id", "f", "v", "at"],
        [0],
    )


def test_a_changed_schema_needs_no_new_job(send, powerbi):
    send("id,v\n1,a\n", powerbi.url())
    send("ID,score\n2,0.5\n", powerbi.url())
    assert powerbi.table()["rows"] == [{"id": 1, "v": "a"}, {"id": 2, "score": 0.5}]
    assert send("id\nx\n", powerbi.url(), status=1)["error"]["line"] == 2
    send("id\nx\n", powerbi.url(), "--mode", "overwrite")
    assert powerbi.table() == {"columns": {"id": "String"}, "rows": [{"id": "x"}]}


def test_the_columns_of_a_table_made_elsewhere_are_left_alone(wharf, send, powerbi):
    send("id,v\n1,a\n", powerbi.url(), "--state", wharf.folder / "elsewhere")
    send("id\n2\n", powerbi.url())
    assert "no column more" in send("id,more\n3,x\n", powerbi.url(), status=1)["error"]["message"]
    assert powerbi.table()["rows"] == [{"id": 1, "v": "a"}, {"id": 2}]


@pytest.mark.parametrize("adds_tables", [True, False])
def test_several_tables_in_one_dataset(wharf, send, powerbi, adds_tables):
    powerbi.adds_tables = adds_tables
    with closing(sqlite3.connect(wharf.folder / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE a (id int); CREATE TABLE b (v text);"
            " INSERT INTO a VALUES (1); INSERT INTO b VALUES ('x')"
        )
    if not adds_tables:
        send("id\n1\n", powerbi.url("other"))
        assert (
            "?tables="
            in send("id\n1\n", powerbi.url("other"), "--table", "u", status=1)["error"]["hint"]
        )
    send(
        wharf.folder / "shop.db",
        powerbi.url(settings="" if adds_tables else "&tables=a,b"),
        "--tables",
        "*",
    )
    assert powerbi.table("a")["rows"] == [{"id": 1}]
    assert powerbi.table("b") == {"columns": {"v": "String"}, "rows": [{"v": "x"}]}


def test_limits_are_checked_before_the_table_is_emptied(wharf, send, powerbi):
    send("id\n1\n", powerbi.url())
    wide = ",".join(f"c{n}" for n in range(76)) + "\n"
    for source, words in [
        (wide, "takes 75"),
        ("id\n" + "1\n" * 5_000_001, "5,000,000"),
        (TEXT + "1," + "x" * 4001 + "\n", "4,000"),
    ]:
        assert (
            words
            in send(source, powerbi.url(), "--mode", "overwrite", status=1)["error"]["message"]
        )
    assert "--table" in send("id\n1\n", powerbi.url(), "--table", "a.b", status=2)["error"]["hint"]
    assert (powerbi.ids(), powerbi.seen("DELETE")) == ([1], [])


def test_a_dry_run_says_how_long_the_limits_make_it_take(send, powerbi):
    report = send("id\n" + "1\n" * 1_000_001, powerbi.url(), "--dry-run")
    assert "101 requests; the rate limits make it take at least 1 h 00 min" in report["notes"]
    assert powerbi.datasets == {}


def test_requests_are_paced_across_runs(wharf, send, powerbi):
    send("id\n" + "1\n" * 1_000_000, powerbi.url(), "--retention", "fifo")
    assert len(powerbi.ids()) == 200_000
    assert send("id\n2\n", powerbi.url(), "--timeout", "1s", status=1)["error"]["code"] == "timeout"
    assert len(powerbi.seen(ROWS)) == 100
    assert (
        "retention"
        in send("id\n2\n", powerbi.url(), "--retention", "none", status=1)["error"]["message"]
    )


@pytest.mark.parametrize(
    ("what", "headers"), [("expire", {}), (429, {"Retry-After": 1}), (503, {})]
)
def test_a_batch_that_is_turned_away_is_sent_again(send, powerbi, what, headers):
    powerbi.inject(ROWS, what, passes=1, headers=headers)
    send(TEXT, powerbi.url())
    assert powerbi.ids() == ALL


@pytest.mark.parametrize("options", [[], ["--track", "id"], ["--mode", "overwrite"]])
def test_an_interrupted_run_is_resumed(wharf, send, powerbi, options):
    powerbi.inject(ROWS, 503, passes=1, times=4)
    assert (
        "of 25,000 rows, 10,000 arrived"
        in send(TEXT, powerbi.url(), *options, status=3)["error"]["message"]
    )
    assert wharf.run("state", powerbi.url(), "--json").stdout == '{"positions":[]}\n'
    send(TEXT, powerbi.url(), *options)
    assert (powerbi.ids(), len(powerbi.seen(ROWS))) == (ALL, 7)


def test_retry_outlasts_a_longer_outage(send, powerbi):
    powerbi.inject(ROWS, 503, passes=1, times=6)
    send(TEXT, powerbi.url(), "--retry", "3")
    assert powerbi.ids() == ALL


@pytest.mark.parametrize(
    ("what", "arrived"), [("drop", True), ("drop", False), (504, True), ("stall", False)]
)
def test_a_batch_without_a_reply_is_unknown(send, powerbi, what, arrived):
    powerbi.inject(ROWS, what, after=arrived, passes=1)
    url = powerbi.url(settings="&timeout=1s")
    for _ in range(2):
        assert (
            "rows 10,001 to 20,000"
            in send(TEXT, url, "--track", "id", "--retry", "2", status=3)["error"]["message"]
        )
    report = send(
        TEXT + f"{COUNT},more\n", url, "--track", "id", "--assume", "arrived" if arrived else "lost"
    )
    assert (powerbi.ids(), report["position"]["value"]) == ([*ALL, COUNT], str(COUNT))


def test_a_killed_overwrite_starts_over(wharf, send, powerbi):
    send("id,v\n-1,old\n", powerbi.url())
    powerbi.inject(ROWS, "stall", after=True, passes=1)
    with started(
        wharf,
        wharf.write("t.csv", TEXT),
        powerbi.url(),
        "--password-file",
        "secret",
        "--mode",
        "overwrite",
    ):
        wait_until(lambda: len(powerbi.ids()) == 20_000)
    send(TEXT, powerbi.url(), "--mode", "overwrite")
    assert powerbi.ids() == ALL


def test_a_dataset_is_created_once_though_the_reply_is_lost(send, powerbi):
    powerbi.inject("POST .*/datasets$", "drop", after=True)
    send("id\n1\n", powerbi.url())
    assert powerbi.ids() == [1]


def test_requests_follow_the_published_description(send, powerbi, contracts):
    send("id\n1\n", powerbi.url(), "--retention", "fifo")
    send("id,v\n1,a\n", powerbi.url(), "--mode", "overwrite")
    api = json.loads((contracts / "powerbi" / "swagger.json").read_text("utf-8-sig"))
    checked = set()
    for request in powerbi.seen("/myorg/"):
        (path,) = [
            path
            for path in api["paths"]
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), request.path)
        ]
        operation = api["paths"][path][request.method.lower()]
        checked.add(operation["operationId"])
        known = {p["name"]: p for p in operation["parameters"] if p.get("in") == "query"}
        for name, value in request.query.items():
            assert value in known[name].get("enum", [value])
        for body in (p for p in operation["parameters"] if p.get("in") == "body"):
            jsonschema.Draft4Validator(
                {"definitions": api["definitions"], "allOf": [body["schema"]]}
            ).validate(request.json())
    assert len(checked) == 7
