"""The types and spellings of values in CSV."""

import sqlite3
from contextlib import closing
from datetime import date, datetime, timezone
from decimal import Decimal

import pytest

from tests.sources.readback import columns_of, place_of, through_parquet

LONG = 70000000000000000001
PRECISE = "0.12345678901234567891"
EVE, APRIL_3, MARCH_4 = date(2024, 12, 31), date(2024, 4, 3), date(2024, 3, 4)
SMALL_BATCHES = ("--memory", "1MiB")


def file_of(cells):
    """A file whose column v holds the cells, which are separated by bars."""
    return "id;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells.split("|")))


def stored(postgres):
    return [v for (v,) in postgres.execute("SELECT v FROM t ORDER BY id", prepare=False)]


INFERRED = [
    ("42|-9223372036854775808|", "bigint", [42, -(2**63), None]),
    (f"{LONG}|{LONG + 1}|1", "numeric", [LONG, LONG + 1, 1]),
    ("1|007", "text", ["1", "007"]),
    ("+4915112345", "text", ["+4915112345"]),
    ("12E3|5", "text", ["12E3", "5"]),
    ("12E3|0.5", "double precision", [12000, 0.5]),
    ("1.50|1e3|x", "text", ["1.50", "1e3", "x"]),
    ("12.75|3|-inf", "double precision", [12.75, 3, float("-inf")]),
    ("12,75|7,400", "double precision", [12.75, 7.4]),
    ("12.75|7,400", "double precision", [12.75, 7400]),
    ("1.234,5|2.000", "double precision", [1234.5, 2000]),
    ("1,234,567|7,400", "bigint", [1234567, 7400]),
    ("1.5|2,5", "text", ["1.5", "2,5"]),
    ("192.168.100.200", "text", ["192.168.100.200"]),
    (f"{PRECISE}|2", "numeric", [Decimal(PRECISE), 2]),
    ("9007199254740993|0.5", "numeric", [2**53 + 1, Decimal("0.5")]),
    ("2024-12-31|0001-01-01|9999-12-31", "date", [EVE, date.min, date.max]),
    ("31/12/2024|03/04/2024", "date", [EVE, APRIL_3]),
    ("03/04/2024|12/31/2024", "date", [MARCH_4, EVE]),
    ("31.12.2024|03.04.2024", "date", [EVE, APRIL_3]),
    ("2024.12.31|2024/4/3", "date", [EVE, APRIL_3]),
    ("2024.1.2", "text", ["2024.1.2"]),
    ("31/12/2024|12/31/2024", "text", ["31/12/2024", "12/31/2024"]),
    ("2024-12-31|2023-02-29", "text", ["2024-12-31", "2023-02-29"]),
    (
        "Sep 16, 2010 02:56:39 PM|2024-12-31",
        "timestamp without time zone",
        [datetime(2010, 9, 16, 14, 56, 39), datetime(2024, 12, 31)],
    ),
    (
        "2024-12-31T01:00:00+01:00",
        "timestamp with time zone",
        [datetime(2024, 12, 31, tzinfo=timezone.utc)],
    ),
    ("true|FALSE|True", "boolean", [True, False, True]),
    ("yes|no", "text", ["yes", "no"]),
    ("true|1", "text", ["true", "1"]),
    ('|""|NULL|NA|\\N', "text", [None, "", "NULL", "NA", "\\N"]),
]


def test_a_new_table_gets_the_type_that_holds_every_value(wharf, postgres, postgres_url):
    for cells, sql_type, values in INFERRED:
        wharf.export(wharf.write("t.csv", file_of(cells)), postgres_url, "--mode", "recreate")
        [(made,)] = postgres.execute("SELECT DISTINCT pg_typeof(v)::text FROM t")
        assert (made, stored(postgres)) == (sql_type, values), cells


