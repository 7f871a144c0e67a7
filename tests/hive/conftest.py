import pytest

from tests.folders.conftest import faulty_calls  # noqa: F401
from tests.hive.database import Database, shared_server


@pytest.fixture
def hive(request, wharf):
    return Database(wharf, *shared_server(request.config))
