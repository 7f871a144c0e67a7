"""MySQL's own types take a value unchanged, or its row is invalid."""

import json
import math
from datetime import datetime, time, timezone
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.program import rejects_of
from tests.sinks.runs import INVALID, check_values, load, refusal, rejected_lines, write_parquet

pytestmark = pytest.mark.usefixtures("_either_transport")

UTC = timezone.utc
AWKWARD = "it's \\N\t\\\n\r\0\x1a\"😀 "


def same(*texts):
    return [(text, text) for text in texts]


def invalid(*texts):
    return [(text, INVALID) for text in texts]


def integers(lowest, highest):
    return "integer", [(str(n), n) for n in (lowest, highest)] + invalid(
        str(lowest - 1), str(highest + 1)
    )


CASES = {
    "tinyint": integers(-128, 127),
    "tinyint unsigned": integers(0, 255),
    "mediumint": integers(-(2**23), 2**23 - 1),
    "int(8) zerofill": integers(0, 2**32 - 1),
    "bigint unsigned": integers(0, 2**64 - 1),
    "year": integers(1901, 2155),
    "tinyint(1)": ("integer", [("true", 1), ("0", 0), *invalid("2")]),
    "bit(1)": ("binary", [("true", b"\1"), ("0", b"\0"), *invalid("2")]),
    "bit(9)": ("binary", [("511", b"\1\xff"), ("1", b"\0\1"), *invalid("512", "-1")]),
    "bit(64)": ("binary", [(str(2**64 - 1), b"\xff" * 8), *invalid(str(2**64))]),
    "decimal(4,1) unsigned": ("decimal", [("999.9", Decimal("999.9")), *invalid("-0.1", "0.05")]),
    "decimal(65,0)": ("decimal", [("9" * 65, Decimal("9" * 65)), *invalid("1" + "0" * 65)]),
    "double": ("float", [("-5e-324", -5e-324), *invalid("NaN", "Infinity")]),
    "double(5,2)": ("float", [("123.45", 123.45), *invalid("1.234", "1000")]),
    "time": ("time", [("23:59:59", time(23, 59, 59)), *invalid("01:00:00.5")]),
    "datetime(2)": (
        "timestamp",
        [("2024-01-01 00:00:00.25", datetime(2024, 1, 1, 0, 0, 0, 250_000))]
        + invalid("2024-01-01 00:00:00.255", "0000-00-00 00:00:00"),
    ),
    "timestamp NULL": (
        "timestamptz",
        [
            ("1970-01-01T02:00:01+02:00", datetime(1970, 1, 1, 0, 0, 1, tzinfo=UTC)),
            ("2038-01-19T03:14:07Z", datetime(2038, 1, 19, 3, 14, 7, tzinfo=UTC)),
            *invalid("1970-01-01T00:00:00Z", "2038-01-19T03:14:08Z"),
        ],
    ),
    "char(3)": ("string", same("", " ab", "é中😀") + invalid("a ", "abcd")),
    "varchar(5)": ("string", same("abcd ") + invalid("twelve chars", "abcde ")),
    "tinytext": ("string", same("é" * 127, AWKWARD) + invalid("é" * 128)),
    "varchar(5) CHARSET utf8mb3": ("string", same("中") + invalid("😀")),
    "varchar(5) CHARSET latin1": ("string", same("é€") + invalid("中")),
    "tinytext CHARSET utf16": ("string", same("a" * 127) + invalid("a" * 128, "a" * 127 + " ")),
    "binary(2)": ("binary", [("\\xff00", b"\xff\0"), *invalid("\\xff", "\\xff0000")]),
    "blob": ("binary", [("\\x", b""), ("\\x5c4e0a27", b"\\N\n'")]),
    r"enum('2','1','it''s, a\\b','')": ("string", same("1", "it's, a\\b", "") + invalid("3", "1 ")),
    "set('a','b')": ("string", [("b,a", "a,b"), *same("", "b"), *invalid("3", "A", "a,c")]),
    "json": (
        "string",
        [('{"a":[1.5,"\\"1e999"]}', '{"a": [1.5, "\\"1e999"]}'), *same("null", str(2**64 - 1))]
        + invalid("{", str(2**64 + 1), "0.12345678901234567890"),
    ),
}


@pytest.mark.parametrize("sql_type", CASES)
def test_an_existing_column(wharf, table, sql_type):
    table.create(f"id int, v {sql_type}")
    check_values(wharf, table, *CASES[sql_type], "--verify")


