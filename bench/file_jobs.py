"""Jobs that write SQLite databases, and the memory of those that write files."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bench.data import Column, Shape, generate
from bench.measure import PEERS, Command, Contender, Job, Timing, run_process, run_with_memory


def _comparable(column: Column) -> str:
    """The sqlite3 shell stores an empty field and a boolean as the texts that they were."""
    value = f"nullif({column.name}, '')"
    if column.sql_type == "boolean":
        return f"CASE {value} WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE {value} END"
    return value


@dataclass(frozen=True)
class FileJobs:
    wharf: Path
    scratch: Path
    data: Path

    def against_sqlite_shell(self, shape: Shape, goal: float | None) -> Job:
        """Both make a new database: the shell from a given definition, Wharf by inference."""
        source = generate(shape, "csv", self.data)
        target = self.scratch / "out.db"
        create = f"CREATE TABLE t ({shape.definition()})"
        shell: Command = [PEERS / "sqlite3", target, create, f".import --csv --skip 1 '{source}' t"]

        def digest() -> object:
            query = f"SELECT {', '.join(map(_comparable, shape.columns))} FROM t"
            with closing(sqlite3.connect(target)) as connection:
                return sum(map(hash, connection.execute(query)))

        return Job(
            f"{shape.name}: csv into SQLite",
            Contender(
                "wharf", lambda: run_process(self._export(source, target)), self._clear, digest
            ),
            [Contender("sqlite3 .import", lambda: run_process(shell), self._clear, digest)],
            goal,
        )

    def memory(self, shape: Shape, extension: str, to_extension: str) -> Timing:
        source = generate(shape, extension, self.data)
        self._clear()
        return run_with_memory(self._export(source, self.scratch / f"out.{to_extension}"))

    def _export(self, source: Path, target: Path) -> Command:
        return [self.wharf, "export", source, target, "--table", "t"]

    def _clear(self) -> None:
        for path in self.scratch.iterdir():
            path.unlink()
