import sqlite3
from contextlib import closing
from decimal import Decimal

from tests.sinks.target import FileTarget, TableTarget, decoded


class SqliteTable(TableTarget):
    holds_nan = False

    def __init__(self, request, folder="target"):
        self.path = request.getfixturevalue("tmp_path") / folder / "t.db"
        self.path.parent.mkdir()

    @property
    def arguments(self):
        return [self.path, "--table", self.table]

    def connect(self):
        return closing(sqlite3.connect(self.path, isolation_level=None))

    def execute(self, sql):
        with self.connect() as connection:
            connection.executescript(sql)

    def query(self, sql):
        with self.connect() as connection:
            return connection.execute(sql).fetchall()

    def exists(self):
        return self.path.exists() and (self.table,) in self.query("SELECT name FROM sqlite_schema")

    def read(self):
        with self.connect() as connection:
            cursor = connection.execute(f"SELECT * FROM {self.quoted(self.table)}")
            return [column[0] for column in cursor.description], cursor.fetchall()

    def decode(self, value, field_type):
        if isinstance(value, float) and "decimal" in field_type:
            return Decimal(repr(value))
        return decoded(value, field_type)

    debris = FileTarget.debris


def make(request):
    return SqliteTable(request)
