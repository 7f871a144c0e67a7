"""Databases as ends of the matrix, each with its own client as the peer."""

import subprocess
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bench.data import Column, Shape, generate
from bench.hive_jobs import hive_columns
from bench.matrix.endpoint import Endpoint, Options, csv_rows
from bench.measure import PEERS, Command, run_process
from bench.mysql_jobs import SERVER_SETTINGS, load_data, mysql_client, native_type
from bench.postgres_jobs import psql
from harness.hive import Beeline, Hive, running_hive
from harness.mysql import running_mysql
from harness.odbc import odbc_location
from harness.postgres import USER
from harness.proxy import delaying_proxy

#: The time of a round trip to a far server.
FAR_SECONDS = 0.020


@dataclass
class SqlEndpoint(Endpoint):
    #: Timed runs reach the server through a delay.
    is_far: bool = False
    _origins: set[str] = field(default_factory=set)

    def location(self) -> str:
        raise NotImplementedError

    def client(self, statements: list[str], timed: bool = True) -> Command:
        """Runs them in one transaction, as far as the system can."""
        raise NotImplementedError

    def type_of(self, column: Column) -> str:
        raise NotImplementedError

    def copy_in(self, table: str, csv: str) -> str:
        raise NotImplementedError

    def copy_out(self, table: str, shape: Shape) -> list[str]:
        raise NotImplementedError

    def upsert(self, names: list[str]) -> str:
        updates = ", ".join(f"{name} = excluded.{name}" for name in names)
        return f"INSERT INTO t SELECT * FROM s WHERE true ON CONFLICT (id) DO UPDATE SET {updates}"

    def update(self, names: list[str]) -> str:
        updates = ", ".join(f"{name} = s.{name}" for name in names)
        return f"UPDATE t SET {updates} FROM s WHERE t.id = s.id"

    def truncate(self) -> str:
        return "TRUNCATE t"

    def settle(self, table: str) -> list[str]:
        """What the server would have done by itself some time after a load."""
        return [f"ANALYZE {table}"]

    def _columns(self, shape: Shape, keyed: bool = False) -> str:
        columns = ", ".join(f"{c.name} {self.type_of(c)}" for c in shape.columns)
        return f"({columns}{', PRIMARY KEY (id)' * keyed})"

    def _fill(self, table: str, shape: Shape, rows: Shape | None) -> None:
        steps = [
            f"DROP TABLE IF EXISTS {table}",
            f"CREATE TABLE {table} {self._columns(shape, rows is not None)}",
        ]
        if rows:
            steps += [self.copy_in(table, str(self.place.csv(rows))), *self.settle(table)]
        run_process(self.client(steps, timed=False))

    @staticmethod
    def _origin(shape: Shape) -> str:
        return f"{shape.name.replace('-', '_')}_{shape.rows}"

    def source(self, shape: Shape) -> Options:
        table = self._origin(shape)
        if table not in self._origins:
            self._fill(table, shape, shape)
            self._origins.add(table)
        return {"source": self.location(), "source-table": table}

    def dump(self, shape: Shape) -> Command:
        return self.client(self.copy_out(self._origin(shape), shape))

    def target(self) -> Options:
        return {"target": self.location(), "table": "t"}

    def reset(self, shape: Shape, old: Shape | None) -> None:
        self._fill("t", shape, old)

    def load(self, shape: Shape, mode: str, csv: str) -> Command:
        names = [column.name for column in shape.columns[1:]]
        stage = [f"CREATE TEMPORARY TABLE s {self._columns(shape)}", self.copy_in("s", csv)]
        fill = self.copy_in("t", csv)
        steps = {
            "append": [fill],
            "overwrite": [self.truncate(), fill],
            "recreate": ["DROP TABLE t", f"CREATE TABLE t {self._columns(shape)}", fill],
            "upsert": [*stage, self.upsert(names)],
            "update": [*stage, self.update(names)],
        }
        return self.client(steps[mode])

    def read_back(self, shape: Shape) -> str:
        copy = self.place.scratch / "read-back.csv"
        with copy.open("wb") as file:
            subprocess.run(self.client(self.copy_out("t", shape), False), stdout=file, check=True)
        return csv_rows(copy, shape)


@dataclass
class TcpEndpoint(SqlEndpoint):
    @property
    def server_port(self) -> int:
        raise NotImplementedError

    @cached_property
    def _far_port(self) -> int:
        return self.place.cleanup.enter_context(delaying_proxy(self.server_port, FAR_SECONDS))

    def port(self, timed: bool = True) -> int:
        return self._far_port if timed and self.is_far else self.server_port


