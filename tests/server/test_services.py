"""Saved connections to the web services, against their stand-ins."""

from tests.services.conftest import engine, maprdb, powerbi, tableau  # noqa: F401
from tests.services.stand_in import PASSWORD


def test_increments_reach_tableau_once_by_a_connection_with_a_token(home, tableau):  # noqa: F811
    home.write("tableau.token", "pat==\n")
    url = tableau.url("Sales").replace("etl@", "")
    home.apply(
        connections={"bi": {"url": url, "token-name": "etl", "token": "${file:tableau.token}"}},
        imports={"/i": {"source": "t.csv", "track": "id"}},
        jobs={"/j": {"source": "sheet:/i", "target": "@bi/t", "schedule": "after-inputs"}},
    )
    for text in ("id\n1\n", "id\n1\n2\n", "id\n1\n2\n"):
        home.write("t.csv", text)
        home.run("/i")
    assert sorted(tableau.read()[1]) == [(1,), (2,)]


def test_a_connection_is_tested_by_signing_in(home, tableau, powerbi, maprdb):  # noqa: F811
    for url in (tableau.url("Sales"), powerbi.url(""), powerbi.url(), maprdb.url()):
        for password, status in ((PASSWORD, 0), ("wrong", 1)):
            home.apply(connections={"c": {"url": url, "password": password}})
            home.command("connection", "test", "c", status=status)
    assert (tableau.sources, powerbi.datasets, maprdb.tables) == ({}, {}, {})
