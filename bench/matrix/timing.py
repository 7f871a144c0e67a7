"""Times the cells of the matrix, and checks what each contender left."""

import math
import os
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bench.data import Shape, generate
from bench.matrix.cells import FILES, REWRITE, Cell
from bench.matrix.databases import HiveTable, Mysql, Postgres, Sqlite
from bench.matrix.endpoint import Endpoint, Options, Workplace, digest
from bench.matrix.files import S3, Extract, File, Folder
from bench.matrix.peers import Run, native_peers
from bench.matrix.shapes import edge_shapes, outdated, spoiled
from bench.measure import Command, Contender, Job, Timing, compare, run_process, run_with_memory
from bench.server_jobs import Instance

#: A cell is not repeated once its runs have taken this long.
ENOUGH_SECONDS = 2.5
#: Between files, a shape shows its costs only with this many times the rows.
FILE_FACTOR = 4
BEST_PATH = "Wharf from Parquet"
NO_PEER = "none that leaves the same rows"


@dataclass(frozen=True)
class Figure:
    cell: Cell
    seconds: float
    #: The fastest that left the right rows.
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


class Matrix:
    def __init__(self, place: Workplace, postgres_port: int, rows: int) -> None:
        self.place = place
        self.shapes = edge_shapes(rows)
        ends: list[Endpoint] = [
            *(File(kind, place) for kind in FILES),
            Folder("folder", place),
            S3("s3", place),
            Extract("hyper", place),
            Postgres("postgres", place, running_on=postgres_port),
            Postgres("odbc", place, running_on=postgres_port),
            Postgres("far-postgres", place, running_on=postgres_port, is_far=True),
            Mysql("mysql", place),
            Mysql("far-mysql", place, is_far=True),
            Sqlite("sqlite", place),
            HiveTable("hive", place),
        ]
        self.ends = {end.name: end for end in ends}

    def time(self, cell: Cell, runs: int) -> Figure:
        source, sink, shape = self.ends[cell.source], self.ends[cell.sink], self.shapes[cell.shape]
        if cell.group == "shapes" and {cell.source, cell.sink} <= set(FILES) and shape.rows > 10:
            shape = replace(shape, rows=shape.rows * FILE_FACTOR)
        mode = "upsert" if cell.mode == REWRITE else cell.mode
        old = None if mode == "append" else outdated(shape, 100 if cell.mode == REWRITE else 5)
        target = sink.target() | {"mode": mode}
        if cell.shape == "invalid":
            number = shape.columns[1]
            options = source.source(spoiled(shape)) | target
            options |= {"on-invalid": "drop", "type": f"{number.name}=integer"}
        else:
            options = source.source(shape) | target
        peers = native_peers(source, sink, shape, mode) or {
            BEST_PATH: self._command(self.ends["parquet"].source(shape) | target)
        }
        expected = self._digest(shape)

        def contender(name: str, run: Run) -> Contender:
            is_right: bool | None = None

            def checked() -> Timing:
                nonlocal is_right
                try:
                    timing = run()
                    if is_right is None:
                        is_right = digest(sink.read_back(shape), shape) == expected
                except Exception:
                    if name == "wharf":
                        raise
                    is_right = False
                if name == "wharf" and not is_right:
                    raise RuntimeError("the rows have changed")
                return timing if is_right else Timing(math.inf)

            return Contender(name, checked, partial(sink.reset, shape, old), lambda: None)

        ours = contender("wharf", self._interface(cell.interface, options))
        job = Job(str(cell), ours, [contender(name, run) for name, run in peers.items()])
        mine, theirs = compare(job, runs, ENOUGH_SECONDS)
        if theirs is None or math.isinf(theirs.seconds):
            return Figure(cell, mine.seconds, NO_PEER, math.nan)
        return Figure(cell, mine.seconds, theirs.name, theirs.seconds)

    def measure(self, source: str, sink: str, shape: Shape) -> Timing:
        """One append, with its peak memory."""
        end = self.ends[sink]
        options = self.ends[source].source(shape) | end.target()
        # The first run brings the source into the page cache, at either size.
        for _ in range(2):
            end.reset(shape, None)
            os.sync()
            timing = run_with_memory(self._export(options))
        if digest(end.read_back(shape), shape) != self._digest(shape):
            raise SystemExit(f"{source} to {sink}: the rows have changed")
        return timing

    def _digest(self, shape: Shape) -> object:
        return digest(f"'{generate(shape, 'parquet', self.place.data)}'", shape)

    @cached_property
    def _server(self) -> Instance:
        return Instance(self.place.wharf, self.place.scratch / "home", self.place.cleanup)

    def _export(self, options: Options) -> Command:
        flags = [f"--{name}={value}" for name, value in options.items()]
        flags = [flag for flag in flags if not flag.startswith(("--source=", "--target="))]
        return [self.place.wharf, "export", options["source"], options["target"], "--json", *flags]

    def _command(self, options: Options) -> Run:
        return partial(run_process, self._export(options), self.place.env, self.place.scratch)

    def _interface(self, interface: str, options: Options) -> Run:
        if interface == "command":
            return self._command(options)
        job = self._server.apply("jobs", {"/cell": options})
        if interface == "rest":
            return partial(self._server.once, "POST", f"objects/{job}/runs?wait=600")
        return partial(run_process, [self.place.wharf, "run", "/cell", "--json"], self._server.env)
