import os
import subprocess
from pathlib import Path

import pytest

from tests.package.checkout import ROOT
from tests.program import Wharf


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """A new environment outside the checkout, with the package installed from dist/."""
    if not Path(os.environ["WHARF"]).match("build/release/bin/wharf"):
        pytest.skip("only the release build is packaged")
    folder = tmp_path_factory.mktemp("installed") / "prefix"
    subprocess.run([ROOT / "dev", "install", folder], check=True)
    return folder


@pytest.fixture
def wharf(prefix, tmp_path):
    """The installed program, with no environment activated."""
    return Wharf(prefix / "bin" / "wharf", tmp_path)
