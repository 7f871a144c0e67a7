import pytest

from tests.databases.origins import KINDS, make_origin


@pytest.fixture(params=KINDS)
def origin(request):
    return make_origin(request, request.param)