PARSED = [
    ("boolean", "t|f|YES|no|on|off|1|0|True|false", [True, False] * 5),
    ("integer", "007|+49|12E3|1.0|", [7, 49, 12000, 1, None]),
    ("text", '007|1.50|7,400|03/04/2024|""', ["007", "1.50", "7,400", "03/04/2024", ""]),
    ("numeric", f"{LONG}|{PRECISE}", [LONG, Decimal(PRECISE)]),
    ("numeric(8,2)", "12,75|1.234,50", [Decimal("12.75"), Decimal("1234.5")]),
    ("date", "03/04/2024|31/12/2024|2024-03-04", [APRIL_3, EVE, MARCH_4]),
    ("date", "03/04/2024|12/31/2024|31.12.2024", [MARCH_4, EVE, EVE]),
    ("timestamp", "Sep 16, 2010 02:56:39 PM", [datetime(2010, 9, 16, 14, 56, 39)]),
]


def test_text_is_parsed_into_an_existing_table(wharf, postgres, postgres_url):
    for sql_type, cells, values in PARSED:
        postgres.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id int, v {sql_type})")
        wharf.export(wharf.write("t.csv", file_of(cells)), postgres_url)
        assert stored(postgres) == values, cells


def test_a_value_that_does_not_fit_is_named(wharf, postgres, postgres_url):
    for sql_type, good, bad in [
        ("boolean", "t", "maybe"),
        ("numeric", "5", "n/a"),
        ("integer", "5", "NULL"),
        ("smallint", "5", "32768"),
        ("numeric(5,2)", "5.25", "5.255"),
        ("numeric", "5", "7,400"),
        ("date", "2024-02-29", "2023-02-29"),
        ("date", "2024-02-29", "03/04/2024"),
        ("date", "31/12/2024", "12/31/2024"),
    ]:
        postgres.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id int, v {sql_type})")
        wharf.write("t.csv", file_of(f"{good}|{bad}"))
        assert place_of(wharf.fail("t.csv", postgres_url)) == ("t.csv", 3, "v", bad)
        assert stored(postgres) == []


@pytest.mark.parametrize(
    ("cell", "option", "readings"),
    [
        ("7,400", "--decimal-mark", {".": 7400, ",": 7.4}),
        ("03/04/2024", "--input-date-pattern", {"dd/MM/yyyy": APRIL_3, "v=MM/dd/yyyy": MARCH_4}),
    ],
)
def test_an_ambiguous_value_needs_an_option(wharf, cell, option, readings):
    wharf.write("t.csv", file_of(f"|{cell}"))
    error = wharf.fail("t.csv", "t.db")
    assert place_of(error) == ("t.csv", 3, "v", cell)
    assert option in error["hint"]
    for setting, value in readings.items():
        assert through_parquet(wharf, "t.csv", option, setting)["v"].to_pylist() == [None, value]


def test_another_column_settles_an_ambiguous_one(wharf):
    columns = columns_of(wharf, "a;b;c;d\n7,400;1,5;03/04/2024;12/31/2024\n")
    assert columns == {"a": [7.4], "b": [1.5], "c": [MARCH_4], "d": [EVE]}


def test_null_markers_apply_before_inference(wharf):
    columns = columns_of(wharf, 'a,b\n1,NA\nNULL,"NA"\n', "--null", "NA", "--null", "NULL")
    assert columns == {"a": [1, None], "b": [None, "NA"]}


def test_long_integers_stay_apart_in_sqlite(wharf):
    wharf.export(wharf.write("t.csv", f"ref\n{LONG}\n{LONG + 1}\n"), "t.db")
    with closing(sqlite3.connect(wharf.folder / "t.db")) as database:
        assert [int(v) for (v,) in database.execute("SELECT ref FROM t")] == [LONG, LONG + 1]


