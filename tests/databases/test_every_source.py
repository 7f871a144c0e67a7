"""What holds for each kind of database as a source."""

import math

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given, settings

from tests.databases.origins import pull, pulled
from tests.program import rejects_of
from tests.sinks.conformance.test_round_trip import COLUMNS, rows_of, without_shrinking
from tests.sinks.runs import load, numbered
from tests.sinks.targets.sqlite import SqliteTable


@settings(without_shrinking, max_examples=5)
@given(rows=rows_of(values for _, _, values in COLUMNS))
def test_values_come_back_as_they_were_loaded(wharf, origin, rows):
    rows = [[None if v in (math.inf, -math.inf) else v for v in row] for row in rows]
    columns = zip(COLUMNS, *rows, strict=True)
    arrays = {f"c{n}": pa.array(values, column[1]) for n, (column, *values) in enumerate(columns)}
    sent = pa.table({"id": range(len(rows)), **arrays})
    pq.write_table(sent, wharf.folder / "in.parquet")
    wharf.export("in.parquet", *origin.arguments, "--mode", "recreate")
    # Some databases keep these as text.
    declared = ["--type", f"c5=uint64,c{len(COLUMNS) - 1}=uuid"]
    pull(wharf, origin, "out.parquet", "--mode", "overwrite", *declared)
    assert pq.read_table(wharf.folder / "out.parquet").sort_by("id").to_pylist() == sent.to_pylist()


def test_types_and_not_null_are_those_of_the_table(wharf, origin):
    origin.create("a smallint NOT NULL, b decimal(9,2), c date, d varchar(5)", "1, 2.50, NULL, ''")
    found = wharf.inspect(origin.location, "--source-table", "s")
    assert [(c["type"], c["nullable"]) for c in found["columns"]] == [
        ("INTEGER", False),
        ("BIG_DECIMAL", True),
        ("DATE", True),
        ("STRING", True),
    ]
    assert pulled(wharf, origin) == ['1,2.50,,""']


def test_a_query_keeps_its_order(wharf, origin):
    origin.create("id int, v varchar(9)", "1, 'a'", "2, 'b;'", "3, NULL")
    query = "SELECT v, id * 2 AS twice FROM s WHERE v IS NOT NULL ORDER BY id DESC -- last\n;"
    assert pulled(wharf, origin, "--query", query) == ["b;,4", "a,2"]
    assert pulled(wharf, origin, "--query", query, "--columns", "twice") == ["4", "2"]


def test_a_query_cannot_write(wharf, origin):
    origin.create("id int", "1")
    assert wharf.run("export", origin.location, "-", "--query", "DELETE FROM s").returncode != 0
    assert origin.rows("integer") == [(1,)]


def test_filters_run_in_the_database(wharf, origin):
    days = [f"{n}, '2025-03-0{n}'" for n in range(1, 8)]
    origin.create("id int, day date", *days, "8, NULL")
    assert pull(wharf, origin, "a.csv", "--where", "id > 6 -- rest")["rows"]["read"] == 2
    period = ["--time-column", "day", "--since", "2025-03-02 00:00:01", "--until", "2025-03-05"]
    assert pulled(wharf, origin, *period, "--columns", "id") == ["3", "4"]
    assert pull(wharf, origin, "b.csv", *period)["rows"]["read"] < 6


def test_odd_names(wharf, origin):
    origin.table = 'My "T'
    origin.create('"order" int, "it\'s `x" int, "a""b" int', "1, 2, 3")
    assert pulled(wharf, origin, "--columns", "it's `x,order") == ["2,1"]


def test_mistakes_are_named(wharf, origin):
    origin.create("id int")
    assert '"s"' in wharf.fail(origin.location, "o.csv", status=2)["hint"]
    assert wharf.fail(origin.location, "o.csv", "--source-table", "nope")["code"] == "not_found"
    assert (
        "nope" in pull(wharf, origin, "o.csv", "--where", "nope = 1", status=1)["error"]["message"]
    )
    assert "source" in pull(wharf, origin, *origin.arguments, status=1)["error"]["message"]


def test_refused_rows_are_found_by_reading_again(wharf, origin, request):
    rows, text = numbered(30_000)
    load(wharf, origin, text)
    target = SqliteTable(request)
    target.create("id integer CHECK (id NOT IN (7, 25000)), v text")
    options = [*target.arguments, "--memory", "1MiB"]
    error = pull(wharf, origin, *options, status=1)["error"]
    assert (error["source"], error["line"]) == ("table s", 8)
    report = pull(wharf, origin, *options, "--on-invalid", "drop")
    assert [entry["record"]["id"] for entry in rejects_of(report)] == ["7", "25000"]
    assert target.rows() == [row for row in rows if row[0] not in (7, 25_000)]
