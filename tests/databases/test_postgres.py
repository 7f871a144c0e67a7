"""PostgreSQL's types, its snapshot, and reading on several connections."""

from decimal import Decimal

import psycopg
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.proxy import Cut, cutting_proxy
from tests.databases.origins import make_origin, pull, pulled
from tests.program import rejects_of
from tests.sinks.runs import started, wait_until

LARGE = "CREATE TABLE s AS SELECT n AS id, repeat('x', 900) AS v FROM generate_series(1, 12000) n"
WAITING = "SELECT 1 FROM pg_locks WHERE NOT granted"
# The type, a value, and its text in CSV.
VALUES = [
    ("numeric", "-0.000120", "-0.000120"),
    ("numeric", "NaN", "NaN"),
    ("numeric(50,2)", "1e40", "1" + "0" * 40 + ".00"),
    ("numeric(5,-2)", "12300", "12300"),
    ("real", "0.1", "0.1"),
    ("char(3)", "a", "a  "),
    ("timestamptz(3)", "1969-12-31 23:59:59.5+01", "1969-12-31 22:59:59.500+00:00"),
    ("interval", "-1 day +02:00", "-1 days +02:00:00"),
    ("inet", "10.0.0.1", "10.0.0.1"),
    ("json", '{"b":1, "b":2}', '"{""b"":1, ""b"":2}"'),
    ("jsonb", "[1]", "[1]"),
    ("bit(3)", "101", "101"),
    ("int[]", "{1,NULL}", '"[1,null]"'),
    ("text[][]", "{{a},{b}}", '"[[""a""],[""b""]]"'),
    ("numeric(4,1)[]", "{}", "[]"),
    ("daterange[]", '{"[2025-01-01,)"}', '"[""[2025-01-01,)""]"'),
]


@pytest.fixture
def origin(request):
    return make_origin(request, "postgres")


def test_each_type_is_exact_and_is_kept_in_a_new_table(wharf, origin):
    definition = ", ".join(f"c{n} {kind}" for n, (kind, _, _) in enumerate(VALUES))
    origin.create(definition, ", ".join(f"'{value}'" for _, value, _ in VALUES), "NULL")
    assert pulled(wharf, origin) == [",".join(text for *_, text in VALUES), "," * (len(VALUES) - 1)]
    pull(wharf, origin, origin.url, "--table", "t")
    types = "SELECT attnum, atttypid, atttypmod FROM pg_attribute WHERE attrelid = '{}'::regclass"
    assert set(origin.query(types.format("t"))) == set(origin.query(types.format("s")))
    assert origin.query("SELECT t::text FROM t") == origin.query("SELECT s::text FROM s")


def test_types_of_the_databases_own(wharf, origin):
    origin.execute("CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int, b int)")
    origin.execute("CREATE DOMAIN price AS numeric(5,2)")
    origin.create("a mood, b mood[], c pair, d price, e money", "'ok', '{ok}', '(,)', 1.5, 12.3")
    assert pulled(wharf, origin) == ['ok,"[""ok""]","(,)",1.50,12.30']


@given(
    digits=st.lists(
        st.integers(-(10**38) + 1, 10**38 - 1) | st.integers(-99999, 99999), min_size=1
    ),
    scale=st.integers(0, 38),
)
def test_decimals_of_every_scale(wharf, origin, digits, scale):
    values = [Decimal(f"{number}e-{scale}") for number in digits]
    origin.execute("DROP TABLE IF EXISTS s")
    origin.create(f"a numeric(38,{scale}), b numeric", *(f"{value}, {value}" for value in values))
    assert pulled(wharf, origin) == [f"{value:f},{value:f}" for value in values]


def test_a_value_outside_its_field_type_costs_its_row(wharf, origin):
    rows = ["'infinity', NULL, 1", "NULL, '0044-03-15 BC', 1", "NULL, NULL, 'NaN'", "NULL, NULL, 2"]
    origin.create("a date, b timestamp, c numeric(3,1)", *rows)
    report = pull(wharf, origin, "o.parquet", "--on-invalid", "drop")
    assert [entry["column"] for entry in rejects_of(report)] == ["a", "b", "c"]
    assert pq.read_table(wharf.folder / "o.parquet")["c"].to_pylist() == [Decimal("2.0")]


