"""Databases to read from. They are the sinks' adapters, with a table "s"."""

from tests.sinks.conformance.conftest import ADAPTERS
from tests.sinks.targets.sqlite import SqliteTable

KINDS = ["postgres", "mysql", "mariadb", "sqlite", "odbc_postgres"]


def make_origin(request, kind):
    origin = SqliteTable(request, "origin") if kind == "sqlite" else ADAPTERS[kind].make(request)
    origin.table = "s"
    origin.location = origin.arguments[0]
    return origin


def pull(wharf, origin, *arguments, **keywords):
    """Exports its table. Returns the report."""
    return wharf.export(origin.location, *arguments, "--source-table", origin.table, **keywords)


def pulled(wharf, origin, *options):
    """The rows as CSV, without the header."""
    reads = [] if "--query" in options else ["--source-table", origin.table]
    result = wharf.run("export", origin.location, "-", *reads, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[1:]
