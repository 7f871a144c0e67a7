"""A table gives the values that the server would, by whichever way they come."""

import gzip
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from tests.hive.database import FORMATS, ON_ONE_SERVER, STORED_AS

pytestmark = ON_ONE_SERVER

#: A type, a value in SQL, and the same as Wharf writes it in JSON.
VALUES = [
    ("int", "1", 1),
    ("boolean", "true", True),
    ("bigint", "-9223372036854775807", 1 - 2**63),
    ("float", "0.1", Decimal("0.1")),
    ("double", "double('NaN')", "NaN"),
    ("decimal(20,10)", "0.0000000001", Decimal("1e-10")),
    ("string", "'é \"q\" \\\\'", 'é "q" \\'),
    ("binary", "x'00ff'", "AP8="),
    ("date", "date'1999-12-31'", "1999-12-31"),
    ("timestamp", "timestamp'2024-03-01 12:30:05.25'", "2024-03-01 12:30:05.250"),
    ("array<string>", "array('a\"],', NULL)", ['a"],', None]),
    ("map<string,array<double>>", "map('k', array(1.5))", {"k": [Decimal("1.5")]}),
    ("struct<a:int,b:binary>", "named_struct('a', 7, 'b', x'ff')", {"a": 7, "b": "/w=="}),
]


def text_table(wharf, hive, columns, content, clauses=""):
    wharf.write("outside/rows", content)
    hive.run(
        f"CREATE EXTERNAL TABLE t ({columns}) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' "
        f"{clauses} STORED AS TEXTFILE LOCATION '{wharf.folder}/outside'"
    )


@pytest.mark.parametrize("stored", FORMATS)
def test_what_the_server_wrote(wharf, hive, stored):
    columns = ", ".join(f"c{number} {value[0]}" for number, value in enumerate(VALUES))
    values = ", ".join(value[1] for value in VALUES)
    hive.run(
        f"CREATE TABLE t ({columns}) PARTITIONED BY (k string) STORED AS {STORED_AS[stored]}",
        f"INSERT INTO t PARTITION (k='007') SELECT {values}"
        f" UNION ALL SELECT 2{', NULL' * (len(VALUES) - 1)}",
        "CREATE VIEW v AS SELECT * FROM t",
    )
    expected = [(*(value[2] for value in VALUES), "007"), (2, *[None] * (len(VALUES) - 1), "007")]
    assert hive.extract() == (expected, False)
    assert hive.extract(table="v") == (expected, True)
    described = [wharf.inspect(hive.url, "--source-table", name)["columns"] for name in "tv"]
    assert described[0] == described[1]


def test_plain_text_is_read_by_the_rules_of_its_table(wharf, hive):
    text_table(
        wharf,
        hive,
        "id int, s string, n int, late date",
        "1,a\\,\\tb,\r\n2,NONE,5\r\n3,\\N,NONE\r\n",
        "ESCAPED BY '\\\\' ",
    )
    hive.run("ALTER TABLE t SET TBLPROPERTIES ('serialization.null.format'='NONE')")
    wharf.write("outside/more.gz", gzip.compress(b"4,,1,2025-03-01,surplus\n"))
    wharf.write("outside/_SUCCESS", "no")
    wharf.write("outside/empty", "")
    expected = [
        (1, "a,tb", None, None),
        (2, None, 5, None),
        (3, "N", None, None),
        (4, "", 1, "2025-03-01"),
    ]
    assert hive.extract() == (expected, False)
    assert hive.rows() == expected


def test_irregular_text_is_left_to_the_server(wharf, hive):
    text_table(wharf, hive, "id int, n int, b boolean, d decimal(3,1), at date, s varchar(2)", "")
    for line in [
        "2,x,,,,",
        "2,1.9,,,,",
        "2, 1,,,,",
        "2,,yes,,,",
        "2,,,1.25,,",
        "2,,,,31/12/2024,",
        "2,7",
        "2,,,,,a\r3",
    ]:
        wharf.write("outside/rows", f"1,1,true,1.5,2025-03-01,ab\n{line}\n")
        assert hive.extract()[0] == hive.rows(), line


def test_tables_that_only_the_server_can_read(wharf, hive):
    rows = "AS SELECT 1 AS id, 'a' AS v"
    # Each process has its own folder at that path.
    unseen = f"file:/proc/self/cwd/{hive.name}"
    hive.run(
        f"CREATE TABLE sequences STORED AS SEQUENCEFILE {rows}",
        f"CREATE TABLE documents USING json {rows}",
        f"CREATE EXTERNAL TABLE unseen STORED AS ORC LOCATION '{unseen}' {rows}",
        f"CREATE TABLE sparks USING parquet {rows}",
    )
    for table in ["sequences", "documents", "unseen"]:
        assert hive.extract(table=table) == ([(1, "a")], True)
    assert hive.extract(table="sparks") == ([(1, "a")], False)
    error = wharf.fail(wharf.write("unseen.csv", "id\n2\n"), hive.url)
    assert "cannot be reached from here" in error["message"]


