"""Sheets, results and retention."""

import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ORDERS = "id,status,total\n1,open,5\n2,paid,7\n3,open,11\n"
TOTALS = "select status, sum(total) as total from orders group by 1 order by 1"
SHEETS = {"orders": {"link": "orders.csv"}, "totals": {"sql": TOTALS, "keep": True}}
ROWS = [("open", 16), ("paid", 7)]


@pytest.fixture(autouse=True)
def orders(home):
    home.write("orders.csv", ORDERS)


def with_sql(home, sql, **others):
    home.apply(
        workbooks={"/w": {"sheets": SHEETS | others | {"totals": {"sql": sql, "keep": True}}}}
    )


def export_only(home, **targets):
    jobs = {
        f"/{name}": {"source": "sheet:/w/totals", "target": target}
        for name, target in targets.items()
    }
    home.apply(workbooks={"/w": {"retention": "export-only", "sheets": SHEETS}}, jobs=jobs)


def test_every_kind_of_sheet_joins_in_sql(home, postgres_url, postgres):
    postgres.execute(
        'CREATE SCHEMA "My S"; CREATE TABLE "My S".t AS SELECT 2 AS id, 1.25::numeric(5,2) AS w'
    )
    home.write("u.csv", "id;u\n2;007\n")
    sheets = {
        "all": {
            "sql": 'with u as (from u) select u, i, "a link".total, w, k from u join i using (id)'
            ' join "a link" using (id) join wh using (id), kept; -- end',
            "keep": True,
        },
        "u": {"upload": "/u"},
        "i": {"import": "/i", "rename": {"status": "i"}},
        "a link": {"link": "/l"},
        "wh": {"connection": "wh", "schema": "My S", "table": "t"},
        "kept": {"sheet": "/other/k"},
        "unused": {"link": "missing.csv"},
    }
    home.apply(
        connections={"wh": {"url": postgres_url}},
        uploads={"/u": {"file": "u.csv"}},
        imports={"/i": {"source": "orders.csv"}},
        links={"/l": {"source": "orders.csv"}},
        workbooks={
            "/w": {"sheets": sheets},
            "/other": {"sheets": {"k": {"sql": "select 'k' as k", "keep": True}}},
        },
    )
    assert "has no result" in home.failure("/w")
    for path in ("/i", "/other", "/w"):
        home.run(path)
    assert home.rows("/w/all") == [("007", "paid", 7, 1.25, "k")]
    assert len(home.stored_files()) == 4


def test_sums_and_odd_types_are_stored_exactly(home, wharf):
    with_sql(
        home,
        "select sum(id) as small, [sum(id)] as list,"
        " interval 3 day as i, now()::date as today from orders",
    )
    home.run("/w")
    assert home.rows("/w/totals") == [(6, [6], "3 days", "2025-03-01")]
    with_sql(home, "select sum(id + 9000000000000000000) as big from orders")
    home.run("/w")
    wharf.export("sheet:/w/totals", "big.parquet")
    assert pq.read_table(wharf.folder / "big.parquet")["big"].to_pylist() == [27 * 10**18 + 6]


def test_a_numeric_without_a_precision_stays_a_number(home, postgres_url, postgres):
    postgres.execute("CREATE TABLE t (id serial, n numeric); INSERT INTO t (n) VALUES (9), (NULL)")
    sheet = {"link": postgres_url, "source-table": "t", "track": "id"}
    with_sql(home, "select max(n)::text as most, sum(n)::text as total from t", t=sheet)
    home.run("/w")
    postgres.execute("INSERT INTO t (n) VALUES (10.25), (-0.001)")
    home.run("/w")
    assert home.rows("/w/totals") == [("10.250", "19.249")]
    postgres.execute("INSERT INTO t (n) VALUES ('NaN')")
    assert "earlier increments" in home.failure("/w")
    assert "SQL cannot hold the big_decimal" in home.failure("/w", "--reset")


def test_a_number_that_sql_would_bend_is_refused(home):
    pq.write_table(
        pa.table({"n": pa.array([Decimal(10**45 + 1)], pa.decimal256(50))}),
        home.files / "n.parquet",
    )
    with_sql(home, "from n", n={"link": "n.parquet"})
    assert "SQL cannot hold the decimal(50,0)" in home.failure("/w")


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("selec 1", "sheet totals: syntax error"),
        ("select nothing from orders", '"nothing" not found'),
        ("select 1; select 2", "one SELECT"),
        ("copy orders to 'x.csv'", "one SELECT"),
        ("from totals", "cycle"),
    ],
)
def test_a_failed_run_stores_none_of_its_sheets(home, sql, words):
    kept = {"link": "orders.csv", "keep": True}
    with_sql(home, TOTALS, orders=kept)
    home.run("/w")
    files = home.stored_files()
    home.write("orders.csv", "id,status,total\n9,new,1\n")
    with_sql(home, sql, orders=kept)
    assert words in home.failure("/w")
    assert (home.rows("/w/totals"), len(home.rows("/w/orders")), home.stored_files()) == (
        ROWS,
        3,
        files,
    )


def test_invalid_rows_are_kept_with_the_run(home):
    home.write("orders.csv", ORDERS + "x,open,1\n")
    with_sql(
        home, TOTALS, orders={"link": "orders.csv", "type": {"id": "integer"}, "on-invalid": "drop"}
    )
    (run,) = home.json("run", "/w")["runs"]
    assert (run["rejected"], json.loads(home.command("rejects", run["id"]))["line"]) == (1, 5)


