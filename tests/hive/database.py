"""A database on the private HiveServer2, seen through beeline."""

import itertools
import json
from contextlib import ExitStack
from decimal import Decimal

import pytest

from harness.hive import running_hive
from harness.proxy import Cut, cutting_proxy

#: Tests with this mark run in one process, and so share one server.
ON_ONE_SERVER = pytest.mark.xdist_group("hive")
FORMATS = ["text", "orc", "parquet", "avro"]
STORED_AS = {"text": "TEXTFILE", "orc": "ORC", "parquet": "PARQUET", "avro": "AVRO"}

_numbers = itertools.count()
_SERVER = pytest.StashKey()
_EXACTLY = "map('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')"


def shared_server(config):
    """The server and a client, started on first use and stopped after the last test."""
    if _SERVER not in config.stash:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        server = stack.enter_context(running_hive())
        config.stash[_SERVER] = server, stack.enter_context(server.beeline())
    return config.stash[_SERVER]


class Database:
    """A new one, which is the client's current one. Its usual table is t."""

    def __init__(self, wharf, server, beeline):
        self.wharf, self.server, self._beeline = wharf, server, beeline
        self.name = f"test_{next(_numbers)}"
        self.url = server.url(self.name)
        self.folder = server.warehouse / f"{self.name}.db"
        # In ANSI mode Spark cannot read a NULL partition of a text or Avro table, even its own.
        self.run(
            f"CREATE DATABASE {self.name}", f"USE {self.name}", "SET spark.sql.ansi.enabled=false"
        )

    def run(self, *statements):
        """Returns the rows of the last one."""
        return [self._beeline.run(statement) for statement in statements][-1]

    def records(self, table="t", where="true"):
        """The rows as JSON gives them: times as text, bytes as base64, fractions as decimals."""
        select = f"SELECT hex(to_json(struct(*), {_EXACTLY})) FROM {table} WHERE {where}"
        found = self.run(f"REFRESH TABLE {table}", select)
        return [json.loads(bytes.fromhex(text), parse_float=Decimal) for (text,) in found]

    def rows(self, table="t", where="true"):
        """In the order of the first column."""
        return sorted((tuple(r.values()) for r in self.records(table, where)), key=lambda r: r[0])

    def types(self, table="t"):
        return {row[0]: row[1] for row in self.run(f"DESCRIBE {table}") if row[0][0] != "#"}

    def details(self, table="t"):
        return {row[0]: row[1] for row in self.run(f"DESCRIBE FORMATTED {table}")}

    def tables(self):
        return [row[1] for row in self.run("SHOW TABLES")]

    def partitions(self):
        return sorted(name for (name,) in self.run("SHOW PARTITIONS t"))

    def debris(self):
        """Other tables than t, and hidden files that are not positions."""
        hidden = [path.name for path in self.folder.rglob("_wharf-*")]
        return [name for name in self.tables() if name != "t"] + hidden

    def load(self, source, *options, **keywords):
        """Exports a file, or CSV text, to t. Returns the report."""
        if isinstance(source, str):
            source = self.wharf.write("in.csv", source)
        return self.wharf.export(source, self.url, "--table", "t", *options, **keywords)

    def refusal(self, source, *options, status=1):
        return self.load(source, *options, status=status)["error"]

    def extract(self, *options, table="t"):
        """Exports a table. Returns its sorted rows, and whether the server sent them."""
        chosen = ["--source-table", table] if table else []
        # The proxy cuts nothing, and counts the queries.
        selects = Cut(b"SELECT ", passes=100)
        with cutting_proxy(self.server.port, selects) as port:
            url = self.url.replace(f":{self.server.port}/", f":{port}/")
            self.wharf.export(url, "out.jsonl", "--mode", "overwrite", *chosen, *options)
        lines = (self.wharf.folder / "out.jsonl").read_bytes().splitlines()
        rows = [tuple(json.loads(line, parse_float=Decimal).values()) for line in lines]
        return sorted(rows, key=lambda row: row[0]), selects.passes < 100
