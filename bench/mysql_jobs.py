"""Jobs that load MySQL."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from bench.data import INDEXED_COLUMNS, Column, Shape, generate, shuffled
from bench.measure import Command, Contender, Job, run_process
from harness.mysql import PROGRAMS, Mysql, running_mysql

INDEXES = ", PRIMARY KEY (id)" + "".join(f", KEY ({column})" for column in INDEXED_COLUMNS)


def native_type(column: Column) -> str:
    return {"timestamp": "datetime(6)"}.get(column.sql_type, column.sql_type)


@dataclass(frozen=True)
class MysqlJobs:
    """The server has its default settings, durability included. The first job starts it."""

    wharf: Path
    data: Path
    cleanup: ExitStack

    def listed(self, shape: Shape) -> Iterator[tuple[str, Callable[[], Job]]]:
        """Each job with the words that select it."""
        yield "mixed csv mysql append", partial(self.append, shape, 1 / 1.1)
        yield "mixed csv mysql append inserts", partial(self.append, shape, None, False)
        yield "indexed mysql overwrite", partial(self.overwrite, shape, 2.5)
        yield "indexed mysql upsert some", partial(self.upsert, shape, 5, shape.rows, 2.5)
        yield "indexed mysql upsert all", partial(self.upsert, shape, 100, shape.rows, 1)
        yield "indexed mysql upsert few", partial(self.upsert, shape, 100, 1000, 1)

    def append(self, shape: Shape, goal: float | None, local_infile: bool = True) -> Job:
        shape = self._with_digits_for_booleans(shape)
        name = f"{shape.name}: csv into a MySQL table{'' if local_infile else ', local_infile off'}"
        peer = ("LOAD DATA", self._load(shape, "t"))
        return self._job(name, shape, "append", peer, "", None, goal, local_infile)

    def overwrite(self, shape: Shape, goal: float) -> Job:
        old = self._with_digits_for_booleans(shuffled(shape, rows=1000))
        new = self._with_digits_for_booleans(shuffled(shape))
        peer = ("TRUNCATE, LOAD DATA", f"TRUNCATE t; {self._load(new, 't')}")
        return self._job(
            "overwrite an indexed MySQL table", new, "overwrite", peer, INDEXES, old, goal
        )

    def upsert(self, shape: Shape, percent: int, rows: int, goal: float) -> Job:
        """Sends the first `rows` of the table, of which `percent` differ."""
        old = self._with_digits_for_booleans(shuffled(shape))
        new = self._with_digits_for_booleans(shuffled(shape, percent, rows))
        updates = ", ".join(f"{c.name} = s.{c.name}" for c in new.columns[1:])
        script = (
            f"CREATE TEMPORARY TABLE s ({self._definition(new)}); {self._load(new, 's')}; "
            f"INSERT INTO t SELECT * FROM s ON DUPLICATE KEY UPDATE {updates}"
        )
        name = f"upsert {rows:,} rows, {percent}% changed, into an indexed MySQL table"
        return self._job(name, new, "upsert", ("ON DUPLICATE KEY", script), INDEXES, old, goal)

    @cached_property
    def _server(self) -> Mysql:
        server = self.cleanup.enter_context(running_mysql({}))
        with server.connect() as admin:
            admin.query("CREATE DATABASE bench")
        return server

    @staticmethod
    def _with_digits_for_booleans(shape: Shape) -> Shape:
        """LOAD DATA would read the word true as 0."""
        columns = [
            replace(c, sql_type="tinyint") if c.sql_type == "boolean" else c for c in shape.columns
        ]
        return Shape(f"{shape.name}-digits", shape.rows, columns)

    @staticmethod
    def _definition(shape: Shape) -> str:
        return ", ".join(f"{column.name} {native_type(column)}" for column in shape.columns)

    def _load(self, shape: Shape, table: str) -> str:
        return (
            f"LOAD DATA LOCAL INFILE '{generate(shape, 'csv', self.data)}' INTO TABLE {table} "
            "CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' ENCLOSED BY '\"' IGNORE 1 LINES"
        )

    def _client(self, script: str) -> Command:
        place = ["--host=127.0.0.1", f"--port={self._server.port}", "--user=root", "bench"]
        return [PROGRAMS / "mysql", "--no-defaults", "--local-infile", *place, "-e", script]

    def _job(
        self,
        name: str,
        shape: Shape,
        mode: str,
        peer: tuple[str, str],
        indexes: str,
        old: Shape | None,
        goal: float | None,
        local_infile: bool = True,
    ) -> Job:
        def resetter(allowed: bool) -> Callable[[], None]:
            steps = [
                "SET GLOBAL local_infile = 1; DROP TABLE IF EXISTS t",
                f"CREATE TABLE t ({self._definition(shape)}{indexes})",
                *([self._load(old, "t")] if old else []),
                f"SET GLOBAL local_infile = {allowed}; RESET BINARY LOGS AND GTIDS",
            ]

            def reset() -> None:
                run_process(self._client("; ".join(steps)))

            return reset

        def digest() -> object:
            row = ", ".join(column.name for column in shape.columns)
            with self._server.connect("bench") as connection, connection.cursor() as cursor:
                cursor.execute(f"SELECT COUNT(*), SUM(CRC32(CONCAT_WS('|', {row}))) FROM t")
                return cursor.fetchone()

        target = [self._server.url("bench"), "--table", "t", "--mode", mode]
        export: Command = [self.wharf, "export", generate(shape, "csv", self.data), *target]
        return Job(
            name,
            Contender("wharf", lambda: run_process(export), resetter(local_infile), digest),
            [
                Contender(
                    peer[0], lambda: run_process(self._client(peer[1])), resetter(True), digest
                )
            ],
            goal,
        )
