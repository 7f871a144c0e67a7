"""The databases and files that a soak reads and writes, through clients other than Wharf."""

import csv
import sqlite3
from contextlib import closing

import psycopg
import pyarrow.dataset as ds


class Database:
    """Each statement has a connection of its own, so a restart breaks none."""

    def __init__(self, url, connect, list_tables):
        self.url = url
        self._connect = connect
        self._list_tables = list_tables

    def sql(self, *statements):
        """Returns the rows of the last."""
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def rows(self, table):
        return sorted(self.sql(f"SELECT id, version, note FROM {table}"))

    def tables(self):
        return {name for (name,) in self.sql(self._list_tables)}


def postgres_database(url):
    return Database(
        url,
        lambda: psycopg.connect(url, autocommit=True),
        "SELECT relname FROM pg_class WHERE relkind = 'r' AND oid >= 16384",
    )


def mysql_database(server, name):
    return Database(server.url(name), lambda: server.connect(name), "SHOW TABLES")


def sqlite_database(path):
    return Database(
        str(path),
        lambda: sqlite3.connect(path, timeout=60, autocommit=True),
        "SELECT name FROM sqlite_master WHERE type = 'table'",
    )


def rows_of_csv(lines):
    return sorted((int(r["id"]), int(r["version"]), r["note"]) for r in csv.DictReader(lines))


def rows_of_table(table):
    return sorted((r["id"], r["version"], r["note"]) for r in table.to_pylist())


def rows_of_files(path):
    """Of a CSV file, a Parquet file, or a folder of Parquet."""
    if path.suffix == ".csv":
        return rows_of_csv(path.read_text().splitlines())
    return rows_of_table(ds.dataset(path, partitioning="hive").to_table())
