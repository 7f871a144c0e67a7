"""SQLite would bend a value to its column's affinity without a word."""

import pytest

from tests.sinks.runs import load, rejected_lines, write_parquet

# Declared type, text, and what is stored; None for an invalid row.
CASES = [
    ("INT", "12", 12),
    ("INT", "twelve", None),
    ("INT", "1.5", None),
    ("REAL", "2", 2.0),
    ("REAL", "9007199254740993", None),
    ("REAL", "NaN", None),
    ("TEXT", "007", "007"),
    ("NUMERIC", "12.50", 12.5),
    ("NUMERIC", "9223372036854775807", 2**63 - 1),
    ("NUMERIC", "70000000000000000001", None),
    ("DECIMAL(30,20)", "0.12345678901234567891", None),
    ("STRING", "seven", "seven"),
    ("STRING", "007", None),
    ("STRING", " 1e3 ", None),
    ("BOOLEAN", "yes", 1),
    ("DATE", "2024-01-02", "2024-01-02"),
    ("DATETIME", "2024-01-02T03:04:05", "2024-01-02 03:04:05"),
    ("", "007", "007"),
]


@pytest.mark.parametrize(("declared", "text", "stored"), CASES)
def test_a_value_is_stored_exactly_or_not_at_all(wharf, table, declared, text, stored):
    table.create(f"id INTEGER, v {declared}")
    report = load(wharf, table, f"id,v\n1,{text}\n2,\n", "--on-invalid", "drop")
    assert repr(dict(table.read()[1]).get(1)) == repr(stored)
    assert rejected_lines(report) == ([2] if stored is None else [])


def test_a_strict_table_keeps_each_storage_class(wharf, table):
    table.execute("CREATE TABLE t (i INT, r REAL, s TEXT, b BLOB, a ANY, e BLOB) STRICT")
    source = write_parquet(wharf, i=[1], r=[2], s=[3], b=[b"\0"], a=["007"], e=[b""])
    wharf.export(source, *table.arguments)
    assert repr(table.read()[1]) == repr([(1, 2.0, "3", b"\0", "007", b"")])
