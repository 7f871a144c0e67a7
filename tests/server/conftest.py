from contextlib import ExitStack

import pytest

from tests.server.home import Client, Home


@pytest.fixture
def home(wharf):
    return Home(wharf)


@pytest.fixture
def admin(home):
    with home.serving() as client:
        yield client


@pytest.fixture
def client_in(home, admin):
    """Makes a user of a group's name, in that group, and gives their client."""
    with ExitStack() as clients:
        yield lambda group: clients.enter_context(
            Client(admin.server.url, home.token(group, group))
        )


@pytest.fixture
def user(client_in):
    return client_in("system-user")
