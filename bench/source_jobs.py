"""Jobs that read PostgreSQL, and incremental ones."""

import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb

from bench.data import Shape, generate, shuffled
from bench.measure import PEERS, Command, Contender, Job, Timing, run_process
from bench.postgres_jobs import PostgresJobs

READ = ("--source-table", "origin")


@dataclass(frozen=True)
class SourceJobs:
    postgres: PostgresJobs
    scratch: Path

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        """Each job with the words that select it."""
        for name in ("mixed", "wide", "text"):
            goal = 1.5 if name == "mixed" else 1
            yield f"sources {name} parquet", partial(self.to_parquet, shapes[name], goal)
            yield f"sources {name} postgres", partial(self.to_postgres, shapes[name], goal)
        mixed = shapes["mixed"]
        for kind in ("parquet", "csv"):
            yield f"incremental changes {kind}", partial(self.changes, mixed, kind)
        for kind in ("postgres", "parquet", "csv"):
            yield f"incremental track {kind}", partial(self.nothing_new, mixed, kind)

    def to_parquet(self, shape: Shape, goal: float) -> Job:
        self._fill_origin(shape)
        url, target = self.postgres.url, self.scratch / "out.parquet"

        def extract() -> Timing:
            script = Path(__file__).with_name("adbc_extract.py")
            command: Command = [PEERS / "python", script, url, "origin", target]
            return Timing(float(subprocess.run(command, check=True, capture_output=True).stdout))

        def digest() -> object:
            row = ", ".join(f"{column.name}::{column.sql_type}" for column in shape.columns)
            return duckdb.sql(f"SELECT count(*), sum(hash({row})) FROM '{target}'").fetchone()

        def contender(name: str, run: Callable[[], Timing]) -> Contender:
            clear = partial(target.unlink, missing_ok=True)
            return Contender(name, run, clear, digest, lambda: target.stat().st_size)

        export: Command = [self.postgres.wharf, "export", url, target, *READ]
        ours = contender("wharf", partial(run_process, export))
        name = f"{shape.name}: PostgreSQL to parquet"
        return Job(name, ours, [contender("ADBC, pyarrow", extract)], goal)

    def to_postgres(self, shape: Shape, goal: float) -> Job:
        self._fill_origin(shape)
        halves = [
            self.postgres.psql(r"\copy origin TO pstdout"),
            self.postgres.psql(r"\copy t FROM pstdin"),
        ]
        piped = ["sh", "-c", " | ".join(shlex.join(map(str, half)) for half in halves)]
        empty = partial(self.postgres.reset, shape, create=False)
        return Job(
            f"{shape.name}: PostgreSQL to PostgreSQL",
            self._contender("wharf", shape, self._export(self.postgres.url, *READ), empty),
            [self._contender(r"two piped \copy", shape, piped, empty)],
            goal,
        )

    def changes(self, shape: Shape, kind: str) -> Job:
        old, new = shuffled(shape), shuffled(shape, 5)
        source = self.scratch / f"rows.{kind}"
        export = ["env", f"WHARF_HOME={self.scratch}", *self._export(source, "--changes")]

        def prepare() -> None:
            self.postgres.fill_indexed(old)
            shutil.copy(generate(old, kind, self.postgres.data), source)
            run_process([*export, "--reset"])
            shutil.copy(generate(new, kind, self.postgres.data), source)

        refill = partial(self.postgres.fill_indexed, old)
        return Job(
            f"mixed: --changes from {kind}, 5% changed, into an indexed PostgreSQL table",
            self._contender("wharf", shape, export, prepare),
            [self._contender(r"\copy, ON CONFLICT", shape, self.postgres.on_conflict(new), refill)],
            10,
        )

    def nothing_new(self, shape: Shape, kind: str) -> Job:
        if kind == "postgres":
            self._fill_origin(shape)
            export = self._export(self.postgres.url, *READ, "--track", "id")
        else:
            export = self._export(generate(shape, kind, self.postgres.data), "--track", "id")
        empty = partial(self.postgres.reset, shape, create=False)

        def catch_up() -> None:
            empty()
            run_process(export)

        return Job(
            f"mixed: --track from {kind} into PostgreSQL, nothing new",
            self._contender("wharf", shape, export, catch_up),
            [self._contender("a full run", shape, export, empty)],
            20,
        )

    def _export(self, source: str | Path, *options: str) -> Command:
        return [self.postgres.wharf, "export", source, self.postgres.url, "--table", "t", *options]

    def _contender(
        self, name: str, shape: Shape, command: Command, prepare: Callable[[], None]
    ) -> Contender:
        return Contender(
            name, partial(run_process, command), prepare, partial(self.postgres.digest, shape)
        )

    def _fill_origin(self, shape: Shape) -> None:
        key = f"ALTER TABLE origin ADD PRIMARY KEY ({shape.columns[0].name})"
        fill = self.postgres.copy(shape, "origin") + " FREEZE"
        create = f"CREATE TABLE origin ({shape.definition()})"
        quiet = "SET client_min_messages = error"
        run_process(
            self.postgres.psql(
                quiet, "DROP TABLE IF EXISTS origin", create, fill, key, "ANALYZE origin"
            )
        )
