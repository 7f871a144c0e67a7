import pytest

from harness.disk import small_disk
from harness.mounts import CannotMountError
from tests.hive.conftest import hive  # noqa: F401
from tests.object_stores.conftest import bucket  # noqa: F401
from tests.server.conftest import home  # noqa: F401
from tests.services.conftest import engine, maprdb, powerbi, send, tableau  # noqa: F401

pytest.register_assert_rewrite("tests.stress.full_disk")


@pytest.fixture
def disk(wharf, tmp_path_factory):
    """Of 64 MiB, in the sight of `wharf`. Its path is short enough to hold sockets."""
    try:
        with small_disk(tmp_path_factory.mktemp("d") / "disk", 64 << 20) as disk:
            wharf.program = disk.admit(wharf.program, wharf.folder / "wharf-with-disk")
            yield disk
    except CannotMountError as error:
        pytest.skip(str(error))
