import pytest

from tests.databases.conftest import origin  # noqa: F401
from tests.sinks.conformance.conftest import ADAPTERS, table  # noqa: F401
from tests.sinks.targets.sqlite import SqliteTable


@pytest.fixture(
    params=["postgres", "mysql", "mariadb", "sqlite", "odbc_postgres", "parquet_folder"]
)
def target(request):
    """Those that keep positions."""
    return ADAPTERS[request.param].make(request)


@pytest.fixture
def plain(request):
    """One target, for what does not depend on its kind."""
    return SqliteTable(request)
