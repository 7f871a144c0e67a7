"""Every type that Parquet holds, and files that are damaged."""

import csv
import random
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources.readback import place_of, through_parquet

ID = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
NOON = datetime(1969, 12, 31, 12, 0, 0, 250000)
WIDE = "-" + "9" * 56 + "." + "9" * 20
POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])

# A type, a value, and its text in CSV.
VALUES = [
    (pa.bool_(), True, "true"),
    *[(pa.type_for_alias(f"int{n}"), -(2 ** (n - 1)), f"-{2 ** (n - 1)}") for n in (8, 16, 32, 64)],
    *[(pa.type_for_alias(f"uint{n}"), 2**n - 1, f"{2**n - 1}") for n in (8, 16, 32, 64)],
    (pa.float16(), 1.5, "1.5"),
    (pa.float32(), 0.1, "0.1"),
    (pa.float64(), float("-inf"), "-Infinity"),
    (pa.decimal32(5, 2), Decimal("-0.05"), "-0.05"),
    (pa.decimal64(12, 2), Decimal("1.50"), "1.50"),
    (pa.decimal128(38, 0), Decimal("9" * 38), "9" * 38),
    (pa.decimal256(10, 2), Decimal("1.25"), "1.25"),
    (pa.decimal256(76, 20), Decimal(WIDE), WIDE),
    (pa.decimal256(50, 10), Decimal("1e-10"), "0.0000000001"),
    (pa.date32(), date.min, "0001-01-01"),
    (pa.date64(), date.max, "9999-12-31"),
    (pa.time32("s"), time(23, 59, 59), "23:59:59"),
    (pa.time64("ns"), time(0, 0, 0, 1), "00:00:00.000001"),
    *[(pa.timestamp(unit), NOON, "1969-12-31 12:00:00.250") for unit in ("ms", "us", "ns")],
    (
        pa.timestamp("us", "+09:00"),
        NOON.replace(tzinfo=timezone.utc),
        "1969-12-31 12:00:00.250+00:00",
    ),
    *[(t, 'é,"\n', 'é,"\n') for t in (pa.string(), pa.large_string(), pa.string_view())],
    *[
        (t, b"\0\xff", "\\x00ff")
        for t in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))
    ],
    (pa.dictionary(pa.int8(), pa.string()), "red", "red"),
    (pa.uuid(), ID.bytes, str(ID)),
    (pa.json_(), '{"a": 1}', '{"a": 1}'),
    (pa.null(), None, ""),
    *[(t(pa.int8()), [1, None], "[1,null]") for t in (pa.list_, pa.large_list)],
    (pa.list_(pa.list_(pa.date32())), [[], None, [date.min]], '[[],null,["0001-01-01"]]'),
    (pa.list_(pa.dictionary(pa.int8(), pa.string())), ["a", "a"], '["a","a"]'),
    (pa.list_(pa.decimal256(50, 10)), [Decimal("1e-10")], "[0.0000000001]"),
    (pa.list_(pa.large_binary()), [b"\xff"], '["/w=="]'),
    (POINT, {"x": None, "tags": ['"']}, '{"x":null,"tags":["\\""]}'),
    (pa.map_(pa.int8(), POINT), [(1, None), (2, {"x": 3})], '{"1":null,"2":{"x":3,"tags":null}}'),
]


def write(wharf, columns, **options):
    pq.write_table(pa.table(columns), wharf.folder / "t.parquet", **options)


