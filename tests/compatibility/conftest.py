import pytest

from tests.cluster.conftest import cluster, shared_cluster  # noqa: F401
from tests.compatibility.clients import Qubole, Sqoop
from tests.hive.conftest import hive  # noqa: F401
from tests.object_stores.conftest import bucket  # noqa: F401
from tests.server.conftest import admin, home  # noqa: F401
from tests.sinks.targets import mariadb, mysql, postgres

ADAPTERS = {"postgres": postgres, "mysql": mysql, "mariadb": mariadb}


@pytest.fixture
def database(request):
    """PostgreSQL, unless an indirect parameter names another."""
    return ADAPTERS[getattr(request, "param", "postgres")].make(request)


@pytest.fixture
def sqoop(wharf, database):
    return Sqoop(wharf, database)


@pytest.fixture
def qubole(request):
    """An admin's client."""
    server = request.getfixturevalue("admin").server
    with Qubole(server.url, request.getfixturevalue("home").admin_token) as client:
        yield client
