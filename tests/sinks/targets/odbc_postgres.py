from harness.odbc import odbc_location
from tests.sinks.targets.postgres import PostgresTable


class OdbcTable(PostgresTable):
    """Written through psqlODBC, and read back through psycopg."""

    def __init__(self, url, connection, **settings):
        super().__init__(url, connection)
        self.settings = settings

    @property
    def arguments(self):
        return [odbc_location(self.url, **self.settings), "--table", self.table]

    def with_settings(self, **settings):
        return OdbcTable(self.url, self.connection, **self.settings | settings)


def make(request):
    return OdbcTable(*map(request.getfixturevalue, ["postgres_url", "postgres"]))
