"""--call: a stored procedure in place of a table."""

import pytest

from tests.program import rejects_of

ON_ALL = pytest.mark.parametrize("database", ["postgres", "mysql", "mariadb"], indirect=True)


def define(database, body="", first="n int"):
    """The procedure p stores its arguments in t, with the number doubled, and runs `body`."""
    is_postgres = database.url.startswith("postgres")
    binary = "bytea" if is_postgres else "blob"
    database.execute(f"CREATE TABLE t (id int PRIMARY KEY, name text, raw {binary})")
    head = f"CREATE PROCEDURE p({first}, word text, bytes {binary})"
    block = f"BEGIN INSERT INTO t VALUES (2 * n, word, bytes); {body} END"
    database.execute(f"{head} LANGUAGE plpgsql AS $${block}$$" if is_postgres else head + block)


def rows(database):
    return [tuple(row) for row in database.query("SELECT * FROM t ORDER BY 1")]


@ON_ALL
def test_each_row_is_a_call_and_text_stays_text(sqoop, database):
    define(database, "" if database.url.startswith("postgres") else "SELECT n;")
    sqoop.load("1,'); DROP TABLE t; -- \\é,00 27 5c\n-2,null,\n", into=["--call", "p"])
    assert rows(database) == [(-4, None, None), (2, "'); DROP TABLE t; -- \\é", b"\0'\\")]


@ON_ALL
def test_calls_are_all_or_nothing(wharf, database):
    define(database)
    arguments = [wharf.write("in.csv", "word,bytes,n\na,,1\nb,,1\nc,,2\n"), database.url]
    assert wharf.fail(*arguments, "--call", "p")["line"] == 3
    wharf.export(*arguments, "--call", "p", "--dry-run")
    assert rows(database) == []
    report = wharf.export(*arguments, "--call", "p", "--on-invalid", "drop")
    assert [reject["line"] for reject in rejects_of(report)] == [3]
    assert rows(database) == [(2, "a", None), (4, "c", None)]


@ON_ALL
def test_a_procedure_cannot_commit_by_itself(sqoop, database):
    define(database, "COMMIT;")
    sqoop.load("1,a,\n", into=["--call", "p"], status=1)
    assert rows(database) == []


@ON_ALL
def test_what_cannot_be_called_is_named(sqoop, database):
    define(database, first="OUT n int")
    assert "not a plain IN" in sqoop.load("1,a,\n", into=["--call", "p"], status=1)
    assert "does not exist" in sqoop.load("1,a,\n", into=["--call", "q"], status=1)


def test_a_function_with_unnamed_parameters(sqoop, database):
    database.execute(
        "CREATE TABLE t (id int, day date); CREATE SCHEMA s; CREATE FUNCTION s.f(int, date)"
        " RETURNS void LANGUAGE sql AS 'INSERT INTO t VALUES ($1, $2 + 1)'"
    )
    sqoop.load("1,2024-02-28\n", "--", "--schema", "s", into=["--call", "F"])
    assert database.query("SELECT id, day::text FROM t") == [(1, "2024-02-29")]
