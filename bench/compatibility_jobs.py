"""What the front ends for Sqoop and Qubole add to the export that they stand for."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from bench.data import Shape, generate
from bench.measure import Command, Contender, Job, Timing, run_process
from bench.postgres_jobs import PostgresJobs
from bench.server_jobs import Instance

GOAL = 1 / 1.05
POLL_SECONDS = 0.02


@dataclass
class CompatibilityJobs:
    postgres: PostgresJobs
    scratch: Path
    cleanup: ExitStack

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        for name, goal in (("mixed", GOAL), ("small", None)):
            for label, run in (("sqoop", self._sqoop), ("qubole", self._qubole)):
                yield f"compatibility {label}", partial(self.job, shapes[name], label, run, goal)

    def job(
        self, shape: Shape, label: str, run: Callable[[Path], Timing], goal: float | None
    ) -> Job:
        postgres, folder = self.postgres, self._folder(shape)
        reset, digest = partial(postgres.reset, shape, False), partial(postgres.digest, shape)
        export: Command = [*postgres.export(folder), "--no-header"]
        return Job(
            f"{shape.rows:,} rows into PostgreSQL, as for {label.title()}",
            Contender("wharf", partial(run, folder), reset, digest),
            [Contender("wharf export", partial(run_process, export), reset, digest)],
            goal,
            repeats=3,
        )

    def _folder(self, shape: Shape) -> Path:
        """The shape's CSV without its header."""
        folder = self.scratch / "compatibility" / shape.name
        folder.mkdir(parents=True, exist_ok=True)
        text = generate(shape, "csv", self.postgres.data).read_bytes()
        (folder / "part-m-00000").write_bytes(text.partition(b"\n")[2])
        return folder

    def _sqoop(self, folder: Path) -> Timing:
        url = urlsplit(self.postgres.url)
        jdbc = f"jdbc:postgresql://{url.hostname}:{url.port}{url.path}?user={url.username}"
        flags: Command = ["--connect", jdbc, "--table", "t", "--export-dir", folder]
        return run_process([self.postgres.wharf, "sqoop", "export", *flags])

    def _qubole(self, folder: Path) -> Timing:
        """From the request until a poll sees that it is done."""
        client = self._client
        fields = {"command_type": "DbExportCommand", "mode": 2, "dbtap_id": 1, "db_table": "t"}
        start = time.perf_counter()
        command = client.post(
            "commands", json=fields | {"export_dir": str(folder), "fields_terminated_by": ","}
        ).json()
        while command["status"] in ("waiting", "running"):
            time.sleep(POLL_SECONDS)
            command = client.get(f"commands/{command['id']}").json()
        return Timing(time.perf_counter() - start)

    @cached_property
    def _client(self) -> httpx.Client:
        instance = Instance(self.postgres.wharf, self.scratch / "qubole", self.cleanup)
        instance.command("connection", "add", "shop", self.postgres.url, "--id", "1")
        instance.command("connection", "add", "files", str(self.scratch / "compatibility"))
        url = f"{instance.server.url}/api/v1.2/"
        client = httpx.Client(base_url=url, headers=instance.headers, trust_env=False)
        return self.cleanup.enter_context(client)
