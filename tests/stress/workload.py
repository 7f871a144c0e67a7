"""What a soak exports: sources that keep changing, and jobs whose targets must equal them."""

import itertools
from dataclasses import dataclass

from tests.stress.stores import rows_of_files

#: The rows of `events` are only added, those of `accounts` also changed, and those of `stock`
#: also deleted.
TABLES = ("events", "accounts", "stock")
#: The most rows in the last two.
KEYS = 300

APPEND = {"track": "id"}
UPSERT = {"mode": "upsert", "key": "id", "track": "version"}
CHANGES = {"changes": True, "key": "id", "delete-missing": True}
OVERWRITE = {"mode": "overwrite"}
BY_NOTE = {"partition-by": "note"}


@dataclass(frozen=True)
class Route:
    #: A database's name, or `drop` for the folder of CSV files.
    origin: str
    table: str
    #: A database's name, or a path.
    target: str
    options: dict
    #: The sheet that lies between the two.
    through: str | None = None


ROUTES = {
    "append_to_mysql": Route("postgres", "events", "mysql", APPEND),
    "append_to_sqlite": Route("mysql", "events", "sqlite", APPEND),
    "append_to_postgres": Route("sqlite", "events", "postgres", APPEND),
    "append_to_folder": Route("postgres", "events", "out/events/", APPEND | BY_NOTE),
    "append_of_files": Route("drop", "events", "postgres", APPEND),
    "upsert_to_sqlite": Route("postgres", "accounts", "sqlite", UPSERT),
    "upsert_to_postgres": Route("mysql", "accounts", "postgres", UPSERT),
    "upsert_to_mysql": Route("sqlite", "accounts", "mysql", UPSERT),
    "changes_to_mysql": Route("postgres", "stock", "mysql", CHANGES),
    "changes_to_sqlite": Route("mysql", "stock", "sqlite", CHANGES),
    "changes_to_postgres": Route("sqlite", "stock", "postgres", CHANGES),
    "overwrite_of_postgres": Route("mysql", "stock", "postgres", OVERWRITE),
    "overwrite_of_mysql": Route("sqlite", "stock", "mysql", OVERWRITE),
    "overwrite_of_sqlite": Route("postgres", "stock", "sqlite", OVERWRITE),
    "recreate_of_mysql": Route("postgres", "stock", "mysql", {"mode": "recreate"}),
    "overwrite_of_csv": Route("postgres", "stock", "out/stock.csv", OVERWRITE),
    "overwrite_of_parquet": Route("mysql", "stock", "out/stock.parquet", OVERWRITE),
    "overwrite_of_folder": Route(
        "sqlite", "stock", "out/stock/", OVERWRITE | BY_NOTE | {"all-partitions": True}
    ),
    "increments_to_postgres": Route("mysql", "events", "postgres", {}, "/feed/events"),
    "increments_to_folder": Route("mysql", "events", "out/feed/", {}, "/feed/events"),
    "sheet_to_mysql": Route("postgres", "events", "mysql", OVERWRITE, "/report/copy"),
}

WORKBOOKS = {
    "/feed": {
        "retention": "export-only",
        "sheets": {"events": {"connection": "mysql", "table": "events", "keep": True} | APPEND},
    },
    "/report": {
        "retention": 2,
        "sheets": {
            "events": {"connection": "postgres", "table": "events"} | APPEND,
            "copy": {"sql": "select * from events order by note", "keep": True},
        },
    },
}


class Workload:
    def __init__(self, home, databases, chance):
        self._home = home
        self._databases = databases
        self._chance = chance
        self._numbers = itertools.count(1)
        self._late_events = {name: [] for name in databases}
        self._dropped = []
        #: What can be run by hand. The other jobs follow their workbooks.
        self.starts = [*WORKBOOKS, *(f"/{name}" for name, r in ROUTES.items() if not r.through)]
        columns = "(id bigint PRIMARY KEY, version bigint NOT NULL, note varchar(20))"
        for database in databases.values():
            database.sql(*(f"CREATE TABLE {table} {columns}" for table in TABLES))
        for origin in (*databases, "drop"):
            self._change(origin)
        self._define()

    def change_a_source(self):
        self._change(self._chance.choice([*self._databases, "drop"]))

    def expected(self, origin, table):
        return sorted(self._dropped) if origin == "drop" else self._databases[origin].rows(table)

    def differences(self):
        """A line for each target that is not as its source, and for each stray table."""
        for name, route in ROUTES.items():
            expected = self.expected(route.origin, route.table)
            database = self._databases.get(route.target)
            found = (
                database.rows(name) if database else rows_of_files(self._home.files / route.target)
            )
            if found != expected:
                lost, stray = set(expected) - set(found), set(found) - set(expected)
                doubled = len(found) - len(set(found))
                yield f"{name}: {len(lost)} rows lost, {len(stray)} stray, {doubled} doubled"
        for kind, database in self._databases.items():
            targets = {name for name, route in ROUTES.items() if route.target == kind}
            for table in database.tables() - {*TABLES, *targets, "_wharf_state"}:
                yield f"{kind} has the table {table} left"

    def row_count(self):
        return sum(len(self.expected(route.origin, route.table)) for route in ROUTES.values())

    def _define(self):
        def running(number):
            retry = {"retry": 1, "retry-delay": "1s"} if number % 2 else {}
            return retry | {"schedule": {"cron": f"{number % 10}-59/10 * * * *"}}

        jobs = {}
        for number, (name, route) in enumerate(ROUTES.items()):
            job = running(number) | route.options
            if route.through:
                job |= {"source": f"sheet:{route.through}", "schedule": "after-workbook"}
            elif route.origin == "drop":
                job |= {"source": "drop/"}
            else:
                job |= {"source": f"@{route.origin}/{route.table}"}
            is_table = route.target in self._databases
            jobs[f"/{name}"] = job | {
                "target": f"@{route.target}/{name}" if is_table else route.target
            }
        self._home.apply(
            connections={name: {"url": one.url} for name, one in self._databases.items()},
            workbooks={
                path: book | running(number)
                for number, (path, book) in enumerate(WORKBOOKS.items())
            },
            jobs=jobs,
        )

    def _row(self, key=None):
        number = next(self._numbers)
        return (key or number, number, self._chance.choice(["new", "paid", "süß"]))

    def _change(self, origin):
        events = [self._row() for _ in range(self._chance.randint(2, 30))]
        if origin == "drop":
            lines = "".join(",".join(map(str, row)) + "\n" for row in events)
            hidden = self._home.write("drop/_new", "id,version,note\n" + lines)
            hidden.rename(hidden.with_name(f"{events[0][0]:09}.csv"))
            self._dropped += events
            return
        # As when transactions commit out of order, one row turns up behind the position.
        events, self._late_events[origin] = events[1:] + self._late_events[origin], events[:1]
        statements = [_insert("events", events)]
        for table, deleted in (("accounts", 0), ("stock", 5)):
            keys = self._chance.sample(range(1, KEYS + 1), 20)
            statements += [
                f"DELETE FROM {table} WHERE id IN {tuple(keys)}",
                _insert(table, map(self._row, keys[deleted:])),
            ]
        self._databases[origin].sql("BEGIN", *statements, "COMMIT")


def _insert(table, rows):
    return f"INSERT INTO {table} VALUES {', '.join(map(repr, rows))}"