def test_the_machine_s_zone_and_locale_do_not_matter(wharf):
    wharf.write("t.csv", "at,n\n2024-07-01 12:00:00,1.5\n")
    env = {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    for zone, hour in [((), 12), (("--time-zone", "Europe/Berlin"), 10)]:
        table = through_parquet(wharf, "t.csv", "--type", "at=timestamptz", *zone, env=env)
        at = datetime(2024, 7, 1, hour, tzinfo=timezone.utc)
        assert table.to_pylist() == [{"at": at, "n": 1.5}]


MANY = 20_000


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("1", "2.5", 1.0, 2.5),
        ("1", str(LONG), Decimal(1), Decimal(LONG)),
        ("1", "007", "1", "007"),
        ("1.50", "x", "1.50", "x"),
        ("0.1", PRECISE, Decimal("0.1"), Decimal(PRECISE)),
        ("9007199254740993", "0.5", Decimal(2**53 + 1), Decimal("0.5")),
        ("TRUE", "maybe", "TRUE", "maybe"),
        ("", "5", None, 5),
        ("1.234", "1.234,5", 1234.0, 1234.5),
        ("7,400", "0,5", 7.4, 0.5),
        ("03/04/2024", "12/31/2024", MARCH_4, EVE),
        ("03/03/2024", "31/12/2024", date(2024, 3, 3), EVE),
        ("2024-12-31", "2024-12-31 10:00", datetime(2024, 12, 31), datetime(2024, 12, 31, 10)),
    ],
)
def test_a_late_value_changes_the_whole_column(wharf, piped, early, late, first, last):
    content = file_of(f"{early}|" * MANY + late).encode()
    source = "-" if piped else wharf.write("t.csv", content)
    table = through_parquet(wharf, source, *SMALL_BATCHES, stdin=content if piped else b"")
    values = table["v"].to_pylist()
    assert values == [first] * MANY + [last]
    assert type(values[-1]) is type(last)


@pytest.mark.parametrize("rows", [1, MANY])
@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        ("1;1.234", "1;1.234,5", {1234, Decimal("1234.5")}),
        ("1,5;7", "1,5;1.234", {7, 1234}),
        ("1;1.234", "1,5;7", {7, 1234}),
        ("1,5;7", "1,5;2.5", {7, Decimal("2.5")}),
    ],
)
def test_a_spelling_in_an_existing_table_does_not_depend_on_batches(
    wharf, postgres, postgres_url, rows, early, late, expected
):
    postgres.execute("CREATE TABLE t (id numeric, v numeric)")
    wharf.write("t.csv", "id;v\n" + f"{early}\n" * rows + late)
    wharf.export("t.csv", postgres_url, *SMALL_BATCHES)
    values = stored(postgres)
    assert (set(values), len(values)) == (expected, rows + 1)


def test_a_late_ambiguous_value_stops_the_run(wharf):
    wharf.write("t.csv", file_of("1|" * MANY + "7,400"))
    error = wharf.fail("t.csv", "out.csv", *SMALL_BATCHES)
    assert place_of(error) == ("t.csv", MANY + 2, "v", "7,400")
    assert not (wharf.folder / "out.csv").exists()


def test_a_list_between_commas_does_not_settle_other_columns(wharf):
    error = wharf.fail(wharf.write("t.csv", 'tags,w\n"1,2",1.125\n"3,4",2.375\n'), "out.parquet")
    assert (error["column"], "--decimal-mark" in error["hint"]) == ("w", True)


def test_addresses_stay_text_beside_decimal_commas(wharf):
    source = wharf.write("t.csv", "ip;n;ms\n192.168.100.200;1.234.567;1,5\n")
    assert through_parquet(wharf, source).to_pylist() == [
        {"ip": "192.168.100.200", "n": 1234567, "ms": 1.5}
    ]


def test_a_late_exponent_gives_the_same_as_an_early_one(wharf):
    plain = "12.50\n" * 100_000
    results = []
    for name, text in (("early", "9.7e-05\n" + plain), ("late", plain + "9.7e-05\n")):
        source = wharf.write(f"{name}.csv", "x\n" + text)
        wharf.export(source, f"{name}.parquet", "--memory", "8MiB")
        for read in (source, f"{name}.parquet"):
            written = wharf.run("export", read, "-", "--memory", "8MiB").stdout
            results.append(sorted(written.split()))
    assert set(results[0]) == {"x", "12.5", "9.7e-05"}
    assert results == [results[0]] * 4
