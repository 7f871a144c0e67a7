"""ORC, against the C++ library inside pyarrow."""

from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc

from tests.formats.binary import assert_damage_is_reported, export_table, texts_of, varied_table
from tests.sources.readback import place_of, through_parquet

TABLE = varied_table(20_000)


def write(wharf, table, **options):
    orc.write_table(pa.table(table), wharf.folder / "t.orc", **options)
    return wharf.folder / "t.orc"


@pytest.mark.parametrize(
    "options",
    [
        {"file_version": "0.11", "dictionary_key_size_threshold": 1},
        {"compression": "zlib", "stripe_size": 4096, "dictionary_key_size_threshold": 1},
        {"compression": "zstd", "compression_strategy": "compression"},
        {"compression": "snappy"},
        {"compression": "lz4"},
    ],
    ids=str,
)
def test_reading(wharf, options):
    read = through_parquet(wharf, write(wharf, TABLE, **options), "--memory", "8MiB")
    assert read.cast(TABLE.schema) == TABLE


@pytest.mark.parametrize("codec", ["snappy", "zstd", "zlib", "lz4", "none"])
@pytest.mark.parametrize("memory", ["1MiB", "512MiB"])
def test_writing(wharf, codec, memory):
    path = export_table(wharf, TABLE, "t.orc", "--compression", codec, "--memory", memory)
    assert orc.read_table(path).cast(TABLE.schema) == TABLE


def test_each_type_has_its_nearest(wharf):
    columns = {
        "a b": pa.array([-128], pa.int8()),
        "u": pa.array([2**32 - 1], pa.uint32()),
        "big": pa.array([2**64 - 1], pa.uint64()),
        "wide": pa.array([Decimal("-" + "9" * 38)], pa.decimal128(38, 0)),
        "wider": pa.array([Decimal("9" * 39)], pa.decimal256(39, 0)),
        "instant": [datetime(1969, 12, 31, 23, 59, 59, 500_000, timezone.utc)],
        "map": pa.array([[(1, b"\xff")]], pa.map_(pa.int16(), pa.binary())),
        "nothing": [None],
    }
    table = pa.table(columns)
    read = orc.read_table(export_table(wharf, table, "t.orc"))
    assert read.to_pylist() == [table.to_pylist()[0] | {"wider": "9" * 39}]
    assert texts_of(wharf, "t.orc") == texts_of(wharf, "in.parquet")


def test_timestamps_span_the_calendar_in_any_environment(wharf):
    text = ["0001-01-01 00:00:00", "1969-12-31 23:59:58.250", "9999-12-31 23:59:59.999999999"]
    wharf.write("t.csv", "v\n" + "\n".join(text))
    env = {"TZ": "Asia/Tokyo", "TZDIR": "/nowhere"}
    wharf.export("t.csv", "t.orc", "--type", "v=timestamp(9)", env=env)
    assert wharf.run("export", "t.orc", "-", env=env).stdout.splitlines()[1:] == text


def test_julian_dates_keep_their_names(wharf):
    def julian_file(days):
        table = pa.table({"v": pa.array(days, pa.date32())})
        whole = export_table(wharf, table, "t.orc", "--compression", "none").read_bytes()
        assert whole.count(b"\x58\x02") == 1
        return wharf.write("t.orc", whole.replace(b"\x58\x02", b"\x58\x01"))

    read = through_parquet(wharf, julian_file([-141_427, -141_428, -354_280, -719_162]))
    expected = [date(1582, 10, 15), date(1582, 10, 4), date(1000, 1, 1), date(1, 1, 3)]
    assert read["v"].to_pylist() == expected


def test_text_that_is_not_utf8_costs_its_row(wharf):
    write(wharf, {"v": pa.array([b"a", b"\xff"]).view(pa.string())})
    assert place_of(wharf.fail("t.orc", "out.csv"))[:3] == ("t.orc", 2, "v")


def test_a_transactional_file_is_refused_by_name(wharf):
    names = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction"]
    error = wharf.fail(write(wharf, {name: [0] for name in names} | {"row": [{"id": 1}]}), "o.csv")
    assert error["code"] == "refused"
    assert "transactional" in error["reason"]


def test_damage(wharf):
    path = write(wharf, TABLE.slice(0, 30), dictionary_key_size_threshold=0.5)
    assert_damage_is_reported(wharf, "t.orc", path.read_bytes())
