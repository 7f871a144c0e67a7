"""Jobs that load PostgreSQL."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psycopg

from bench.data import INDEXED_COLUMNS, Shape, generate, shuffled, with_floats
from bench.measure import PEERS, Command, Contender, Job, Timing, run_process, run_with_memory


def psql(url: str, *commands: str) -> Command:
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    if len(commands) > 1:
        options.append("--single-transaction")
    return ["psql", *options, url, *(f"--command={command}" for command in commands)]


@dataclass(frozen=True)
class PostgresJobs:
    wharf: Path
    url: str
    data: Path

    def against_psql(self, shape: Shape, extension: str, goal: float | None, create: bool) -> Job:
        source = generate(shape, extension, self.data)
        psql = self.psql(self.copy(shape, "t"))
        return Job(
            f"{shape.name}: {extension} into {'a new' if create else 'a'} PostgreSQL table",
            self._contender("wharf", shape, lambda: run_process(self.export(source)), create),
            [self._contender(r"psql \copy", shape, lambda: run_process(psql))],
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
            self._contender("wharf", shape, lambda: run_process(self.export(source))),
            [self._contender("ADBC", shape, ingest)],
            goal,
        )

    def overwrite_indexed(self, shape: Shape, goal: float) -> Job:
        rows = shuffled(shape)
        export = [*self.export(generate(rows, "parquet", self.data)), "--mode", "overwrite"]
        psql = self.psql("TRUNCATE t", self.copy(rows, "t"))
        prepare = partial(self.fill_indexed, shuffled(shape, rows=1000))
        return self._pair(
            "overwrite of an indexed", rows, prepare, export, "TRUNCATE, \\copy", psql, goal
        )

    def upsert_indexed(self, shape: Shape, changed: int, rows: int, goal: float) -> Job:
        sent = shuffled(shape, changed, rows)
        export = [*self.export(generate(sent, "csv", self.data)), "--mode", "upsert"]
        psql = self.on_conflict(sent)
        prepare = partial(self.fill_indexed, shuffled(shape))
        name = f"upsert of {rows:,} rows, {changed}% changed, into an indexed"
        return self._pair(name, sent, prepare, export, "\\copy, ON CONFLICT", psql, goal)

    def memory(self, shape: Shape, extension: str) -> Timing:
        source = generate(shape, extension, self.data)
        self.reset(shape, create=False)
        timing = run_with_memory(self.export(source))
        with psycopg.connect(self.url) as connection:
            if connection.execute("SELECT count(*) FROM t").fetchone() != (shape.rows,):
                raise SystemExit(f"{source.name}: rows are missing")
        return timing

    def _pair(
        self,
        name: str,
        shape: Shape,
        prepare: Callable[[], None],
        export: Command,
        peer: str,
        psql: Command,
        goal: float,
    ) -> Job:
        digest = partial(self.digest, shape)
        return Job(
            f"mixed: {name} PostgreSQL table",
            Contender("wharf", partial(run_process, export), prepare, digest),
            [Contender(peer, partial(run_process, psql), prepare, digest)],
            goal,
        )

    def psql(self, *commands: str) -> Command:
        return psql(self.url, *commands)

    def on_conflict(self, sent: Shape) -> Command:
        updates = ", ".join(f"{c.name} = excluded.{c.name}" for c in sent.columns[1:])
        merge = f"INSERT INTO t TABLE s ON CONFLICT (id) DO UPDATE SET {updates}"
        return self.psql("CREATE TEMPORARY TABLE s (LIKE t)", self.copy(sent, "s"), merge)

    def copy(self, shape: Shape, table: str) -> str:
        return rf"\copy {table} FROM '{generate(shape, 'csv', self.data)}' CSV HEADER"

    def fill_indexed(self, shape: Shape) -> None:
        self.reset(shape, create=False)
        indexes = [f"CREATE INDEX ON t ({column})" for column in INDEXED_COLUMNS]
        key = "ALTER TABLE t ADD PRIMARY KEY (id)"
        fill = ["TRUNCATE t", self.copy(shape, "t") + " FREEZE", key, *indexes, "ANALYZE t"]
        run_process(self.psql(*fill))
        run_process(self.psql("CHECKPOINT"))

    def export(self, source: Path) -> Command:
        return [self.wharf, "export", source, self.url, "--table", "t"]

    def _contender(
        self, name: str, shape: Shape, run: Callable[[], Timing], create: bool = False
    ) -> Contender:
        return Contender(name, run, lambda: self.reset(shape, create), lambda: self.digest(shape))

    def reset(self, shape: Shape, create: bool) -> None:
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("DROP TABLE IF EXISTS t")
            if not create:
                connection.execute(f"CREATE TABLE t ({shape.definition()})")
            connection.execute("CHECKPOINT")

    def digest(self, shape: Shape) -> object:
        row = ", ".join(f"{column.name}::{column.sql_type}" for column in shape.columns)
        with psycopg.connect(self.url) as connection:
            query = f"SELECT count(*), sum(hashtextextended(ROW({row})::text, 0)) FROM t"
            return connection.execute(query).fetchone()
