import pytest

from tests.object_stores.bucket import Bucket


@pytest.fixture
def bucket(request):
    return Bucket(request)
