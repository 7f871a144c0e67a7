"""--type-profile, --date-pattern and the precision of decimals."""

import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.readback import columns_of, through_parquet

ROW = (
    "n,big,exact,day,at,instant\n"
    "1,70000000000000000001,0.12345678901234567891,1969-12-31,"
    "2025-03-01 14:05:09.250999,2025-03-01T23:30:00Z\n"
)


def only_row(wharf, *options):
    return [values[0] for values in columns_of(wharf, ROW, *options).values()]


def test_the_text_profile(wharf):
    assert only_row(wharf, "--type-profile", "text") == [
        1,
        "70000000000000000001",
        "0.12345678901234567891",
        "1969-12-31",
        "2025-03-01 14:05:09.250999",
        "2025-03-01 23:30:00+00:00",
    ]


def test_the_external_profile(wharf):
    assert only_row(wharf, "--type-profile", "external") == [
        1,
        Decimal("70000000000000000001"),
        Decimal("0.12345678901234567891"),
        -86_400_000,
        1_740_837_909_250,
        1_740_871_800_000,
    ]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("dd.MM.yy", ["31.12.69", "01.03.25", "02.03.25"]),
        (
            "EEE, MMMM d yyyy 'at' h:mm:ss.SS a XXX",
            [
                "Wed, December 31 1969 at 12:00:00.00 AM +05:30",
                "Sat, March 1 2025 at 2:05:09.25 PM +05:30",
                "Sun, March 2 2025 at 5:00:00.00 AM +05:30",
            ],
        ),
    ],
)
def test_a_date_pattern_shows_the_zones_clock(wharf, pattern, expected):
    options = ["--date-pattern", pattern, "--time-zone", "Asia/Kolkata"]
    assert only_row(wharf, *options)[3:] == expected


@given(times=st.lists(st.datetimes(), min_size=1))
def test_any_time_is_spelled_as_python_spells_it(wharf, times):
    pq.write_table(pa.table({"at": times, "nested": [[t] for t in times]}), wharf.folder / "in.pq")
    pattern = "EEEE yyyy MMM dd HH hh mm ss SSSSSS a"
    found = through_parquet(wharf, "in.pq", "--date-pattern", pattern).to_pydict()
    expected = [t.strftime(f"%A {t.year:04} %b %d %H %I %M %S %f %p") for t in times]
    assert found == {"at": expected, "nested": [[text] for text in expected]}


def test_in_a_table_a_pattern_reaches_only_text_columns(wharf):
    pq.write_table(
        pa.table({"a": [date(2025, 3, 1)], "b": [datetime(2025, 3, 1)]}), wharf.folder / "t.parquet"
    )
    with closing(sqlite3.connect(wharf.folder / "out.db")) as database:
        database.execute("CREATE TABLE t (a DATE, b TEXT)")
        wharf.export("t.parquet", "out.db", "--date-pattern", "dd/MM/yyyy")
        assert database.execute("SELECT * FROM t").fetchall() == [("2025-03-01", "01/03/2025")]


@given(
    values=st.lists(st.decimals(-(10**20), 10**20, places=15), min_size=1),
    digits=st.integers(1, 34),
)
def test_decimals_are_rounded_to_significant_digits(wharf, values, digits):
    text = "v\n" + "".join(f"{value:f}\n" for value in values)
    found = columns_of(wharf, text, "--type", "v=decimal(38,15)", "--decimal-precision", digits)
    assert found["v"] == list(map(Context(digits, ROUND_HALF_UP).plus, values))


def test_the_setting_gives_the_precision(wharf, postgres, postgres_url):
    wharf.write(".local/share/wharf/wharf.toml", "[decimal]\nprecision = 5\n")
    postgres.execute("CREATE TABLE t (v numeric(10,6))")
    wharf.export(wharf.write("t.csv", "v\n0.123455555555\n"), postgres_url)
    assert postgres.execute("TABLE t").fetchall() == [(Decimal("0.12346"),)]
    wharf.write("home/wharf.toml", "decimal.precision = \n")
    error = wharf.fail("t.csv", postgres_url, env={"WHARF_HOME": "home"}, status=2)
    assert (error["source"], error["line"]) == ("home/wharf.toml", 1)


def test_the_external_profile_appends_to_its_own_table(wharf):
    wharf.write("t.csv", "day\n1970-01-02\n")
    wharf.export("t.csv", "t.parquet")
    for _ in range(2):
        wharf.export("t.parquet", "out.db", "--type-profile", "external")
    assert wharf.run("export", "out.db", "-", "--source-table", "t").stdout.split() == [
        "day",
        "86400000",
        "86400000",
    ]


def test_rounding_may_carry_into_a_further_digit(wharf):
    wharf.export(wharf.write("t.csv", "v\n99.999\n"), "t.parquet", "--type", "v=decimal(5,3)")
    assert wharf.run("export", "t.parquet", "-", "--decimal-precision", "3").stdout.split() == [
        "v",
        "100.000",
    ]
