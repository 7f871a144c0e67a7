"""Incremental sheets, and those that read them."""

import shutil

import pytest

FEED = {"connection": "wh", "table": "orders", "track": "id", "keep": True}
NEW = {"sheet": "/feed/orders", "incremental": "only-new-data", "keep": True}


@pytest.fixture
def add(home):
    """Adds orders to the warehouse, and runs the workbook that tracks them."""
    home.sql("wh.db", "CREATE TABLE orders (id integer PRIMARY KEY, state text DEFAULT 'paid')")
    home.apply(
        connections={"wh": {"url": "wh.db"}}, workbooks={"/feed": {"sheets": {"orders": FEED}}}
    )

    def add(*ids, status=0):
        for number in ids:
            home.sql("wh.db", f"INSERT INTO orders (id) VALUES ({number})")
        return home.run("/feed", status=status)

    return add


def ids(rows):
    return [row[0] for row in rows]


def job(target, **fields):
    return {"source": "sheet:/feed/orders", "target": target, "schedule": "after-workbook"} | fields


def test_each_run_adds_an_increment_and_sql_says_what_it_sees(home, add):
    count = {"sql": "select count(*) from orders", "keep": True}
    sheets = {"orders": FEED, "all": count, "each": count | {"incremental": "only-new-data"}}
    home.apply(workbooks={"/feed": {"sheets": sheets}})
    for batch in ([], [1, 2], [], [4], [3]):
        add(*batch)
    assert ids(home.rows("/feed/orders")) == [1, 2, 4, 3]
    assert (home.rows("/feed/all"), home.rows("/feed/each")) == ([(4,)], [(2,), (1,), (1,)])
    assert "sees all increments of orders" in home.json("preview", "/feed/all")["notes"][0]
    assert "a total in it covers one run" in home.json("preview", "/feed/each")["notes"][0]


def test_each_consumer_has_its_own_position(home, add):
    home.apply(
        workbooks={
            "/new": {"sheets": {"t": NEW}},
            "/whole": {"sheets": {"t": {"sheet": "/feed/orders", "keep": True}}},
        },
        jobs={
            "/append": job("a.db"),
            "/upsert": job("u.db", mode="upsert", key="id", schedule="manual"),
            "/overwrite": job("o.db", mode="overwrite"),
            "/folder": job("lake/"),
        },
    )
    home.sql("a.db", "CREATE TABLE orders (id, state); INSERT INTO orders VALUES (0, 'other')")
    written = []
    for batch in ([1, 2], [3], []):
        add(*batch)
        written.append(
            [home.json("run", path)["rows"]["read"] for path in ("/new", "/whole", "/upsert")]
        )
    assert written == [[2, 2, 2], [1, 3, 1], [0, 3, 0]]
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == [0, 1, 2, 3]
    for database in ("u.db", "o.db"):
        assert (
            ids(home.sql(database, "SELECT id FROM orders"))
            == ids(home.rows("/new/t"))
            == [1, 2, 3]
        )
    assert home.wharf.inspect("files/lake/")["rows"] == 3


def test_a_gate_of_two_hours_across_workbooks(home, add):
    gated = NEW | {"incremental": "advanced", "when": "§jobStartTime <= NOW()-2h"}
    home.apply(
        workbooks={"/settled": {"schedule": "after-inputs", "sheets": {"orders": gated}}},
        jobs={
            "/out": job("a.db", source="sheet:/settled/orders"),
            "/direct": job("d.db", when="$jobStartTime <= NOW()-2h"),
        },
    )
    seen = []
    for number, minutes in ((1, 60), (2, 59), (3, 1), (4, 600), (5, 0)):
        add(number)
        seen.append(ids(home.sql("a.db", "SELECT id FROM orders")))
        assert ids(home.sql("d.db", "SELECT id FROM orders")) == seen[-1]
        home.advance(minutes=minutes)
    assert seen == [[], [], [], [1], [1, 2, 3, 4]]


def test_rows_are_taken_in_order_up_to_the_first_that_is_held_back(home, add):
    def take(limit):
        gated = NEW | {"incremental": "advanced", "when": f"#id != {limit}"}
        home.apply(workbooks={"/w": {"sheets": {"t": gated}}})
        home.run("/w")
        return ids(home.rows("/w/t"))

    add(1, 2, 3, 4)
    add(5, 6)
    assert [take(limit) for limit in (2, 2, 4, 6, 0)] == [
        [1],
        [1],
        [1, 2, 3],
        [1, 2, 3, 4, 5],
        [1, 2, 3, 4, 5, 6],
    ]


