"""Random values of every type come back from every format as they went in."""

from datetime import timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.conformance.formats import FORMATS, WRITTEN
from tests.sinks.conformance.test_round_trip import decimals, rows_of, without_shrinking
from tests.sources.readback import through_parquet

integers = st.integers(-(2**63), 2**63 - 1)
texts = st.text(st.characters(codec="utf-8"), max_size=12) | st.text(
    " ,;\t\r\n\"'\\\x01\x02\x03N_x0", max_size=8
)


def or_null(values):
    return values | st.none()


#: The type as --type takes it, its Arrow type, and its values.
COLUMNS = [
    ("boolean", pa.bool_(), st.booleans()),
    ("int8", pa.int8(), st.integers(-128, 127)),
    ("integer", pa.int64(), integers),
    ("uint64", pa.uint64(), st.integers(0, 2**64 - 1)),
    ("float32", pa.float32(), st.floats(width=32)),
    ("float", pa.float64(), st.floats()),
    ("decimal(12,2)", pa.decimal128(12, 2), decimals(12, 2)),
    ("decimal(38,9)", pa.decimal128(38, 9), decimals(38, 9)),
    ("decimal(70,30)", pa.decimal256(70, 30), decimals(70, 30)),
    ("date", pa.date32(), st.dates()),
    ("time", pa.time64("us"), st.times()),
    ("timestamp", pa.timestamp("us"), st.datetimes()),
    ("timestamptz", pa.timestamp("us", "UTC"), st.datetimes(timezones=st.just(timezone.utc))),
    ("string", pa.string(), texts),
    ("binary", pa.binary(), st.binary(max_size=12)),
    ("uuid", pa.uuid(), st.uuids().map(lambda uuid: uuid.bytes)),
    ("list<integer>", pa.list_(pa.int64()), st.lists(or_null(integers), max_size=3)),
    (
        "struct<day: date, tags: list<integer>>",
        pa.struct({"day": pa.date32(), "tags": pa.list_(pa.int64())}),
        st.fixed_dictionaries({"day": st.dates(), "tags": or_null(st.lists(integers, max_size=2))}),
    ),
    (
        "map<string, string>",
        pa.map_(pa.string(), pa.string()),
        st.dictionaries(texts, or_null(texts), max_size=3).map(lambda pairs: list(pairs.items())),
    ),
]


def table_of(rows):
    columns = zip(COLUMNS, *rows, strict=True)
    arrays = {f"c{n}": pa.array(values, column[1]) for n, (column, *values) in enumerate(columns)}
    return pa.table({"id": range(len(rows)), **arrays})


@pytest.mark.parametrize("name", WRITTEN)
@settings(without_shrinking, max_examples=10)
@given(rows=rows_of(values for _, _, values in COLUMNS))
def test_every_type(wharf, name, rows):
    """Where the format lacks a type, --type gives it back."""
    found = FORMATS[name]
    table = table_of(rows)
    pq.write_table(table, wharf.folder / "in.parquet")
    path = "between" + found.extension
    wharf.export("in.parquet", path, "--mode", "overwrite", "--verify", *found.write_options)
    types = [f"--type=c{number}={column[0]}" for number, column in enumerate(COLUMNS)]
    names = ["--columns", ",".join(table.column_names)]
    back = through_parquet(wharf, path, *names, *types, *found.read_options)
    # As text, NaN equals itself, and 0.0 differs from -0.0.
    assert list(map(repr, back.to_pylist())) == list(map(repr, table.to_pylist()))
