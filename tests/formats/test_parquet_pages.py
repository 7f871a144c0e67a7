"""The pages and statistics that Wharf writes, as three other readers see them."""

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.binary import export_table, varied_table
from tests.program import rejects_of

TABLE = varied_table(40_000)


@pytest.mark.parametrize("memory", ["2MiB", "512MiB"])
def test_other_readers_get_every_value(wharf, memory):
    path = export_table(wharf, TABLE, "t.parquet", "--memory", memory)
    assert pq.read_table(path, page_checksum_verification=True).equals(TABLE)
    assert pl.read_parquet(path).to_dicts() == TABLE.to_pylist()
    assert duckdb.sql(f"FROM '{path}'").to_arrow_table().cast(TABLE.schema).equals(TABLE)
    assert (pq.read_metadata(path).num_row_groups > 1) == (memory == "2MiB")


@pytest.mark.parametrize("codec", ["zstd", "gzip", "lz4", "brotli", "none"])
def test_each_compression(wharf, codec):
    table = TABLE.slice(0, 4000)
    assert pq.read_table(export_table(wharf, table, "t.parquet", "--compression", codec)) == table


def test_statistics_are_those_of_the_values(wharf):
    unsigned = pa.array([2**64 - 1, 1] * 20_000, pa.uint64())
    ours = pq.read_metadata(export_table(wharf, TABLE.append_column("u", unsigned), "t.parquet"))
    theirs = pq.read_metadata(wharf.folder / "in.parquet")
    for i in range(ours.num_columns):
        got, expected = (m.row_group(0).column(i).statistics for m in (ours, theirs))
        assert (got.min, got.max) == (expected.min, expected.max)
        assert got.null_count == expected.null_count


def test_nan_leaves_a_column_without_bounds(wharf):
    path = export_table(wharf, pa.table({"v": [1.0, float("nan")]}), "t.parquet")
    assert not pq.read_metadata(path).row_group(0).column(0).statistics.has_min_max


def test_a_dictionary_is_used_while_it_pays(wharf):
    rows = range(150_000)
    table = pa.table({"ids": rows, "turns": [i % 7 if i < 50_000 else i for i in rows]})
    path = export_table(wharf, table, "t.parquet")
    group = pq.read_metadata(path).row_group(0)
    assert [group.column(i).has_dictionary_page for i in (0, 1)] == [False, True]
    assert pq.read_table(path) == table


def test_a_time_that_nanoseconds_cannot_hold_is_invalid(wharf):
    wharf.write("t.csv", "v\n2024-01-01 00:00:00.000000001\n9999-01-01 00:00:00\n")
    report = wharf.export("t.csv", "t.parquet", "--type", "v=timestamp(9)", "--on-invalid", "drop")
    assert [reject["line"] for reject in rejects_of(report)] == [3]
