import itertools
import os
from pathlib import Path

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from harness.postgres import running_postgres
from tests.program import Wharf

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_database_numbers = itertools.count()


@pytest.fixture
def wharf(tmp_path):
    return Wharf(Path(os.environ["WHARF"]), tmp_path)


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres({"fsync": "off"}) as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    """A new, empty database."""
    name = f"test_{next(_database_numbers)}"
    with psycopg.connect(postgres_server.url(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} STRATEGY file_copy")
    yield postgres_server.url(name)
    with psycopg.connect(postgres_server.url(), autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres(postgres_url):
    """An independent client of that database."""
    with psycopg.connect(
        postgres_url, autocommit=True, prepare_threshold=None, options="-c TimeZone=UTC"
    ) as connection:
        yield connection
