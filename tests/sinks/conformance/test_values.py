"""A value arrives unchanged, or its row is invalid."""

import math
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest

from tests.sinks.runs import INVALID, check_values, load, rejected_lines, write_parquet

UTC = timezone.utc
CASES = {
    "integer": [
        ("0", 0),
        ("9223372036854775807", 2**63 - 1),
        ("-9223372036854775808", -(2**63)),
        ("9223372036854775808", INVALID),
        ("1.5", INVALID),
        ("n/a", INVALID),
    ],
    "big_integer": [
        ("-1", -1),
        ("9" * 38, 10**38 - 1),
        ("1" + "0" * 100, 10**100),
        ("0.5", INVALID),
    ],
    "float": [
        ("0.1", 0.1),
        ("5e-324", 5e-324),
        ("1.7976931348623157e308", 1.7976931348623157e308),
        ("-Infinity", -math.inf),
        ("1e400", INVALID),
        ("one", INVALID),
    ],
    "decimal(5,2)": [
        ("999.99", Decimal("999.99")),
        ("-0.01", Decimal("-0.01")),
        ("1.500", Decimal("1.5")),
        ("1000", INVALID),
        ("0.001", INVALID),
    ],
    "decimal(38,10)": [
        ("9" * 28 + "." + "9" * 10, Decimal("9" * 28 + "." + "9" * 10)),
        ("-0.0000000001", Decimal("-1e-10")),
        ("10000", Decimal(10000)),
        ("1" + "0" * 28, INVALID),
    ],
    "big_decimal": [
        ("0." + "0" * 90 + "1", Decimal("1e-91")),
        ("-12345678901234567890.123456789", Decimal("-12345678901234567890.123456789")),
        ("1..2", INVALID),
    ],
    "boolean": [("TRUE", True), ("off", False), ("1", True), ("2", INVALID), ("maybe", INVALID)],
    "date": [
        ("0001-01-01", date.min),
        ("9999-12-31", date.max),
        ("2024-02-29", date(2024, 2, 29)),
        ("2023-02-29", INVALID),
        ("2024-01-01 10:00:00", INVALID),
    ],
    "time": [("00:00:00", time.min), ("23:59:59.999999", time.max), ("25:00:00", INVALID)],
    "timestamp": [
        ("0001-01-01 00:00:00", datetime.min),
        ("9999-12-31T23:59:59.999999", datetime.max),
        ("1969-12-31 23:59:59.5", datetime(1969, 12, 31, 23, 59, 59, 500000)),
        ("2024-13-01 00:00:00", INVALID),
    ],
    "timestamptz": [
        ("2024-03-01T12:00:00Z", datetime(2024, 3, 1, 12, tzinfo=UTC)),
        ("2024-03-01T00:00:00+05:30", datetime(2024, 2, 29, 18, 30, tzinfo=UTC)),
        ("noon", INVALID),
    ],
    "uuid": [("00000000-0000-0000-0000-0000000000FF", UUID(int=255)), ("0-0-0", INVALID)],
    "string": [
        (text, text)
        for text in ["", " a ", "007", "NULL", "\\N", "\\.", 'a"b,c', "a\r\nb\tc", "é中😀"]
    ],
}

ROUNDED = {
    "decimal(5,2)": [
        ("1.005", Decimal("1.01")),
        ("-1.005", Decimal("-1.01")),
        ("1.0049", Decimal("1.00")),
        ("999.995", INVALID),
    ],
    "integer": [("2.5", 3), ("-2.5", -3), ("2.49", 2)],
}

# Standard SQL types, with the field type by which to read them.
EXISTING = {"bigint": "integer", "decimal(5,2)": "decimal(5,2)", "date": "date", "text": "string"}


@pytest.mark.parametrize("field_type", CASES)
def test_declared_type(wharf, target, field_type):
    cases = [
        (text, INVALID if value == -math.inf and not target.holds_infinity else value)
        for text, value in CASES[field_type]
    ]
    check_values(wharf, target, field_type, cases, "--type", f"v={field_type}")


@pytest.mark.parametrize("field_type", ROUNDED)
def test_rounding_is_half_away_from_zero(wharf, target, field_type):
    options = ["--type", f"v={field_type}", "--round"]
    check_values(wharf, target, field_type, ROUNDED[field_type], *options)


@pytest.mark.parametrize("sql_type", EXISTING)
def test_text_is_parsed_into_an_existing_column(wharf, table, sql_type):
    table.create(f"id bigint, v {sql_type}")
    check_values(wharf, table, EXISTING[sql_type], CASES[EXISTING[sql_type]])


def test_long_ids_stay_distinct(wharf, target):
    load(wharf, target, "ref\n70000000000000000001\n70000000000000000002\n")
    assert target.rows("big_integer") == [(70000000000000000001,), (70000000000000000002,)]


def test_empty_text_is_not_null(wharf, target):
    values = ["", None, "NULL", "\\N"]
    wharf.export(write_parquet(wharf, id=range(4), v=values), *target.arguments)
    assert target.rows() == list(enumerate(values))


def test_a_separator_in_a_single_column_is_text(wharf, target):
    load(wharf, target, "label\nred\ngreen\nblue;teal\n")
    assert target.rows("string") == [("blue;teal",), ("green",), ("red",)]


def test_a_nul_character_costs_at_most_its_row(wharf, target):
    source = write_parquet(wharf, id=range(3), v=["a", "b\0c", "d"])
    report = wharf.export(source, *target.arguments, "--on-invalid", "drop")
    middle = [(1, "b\0c")] if target.holds_nul_character else []
    assert target.rows() == [(0, "a"), *middle, (2, "d")]
    assert rejected_lines(report) == ([] if middle else [2])


def test_nan_never_becomes_null(wharf, target):
    source = write_parquet(wharf, id=range(2), v=pa.array([1.5, math.nan]))
    report = wharf.export(source, *target.arguments, "--on-invalid", "drop")
    stored = [repr(value) for _, value in target.rows("integer", "float")]
    assert stored == (["1.5", "nan"] if target.holds_nan else ["1.5"])
    assert report["rows"]["written"] == len(stored)


def test_a_late_value_widens_its_column(wharf, target):
    values = [str(number) for number in range(150_000)] + ["007"]
    text = "id,v\n" + "".join(f"{number},{value}\n" for number, value in enumerate(values))
    wharf.export("-", *target.arguments, stdin=text.encode())
    assert {value for _, value in target.read()[1]} == set(values)
    assert target.debris() == []
