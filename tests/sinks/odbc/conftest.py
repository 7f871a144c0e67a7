import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.odbc import POSTGRES_DRIVER
from tests.sinks.odbc.oracle_stand_in import OracleStandIn
from tests.sinks.targets import odbc_postgres


@pytest.fixture
def table(request):
    return odbc_postgres.make(request)


@pytest.fixture(scope="session")
def disguised_driver(tmp_path_factory):
    tools = Path(sys.prefix).parent / "build"
    driver = tmp_path_factory.mktemp("driver") / "disguised.so"
    source = Path(__file__).with_name("disguised_driver.cc")
    options = ["-shared", "-fPIC", f"-I{tools}/include", f'-DREAL_DRIVER="{POSTGRES_DRIVER}"']
    linked = ["-Wl,--no-as-needed", POSTGRES_DRIVER, f"-Wl,-rpath,{POSTGRES_DRIVER.parent}", "-ldl"]
    subprocess.run(
        [tools / "bin" / "g++", *options, source, *linked, "-o", driver],
        check=True,
        env={"PATH": f"{tools}/bin:{os.defpath}"},
    )
    return driver


@pytest.fixture
def oracle(wharf, table, disguised_driver):
    return OracleStandIn(wharf, table, disguised_driver)
