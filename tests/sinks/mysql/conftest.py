import copy

import pytest

from tests.sinks.targets import mysql


@pytest.fixture
def table(request):
    return mysql.make(request)


@pytest.fixture(params=[True, False], ids=["load-data", "insert"])
def _either_transport(request, table):
    table.allow_local_infile(request.param)


@pytest.fixture
def as_clerk(table):
    """The same table, as reached by the user `clerk`, who starts with no rights."""
    table.execute("DROP USER IF EXISTS clerk; CREATE USER clerk IDENTIFIED BY 's3cr#t'")
    clerk = copy.copy(table)
    clerk.url = table.url.replace("root@", "clerk:s3cr%23t@")
    return clerk


@pytest.fixture
def other_session(table):
    """A cursor whose transactions keep the snapshot of their first query."""
    with table.server.connect(table.database, autocommit=False) as connection:
        yield connection.cursor()
