import pytest

from tests.sinks.targets import sqlite


@pytest.fixture
def table(request):
    return sqlite.make(request)