def test_the_last_results_are_kept(home):
    home.apply(workbooks={"/w": {"retention": 2, "sheets": SHEETS}})
    for total in range(3):
        home.write("orders.csv", f"status,total\na,{total}\n")
        home.run("/w")
    assert [result["run"] for result in home.json("show", "/w")["results"]] == [3, 2]
    assert home.command("download", "/w/totals", "-", "--run", 2).splitlines()[1] == "a,1"
    assert len(home.stored_files()) == 2


def test_an_export_only_result_goes_once_all_its_jobs_have_succeeded(home):
    home.sql("bad.db", "CREATE TABLE totals (other)")
    export_only(home, good="good.db", bad="bad.db")
    assert home.run("/w", status=1) == {"/w": "done", "/good": "done", "/bad": "failed"}
    home.write("orders.csv", "status,total\nlate,1\n")
    home.advance(days=3)
    home.run("/w", status=1)
    assert len(home.stored_files()) == 2

    home.sql("bad.db", "DROP TABLE totals")
    home.run("/bad")
    for database in ("good.db", "bad.db"):
        assert home.sql(database, "SELECT * FROM totals") == [*ROWS, ("late", 1)]
    assert (home.stored_files(), (home.files / "orders.csv").exists()) == ([], True)


def test_without_a_job_it_is_kept_for_a_day_or_until_a_new_job_has_run(home):
    def sweep():
        home.apply(folders={})

    export_only(home)
    home.run("/w")
    home.advance(hours=23, minutes=59)
    sweep()
    assert len(home.stored_files()) == 1
    home.advance(minutes=1)
    sweep()
    assert home.stored_files() == []

    home.run("/w")
    home.advance(hours=20)
    export_only(home, late="late.db")
    home.advance(hours=20)
    sweep()
    home.run("/late")
    assert (home.sql("late.db", "SELECT * FROM totals"), home.stored_files()) == (ROWS, [])


def test_the_jobs_of_an_export_only_workbook_have_one_schedule(home):
    export_only(home)
    job = {"source": "sheet:/w/totals", "target": "t.db", "schedule": "@daily"}
    assert "the only schedule" in home.apply(jobs={"/j": job}, status=1)


def test_a_result_that_another_workbook_reads_is_not_deleted(home):
    export_only(home, job="t.db")
    home.apply(workbooks={"/reader": {"sheets": {"t": {"sheet": "/w/totals", "keep": True}}}})
    home.run("/w")
    home.run("/reader")
    assert home.rows("/reader/t") == ROWS


def test_a_workbook_that_two_ways_lead_to_runs_once(home):
    def reading(*paths):
        sheets = {f"s{i}": {"sheet": f"{path}/s0", "keep": True} for i, path in enumerate(paths)}
        return {"schedule": "after-inputs", "sheets": sheets}

    first = {"sheets": {"s0": {"link": "orders.csv", "keep": True}}}
    home.apply(
        workbooks={"/d": reading("/a", "/c"), "/c": reading("/b"), "/b": reading("/a"), "/a": first}
    )
    assert [run["path"] for run in home.json("run", "/a")["runs"]] == ["/a", "/b", "/c", "/d"]


def test_a_preview_says_when_it_sees_only_a_sample(home):
    with_sql(home, "select count(*) as n from orders")
    assert home.json("preview", "/w/totals")["notes"] == []
    home.write("orders.csv", "id\n" + "1\n" * 50_000)
    preview = home.json("preview", "/w/totals")
    assert preview["first_rows"] == [{"n": 10_000}]
    assert "only the first 10,000 rows of orders" in preview["notes"][0]
    assert home.stored_files() == []


def test_a_job_has_properties_a_log_level_and_a_dry_run(home):
    job = {"source": "orders.csv", "target": "t.csv", "type": "total=decimal(9,2)"}
    home.write("orders.csv", "total\n123.45\n")
    home.apply(jobs={"/j": job | {"properties": {"decimal.precision": 2}, "log-level": "debug"}})
    assert "1 row would be written" in home.command("run", "/j", "--dry-run")
    assert "Method:" in home.command("run", "/j")
    assert float((home.files / "t.csv").read_text().split()[1]) == 120


@pytest.fixture
def two_inputs(home):
    home.write("a.csv", "id\n1\n")
    sheets = {
        "a": {"import": "/a"},
        "b": {"import": "/b"},
        "both": {"sql": "from a union all from b", "keep": True},
    }
    pipeline = {
        "jobs": {"/j": {"source": "sheet:/w/both", "target": "t.db", "schedule": "after-workbook"}},
        "workbooks": {"/w": {"sheets": sheets, "schedule": "after-inputs"}},
        "imports": {"/a": {"source": "a.csv"}, "/b": {"source": "b.csv"}},
    }
    return home.write("all.yaml", json.dumps(pipeline))


def test_apply_runs_a_follower_once_after_all_its_inputs(home, two_inputs):
    home.write("b.csv", "id\n2\n")
    runs = home.json("apply", two_inputs, "--run")["runs"]
    assert [run["path"] for run in runs] == ["/a", "/b", "/w", "/j"]
    assert sorted(home.sql("t.db", "SELECT id FROM both")) == [(1,), (2,)]


def test_apply_runs_no_follower_of_an_input_that_fails(home, two_inputs):
    runs = home.json("apply", two_inputs, "--run", status=1)["runs"]
    statuses = {run["path"]: run["status"] for run in runs}
    assert statuses == {"/a": "done", "/b": "failed", "/w": "cancelled"}


def test_a_reset_cannot_be_rehearsed(home):
    home.apply(jobs={"/j": {"source": "t.csv", "target": "t.db", "track": "id"}})
    assert "does not go with" in home.command("run", "/j", "--reset", "--dry-run", status=2)