@dataclass
class Postgres(TcpEndpoint):
    running_on: int = 0

    @property
    def server_port(self) -> int:
        return self.running_on

    def _url(self, timed: bool = True) -> str:
        return f"postgresql://{USER}@127.0.0.1:{self.port(timed)}/postgres"

    def location(self) -> str:
        return odbc_location(self._url()) if self.name == "odbc" else self._url()

    def client(self, statements: list[str], timed: bool = True) -> Command:
        return psql(self._url(timed), *statements)

    def type_of(self, column: Column) -> str:
        return "jsonb" if column.is_list() else column.sql_type

    def copy_in(self, table: str, csv: str) -> str:
        return rf"\copy {table} FROM '{csv}' CSV HEADER"

    def copy_out(self, table: str, shape: Shape) -> list[str]:
        return [rf"\copy {table} TO pstdout CSV HEADER"]


class Mysql(TcpEndpoint):
    @cached_property
    def server_port(self) -> int:
        settings = SERVER_SETTINGS | {"local-infile": "1"}
        server = self.place.cleanup.enter_context(running_mysql(settings))
        with server.connect() as admin:
            admin.query("CREATE DATABASE bench")
        return server.port

    def location(self) -> str:
        return f"mysql://root@127.0.0.1:{self.port()}/bench"

    def client(self, statements: list[str], timed: bool = True) -> Command:
        return mysql_client(self.port(timed), "; ".join(statements))

    def type_of(self, column: Column) -> str:
        return "json" if column.is_list() else native_type(column)

    def copy_in(self, table: str, csv: str) -> str:
        return load_data(csv, table)

    def copy_out(self, table: str, shape: Shape) -> list[str]:
        values = [
            f"""CONCAT('"', REPLACE({c.name}, '"', '""'), '"')"""
            if c.is_list() or c.sql_type == "text"
            else c.name
            for c in shape.columns
        ]
        header = ",".join(column.name for column in shape.columns)
        return [f"SELECT '{header}'", f"SELECT CONCAT_WS(',', {', '.join(values)}) FROM {table}"]

    def upsert(self, names: list[str]) -> str:
        updates = ", ".join(f"{name} = s.{name}" for name in names)
        return f"INSERT INTO t SELECT * FROM s ON DUPLICATE KEY UPDATE {updates}"

    def update(self, names: list[str]) -> str:
        updates = ", ".join(f"t.{name} = s.{name}" for name in names)
        return f"UPDATE s JOIN t ON t.id = s.id SET {updates}"

    def settle(self, table: str) -> list[str]:
        return [f"ANALYZE TABLE {table}", "RESET BINARY LOGS AND GTIDS"]


class Sqlite(SqlEndpoint):
    """Sources lie in a file of their own, since a writer locks readers out."""

    def _file(self, name: str = "t") -> Path:
        return self.place.scratch / f"{name}.db"

    def location(self) -> str:
        return str(self._file())

    def client(self, statements: list[str], timed: bool = True) -> Command:
        return [PEERS / "sqlite3", "--bail", self._file(), "BEGIN", *statements, "COMMIT"]

    def source(self, shape: Shape) -> Options:
        table = self._origin(shape)
        if not self._file(table).exists():
            self.reset(shape, shape)
            self._file().rename(self._file(table))
        return {"source": str(self._file(table)), "source-table": "t"}

    def dump(self, shape: Shape) -> Command:
        return [PEERS / "sqlite3", self._file(self._origin(shape)), *self.copy_out("t", shape)]

    def reset(self, shape: Shape, old: Shape | None) -> None:
        self._file().unlink(missing_ok=True)
        super().reset(shape, old)

    def type_of(self, column: Column) -> str:
        if column.is_list() or column.is_long_decimal():
            return "text"
        return "integer" if column.sql_type == "bigint" else column.sql_type

    def copy_in(self, table: str, csv: str) -> str:
        return f".import --csv --skip 1 '{csv}' {table}"

    def copy_out(self, table: str, shape: Shape) -> list[str]:
        return [".headers on", ".mode csv", r'.separator , "\n"', f"SELECT * FROM {table}"]

    def truncate(self) -> str:
        return "DELETE FROM t"


class HiveTable(Endpoint):
    """Stored as Parquet."""

    @cached_property
    def _server(self) -> Hive:
        return self.place.cleanup.enter_context(running_hive())

    @cached_property
    def _beeline(self) -> Beeline:
        return self.place.cleanup.enter_context(self._server.beeline())

    def _fill(self, table: str, shape: Shape, rows: Shape | None) -> None:
        self._beeline.run(f"DROP TABLE IF EXISTS {table}")
        self._beeline.run(f"CREATE TABLE {table} ({hive_columns(shape)}) STORED AS PARQUET")
        if rows:
            file = generate(rows, "parquet", self.place.data).resolve()
            self._beeline.run(f"INSERT INTO {table} SELECT * FROM parquet.`{file}`")

    def source(self, shape: Shape) -> Options:
        table = f"origin_{shape.rows}"
        if not (self._server.warehouse / table).exists():
            self._fill(table, shape, shape)
        return {"source": self._server.url(), "source-table": table}

    def target(self) -> Options:
        return {"target": self._server.url(), "table": "t"}

    def reset(self, shape: Shape, old: Shape | None) -> None:
        self._fill("t", shape, old)

    def read_back(self, shape: Shape) -> str:
        return f"read_parquet('{self._server.warehouse}/t/part-*')"
