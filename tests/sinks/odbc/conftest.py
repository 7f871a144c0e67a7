import pytest

from tests.sinks.targets import odbc_postgres


@pytest.fixture
def table(request):
    return odbc_postgres.make(request)
