"""Jobs that write Tableau's extracts, and that encode rows for the document services."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.data import Shape, generate
from bench.measure import Command, Contender, Job, Timing, run_process, run_with_memory
from harness.hyper import HYPERD, attached, quoted, running_hyper

TABLE = 'x."Extract"."Extract"'


class SlowService(BaseHTTPRequestHandler):
    """Passes for both Power BI and MapR-DB, and takes its time over each request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(0.005 if self.command == "POST" else 0)
        groups = [{"id": "1", "name": "w"}] * self.path.endswith("skip=0")
        body = json.dumps({"token": "t", "access_token": "t", "id": "1", "value": groups}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = serve

    def log_message(self, *_: object) -> None:
        pass


@dataclass
class ServiceJobs:
    wharf: Path
    scratch: Path
    data: Path
    cleanup: ExitStack

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        for name in ("mixed", "text"):
            for kind, goal in (("parquet", 1 / 1.15), ("csv", 1)):
                yield f"hyper {name} {kind}", partial(self.to_hyper, shapes[name], kind, goal)
        for service in ("powerbi", "maprdb"):
            yield f"documents {service}", partial(self.encode, shapes["mixed"], service)

    def to_hyper(self, shape: Shape, kind: str, goal: float) -> Job:
        """Both sides start the engine, and close the file."""
        source, target = (
            generate(shape, kind, self.data).resolve(),
            self.scratch.resolve() / "t.hyper",
        )
        types = ",".join(
            f"{c.name}=decimal{c.sql_type[7:]}" for c in shape.columns if "numeric" in c.sql_type
        )
        export: Command = [
            "env",
            f"WHARF_HYPERD={HYPERD}",
            self.wharf,
            "export",
            source,
            target,
            *(["--type", types] if types else []),
        ]

        header = ", HEADER" if kind == "csv" else ""

        def copy() -> Timing:
            start = time.perf_counter()
            with running_hyper() as engine:
                engine.execute(f"CREATE DATABASE {quoted(target)}")
                with attached(engine, x=target):
                    engine.execute('CREATE SCHEMA x."Extract"')
                    engine.execute(f"CREATE TABLE {TABLE} ({shape.definition()})")
                    engine.execute(f"COPY {TABLE} FROM '{source}' (FORMAT {kind}{header})")
                return Timing(time.perf_counter() - start)

        def digest() -> object:
            sums = ", ".join(
                f"count(DISTINCT {c.name}), max({c.name}::text)" for c in shape.columns
            )
            with running_hyper() as engine, attached(engine, x=target):
                return engine.execute(f"SELECT count(*), {sums} FROM {TABLE}").fetchone()

        def contender(name: str, run: Callable[[], Timing]) -> Contender:
            return Contender(
                name,
                run,
                partial(target.unlink, missing_ok=True),
                digest,
                lambda: target.stat().st_size,
            )

        return Job(
            f"{shape.name}: {kind} to hyper",
            contender("wharf", partial(run_process, export)),
            [contender("Hyper's COPY", copy)],
            goal,
        )

    def encode(self, shape: Shape, service: str) -> Job:
        """A dry run reads, checks and encodes every row, here on one core."""
        command = ["taskset", "--cpu-list", "0", *self._export(shape, service), "--dry-run"]
        ours = Contender("wharf", partial(run_process, command), lambda: None, lambda: None)
        return Job(f"{shape.rows:,} rows encoded for {service} on one core", ours, [])

    def memory(self, shape: Shape) -> Timing:
        return run_with_memory(self._export(shape, "maprdb"))

    def _export(self, shape: Shape, service: str) -> list[str | Path]:
        here = f"127.0.0.1:{self._port}"
        targets = {
            "powerbi": [
                f"powerbi://a:b@w/d?tenant=t&api=http://{here}&login=http://{here}",
                "--table",
                "t",
            ],
            "maprdb": [f"maprdb+http://a:b@{here}/t", "--key", "id", "--mode", "upsert"],
        }
        return [
            self.wharf,
            "export",
            generate(shape, "parquet", self.data),
            *targets[service],
            "--round",
            "--state",
            self.scratch,
        ]

    @cached_property
    def _port(self) -> int:
        server = self.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), SlowService))
        threading.Thread(target=server.serve_forever).start()
        self.cleanup.callback(server.shutdown)
        return server.server_address[1]
