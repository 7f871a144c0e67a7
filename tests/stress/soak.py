"""Keeps a server busy through kills and restarts, and then checks its targets and its footprint.

The seed fixes the data and the order of events. Where a blow lands depends on the machine.
"""

import argparse
import io
import itertools
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow.parquet as pq

from harness.mysql import running_mysql
from harness.postgres import running_postgres
from tests.program import Wharf
from tests.server.home import Client, Home
from tests.sinks.runs import wait_until
from tests.stress import stores
from tests.stress.footprint import Footprint, litter_among, litter_in_home, open_files
from tests.stress.workload import CHANGES, ROUTES, Workload

#: Commits outlast the death of the process, though not of the machine.
MYSQL_SETTINGS = {
    "innodb-flush-log-at-trx-commit": "2",
    "innodb-flush-method": "nosync",
    "innodb-doublewrite": "OFF",
    "performance-schema": "OFF",
    "skip-log-bin": "ON",
}
#: What a kill, a cancel or a database that is down may cause.
EXCUSED_CODES = {"unavailable", "cancelled", "outcome_unknown"}
#: The allocator keeps some pages of each thread, and the catalog's cache fills.
MEMORY_SLACK_KIB = 4096
#: The server has five uses of its own. `browse` adds five, and a sixth that may be ending. Six
#: connections stay open with their logs, and all share one index.
MOST_CATALOG_DESCRIPTORS = 11 + 6 + 1


class Soak:
    def __init__(self, home, database_servers, workload, chance, stack):
        self.home = home
        self.events = Counter()
        self.endings = Counter()
        #: A line for each thing that was not as it should be.
        self.faults = []
        self._database_servers = database_servers
        self._workload = workload
        self._chance = chance
        self._temporary = home.wharf.folder / "tmp"
        self._temporary.mkdir()
        home.wharf.env["TMPDIR"] = str(self._temporary)
        self._server_errors = home.wharf.folder / "server-errors"
        self._errors = stack.enter_context(self._server_errors.open("ab"))
        self._serving = stack.enter_context(ExitStack())
        self._admin = self._serving.enter_context(home.serving(self._errors))
        self.run_everything()

    def work(self):
        """One step of ordinary use. The clock goes on to the next third of a minute."""
        self._workload.change_a_source()
        self.home.advance(seconds=20 - self.home.time.second % 20)
        self._admin.run(self._chance.choice(self._workload.starts), wait=0)

    def troubles(self, spares_server):
        """Each of them once, in a new order."""
        some = [self.kill_workers, self.cancel, self.browse, self.upload]
        if not spares_server:
            some += [self.kill_server, self.kill_server_and_workers, self.stop_server]
        self._chance.shuffle(some)
        return some

    def kill_workers(self):
        self._catch_runs()
        self.events["workers killed"] += self._admin.server.kill_children()
        self._admin.server.process.send_signal(signal.SIGCONT)

    def cancel(self):
        for run in self._catch_runs():
            # 409 is for one that has ended.
            reply = self._admin.post(f"runs/{run}/cancel")
            assert reply.status_code in (200, 409), reply.text
            self.events["cancels"] += reply.is_success

    def kill_server(self):
        self._replace_server("servers killed", lambda server: server.kill(with_workers=False))

    def kill_server_and_workers(self):
        self._replace_server("servers killed", lambda server: server.kill(with_workers=True))

    def stop_server(self):
        self._replace_server("servers stopped", lambda server: server.process.terminate())

    def restart_database(self, name):
        self._catch_runs(name)
        self._database_servers[name].stop()
        self._database_servers[name].start()
        self.events[f"restarts of {name}"] += 1

    def browse(self):
        """Downloads and previews, at once, of a workbook whose result is being replaced."""
        path = f"objects/{self._admin.id_of('/report')}"
        self._admin.run("/report", wait=0)
        requests = [
            ("download", {"format": "csv"}),
            ("download", {"format": "parquet"}),
            ("preview", {}),
            ("rows", {}),
        ]

        def get(request):
            return client.get(f"{path}/{request[0]}", params={"sheet": "copy"} | request[1])

        with (
            Client(self._admin.server.url, self.home.admin_token) as client,
            ThreadPoolExecutor(len(requests)) as pool,
        ):
            replies = pool.map(get, requests)
            with client.stream("GET", f"{path}/download?sheet=copy&format=xlsx"):
                pass  # The client leaves without reading it.
            text, parquet, *others = replies
        for reply in (text, parquet, *others):
            assert reply.is_success, reply.text
        source = set(self._workload.expected("postgres", "events"))
        for rows in (
            stores.rows_of_csv(text.content.decode("utf-8-sig").splitlines()),
            stores.rows_of_table(pq.read_table(io.BytesIO(parquet.content))),
        ):
            if not rows or len(source.intersection(rows)) != len(rows):
                self.faults.append("a download was empty, or had doubled or stray rows")
        self.events["downloads and previews"] += len(requests) + 1

    def upload(self):
        text = f"id\n{self._chance.randrange(1000)}\n"
        reply = self._admin.post("uploads", params={"path": "/upload.csv"}, content=text)
        assert reply.is_success, reply.text
        self.events["uploads"] += 1

    def run_everything(self):
        """With no trouble about, every run must succeed."""
        self._settle()
        before = max((run["id"] for run in self._runs(limit=1)), default=0)
        for path in self._workload.starts:
            self._admin.run(path, wait=0)
        self._settle()
        for run in itertools.takewhile(lambda run: run["id"] > before, self._runs()):
            if run["status"] != "done":
                self.faults.append(f"{run['path']} does not recover: {self._error_of(run)}")
        self.faults += self._workload.differences()

    def footprint(self):
        """Of a server with nothing to do, and one client."""
        self._settle()
        samples = []

        def is_steady():
            self._admin.call("GET", "status")
            samples.append(Footprint.of(self._admin.server))
            time.sleep(0.25)
            return len(samples) >= 4 and len(set(samples[-4:])) == 1

        wait_until(is_steady)
        return samples[-1]

    def check_the_end(self):
        self.run_everything()
        for run in self._runs():
            self.endings[run["status"]] += 1
            if run["status"] != "done" and self._error_of(run)["code"] not in EXCUSED_CODES:
                self.faults.append(f"run {run['id']} of {run['path']}: {self._error_of(run)}")
        # Results are swept in the background.
        deadline = time.monotonic() + 10
        while self._litter() and time.monotonic() < deadline:
            time.sleep(0.1)
        self.faults += [f"{path} is left" for path in self._litter()]
        records = [path for path in self.home.folder.glob("changes/**/*") if path.is_file()]
        if len(records) != sum(route.options is CHANGES for route in ROUTES.values()):
            self.faults.append(f"the records of --changes are {records}")
        self.faults += self._server_errors.read_text().splitlines()
        self.events["rows compared"] = self._workload.row_count()

    def _litter(self):
        return [
            *self._temporary.iterdir(),
            *litter_among(self.home.files),
            *litter_in_home(self.home.folder),
            *(name for name in open_files(self._admin.server) if name.endswith("(deleted)")),
        ]

    def _catch_runs(self, name=""):
        """Orders runs with `name` in their paths. Returns their ids when they are under way."""
        paths = self._chance.sample([path for path in self._workload.starts if name in path], 3)
        runs = [self._admin.run(path, wait=0)["id"] for path in paths]
        time.sleep(self._chance.uniform(0, 0.4) ** 2)
        return runs

    def _replace_server(self, event, end):
        self._catch_runs()
        end(self._admin.server)
        self._serving.close()
        self._admin = self._serving.enter_context(self.home.serving(self._errors))
        self.events[event] += 1

    def _runs(self, limit=None, **filters):
        """Latest first: all, or one page of `limit`."""
        while True:
            page = self._admin.get("runs", params={"limit": limit or 200} | filters).json()
            yield from page["items"]
            if limit or "next" not in page:
                return
            filters["after"] = page["next"]

    def _error_of(self, run):
        return self._admin.call("GET", f"runs/{run['id']}")["report"]["error"]

    def _settle(self):
        deadline = time.monotonic() + 60
        while True:
            time.sleep(0.25)
            # A run that ends between two looks may queue another.
            active = [
                run
                for status in ("queued", "running", "queued", "running")
                for run in self._runs(status=status)
            ]
            if not active:
                return
            # A run that is to be tried again waits for the clock.
            if all(run["status"] == "queued" for run in active):
                self.home.advance(seconds=1)
            assert time.monotonic() < deadline, "\n".join(
                [*map(self._account_of, active), self._server_errors.read_text()]
            )

    def _account_of(self, run):
        path = f"runs/{run['id']}"
        return self._admin.get(path).text + "\n" + self._admin.get(f"{path}/log").text


