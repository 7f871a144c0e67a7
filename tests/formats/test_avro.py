"""Avro, against fastavro and files put together by the specification."""

import io
import json
import zlib
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import fastavro
import polars as pl
import pyarrow as pa
import pytest

from tests.formats.binary import assert_damage_is_reported, export_table, texts_of, varied_table
from tests.sources.readback import place_of, through_parquet

ID = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
NOON = datetime(1969, 12, 31, 12, 0, 0, 250000)
WIDE = "-" + "9" * 50 + ".01"


def record(name="Row", **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": n, "type": t} for n, t in fields.items()],
    }


def logical(base, name, /, **more):
    return {"type": base, "logicalType": name, **more}


def write(wharf, schema, rows, **options):
    with open(wharf.folder / "t.avro", "wb") as file:
        fastavro.writer(file, schema, rows, **options)
    return wharf.folder / "t.avro"


def read(path):
    with open(path, "rb") as file:
        reader = fastavro.reader(file)
        return list(reader), reader.writer_schema["fields"]


def encoded(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def container(wharf, schema, rows, data, codec="null"):
    """A file of one block."""
    header = {"avro.schema": json.dumps(schema).encode(), "avro.codec": codec.encode()}
    parts = [b"Obj\1" + encoded({"type": "map", "values": "bytes"}, header)]
    parts.append(encoded("long", rows) + encoded("bytes", data))
    return wharf.write("t.avro", b"".join(part + b"0123456789abcdef" for part in parts))


CHAIN = record("Link", at=logical("int", "date"), next=["null", "Link"])
VALUES = [
    ("boolean", True, "true"),
    ("int", -(2**31), "-2147483648"),
    ("long", -(2**63), "-9223372036854775808"),
    ("float", 0.1, "0.1"),
    ("bytes", b"\0\xff", "\\x00ff"),
    ({"type": "fixed", "name": "a.Two", "size": 2}, b"ab", "\\x6162"),
    ("a.Two", b"cd", "\\x6364"),
    ({"type": "enum", "name": "Suit", "symbols": ["A", "B"]}, "B", "B"),
    (logical("bytes", "decimal", precision=5, scale=2), Decimal("-1.28"), "-1.28"),
    (logical("fixed", "decimal", name="D", size=30, precision=60, scale=2), Decimal(WIDE), WIDE),
    (logical("string", "uuid"), ID, str(ID)),
    (logical("int", "date"), date.min, "0001-01-01"),
    (logical("int", "time-millis"), time(23, 59, 59), "23:59:59"),
    (logical("long", "local-timestamp-micros"), NOON, "1969-12-31 12:00:00.250"),
    (logical("long", "timestamp-millis"), -1, "1969-12-31 23:59:59.999+00:00"),
    (logical("long", "timestamp-nanos"), 1, "1970-01-01 00:00:00.000000001+00:00"),
    (logical("long", "unheard-of"), 1, "1"),
    ({"type": "array", "items": ["int", "string", "null"]}, [1, "é", None], '[1,"é",null]'),
    ({"type": "map", "values": record("P", x="long")}, {"k": {"x": 1}}, '{"k":{"x":1}}'),
    (
        CHAIN,
        {"at": 0, "next": {"at": 1, "next": None}},
        '{"at":"1970-01-01","next":{"at":"1970-01-02","next":null}}',
    ),
]


@pytest.mark.parametrize("options", [[], ["--type-profile", "text"]])
def test_every_type_is_read(wharf, options):
    cases = {f"c{i}": case for i, case in enumerate(VALUES)}
    schema = record(**{name: [case[0], "null"] for name, case in cases.items()})
    row = {name: case[1] for name, case in cases.items()}
    texts = texts_of(wharf, write(wharf, schema, [row, dict.fromkeys(row), row]), *options)
    if options:
        texts, cases = (
            {k: v for k, v in some.items() if int(k[1:]) > 16} for some in (texts, cases)
        )
    assert texts == {name: [case[2], "", case[2]] for name, case in cases.items()}


def test_bytes_can_be_read_as_text(wharf):
    path = write(wharf, record(v="bytes", w=["int", "bytes"]), [{"v": b"a", "w": b"b"}])
    assert texts_of(wharf, path, "--binary-as-string") == {"v": ["a"], "w": ['"b"']}


@pytest.mark.parametrize("codec", ["null", "deflate", "zstandard", "bzip2", "xz"])
@pytest.mark.parametrize("block_bytes", [100, 10**7])
def test_each_codec_both_ways(wharf, codec, block_bytes):
    rows = [{"id": i, "v": "x" * (200_000 if i == 7 else i % 300)} for i in range(1500)]
    path = write(wharf, record(id="long", v="string"), rows, codec=codec, sync_interval=block_bytes)
    wharf.export(path, "out.avro", "--compression", codec, "--memory", "1MiB")
    assert read(wharf.folder / "out.avro")[0] == rows


def test_snappy_has_its_checksum(wharf):
    path = export_table(wharf, pa.table({"v": ["intact"]}), "t.avro", "--compression", "snappy")
    assert pl.read_avro(path)["v"].to_list() == ["intact"]
    wharf.write("t.avro", path.read_bytes().replace(b"intact", b"broken"))
    assert "checksum" in wharf.fail("t.avro", "out.csv")["reason"]


def test_many_rows_come_back(wharf):
    table = varied_table(10_000)
    path = export_table(wharf, table, "t.avro", "--type", "amount=decimal(25,3)")
    assert read(path)[0] == table.to_pylist()
    assert through_parquet(wharf, path, "--memory", "2MiB") == table


def test_the_types_that_are_written(wharf):
    columns = {
        "id": pa.array([1], pa.int16()),
        "plain": [Decimal("1.50")],
        "wide": [WIDE],
        "at": [NOON.replace(tzinfo=timezone.utc)],
        "map": pa.array([[(1, 2.5)]], pa.map_(pa.int8(), pa.float32())),
    }
    options = ["--required", "id", "--type", "wide=decimal(60,2)"]
    [row], fields = read(export_table(wharf, pa.table(columns), "t.avro", *options))
    assert list(row.values()) == [1, "1.50", Decimal(WIDE), columns["at"][0], {"1": 2.5}]
    assert [field["type"] for field in fields][:2] == ["long", ["null", "string"]]


def test_names_that_avro_lacks_are_kept(wharf):
    columns = {"a b": [1], "a_b": [2], "1é": [{"x-y": 3}]}
    path = export_table(wharf, pa.table(columns), "t.avro")
    assert read(path)[0] == [{"a_b_2": 1, "a_b": 2, "_1xC3xA9": {"x_y": 3}}]
    assert through_parquet(wharf, path).to_pydict() == columns


def test_counts_with_sizes_and_big_decimals(wharf):
    schema = record(v={"type": "array", "items": "int"}, d=logical("bytes", "big-decimal"))
    decimal = encoded("bytes", encoded("bytes", b"\xff\x00") + encoded("int", 2))
    path = container(wharf, schema, 1, b"\x03\x04\x02\x04\x02\x06\x00" + decimal)
    assert texts_of(wharf, path) == {"v": ["[1,2,3]"], "d": ["-2.56"]}


def test_a_bad_value_inside_json_costs_its_row(wharf):
    write(wharf, record(v=CHAIN), [{"v": {"at": day, "next": None}} for day in (0, 3_000_000)])
    assert place_of(wharf.fail("t.avro", "out.csv"))[:3] == ("t.avro", 2, "v")


def test_input_past_a_limit_is_refused(wharf):
    doubled = "long"
    for level in range(30):
        doubled = record(f"R{level}", a=doubled, b=f"R{level - 1}" if level else "long")
    huge = encoded("long", 2**40)
    for schema, rows, data in [
        (record(v="null"), 2**60, b""),
        (record(v={"type": "array", "items": "null"}), 1, huge + b"\0"),
        (record(v="string"), 1, huge),
        (record(v=CHAIN), 1, b"\0\2" * 64 + b"\0\0"),
        (doubled, 0, b""),
    ]:
        assert wharf.fail(container(wharf, schema, rows, data), "out.csv")["code"] == "limit"


def test_a_block_that_inflates_past_its_rows_is_refused(wharf):
    packer = zlib.compressobj(wbits=-15)
    zeros = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    path = container(wharf, record(v="long"), 1, zeros * 5000, "deflate")
    assert "more than its rows" in wharf.fail(path, "out.csv")["reason"]


def test_damage(wharf):
    path = export_table(wharf, varied_table(60), "t.avro", "--compression", "none")
    assert_damage_is_reported(wharf, "t.avro", path.read_bytes())
