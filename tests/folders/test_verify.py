"""--verify passes every honest export, and no other."""

from datetime import date, datetime, time, timezone
from decimal import Decimal
from math import inf, nan
from uuid import UUID

import pyarrow as pa
import pytest

from tests.sinks.runs import numbered, stalled, wait_until, write_parquet

FORMATS = ["csv", "tsv", "parquet"]

TEXTS = ["", " a ", "007", "1,5", "NULL", "\\N", '"', "a\r\nb", "=1+1", "true", "2025-03-01", "é"]
COLUMNS = {
    "flag": pa.array([True, False]),
    "small": pa.array([-128, 127], pa.int8()),
    "large": pa.array([-(2**63), 2**63 - 1]),
    "unsigned": pa.array([2**64 - 1], pa.uint64()),
    "single": pa.array([0.1, -0.0], pa.float32()),
    "double": pa.array([0.1, 1e300, 5e-324, nan, inf, -inf, 1.0]),
    "decimal": pa.array([Decimal("1.50"), Decimal("-1234.00")]),
    "wide": pa.array([Decimal("0." + "1" * 50)]),
    "date": pa.array([date.min, date.max]),
    "time": pa.array([time.min, time.max]),
    "local": pa.array([datetime.min, datetime.max]),
    "instant": pa.array([datetime(2025, 3, 1, tzinfo=timezone.utc)]),
    "nanos": pa.array([1], pa.timestamp("ns")),
    "text": pa.array(TEXTS),
    "binary": pa.array([b"", b"\0\xff", b"abcd"]),
    "uuid": pa.array([UUID(int=7).bytes], pa.uuid()),
    "nothing": pa.nulls(1),
    "list": pa.array([[1.5, None], []]),
    "record": pa.array([{"a": date.max, "b": [b"x"], "c": Decimal("1.50")}]),
    "map": pa.array([[(1, "x"), (2, None)]], pa.map_(pa.int64(), pa.string())),
}


def padded(names):
    size = len(TEXTS) + 1
    return {
        name: pa.concat_arrays(
            [COLUMNS[name], pa.nulls(size - len(COLUMNS[name]), COLUMNS[name].type)]
        )
        for name in names
    }


def verify(wharf, source, target, format_name, *options):
    policy = ["--verify", "--mode", "recreate", "--on-invalid", "null"]
    return wharf.export(source, target, "--to-format", format_name, *policy, *options)["rows"]


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_type_passes(wharf, format_name):
    size = len(TEXTS) + 1
    source = write_parquet(wharf, k=[n % 2 for n in range(size)], **padded(COLUMNS))
    assert verify(wharf, source, "out", format_name)["written"] == size
    assert verify(wharf, source, "lake/", format_name, "--partition-by", "k")["written"] == size


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize(
    "columns",
    [
        padded(["text"]),
        padded(["nothing"]),
        {"a": pa.array([], pa.int64())},
        {" ": [" x"], "1": [" y"]},
    ],
    ids=["one column", "only NULL", "no rows", "odd names"],
)
def test_an_odd_shape_passes(wharf, format_name, columns):
    counts = verify(wharf, write_parquet(wharf, **columns), "out", format_name)
    assert counts["written"] == len(next(iter(columns.values())))


def test_standard_output_is_verified_before_it_is_sent(wharf):
    assert wharf.run("export", "-", "-", "--verify", stdin=b"id\n1\n").stdout == "id\n1\n"


@pytest.mark.parametrize("target", ["out/t.csv", "out/"])
@pytest.mark.parametrize("damage", [b"id,v\n5", b"id,v\n\n", b'id,v\n"'])
def test_a_changed_byte_fails_the_run(wharf, target, damage):
    def staged():
        files = (wharf.folder / "out").rglob("*")
        return [path for path in files if path.is_file() and path.stat().st_size > 100]

    options = ["--verify", "--to-format", "csv", "--memory", "1MiB"]
    with stalled(wharf, numbered(20_000)[1], target, *options) as run:
        wait_until(staged)
        with staged()[0].open("r+b") as file:
            file.write(damage)
        assert run.resume() == 1
        assert b"--verify" in run.process.stderr.read()
    assert list(wharf.folder.glob("out/*")) == []


def test_a_list_of_nothing_but_nulls_is_verified(wharf):
    source = write_parquet(wharf, v=[[None], []])
    assert wharf.export(source, "out.avro", "--verify")["rows"]["written"] == 2