def test_the_files_of_a_transactional_table_are_never_read_as_plain(wharf, hive):
    hive.run(
        "CREATE TABLE t (id int) CLUSTERED BY (id) INTO 1 BUCKETS STORED AS ORC "
        "TBLPROPERTIES ('transactional'='true')",
        f"CREATE EXTERNAL TABLE unmarked (id int) STORED AS ORC LOCATION '{hive.folder}/t'",
    )
    assert hive.extract() == ([], True)
    for folder in ["base_0000001", "delta_0000002_0000002_0000"]:
        wharf.export(
            wharf.write("in.csv", "id\n1\n"),
            hive.folder / "t" / folder / "bucket_00000",
            "--to-format",
            "orc",
        )
    # This server is Spark, which knows no more of deltas than Wharf does.
    for table in ["t", "unmarked"]:
        error = wharf.fail(hive.url, "out.csv", "--source-table", table)
        assert "belongs to a transactional Hive table" in error["message"]


@pytest.mark.parametrize("stored", ["ORC", "SEQUENCEFILE"])
def test_rows_are_chosen_alike_by_both_ways(wharf, hive, stored):
    hive.run(
        f"CREATE TABLE t (id int, v string) PARTITIONED BY (day date) STORED AS {stored}",
        "INSERT INTO t PARTITION (day='2025-03-01') VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO t PARTITION (day='2025-03-02') VALUES (3, 'b')",
        "INSERT INTO t PARTITION (day=NULL) VALUES (4, 'b')",
    )

    def ids(*options):
        return [row[0] for row in hive.extract(*options)[0]]

    assert ids("--partition", "day=2025-03-01") == [1, 2]
    assert ids("--partition", "day=__HIVE_DEFAULT_PARTITION__", "--columns", "id") == [4]
    if stored == "SEQUENCEFILE":
        # Spark fails to give the key of this partition, and the track below counts its row.
        hive.run(
            "ALTER TABLE t DROP PARTITION (day=NULL)",
            "INSERT INTO t PARTITION (day='2025-02-01') VALUES (4, 'a')",
        )
    assert ids("--where", "v = 'b' AND day < '2025-03-02'") == [2]
    assert ids("--since", "2025-03-02") == [3]
    assert ids("--since", "2026-01-01") == []
    for partition in ["day=2025-03-03", "v=a"]:
        error = wharf.fail(hive.url, "x.csv", "--source-table", "t", "--partition", partition)
        assert error["code"] == "not_found"

    track = [hive.url, "out.db", "--source-table", "t", "--track", "id"]
    assert wharf.export(*track)["rows"]["written"] == 4
    hive.run("INSERT INTO t PARTITION (day='2025-03-01') VALUES (4, 'tie'), (5, 'c')")
    assert [wharf.export(*track)["rows"]["written"] for _ in range(2)] == [2, 0]
    with closing(sqlite3.connect(wharf.folder / "out.db")) as database:
        assert database.execute("SELECT count(*), sum(id) FROM t").fetchall() == [(6, 19)]


def test_a_query(wharf, hive):
    query = "-- many\nWITH r AS (SELECT id FROM range(30000)) SELECT id, id, array(id) FROM r;"
    rows, _ = hive.extract("--query", query, "--where", "id > 0", table=None)
    assert rows == [(number, number, [number]) for number in range(1, 30000)]
    wrong = wharf.fail(hive.url, "x.csv", "--query", "SELECT nothing")
    assert (wrong["code"], "`nothing`" in wrong["message"], "\n" in wrong["message"]) == (
        "database",
        True,
        False,
    )
    hive.run("CREATE TABLE t (id int) STORED AS ORC")
    for statement in ["DROP TABLE t", "WITH r AS (SELECT 1) INSERT INTO t SELECT * FROM r"]:
        wharf.fail(hive.url, "x.csv", "--query", statement, status=2)
    assert hive.rows() == []


def test_a_struct_of_many_members(hive):
    members = {f"m{number}": number for number in range(40)}
    pairs = ", ".join(f"'{name}', {number}" for name, number in members.items())
    hive.run(f"CREATE TABLE t STORED AS PARQUET AS SELECT 1 AS id, named_struct({pairs}) AS s")
    assert hive.extract() == ([(1, members)], False)


def test_what_is_missing_is_named(wharf, hive):
    hive.run("CREATE TABLE orders (id int) STORED AS ORC")
    assert '"orders"' in wharf.fail(hive.url, "x.csv", status=2)["hint"]
    assert wharf.fail(hive.url, "x.csv", "--source-table", "order")["code"] == "not_found"
    assert (
        "absent" in wharf.fail(hive.server.url("absent"), "x.csv", "--source-table", "t")["message"]
    )
