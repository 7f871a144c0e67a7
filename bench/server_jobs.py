"""What the server adds: to a job, to a download, and to its own calls as its catalog grows."""

import http.client
import json
import os
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bench.data import Shape, generate
from bench.measure import Command, Contender, Job, Timing, run_process, run_with_memory
from harness.server import running_server

CLIENTS = 50
CALLS = 40


class Instance:
    """A server with a home of its own, and an admin."""

    def __init__(self, wharf: Path, home: Path, cleanup: ExitStack) -> None:
        self.wharf, self.home = wharf, home
        self.env = os.environ | {"WHARF_HOME": str(home)}
        self.command("user", "add", "admin", "--group", "system-admin")
        self.headers = {"Authorization": "Bearer " + self.command("token", "admin").strip()}
        (home / "wharf.toml").write_text("rest.download-data.records-max = 0\n")
        self.server = cleanup.enter_context(running_server(wharf, self.env))

    def command(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.check_output(
            [self.wharf, *arguments], input=stdin, env=self.env, text=True
        )

    def apply(self, section: str, definitions: dict[str, Any], *options: str) -> int:
        """Returns the id of the first."""
        printed = self.command(
            "apply", "-", "--json", *options, stdin=json.dumps({section: definitions})
        )
        return int(json.loads(printed)["items"][0]["id"])

    def connect(self) -> "closing[http.client.HTTPConnection]":
        return closing(http.client.HTTPConnection(urlsplit(self.server.url).netloc))

    def call(self, connection: http.client.HTTPConnection, method: str, path: str) -> Timing:
        start = time.perf_counter()
        connection.request(method, f"/api/v1/{path}", headers=self.headers)
        reply, block = connection.getresponse(), bytearray(1 << 20)
        while reply.readinto(block):
            pass
        assert reply.status < 300, block[:300]
        return Timing(time.perf_counter() - start)

    def once(self, method: str, path: str) -> Timing:
        with self.connect() as connection:
            return self.call(connection, method, path)

    def crowded(self, path: str) -> Timing:
        """The median time of a call, among many clients."""

        def client(_: int) -> list[float]:
            with self.connect() as connection:
                return [self.call(connection, "GET", path).seconds for _ in range(CALLS)]

        with ThreadPoolExecutor(CLIENTS) as pool:
            return Timing(statistics.median(sum(pool.map(client, range(CLIENTS)), [])))


def unchecked(name: str, run: Callable[[], Timing]) -> Contender:
    return Contender(name, run, lambda: None, lambda: None)


@dataclass
class ServerJobs:
    wharf: Path
    scratch: Path
    data: Path
    cleanup: ExitStack

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        for name in ("small", "mixed"):
            yield "server job", partial(self.job, shapes[name])
        for path in ("objects?kind=job", "runs", "runs?object=1", "runs/1"):
            yield "server calls", partial(self.calls, path)
        yield "server download", partial(self.download, shapes["mixed"])
        for call in ("preview", "rows"):
            yield "server preview", partial(self.preview, call, shapes["tenfold"], shapes["mixed"])

    def job(self, shape: Shape) -> Job:
        source, target = generate(shape, "csv", self.data), self.scratch / "job.db"
        job = self._plain.apply(
            "jobs", {f"/{shape.name}": {"source": str(source), "target": str(target), "table": "t"}}
        )

        def count() -> object:
            with closing(sqlite3.connect(target)) as database:
                return database.execute("SELECT count(*), sum(id) FROM t").fetchall()

        reset = partial(target.unlink, missing_ok=True)
        export: Command = [self.wharf, "export", source, target, "--table", "t"]
        return Job(
            f"{shape.rows:,} rows: a job through the server",
            Contender(
                "wharf",
                partial(self._plain.once, "POST", f"objects/{job}/runs?wait=600"),
                reset,
                count,
            ),
            [Contender("wharf export", partial(run_process, export), reset, count)],
            repeats=3,
        )

    def calls(self, path: str) -> Job:
        return Job(
            f"GET {path}, with 10,000 jobs, 100,000 runs and {CLIENTS} clients",
            unchecked("wharf", partial(self._full.crowded, path)),
            [unchecked("with one of each", partial(self._empty.crowded, path))],
            1 / 5,
        )

    def download(self, shape: Shape) -> Job:
        export: Command = [
            self.wharf,
            "export",
            generate(shape, "parquet", self.data),
            self.scratch / "t.csv",
            "--mode",
            "overwrite",
        ]
        export = [*export, "--spreadsheet-safe", "--date-pattern", "yyyy-MM-dd hh:mm:ss a"]
        return Job(
            f"{shape.rows:,} rows: a download as CSV",
            unchecked(
                "wharf", partial(self._plain.once, "GET", f"objects/{self._stored(shape)}/download")
            ),
            [unchecked("wharf export", partial(run_process, export))],
            0.8,
        )

    def preview(self, call: str, large: Shape, small: Shape) -> Job:
        ours, theirs = (
            partial(self._plain.once, "GET", f"objects/{self._stored(shape)}/{call}")
            for shape in (large, small)
        )
        return Job(
            f"GET {call} of {large.rows:,} rows",
            unchecked("wharf", ours),
            [unchecked(f"of {small.rows:,}", theirs)],
            repeats=3,
        )

    def memory(self, shape: Shape) -> Timing:
        """Of the process that the server starts for a download, run by itself."""
        self._stored(shape)
        return run_with_memory(
            [
                "env",
                f"WHARF_HOME={self._plain.home}",
                self.wharf,
                "download",
                f"/stored/{shape.name}",
                "-",
            ]
        )

    def _stored(self, shape: Shape) -> int:
        source = {"source": str(generate(shape, "parquet", self.data))}
        return self._plain.apply("imports", {f"/stored/{shape.name}": source}, "--run")

    @cached_property
    def _plain(self) -> Instance:
        return Instance(self.wharf, self.scratch / "plain", self.cleanup)

    def _with_jobs(self, name: str, count: int) -> Instance:
        instance = Instance(self.wharf, self.scratch / name, self.cleanup)
        (self.scratch / "one.csv").write_text("id\n1\n")
        job = {"source": str(self.scratch / "one.csv"), "target": str(self.scratch / "one.db")}
        instance.apply("jobs", {"/first": job}, "--run")
        instance.apply(
            "jobs", {"/first": job} | {f"/f{n % 100}/j{n}": job for n in range(1, count)}
        )
        return instance

    @cached_property
    def _empty(self) -> Instance:
        return self._with_jobs("empty", 1)

    @cached_property
    def _full(self) -> Instance:
        """Its history is one real run, copied ten times for each job."""
        instance = self._with_jobs("full", 10_000)
        with closing(sqlite3.connect(instance.home / "catalog.db", autocommit=True)) as catalog:
            columns = "status, cause, arguments, queued_at, started_at, ended_at, rows, report"
            catalog.execute(
                f"INSERT INTO runs (object, {columns}) SELECT o.id, {columns}"
                " FROM (SELECT * FROM runs) CROSS JOIN json_each('[0,1,2,3,4,5,6,7,8,9]')"
                " CROSS JOIN objects o WHERE o.kind = 'job'"
            )
        return instance
