from tests.sinks.target import TableTarget


class PostgresTable(TableTarget):
    holds_nul_character = False

    def __init__(self, url, connection):
        self.url = url
        self.connection = connection

    @property
    def arguments(self):
        return [self.url, "--table", self.table]

    def execute(self, sql):
        self.connection.execute(sql)

    def query(self, sql):
        return self.connection.execute(sql).fetchall()

    def exists(self):
        return self.table in self._tables()

    def read(self):
        cursor = self.connection.execute(f"TABLE {self.quoted(self.table)}")
        return [column.name for column in cursor.description], cursor.fetchall()

    def debris(self):
        return [name for name in self._tables() if name != self.table]

    def _tables(self):
        rows = self.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return [name for (name,) in rows]


def make(request):
    return PostgresTable(*map(request.getfixturevalue, ["postgres_url", "postgres"]))