def csv_rows(wharf, *options):
    wharf.export("t.parquet", "out.csv", *options)
    with open(wharf.folder / "out.csv", newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.parametrize(("arrow_type", "value", "text"), VALUES, ids=[str(v[0]) for v in VALUES])
def test_a_type_arrives_unchanged(wharf, arrow_type, value, text):
    array = pa.array([value, None, value] * 7, arrow_type)
    write(wharf, {"id": range(21), "v": array}, row_group_size=10)
    assert through_parquet(wharf, "t.parquet")["v"].to_pylist() == array.to_pylist()
    assert [v for _, v in csv_rows(wharf)] == [text, "", text] * 7


def test_nested_values_keep_their_rows_across_batches(wharf):
    points = [None if i % 7 == 0 else {"x": i, "tags": [str(i)] * (i % 4)} for i in range(20_000)]
    pairs = [[i, -i] for i in range(20_000)]
    write(wharf, {"v": pa.array(points, POINT), "w": pa.array(pairs, pa.list_(pa.int32(), 2))})
    table = through_parquet(wharf, "t.parquet", "--memory", "1MiB")
    assert table.to_pydict() == {"v": points, "w": pairs}


def test_int96_spans_the_calendar(wharf):
    moments = [datetime.min, NOON, None, datetime.max]
    columns = {"v": moments, "nested": [[moment] for moment in moments]}
    write(wharf, columns, use_deprecated_int96_timestamps=True, store_schema=False)
    assert through_parquet(wharf, "t.parquet").to_pydict() == columns


def test_int96_keeps_nanoseconds(wharf):
    array = pa.array([-1, 1_700_000_000_123_456_789], pa.timestamp("ns"))
    write(wharf, {"v": array}, use_deprecated_int96_timestamps=True)
    assert through_parquet(wharf, "t.parquet")["v"].combine_chunks() == array
    assert csv_rows(wharf) == [["1969-12-31 23:59:59.999999999"], ["2023-11-14 22:13:20.123456789"]]


def test_int96_keeps_nanoseconds_in_json_and_after_a_file_of_microseconds(wharf):
    for name, unit in [("a", "us"), ("b", "ns")]:
        moments = pa.array([1], pa.timestamp(unit))
        table = pa.table({"v": moments, "nested": pa.ListArray.from_arrays([0, 1], moments)})
        path = wharf.write(f"lake/{name}.parquet", b"")
        pq.write_table(table, path, use_deprecated_int96_timestamps=unit == "ns")
    assert through_parquet(wharf, "lake")["v"].cast(pa.int64()).to_pylist() == [1000, 1]
    assert wharf.run("export", "lake", "-").stdout.count("00:00:00.000000001") == 2


@pytest.mark.parametrize(
    "array",
    [
        pa.array([0, 3_000_000], pa.date32()),
        pa.array([0, 2**62], pa.timestamp("ms")),
        pa.array([[0], [0, 2**62]], pa.list_(pa.timestamp("us"))),
        pa.array([b"a", b"\xff"]).view(pa.string()),
        pa.array([[b"a"], [b"\xff"]]).view(pa.list_(pa.string())),
    ],
    ids=lambda array: str(array.type),
)
def test_a_value_outside_its_type_is_an_invalid_row(wharf, array):
    write(wharf, {"v": array}, row_group_size=1)
    assert place_of(wharf.fail("t.parquet", "out.csv"))[:3] == ("t.parquet", 2, "v")


def test_bytes_can_be_read_as_text(wharf):
    write(wharf, {"v": ["é".encode()], "nested": [[b"a"]]})
    table = through_parquet(wharf, "t.parquet", "--binary-as-string")
    assert table.to_pylist() == [{"v": "é", "nested": ["a"]}]
    assert csv_rows(wharf, "--binary-as-string") == [["é", '["a"]']]


@pytest.mark.parametrize(
    ("wrap", "opening"), [(lambda v: [v], "["), (lambda v: {"a": v}, "{")], ids=["list", "struct"]
)
def test_the_limit_on_nesting(wharf, wrap, opening):
    value = 1
    for _ in range(64):
        value = wrap(value)
    write(wharf, {"v": [value]}, store_schema=False)
    assert csv_rows(wharf)[0][0].count(opening) == 64
    write(wharf, {"v": [wrap(value)]}, store_schema=False)
    assert "64 levels" in wharf.fail("t.parquet", "t.db")["reason"]


def test_a_cut_off_file_is_named(wharf):
    write(wharf, {"id": range(1000)})
    whole = (wharf.folder / "t.parquet").read_bytes()
    for size in (0, 3, 12, len(whole) // 2, len(whole) - 1):
        wharf.write("t.parquet", whole[:size])
        assert wharf.fail("t.parquet", "out.csv")["source"] == "t.parquet"
    assert not (wharf.folder / "out.csv").exists()


def test_damage_to_a_page_is_found_by_its_checksum(wharf):
    write(wharf, {"v": ["intact"]}, compression="none", write_page_checksum=True)
    wharf.write(
        "t.parquet", (wharf.folder / "t.parquet").read_bytes().replace(b"intact", b"broken")
    )
    assert "damaged" in wharf.fail("t.parquet", "out.csv")["reason"]


def test_damage_anywhere_ends_in_a_report(wharf):
    points = pa.array([{"x": i, "tags": ["a"] * i} for i in range(9)], POINT)
    write(wharf, {"id": range(9), "v": points}, compression="none", store_schema=False)
    whole = (wharf.folder / "t.parquet").read_bytes()
    chance = random.Random(1)
    for at in chance.sample(range(len(whole)), 30):
        wharf.write("t.parquet", whole[:at] + bytes([chance.randrange(256)]) + whole[at + 1 :])
        result = wharf.run("export", "t.parquet", "out.parquet", "--mode", "overwrite")
        assert result.returncode == 0 or "t.parquet" in result.stderr.replace("out.parquet", ""), at
        assert result.returncode in (0, 1), at
