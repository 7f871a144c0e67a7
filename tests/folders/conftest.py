import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def faulty_calls(tmp_path_factory):
    tools = Path(sys.prefix).parent / "build" / "bin"
    library = tmp_path_factory.mktemp("faults") / "faulty_calls.so"
    source = Path(__file__).with_name("faulty_calls.cc")
    command = [tools / "g++", "-shared", "-fPIC", source, "-ldl", "-o", library]
    subprocess.run(command, check=True, env={"PATH": f"{tools}:{os.defpath}"})
    return library