@contextmanager
def soaking(wharf, seed):
    """Gives a `Soak` whose targets have had their first run."""
    with ExitStack() as stack:
        postgres = stack.enter_context(running_postgres({"fsync": "off"}))
        mysql = stack.enter_context(running_mysql(MYSQL_SETTINGS))
        stores.mysql_database(mysql, "mysql").sql("CREATE DATABASE soak")
        home = Home(wharf)
        databases = {
            "postgres": stores.postgres_database(postgres.url()),
            "mysql": stores.mysql_database(mysql, "soak"),
            "sqlite": stores.sqlite_database(home.files / "soak.db"),
        }
        chance = random.Random(seed)
        workload = Workload(home, databases, chance)
        yield Soak(home, {"postgres": postgres, "mysql": mysql}, workload, chance, stack)


def keep_up(soak, seconds, spares_server):
    """The pauses keep it to about a third of a core."""
    end = time.monotonic() + seconds
    for database in itertools.cycle(["postgres", None, None, "mysql", None, None]):
        for trouble in soak.troubles(spares_server):
            for step in (soak.work, soak.work, trouble):
                step()
                time.sleep(0.7)
            if time.monotonic() > end:
                return
        if database:
            soak.restart_database(database)


def growth(first, last):
    """A line for each measure that has not come back."""
    limits = vars(first) | {
        "memory_kib": first.memory_kib + MEMORY_SLACK_KIB,
        "catalog_descriptors": MOST_CATALOG_DESCRIPTORS,
    }
    for measure, limit in limits.items():
        if getattr(last, measure) > limit:
            yield f"{measure} went from {getattr(first, measure)} to {getattr(last, measure)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    program = Path(os.environ.get("WHARF", "build/release/bin/wharf")).absolute()
    seconds = arguments.minutes * 60
    start = time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="wharf-soak-") as folder,
        soaking(Wharf(program, Path(folder)), arguments.seed) as soak,
    ):
        keep_up(soak, seconds * 0.35, spares_server=False)
        soak.kill_server_and_workers()
        soak.run_everything()
        soak.browse()
        first = soak.footprint()
        print(f"The last server began with {first}", flush=True)
        keep_up(soak, seconds * 0.65, spares_server=True)
        soak.check_the_end()
        last = soak.footprint()
        print(f"The last server ended with {last}")
    for name, count in [*soak.events.items(), *((f"runs {s}", n) for s, n in soak.endings.items())]:
        print(f"{count:>9,} {name}")
    print(f"{sum(os.times()[:4]) / (time.monotonic() - start):>9.2f} cores on average")
    faults = [*soak.faults, *growth(first, last)]
    print("\n".join(f"fault: {fault}" for fault in faults) or "No faults.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
