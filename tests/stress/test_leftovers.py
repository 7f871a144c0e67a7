"""What the soak has found, each in a case that does not depend on chance."""

import threading
from concurrent.futures import ThreadPoolExecutor

from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import wait_until
from tests.sinks.targets import mysql
from tests.stress.footprint import open_files


def test_a_burst_of_requests_leaves_few_connections_to_the_catalog(home):
    may_end = threading.Event()

    def slow_body():
        yield b"id\n"
        may_end.wait(60)

    with home.serving() as admin, ThreadPoolExecutor(20) as pool:

        def connections():
            return sum(name.endswith("catalog.db-wal") for name in open_files(admin.server))

        replies = pool.map(
            lambda _: admin.post("uploads", params={"path": "/t.csv"}, content=slow_body()),
            range(20),
        )
        wait_until(lambda: connections() >= 20)
        may_end.set()
        assert all(reply.is_success for reply in replies)
        wait_until(lambda: connections() <= 6)


def test_the_empty_folder_of_a_killed_process_is_cleared(home):
    home.write("t.csv", "id\n1\n")
    home.apply(imports={"/t": {"source": "t.csv"}})
    (home.folder / "tmp" / ".wharf-work-killed").mkdir(parents=True)
    home.run("/t")
    assert list((home.folder / "tmp").iterdir()) == []


def test_mysql_is_tried_again_if_it_goes_away_in_the_handshake_of_tls(request, wharf):
    table = mysql.make(request)
    client_hello = Cut(b"\x16\x03\x01")
    with cutting_proxy(table.server.port, client_hello) as port:
        url = f"mysql://root@127.0.0.1:{port}/{table.database}"
        report = wharf.export(wharf.write("t.csv", "id\n1\n"), url, "--retry=1", "--retry-delay=0s")
    assert (report["retries"], list(table.query("SELECT id FROM t"))) == (1, [(1,)])
