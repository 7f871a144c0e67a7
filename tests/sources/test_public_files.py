"""The test files of Parquet, ORC, Avro and csv-spectrum, where they lie beside the checkout."""

import base64
import csv
import gzip
import json
import math
import struct
from datetime import datetime
from decimal import ROUND_DOWN, Decimal
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from psycopg.types.json import set_json_loads
from pyarrow import orc

from tests.program import rejects_of
from tests.sources.readback import through_parquet

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "conformance"
PAST_YEAR_9999 = ("int96_from_spark.parquet", "nested_structs.rust.parquet")

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the public test files are absent")


def each_file(pattern):
    paths = sorted(FOLDER.glob(pattern))
    chosen = [pytest.param(p, id=p.name) for p in paths if p.name not in PAST_YEAR_9999]
    return pytest.mark.parametrize("path", chosen)


def comparable(value, arrow_type):
    """One form for a value, whether pyarrow read it or it came back from a column or as JSON."""
    if value is None:
        return None
    if pa.types.is_map(arrow_type):
        return {str(k): comparable(v, arrow_type.item_type) for k, v in dict(value).items()}
    if pa.types.is_list(arrow_type):
        return [comparable(element, arrow_type.value_type) for element in value]
    if pa.types.is_struct(arrow_type):
        return {field.name: comparable(value[field.name], field.type) for field in arrow_type}
    if pa.types.is_floating(arrow_type):
        layout = "d" if arrow_type == pa.float64() else "f"
        return "NaN" if math.isnan(float(value)) else struct.pack(layout, float(value))
    if pa.types.is_binary(arrow_type) and isinstance(value, str):
        return base64.b64decode(value)
    return value


def stored(postgres):
    set_json_loads(partial(json.loads, parse_float=Decimal), postgres)
    # Short rows can fill gaps in earlier pages, so a table has no order to rely on.
    return postgres.execute("SELECT * FROM t").fetchall()


def unordered(rows):
    def key(row):
        return [f"{Decimal(v):.30f}" if isinstance(v, int | Decimal) else repr(v) for v in row]

    return sorted(rows, key=key)


@each_file("parquet/*.parquet")
def test_parquet_loads_into_postgres(wharf, postgres, postgres_url, path):
    wharf.export(path, postgres_url, "--table", "t")
    rows = stored(postgres)
    expectation = path.with_name(f"{path.stem}_expect.csv")
    if expectation.exists():
        with open(expectation, newline="", encoding="utf-8") as file:
            expected = list(csv.reader(file))[1:]
        assert sorted(["" if v is None else str(v) for v in row] for row in rows) == sorted(
            expected
        )
        return
    table = pq.read_table(path, coerce_int96_timestamp_unit="us")
    expected = zip(*(column.to_pylist() for column in table.columns), strict=True)

    def in_one_form(some):
        return unordered(list(map(comparable, row, table.schema.types)) for row in some)

    assert in_one_form(rows) == in_one_form(expected)
    assert len(postgres.execute("SELECT * FROM t LIMIT 0").description) == table.num_columns


def test_int96_past_the_calendar_is_invalid(wharf, postgres, postgres_url):
    path = FOLDER / "parquet" / PAST_YEAR_9999[0]
    report = wharf.export(path, postgres_url, "--table", "t", "--on-invalid", "drop")
    assert [reject["line"] for reject in rejects_of(report)] == [6]
    assert [v for (v,) in stored(postgres)] == [
        datetime(2024, 1, 1, 20, 34, 56, 123456),
        datetime(2024, 1, 1, 1),
        datetime(9999, 12, 31, 3),
        datetime(2024, 12, 30, 23),
        None,
    ]


def test_a_nested_date_past_the_calendar_is_invalid(wharf, postgres, postgres_url):
    path = FOLDER / "parquet" / PAST_YEAR_9999[1]
    error = wharf.fail(path, postgres_url, "--table", "t")
    assert "9999" in error["reason"]
    table = pq.read_table(path).drop_columns(error["column"])
    wharf.export(path, postgres_url, "--table", "t", "--columns", ",".join(table.column_names))
    [row] = stored(postgres)
    for value, column in zip(row, table.columns, strict=True):
        assert comparable(value, column.type) == comparable(column[0].as_py(), column.type)


@each_file("parquet/*.parquet")
def test_nested_parquet_stays_nested(wharf, path):
    table = pq.read_table(path)
    nested = [field.name for field in table.schema if pa.types.is_nested(field.type)]
    if nested:
        assert (
            through_parquet(wharf, path).select(nested).to_pylist()
            == table.select(nested).to_pylist()
        )


def as_published(value, published, arrow_type):
    """Whether a value in Wharf's JSON is the one in the JSON of ORC's own tool."""
    if value is None or published is None:
        return value is published
    if pa.types.is_struct(arrow_type):
        return all(as_published(value[f.name], published[f.name], f.type) for f in arrow_type)
    if pa.types.is_map(arrow_type):
        return value == {str(pair["key"]): pair["value"] for pair in published}
    if pa.types.is_binary(arrow_type):
        return base64.b64decode(value) == bytes(published)
    if pa.types.is_timestamp(arrow_type):
        whole, _, fraction = value.replace("T", " ").partition(".")
        return f"{whole}.{fraction.rstrip('0') or 0}" == published
    if pa.types.is_floating(arrow_type):
        return comparable(value, arrow_type) == comparable(published, arrow_type)
    if arrow_type == pa.decimal128(38, 6):
        # That tool cuts the decimals of Hive 0.11 to six places.
        return Decimal(value).quantize(published, ROUND_DOWN) == published
    return value == published


@each_file("orc/*.orc")
def test_orc_gives_the_published_values(wharf, path):
    wharf.export(path, "out.jsonl", env={"TZ": "Asia/Tokyo"})
    load = partial(json.loads, parse_float=Decimal)
    lines = (wharf.folder / "out.jsonl").read_bytes().splitlines()
    published = gzip.decompress((path.parent / "expected" / f"{path.stem}.jsn.gz").read_bytes())
    row_type = pa.struct(orc.ORCFile(path).schema)
    for line, expected in dict.fromkeys(zip(lines, published.splitlines(), strict=True)):
        assert as_published(load(line), load(expected), row_type), (line, expected)


@each_file("avro/*.avro")
def test_avro_gives_the_published_values(wharf, path):
    published = (path.parent / "weather.json").read_text().splitlines()
    assert through_parquet(wharf, path).to_pylist() == list(map(json.loads, published))


@each_file("csv/*.csv")
def test_csv_gives_the_expected_text(wharf, path):
    expected = json.loads(path.with_suffix(".json").read_bytes())
    as_text = [part for name in expected[0] for part in ("--type", f"{name}=string")]
    assert through_parquet(wharf, path, *as_text).to_pylist() == expected
