"""Jobs that load MySQL."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from bench.data import INDEXED_COLUMNS, Column, Shape, generate, shuffled, with_digits_for_booleans
from bench.measure import Command, Contender, Job, run_process
from harness.mysql import PROGRAMS, Mysql, running_mysql

#: Durability is on. The table fits in memory, which helps the peers more than it helps Wharf.
SERVER_SETTINGS = {"innodb-buffer-pool-size": "2G", "innodb-redo-log-capacity": "2G"}
INDEXES = ", PRIMARY KEY (id)" + "".join(f", KEY ({column})" for column in INDEXED_COLUMNS)


def native_type(column: Column) -> str:
    return {"timestamp": "datetime(6)"}.get(column.sql_type, column.sql_type)


def load_data(csv: str | Path, table: str) -> str:
    return (
        f"LOAD DATA LOCAL INFILE '{csv}' INTO TABLE {table} "
        "CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' ENCLOSED BY '\"' IGNORE 1 LINES"
    )


def mysql_client(port: int, script: str) -> Command:
    place = ["--host=127.0.0.1", f"--port={port}", "--user=root", "bench"]
    output = ["--default-character-set=utf8mb4", "--quick", "--raw", "--skip-column-names"]
    return [PROGRAMS / "mysql", "--no-defaults", "--local-infile", *output, *place, "-e", script]


@dataclass(frozen=True)
class MysqlJobs:
    """The first job starts the server."""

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
        shape = with_digits_for_booleans(shape)
        name = f"{shape.name}: csv into a MySQL table{'' if local_infile else ', local_infile off'}"
        peer = ("LOAD DATA", self._load(shape, "t"))
        return self._job(name, shape, "append", peer, "", None, goal, local_infile)

    def overwrite(self, shape: Shape, goal: float) -> Job:
        old = with_digits_for_booleans(shuffled(shape, rows=1000))
        new = with_digits_for_booleans(shuffled(shape))
        peer = ("TRUNCATE, LOAD DATA", f"TRUNCATE t; {self._load(new, 't')}")
        return self._job(
            "overwrite an indexed MySQL table", new, "overwrite", peer, INDEXES, old, goal
        )

    def upsert(self, shape: Shape, percent: int, rows: int, goal: float) -> Job:
        """Sends the first `rows` of the table, of which `percent` differ."""
        old = with_digits_for_booleans(shuffled(shape))
        new = with_digits_for_booleans(shuffled(shape, percent, rows))
        updates = ", ".join(f"{c.name} = s.{c.name}" for c in new.columns[1:])
        script = (
            f"CREATE TEMPORARY TABLE s ({self._definition(new)}); {self._load(new, 's')}; "
            f"INSERT INTO t SELECT * FROM s ON DUPLICATE KEY UPDATE {updates}"
        )
        name = f"upsert {rows:,} rows, {percent}% changed, into an indexed MySQL table"
        return self._job(name, new, "upsert", ("ON DUPLICATE KEY", script), INDEXES, old, goal)

    @cached_property
    def _server(self) -> Mysql:
        server = self.cleanup.enter_context(running_mysql(SERVER_SETTINGS))
        with server.connect() as admin:
            admin.query("CREATE DATABASE bench")
        return server

    @staticmethod
    def _definition(shape: Shape) -> str:
        return ", ".join(f"{column.name} {native_type(column)}" for column in shape.columns)

    def _load(self, shape: Shape, table: str) -> str:
        return load_data(generate(shape, "csv", self.data), table)

    def _client(self, script: str) -> Command:
        return mysql_client(self._server.port, script)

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
