"""MySQL and SQLite hold values that their columns' types do not promise."""

import pytest

from tests.databases.origins import make_origin, pull, pulled
from tests.program import rejects_of

MYSQL_VALUES = [
    ("float", "1.2345678", "1.2345678"),
    ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
    ("int(5) zerofill", "12", "12"),
    ("bit(9)", "b'100000001'", "257"),
    ("year", "2024", "2024"),
    ("decimal(65,30)", "-1.5", "-1.5" + "0" * 29),
    ("timestamp(3) NULL", "'2025-03-01 05:00:00.25'", "2025-03-01 00:00:00.250+00:00"),
    ("varbinary(9)", "x'5c7830ff'", "\\x5c7830ff"),
    ("enum('a','b')", "'b'", "b"),
    ("varchar(3) CHARACTER SET latin1", "'é'", "é"),
]


@pytest.fixture(params=["mysql", "mariadb"])
def mysql(request):
    return make_origin(request, request.param)


@pytest.fixture
def sqlite(request):
    return make_origin(request, "sqlite")


def test_mysql_types_are_exact_and_are_kept_in_a_new_table(wharf, mysql):
    definition = ", ".join(f"c{n} {kind}" for n, (kind, _, _) in enumerate(MYSQL_VALUES))
    values = ", ".join(value for _, value, _ in MYSQL_VALUES)
    mysql.execute(
        f"SET time_zone = '+05:00'; CREATE TABLE s ({definition}); INSERT INTO s VALUES ({values})"
    )
    expected = [",".join(text for *_, text in MYSQL_VALUES)]
    assert pulled(wharf, mysql) == pulled(wharf, mysql, "--query", "SELECT * FROM s") == expected
    pull(wharf, mysql, mysql.url, "--table", "t")
    for query in ("SHOW FULL COLUMNS FROM {}", "SELECT * FROM {}"):
        assert mysql.query(query.format("t")) == mysql.query(query.format("s"))


def test_mysql_values_outside_their_field_type(wharf, mysql):
    mysql.execute(
        "SET sql_mode = ''; CREATE TABLE s (a date, b time, c tinyint(1)); INSERT INTO s VALUES "
        "('0000-00-00', NULL, 0), (NULL, '25:00:00', 0), (NULL, NULL, 2), ('2025-03-01', NULL, 1)"
    )
    report = pull(wharf, mysql, "o.parquet", "--on-invalid", "drop")
    assert [entry["value"] for entry in rejects_of(report)] == ["0000-00-00", "25:00:00", "2"]
    declared = ["--type", "a=string,b=string,c=integer"]
    assert pulled(wharf, mysql, *declared) == [
        "0000-00-00,,0",
        ",25:00:00,0",
        ",,2",
        "2025-03-01,,1",
    ]


def test_a_mysql_query_is_in_the_servers_own_sql(wharf, mysql):
    assert pulled(wharf, mysql, "--query", 'SELECT "text" AS a, 1 AS a') == ["text,1"]


def test_sqlite_values_of_another_type_cost_their_row(wharf, sqlite):
    rows = ["'x', 'a'", "1.5, 'a'", "x'ff', 'a'", "1, x'ff'", "2, 3"]
    sqlite.create("n integer, v text", *rows)
    report = pull(wharf, sqlite, "o.csv", "--on-invalid", "drop")
    assert [entry["column"] for entry in rejects_of(report)] == ["n", "n", "n", "v"]
    assert (wharf.folder / "o.csv").read_text() == "n,v\n2,3\n"


def test_sqlite_columns_without_a_type_get_that_of_their_values(wharf, sqlite):
    sqlite.create("a, b, c, d", "1, 1, 1, x'00'", "NULL, 0.1 + 0.2, 'x', NULL")
    found = wharf.inspect(sqlite.location, "--source-table", "s")
    assert [column["type"] for column in found["columns"]] == [
        "INTEGER",
        "FLOAT",
        "STRING",
        "BINARY",
    ]
    assert pulled(wharf, sqlite, "--columns", "b")[1] == "0.30000000000000004"


def test_sqlite_in_utf16(wharf, sqlite):
    sqlite.execute(
        "PRAGMA encoding = 'UTF-16'; CREATE TABLE s (v text); INSERT INTO s VALUES ('é')"
    )
    assert pulled(wharf, sqlite) == ["é"]


def test_a_missing_sqlite_file_is_not_created(wharf):
    assert wharf.fail("no.db", "o.csv", "--source-table", "s")["code"] == "not_found"
    assert list(wharf.folder.iterdir()) == []