def test_an_array_of_another_shape_is_never_flattened(wharf, origin):
    origin.create("a int[]", "'{{1,2},{3,4}}'", "'[0:0]={5}'")
    assert "--type a=string" in pull(wharf, origin, "o.csv", status=1)["error"]["hint"]
    assert pulled(wharf, origin, "--type", "a=string") == ['"{{1,2},{3,4}}"', "[0:0]={5}"]


def test_a_query_may_repeat_a_name(wharf, origin):
    assert pulled(wharf, origin, "--query", "SELECT 1 AS a, 2 AS a", "--where", "a_2 = 2") == [
        "1,2"
    ]


def test_where_is_in_the_time_zone(wharf, origin):
    origin.create("at timestamptz", "'2025-03-01 20:00Z'")
    for zone in ("+05:30", "Asia/Tokyo"):
        assert (
            len(pulled(wharf, origin, "--where", "at::date = '2025-03-02'", "--time-zone", zone))
            == 1
        )


def test_all_connections_read_one_moment(wharf, origin, postgres_server):
    origin.execute(LARGE)
    with psycopg.connect(origin.url) as holder:
        holder.execute("CREATE TABLE t (id int, v text)")
        holder.commit()
        holder.execute("LOCK t")
        options = [origin.url, origin.url, "--source-table", "s", "--table", "t", "--threads", "3"]
        with started(wharf, *options) as process:
            wait_until(lambda: origin.query(WAITING))
            origin.execute("UPDATE s SET id = -id")
            holder.rollback()
            assert process.wait(60) == 0
    assert origin.query("SELECT id FROM t") == [(n,) for n in range(1, 12_001)]


@pytest.mark.parametrize("threads", [1, 3])
def test_many_pieces_come_in_order_and_can_be_read_again(wharf, origin, threads):
    """The server refuses a row amid the pieces, so the source is read up to it once more."""
    origin.execute(f"{LARGE}; CREATE TABLE t (id int CHECK (id <> 5000), v text)")
    options = ["--source-table", "s", "--threads", threads, "--memory", "3MiB"]
    wharf.export(origin.url, "o.parquet", *options)
    assert pq.read_table(wharf.folder / "o.parquet")["id"].to_pylist() == [*range(1, 12_001)]
    wharf.fail(origin.url, origin.url, "--table", "t", *options)
    wharf.export(origin.url, origin.url, "--table", "t", "--on-invalid", "drop", *options)
    assert origin.query("SELECT id FROM t") == [(n,) for n in range(1, 12_001) if n != 5000]


def test_one_connection_is_enough(wharf, origin):
    user = origin.url.rpartition("/")[2]
    origin.execute(
        f"{LARGE}; CREATE USER {user} PASSWORD 'p' CONNECTION LIMIT 1; GRANT SELECT ON s TO {user}"
    )
    origin.location = f"postgresql://{user}:p@{origin.url.rpartition('@')[2]}"
    assert pulled(wharf, origin, "--columns", "id", "--threads", "3") == [
        str(n) for n in range(1, 12_001)
    ]


@pytest.mark.parametrize("reads", [["--source-table", "s"], ["--query", "TABLE s"]])
def test_a_table_that_is_being_refilled_is_not_read_empty(wharf, origin, reads):
    origin.create("id int", "1")
    with psycopg.connect(origin.url) as loader:
        loader.execute("TRUNCATE s; INSERT INTO s VALUES (2)")
        with started(wharf, origin.url, "-", *reads) as process:
            wait_until(lambda: origin.query(WAITING))
            loader.commit()
            assert process.communicate(timeout=60)[0] == b"id\n2\n"


@pytest.mark.parametrize("retries", [0, 1])
def test_a_lost_connection_is_never_a_short_result(wharf, origin, postgres_server, retries):
    origin.execute(LARGE)
    with cutting_proxy(postgres_server.port, Cut(b"ctid >= '(1024")) as port:
        origin.location = origin.url.replace(str(postgres_server.port), str(port))
        options = ["--retry", retries, "--retry-delay", "1ms"]
        pull(wharf, origin, "o.parquet", *options, status=1 - retries)
    written = list(wharf.folder.glob("*.parquet"))
    assert [pq.read_metadata(path).num_rows for path in written] == [12_000] * retries
