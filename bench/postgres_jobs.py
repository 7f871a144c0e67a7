"""Jobs that load PostgreSQL."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psycopg

from bench.data import Shape, generate, with_floats
from bench.measure import PEERS, Command, Contender, Job, Timing, run_process, run_with_memory


@dataclass(frozen=True)
class PostgresJobs:
    wharf: Path
    url: str
    data: Path

    def against_psql(self, shape: Shape, extension: str, goal: float | None, create: bool) -> Job:
        source = generate(shape, extension, self.data)
        copy = rf"\copy t FROM '{generate(shape, 'csv', self.data)}' CSV HEADER"
        psql = ["psql", "--no-psqlrc", "--quiet", self.url, "--command", copy]
        return Job(
            f"{shape.name}: {extension} into {'a new' if create else 'a'} PostgreSQL table",
            self._contender("wharf", shape, lambda: run_process(self._export(source)), create),
            self._contender(r"psql \copy", shape, lambda: run_process(psql)),
            goal,
            repeats=10 if shape.rows <= 1000 else 1,
        )

    def against_adbc(self, shape: Shape, goal: float) -> Job:
        shape = with_floats(shape)
        source = generate(shape, "parquet", self.data)
        script = Path(__file__).with_name("adbc_ingest.py")

        def ingest() -> Timing:
            command: Command = [PEERS / "python", script, source, self.url, "t"]
            return Timing(float(subprocess.run(command, check=True, capture_output=True).stdout))

        return Job(
            f"{shape.name}: parquet into a PostgreSQL table",
            self._contender("wharf", shape, lambda: run_process(self._export(source))),
            self._contender("ADBC", shape, ingest),
            goal,
        )

    def memory(self, shape: Shape, extension: str) -> Timing:
        source = generate(shape, extension, self.data)
        self._reset(shape, create=False)
        timing = run_with_memory(self._export(source))
        with psycopg.connect(self.url) as connection:
            if connection.execute("SELECT count(*) FROM t").fetchone() != (shape.rows,):
                raise SystemExit(f"{source.name}: rows are missing")
        return timing

    def _export(self, source: Path) -> Command:
        return [self.wharf, "export", source, self.url, "--table", "t"]

    def _contender(
        self, name: str, shape: Shape, run: Callable[[], Timing], create: bool = False
    ) -> Contender:
        return Contender(name, run, lambda: self._reset(shape, create), lambda: self._digest(shape))

    def _reset(self, shape: Shape, create: bool) -> None:
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("DROP TABLE IF EXISTS t")
            if not create:
                connection.execute(f"CREATE TABLE t ({shape.definition()})")
            connection.execute("CHECKPOINT")

    def _digest(self, shape: Shape) -> object:
        row = ", ".join(f"{column.name}::{column.sql_type}" for column in shape.columns)
        with psycopg.connect(self.url) as connection:
            query = f"SELECT count(*), sum(hashtextextended(ROW({row})::text, 0)) FROM t"
            return connection.execute(query).fetchone()