def test_a_float_keeps_all_its_bits(wharf, table):
    values = pa.array([3.4028235e38, 1e-45, 0.1, 16777215, -0.0], pa.float32())
    wharf.export(write_parquet(wharf, id=range(5), v=values), *table.arguments, "--verify")
    stored = [value for (value,) in table.query("SELECT v * 1e0 FROM t ORDER BY id")]
    assert (stored, math.copysign(1, stored[-1])) == (values.to_pylist(), -1)


def test_json_keeps_its_floats(wharf, table):
    values = [[number / 7 * 10.0 ** (number % 40 - 20)] for number in range(500)]
    wharf.export(write_parquet(wharf, id=range(500), v=values), *table.arguments)
    assert [json.loads(text) for _, text in table.rows()] == values


def test_what_a_bulk_load_would_bend_is_invalid(wharf, table):
    table.create("id int PRIMARY KEY, n tinyint, v varchar(5) NOT NULL")
    text = "id,n,v\n1,1,a\n2,300,a\n3,1,twelve chars\n4,1,\n1,1,again\n5,1,b\n"
    report = load(wharf, table, text, "--on-invalid", "drop")
    faults = sorted((entry["line"], entry["column"]) for entry in rejects_of(report))
    assert faults == [(3, "n"), (4, "v"), (5, "v"), (6, "id")]
    assert table.rows("integer", "integer", "string") == [(1, 1, "a"), (5, 1, "b")]


def test_more_refusals_than_the_server_lists_are_all_found(wharf, table):
    table.create("id int PRIMARY KEY")
    text = "id\n" + "".join(f"{number // 2}\n" for number in range(200))
    assert refusal(wharf, table, text)["line"] == 3
    assert rejected_lines(load(wharf, table, text, "--on-invalid", "drop")) == [*range(3, 202, 2)]


def test_a_value_larger_than_a_packet_costs_at_most_its_row(wharf, table):
    source = write_parquet(wharf, id=range(3), v=[b"a", b"x" * 5_000_000, b"c"])
    report = wharf.export(source, *table.arguments, "--on-invalid", "drop")
    streamed = "LOAD DATA" in report["plan"]["method"]
    assert rejected_lines(report) == ([] if streamed else [2])
    lengths = [(1,), (5_000_000,), (1,)] if streamed else [(1,), (1,)]
    assert table.query("SELECT LENGTH(v) FROM t ORDER BY id") == lengths


def test_a_new_table_has_exact_types(wharf, table):
    columns = {
        "k": (pa.array(["a"]), "varchar(384)"),
        "b": (pa.array([b"a"]), "varbinary(1536)"),
        "flag": (pa.array([True]), "tinyint(1)"),
        "u": (pa.array([1], pa.uint64()), "bigint unsigned"),
        "d": (pa.array([Decimal(1)], pa.decimal256(65, 30)), "decimal(65,30)"),
        "wide": (pa.array([Decimal(1)], pa.decimal256(66, 0)), "longtext"),
        "at": (pa.array([0], pa.timestamp("us", "UTC")), "datetime(6)"),
        "list": (pa.array([[1]]), "json"),
    }
    source = write_parquet(wharf, **{name: values for name, (values, _) in columns.items()})
    wharf.export(source, *table.arguments, "--key", "k,b")
    types = [row[1] for row in table.query("SHOW COLUMNS FROM t")]
    assert types == [sql_type for _, sql_type in columns.values()]


def test_text_keys_of_a_new_table_differ_by_case_accent_and_padding(wharf, table):
    load(wharf, table, 'k\ne\nE\né\n"e "\n', "--mode", "upsert", "--key", "k")
    assert table.rows("string") == [("E",), ("e",), ("e ",), ("é",)]


def test_instants_stay_in_utc_on_later_runs(wharf, table):
    for number in range(2):
        load(wharf, table, f"id,v\n{number},2050-01-01T12:00:00Z\n", "--time-zone", "Asia/Tokyo")
    assert table.query("SELECT DISTINCT v FROM t") == [(datetime(2050, 1, 1, 12),)]


@pytest.mark.usefixtures("_either_transport")
def test_numbers_too_long_for_a_decimal_keep_every_digit(wharf, table):
    texts = ["1" + "0" * 100, "0." + "0" * 90 + "1"]
    check_values(wharf, table, "string", [(t, t) for t in texts], "--type", "v=big_decimal")
