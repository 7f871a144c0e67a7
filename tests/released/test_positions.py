"""Exports carry on from the positions of each release, under the names that it gave them."""

import json

import pyarrow.dataset as ds
import pytest

from tests.sinks.targets.mysql import make as make_mysql_table
from tests.stress.stores import mysql_database, postgres_database, sqlite_database

#: One row turns up behind the greatest id, and one at the greatest time.
NEW_ORDERS = """INSERT INTO orders (id, at) VALUES
    (3, '2025-03-01 12:30:00.25'), (6, '2025-03-02 00:00:00')"""
ALL_IDS = [1, 2, 3, 4, 5, 6]


@pytest.fixture(params=["sqlite", "postgres", "mysql"])
def target(request, home, manifest):
    if request.param == "sqlite":
        return sqlite_database(home.files / "out.db")
    dump = (home.wharf.folder / f"{request.param}.sql").read_text()
    if request.param == "postgres":
        database = postgres_database(request.getfixturevalue("postgres_url"))
    else:
        table = make_mysql_table(request)
        database = mysql_database(table.server, table.database)
        # The dump's texts have MySQL's own quoting.
        dump = f"SET sql_mode = '';\n{dump}"
    database.sql(*filter(None, dump.split(";\n")))
    return database


def ids_in(target, table):
    return [number for (number,) in target.sql(f"SELECT id FROM {table} ORDER BY id")]


@pytest.fixture
def export(wharf, manifest, target, in_place):
    url = target.url.replace(str(wharf.folder / "files"), str(in_place))
    return lambda table: wharf.export(
        *manifest["source"], url, f"--table={table}", *manifest["to_tables"][table]
    )


def test_positions_are_listed(home, target):
    listed = json.dumps(home.json("state", target.url))
    for part in ("by_id-", "by_time-", "by_changes-", "2025-03-01 12:30:00.25"):
        assert part in listed


def test_a_table_gets_only_what_is_new(home, target, export):
    home.sql("shop.db", NEW_ORDERS)
    for table in ("by_id", "by_time"):
        assert export(table)["rows"]["written"] == 2
        assert ids_in(target, table) == ALL_IDS
    home.sql(
        "shop.db", "UPDATE orders SET note = 'x' WHERE id = 1; DELETE FROM orders WHERE id = 2"
    )
    report = export("by_changes")
    assert (report["rows"]["written"], report["rows"]["unchanged"], report["removed"]) == (3, 2, 1)
    assert ids_in(target, "by_changes") == [1, 3, 4, 5, 6]


@pytest.mark.parametrize("target", ["sqlite"], indirect=True)
def test_the_record_of_changes_is_used(export):
    """A server's record goes by its port, which differs from run to run."""
    report = export("by_changes")
    assert (report["rows"]["unchanged"], report.get("notes", [])) == (4, [])


def test_a_folder_gets_only_what_is_new(home, manifest, in_place):
    home.sql("shop.db", NEW_ORDERS)
    home.wharf.export(*manifest["source"], f"{in_place}/lake/", *manifest["to_folder"])
    assert sorted(ds.dataset(home.files / "lake").to_table()["id"].to_pylist()) == ALL_IDS
