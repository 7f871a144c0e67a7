"""Text into each of PostgreSQL's types, compared with how the server prints it."""

import pyarrow as pa
import pytest

from tests.sinks.runs import INVALID, check_values, load, write_parquet

TYPES = """
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN price AS numeric(4,1) CHECK (VALUE > 0);
CREATE DOMAIN low_price AS price CHECK (VALUE < 10);
"""

CASES = {
    "smallint": [("-32768", "-32768"), ("32768", INVALID)],
    "integer": [("2147483647", "2147483647"), ("-2147483649", INVALID)],
    "real": [("0.1", "0.1"), ("NaN", "NaN"), ("1e39", INVALID), ("16777217", INVALID)],
    "double precision": [("-0.0", "-0"), ("9007199254740993", INVALID)],
    "numeric": [("1.50", "1.50"), ("1e5", "100000"), ("NaN", "NaN"), ("0.00001", "0.00001")],
    "numeric(3,-2)": [("99900", "99900"), ("0", "0"), ("150", INVALID), ("100000", INVALID)],
    "numeric(2,5)": [("0.00099", "0.00099"), ("0.001", INVALID), ("0.000001", INVALID)],
    "numeric(100,50)": [("0.5", "0.5" + "0" * 49), ("1" + "0" * 50, INVALID)],
    "varchar(3)": [("é中😀", "é中😀"), ("abcd", INVALID), ("abc ", INVALID)],
    "char(3)": [("abc", "abc"), ("abcd", INVALID)],
    "name": [("n" * 63, "n" * 63), ("n" * 64, INVALID)],
    "timestamp(0)": [
        ("2024-01-02 03:04:05", "2024-01-02 03:04:05"),
        ("2024-01-02 03:04:05.5", INVALID),
    ],
    "time(3)": [("01:02:03.456", "01:02:03.456"), ("01:02:03.4567", INVALID)],
    "json": [('{"b": 1,"a":2}', '{"b": 1,"a":2}'), ("{", INVALID)],
    "jsonb": [('{"a":[1.10]}', '{"a": [1.10]}'), ('"\\u0000"', INVALID), ("{", INVALID)],
    "mood": [("glad", "glad"), ("cross", INVALID)],
    "low_price": [("9.9", "9.9"), ("0", INVALID), ("10", INVALID), ("1.25", INVALID)],
    "pair": [('(1,"a b")', '(1,"a b")'), ("(1)", INVALID)],
    "integer[]": [("{1,NULL}", "{1,NULL}"), ("{{1},{2}}", "{{1},{2}}"), ("{x}", INVALID)],
    "text[]": [('{"a\\\\b\tc\nd"}', '{"a\\\\b\tc\nd"}'), ("{", INVALID)],
    "interval": [("P1DT2H", "1 day 02:00:00"), ("soon", INVALID)],
    "inet": [("10.0.0.0/8", "10.0.0.0/8"), ("10.0.0.256", INVALID)],
    "int4range": [("[1,5)", "[1,5)"), ("[5,1)", INVALID)],
    "bit(2)": [("10", "10"), ("101", INVALID)],
    "tsquery": [("a & b", "'a' & 'b'"), ("a & & b", INVALID)],
}


class Printed:
    """The table, read as the server prints it."""

    def __init__(self, table):
        self.arguments = table.arguments
        self._table = table

    def rows(self, *_):
        return self._table.query(
            "SELECT id, CASE WHEN num_nulls(v) = 0 THEN format('%s', v) END FROM t"
        )


@pytest.mark.parametrize("sql_type", CASES)
def test_existing_column(wharf, table, sql_type):
    table.execute(TYPES)
    table.create(f"id int, v {sql_type}")
    check_values(wharf, Printed(table), "string", CASES[sql_type])


def test_text_copy_gives_the_same_values_as_binary(wharf, table):
    columns = "b bool, f float8, r real, n numeric, d date, z timestamptz, y bytea, s text"
    table.create(f"{columns}, i interval")
    table.execute(f"ALTER DATABASE {table.connection.info.dbname} SET TimeZone = 'Asia/Tokyo'")
    table.execute(f"ALTER DATABASE {table.connection.info.dbname} SET DateStyle = 'SQL, DMY'")
    values = {
        "b": [True],
        "f": [-float("inf")],
        "r": pa.array([0.1], pa.float32()),
        "n": ["-0.0100"],
        "d": ["0001-02-03"],
        "z": ["2024-01-02T03:04:05.000006Z"],
        "y": [b"\0\\\n\xff"],
        "s": ["\\.\r\n\\N\t"],
    }
    binary = wharf.export(write_parquet(wharf, **values), *table.arguments)
    text = wharf.export(write_parquet(wharf, **values, i=["1 day"]), *table.arguments)
    assert "binary COPY" in binary["plan"]["method"]
    assert "text COPY" in text["plan"]["method"]
    first, second = table.read()[1]
    assert first[:-1] == second[:-1]


def test_a_new_table_gets_natural_types(wharf, table):
    load(
        wharf,
        table,
        "i,f,b,d,t,z,s\n1,1.5,true,2024-01-02,2024-01-02 03:04:05,2024-01-02T03:04:05Z,x\n",
    )
    (types,) = table.query(
        "SELECT string_agg(data_type, ', ' ORDER BY ordinal_position)"
        " FROM information_schema.columns WHERE table_name = 't'"
    )[0]
    assert types == (
        "bigint, double precision, boolean, date, timestamp without time zone, "
        "timestamp with time zone, text"
    )


def test_nested_values_become_jsonb(wharf, table):
    wharf.export(write_parquet(wharf, v=[{"a": [1, None], "b": 'x"y'}]), *table.arguments)
    assert table.query("TABLE t") == [({"a": [1, None], "b": 'x"y'},)]
