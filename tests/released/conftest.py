import json
import shutil
from pathlib import Path

import pytest

from harness.mounts import CannotMountError, mounted
from tests.server.conftest import home  # noqa: F401
from tools.released_set import PLACE

SETS = sorted(path.parent for path in Path(__file__).parent.glob("*/manifest.json"))


@pytest.fixture(params=SETS, ids=lambda path: path.name)
def manifest(request, home):  # noqa: F811
    """Of a set that has been copied to `home`."""
    shutil.copytree(request.param, home.wharf.folder, dirs_exist_ok=True)
    return json.loads((request.param / "manifest.json").read_text())


@pytest.fixture
def in_place(wharf, manifest):
    """Puts the copy where the set was made, for `wharf` alone. Gives its folder of files."""
    try:
        with mounted("--bind", wharf.folder, PLACE) as namespace:
            wharf.program = namespace.admit(wharf.program, wharf.folder / "wharf-in-place")
            yield PLACE / "files"
    except CannotMountError as error:
        pytest.skip(str(error))
