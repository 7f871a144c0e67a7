import itertools
import zlib
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from functools import cache

from pymysql.constants import CLIENT

from harness.mysql import Mariadb, Mysql, running_mysql
from tests.sinks.target import TableTarget

# Nothing here outlasts a crash of the machine, only one of the server.
SETTINGS = {
    "skip-log-bin": "ON",
    "innodb-flush-method": "nosync",
    "innodb-doublewrite": "OFF",
    "performance-schema": "OFF",
    "max-allowed-packet": "4M",
    # Defaults that a session must not rely on.
    "sql-mode": "",
    "default-time-zone": "+05:00",
    "character-set-server": "utf8mb4",
    "collation-server": "utf8mb4_0900_ai_ci",
}
_database_numbers = itertools.count()


@cache
def shared_server(config, kind=Mysql):
    """Started by the first test that needs it."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    collation = {"collation-server": "utf8mb4_general_ci"} if kind is Mariadb else {}
    return stack.enter_context(running_mysql(SETTINGS | collation, kind))


class MysqlTable(TableTarget):
    holds_nan = False
    holds_infinity = False
    defers_constraints = False

    def __init__(self, server, database):
        self.server = server
        self.database = database
        self.url = server.url(database)

    @property
    def arguments(self):
        return [self.url, "--table", self.table]

    def execute(self, sql):
        flag = CLIENT.MULTI_STATEMENTS
        with self.server.connect(self.database, client_flag=flag) as session:
            cursor = session.cursor()
            cursor.execute(sql)
            while cursor.nextset():
                pass

    def query(self, sql):
        return self._fetch(sql)[1]

    def exists(self):
        return (self.table,) in self.query("SHOW TABLES")

    def read(self):
        return self._fetch(f"SELECT * FROM {self.quoted(self.table)}")

    def debris(self):
        return [name for (name,) in self.query("SHOW TABLES") if name != self.table]

    def decode(self, value, field_type):
        if isinstance(value, timedelta):
            return (datetime.min + value).time()
        if field_type == "timestamptz" and value is not None:
            return value.replace(tzinfo=timezone.utc)
        return super().decode(value, field_type)

    def allow_local_infile(self, allowed):
        self.execute(f"SET GLOBAL local_infile = {allowed}")

    def _fetch(self, sql):
        with self.server.connect(self.database) as session:
            cursor = session.cursor()
            cursor.execute(sql)
            return [column[0] for column in cursor.description], list(cursor.fetchall())


def make(request, kind=Mysql):
    """Half of the tests, always the same ones, meet a server that has local_infile on."""
    server = shared_server(request.config, kind)
    table = MysqlTable(server, f"test_{next(_database_numbers)}")
    with server.connect() as admin:
        admin.query(f"CREATE DATABASE {table.database}")
    table.allow_local_infile(zlib.crc32(request.node.name.encode()) % 2)
    return table
