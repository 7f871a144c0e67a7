import psycopg
import pytest

from tests.sinks.targets import postgres


@pytest.fixture
def table(request):
    return postgres.make(request)


@pytest.fixture
def as_clerk(table):
    """The same table, as reached by the role `clerk`, which starts with no rights."""
    table.execute("DROP ROLE IF EXISTS clerk; CREATE ROLE clerk LOGIN PASSWORD 'pw'")
    return postgres.PostgresTable(table.url.replace("wharf@", "clerk:pw@"), table.connection)


@pytest.fixture
def other_session(postgres_url):
    """Its transactions keep the snapshot of their first query."""
    with psycopg.connect(postgres_url) as connection:
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        yield connection
