"""The catalog and the results of each release open whole, and its jobs carry on."""

import psycopg

from tests.released.conftest import SETS
from tests.server.home import Client

ORDERS = [
    (1, 10.5, "2025-03-01 10:00:00", "süß"),
    (2, 0.01, "2025-03-01 11:00:00", None),
    (4, 7, "2025-03-01 11:00:00", 'a "b"'),
    (5, 99.99, "2025-03-01 12:30:00.250", ""),
]


def cut_to(shape, value):
    """`value` without the members that a later version has added."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return {name: cut_to(shape[name], value[name]) for name in shape if name in value}
    if isinstance(shape, list) and isinstance(value, list) and len(shape) == len(value):
        return list(map(cut_to, shape, value))
    return value


def test_this_version_has_a_set(wharf):
    version = wharf.run("--version").stdout.split()[1]
    assert version.rsplit(".", 1)[0] in [path.name for path in SETS], "run tools/released_set.py"


def test_objects_runs_and_accounts_are_as_they_were(home, manifest):
    with home.started() as server, Client(server.url, manifest["token"]) as admin:
        for path, reply in manifest["replies"].items():
            assert cut_to(reply, admin.call("GET", path)) == reply
        (run,) = admin.runs("/sales/daily")
        assert "orders: 4 new rows" in admin.get(f"runs/{run['id']}/log").text


def test_a_password_its_rights_and_a_link_still_hold(home, manifest):
    with home.started() as server, Client(server.url) as ann:
        feed = ann.get(f"{server.url}/feeds/{manifest['feed']}")
        assert feed.text == "orders,total\n4,117.50\n"
        ann.call("POST", "session", {"name": "ann", "password": "not this one"}, 401)
        ann.call("POST", "session", {"name": "ann", "password": manifest["password"]})
        seen = {run["path"] for run in ann.call("GET", "runs")["items"]}
    assert seen == {"/sales/regions", "/sales/daily", "/sales/out"}


def test_a_sealed_secret_logs_in(home, manifest, postgres_server):
    home.wharf.env["PGPORT"] = str(postgres_server.port)
    with psycopg.connect(postgres_server.url(), autocommit=True) as admin:
        admin.execute("CREATE ROLE reader LOGIN PASSWORD 'another'")
        try:
            assert "authentication failed" in home.command("connection", "test", "sealed", status=1)
            admin.execute(f"ALTER ROLE reader PASSWORD '{manifest['secret']}'")
            home.command("connection", "test", "sealed")
        finally:
            admin.execute("DROP ROLE reader")


def test_results_have_their_rows(home, manifest):
    assert home.rows("/sales/daily/orders") == ORDERS
    assert home.rows("/sales/daily/totals") == [(4, 117.5)]
    assert home.rows("/sales/regions") == [("DE", "Europe")]


def test_a_workbook_and_its_job_carry_on(home, in_place):
    home.sql("shop.db", "INSERT INTO orders (id, total) VALUES (3, 1), (6, 2)")
    runs = home.json("run", "/sales/daily")["runs"]
    assert [(run["path"], run["status"]) for run in runs] == [
        ("/sales/daily", "done"),
        ("/sales/out", "done"),
    ]
    assert home.sql("out.db", "SELECT id FROM from_job ORDER BY id") == [(n,) for n in range(1, 7)]
    assert home.rows("/sales/daily/totals") == [(6, 120.5)]