def test_an_increment_stays_while_a_consumer_needs_it(home, add):
    home.apply(
        workbooks={
            "/feed": {"retention": "export-only", "sheets": {"orders": FEED}},
            "/slow": {
                "sheets": {
                    "t": NEW | {"keep": False},
                    "n": {
                        "sql": "select count(*) from t",
                        "incremental": "only-new-data",
                        "keep": True,
                    },
                }
            },
        },
        jobs={"/append": job("a.db")},
    )
    add(1)
    home.advance(days=5)
    add(2)
    assert len(home.stored_files()) == 2
    home.run("/slow")
    assert (home.rows("/slow/n"), len(home.stored_files())) == ([(2,)], 1)
    add()
    add(3)
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == [1, 2, 3]

    home.apply(jobs={"/whole": job("o.db", mode="overwrite")})
    assert "has not kept all its increments" in home.failure("/whole")


def test_a_total_keeps_the_increments_that_it_covers(home, add):
    sheets = {"orders": FEED, "n": {"sql": "select count(*) as n from orders", "keep": True}}
    home.apply(
        workbooks={"/feed": {"retention": "export-only", "sheets": sheets}},
        jobs={"/append": job("a.db"), "/total": job("n.db", source="sheet:/feed/n")},
    )
    add(1)
    add(2)
    assert home.sql("n.db", "SELECT n FROM n") == [(1,), (2,)]


def test_a_reset_is_not_taken_for_new_rows(home, add):
    home.apply(workbooks={"/new": {"sheets": {"t": NEW}}}, jobs={"/append": job("a.db")})
    add(1)
    home.run("/new")
    assert home.run("/feed", "--reset", status=1) == {"/feed": "done", "/append": "failed"}
    assert "would double rows" in home.failure("/new")
    home.run("/new", "--reset")
    home.sql("a.db", "DELETE FROM orders")
    home.run("/append")
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == ids(home.rows("/new/t")) == [1]


def test_a_restored_catalog_neither_doubles_nor_misses_rows(home, add, wharf):
    home.apply(jobs={"/append": job("a.db")})
    add(1)
    home.command("backup", "saved")
    add(2)
    shutil.rmtree(home.folder)
    (wharf.folder / "saved").rename(home.folder)
    assert add(3, status=1)["/append"] == "failed"
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == [1, 2]


def test_increments_must_go_together(home):
    def run_with(text, **fields):
        home.write("in.csv", text)
        home.apply(imports={"/i": {"source": "in.csv", "track": "id"} | fields})
        return home.json("run", "/i", status=int("fails" in fields.get("description", "")))

    run_with("id,code,n\n1,007,1\n")
    run_with("id,code,n\n2,12,2\n")
    assert home.rows("/i") == [(1, "007", 1), (2, "12", 2)]
    assert (
        "earlier increments"
        in run_with("id,code,n\n3,1,x\n", description="fails")["error"]["message"]
    )
    assert (
        "--reset" in run_with("id,code,n\n3,1,3\n", track="n", description="fails")["error"]["hint"]
    )


def test_a_first_run_without_rows_settles_no_types(home):
    sheets = {
        "t": {"link": "t.csv", "track": "id", "keep": True},
        "most": {"sql": "select max(amount) from t", "keep": True},
    }
    home.write("t.csv", "id,amount\n")
    home.apply(workbooks={"/w": {"sheets": sheets}})
    home.run("/w")
    home.write("t.csv", "id,amount\n9,9\n10,100\n")
    home.run("/w")
    assert home.rows("/w/most") == [(100,)]


def test_a_job_that_overwrote_does_not_append_the_same_rows(home, add):
    home.apply(jobs={"/j": job("a.db", mode="overwrite")})
    add(1, 2)
    home.apply(jobs={"/j": job("a.db")})
    assert "could double" in home.failure("/j")
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == [1, 2]
    home.sql("a.db", "DELETE FROM orders")
    add(3)
    assert ids(home.sql("a.db", "SELECT id FROM orders")) == [1, 2, 3]


def test_sql_takes_the_increments_of_runs_that_it_had_no_part_in(home, add):
    def keep(is_kept):
        new = {"sql": "select * from orders", "incremental": "only-new-data", "keep": is_kept}
        home.apply(workbooks={"/feed": {"sheets": {"orders": FEED, "new": new}}})

    add(1)
    for is_kept, batch in ((True, [2]), (False, [3]), (True, []), (True, [4])):
        keep(is_kept)
        add(*batch)
    assert ids(home.rows("/feed/new")) == [1, 2, 3, 4]


def test_a_link_that_leads_elsewhere_is_another_source(home):
    home.write("a.csv", "id\n5\n6\n")
    home.write("b.csv", "id\n1\n7\n")
    sheets = {"t": {"link": "/l", "track": "id", "keep": True}}
    home.apply(links={"/l": {"source": "a.csv"}}, workbooks={"/w": {"sheets": sheets}})
    home.run("/w")
    home.apply(links={"/l": {"source": "b.csv"}})
    assert "another source" in home.failure("/w")
    home.run("/w", "--reset")
    assert ids(home.rows("/w/t")) == [1, 7]
