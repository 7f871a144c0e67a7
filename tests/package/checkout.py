"""The checkout that the package is made from."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

#: Keeps these tests in one process, since each process would write dist/.
share_one_package = pytest.mark.xdist_group("package")
